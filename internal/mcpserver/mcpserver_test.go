package mcpserver_test

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/internal/mcpserver"
	"github.com/weir/weir/store"
	"github.com/weir/weir/wire"
)

func TestTheWayBack(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var output strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&output, "줄 %d of the build\n", i)
	}
	folder, call := store.Folder(t.TempDir()), wire.Block{Kind: wire.Call, ID: "1", Name: "Bash", Text: "{}"}
	c, err := weir.Open(weir.Options{Store: folder, Recall: weir.RecallMCP}, wire.Anthropic, wire.Request{Model: "m"})
	check(err)
	check(c.Append(t.Context(), wire.Say(wire.User, "Build."), wire.Message{Role: wire.Assistant, Blocks: []wire.Block{call}},
		wire.Message{Role: wire.User, Blocks: []wire.Block{wire.Answer(call, output.String())}}))
	view, err := c.View(t.Context())
	check(err)
	handle := regexp.MustCompile(`\w+@\w+:1\.1`).FindString(string(view.Body))

	near, far := mcp.NewInMemoryTransports()
	_, serverErr := mcpserver.New(archive.Archive{Store: folder}, "test").Connect(t.Context(), far, nil)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	check(errors.Join(serverErr, err))
	defer session.Close()
	type args struct {
		Handle  string `json:"handle"`
		Pattern string `json:"pattern,omitempty"`
		Lines   string `json:"lines,omitempty"`
		Offset  int    `json:"offset,omitempty"`
	}
	use := func(tool string, in args) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: in})
		check(err)
		return result.Content[0].(*mcp.TextContent).Text
	}

	var whole strings.Builder
	for offset, more := 0, true; more; {
		var page, rest string
		page, rest, more = strings.Cut(use("recall", args{Handle: handle, Offset: offset}), "\n[")
		whole.WriteString(page)
		offset, _ = strconv.Atoi(regexp.MustCompile(`\d+$`).FindString(strings.TrimSuffix(rest, "]")))
	}
	if whole.String() != output.String() {
		t.Errorf("the pages add up to %d bytes of %d", whole.Len(), output.Len())
	}
	for got, want := range map[string]string{
		use("grep", args{Handle: handle, Pattern: "줄 2500 "}): handle + " line 2501: 줄 2500 of the build\n",
		use("recall", args{Handle: handle, Lines: "2501"}):    "줄 2500 of the build\n",
		use("grep", args{Handle: handle, Pattern: "build"}):   "narrow the pattern",
		use("recall", args{Handle: handle[:4]}):               "not a handle",
		use("recall", args{Handle: "/etc/passwd"}):            "not a handle",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %.200q, want %q", got, want)
		}
	}
}
