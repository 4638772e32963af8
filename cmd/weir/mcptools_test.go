package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/weir/weir/internal/mcphub"
)

// newTally returns an MCP server with state: a running total.
func newTally() *mcp.Server {
	type args struct {
		N int `json:"n"`
	}
	server, total := mcp.NewServer(&mcp.Implementation{Name: "tally"}, nil), 0
	mcp.AddTool(server, &mcp.Tool{Name: "add", Description: "Add to the total. It lasts."}, func(_ context.Context, _ *mcp.CallToolRequest, in args) (*mcp.CallToolResult, any, error) {
		total += in.N
		text := fmt.Sprintf("total %d, unit [%s], key [%s]", total, os.Getenv("UNIT"), os.Getenv("ANTHROPIC_API_KEY"))
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
	})
	return server
}

func tallyServer() { _ = newTally().Run(context.Background(), &mcp.StdioTransport{}) }

func TestMCPOverHTTP(t *testing.T) {
	tally := newTally()
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		if r.Header.Get("Authorization") != "Bearer dummy" {
			return nil
		}
		return tally
	}, nil))
	defer server.Close()
	dir := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	list := "\ufeff" + `{"mcpServers": {"far": {"type": "http", "url": "` + server.URL + `", "headers": {"Authorization": "Bearer ${KEY}"}}}}` + "\r\n"
	if err := os.WriteFile(filepath.Join(dir, ".mcp.json"), []byte(list), 0o600); err != nil {
		t.Fatal(err)
	}
	var asked []string
	hub := mcphub.New(mcphub.Options{Workspace: dir, Env: []string{"KEY=dummy"}, Approve: func(q string) bool { asked = append(asked, q); return true }})
	defer hub.Close()
	for _, want := range []string{"total 2", "total 4"} {
		if got, err := hub.Do(t.Context(), mcphub.Command{Verb: "call", Tool: "add", Args: `{"n": 2}`}); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, %v", got, err)
		}
	}
	if len(asked) != 1 || !strings.Contains(asked[0], "Bearer ${KEY}") {
		t.Errorf("the user was asked %q", asked)
	}
}
