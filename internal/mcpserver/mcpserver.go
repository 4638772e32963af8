// Package mcpserver offers recall and grep over MCP, to agents that can't read files.
package mcpserver

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/tokens"
)

var (
	//go:embed recall.md
	recallDescription string
	//go:embed grep.md
	grepDescription string
)

// pageTokens keeps an answer below the size at which it would be admitted in its turn.
const pageTokens = 8000

type recallArgs struct {
	Handle string `json:"handle" jsonschema:"as Weir gave it, such as 3f9c2a1b7d40@5e1c09a2b4:17"`
	Lines  string `json:"lines,omitempty" jsonschema:"a range such as 100:200"`
	Offset int    `json:"offset,omitempty" jsonschema:"bytes to skip, to read on"`
}

type grepArgs struct {
	Handle     string `json:"handle" jsonschema:"the conversation, as Weir gave it"`
	Pattern    string `json:"pattern" jsonschema:"a regular expression"`
	Fixed      bool   `json:"fixed,omitempty" jsonschema:"take the pattern as plain text"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
}

// New returns the server. Both tools need a conversation's whole id, which only
// its own view gives, so an agent can't browse other conversations.
func New(a archive.Archive, version string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "weir", Version: version}, nil)
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	mcp.AddTool(server, &mcp.Tool{Name: "recall", Description: recallDescription, Annotations: readOnly},
		func(ctx context.Context, _ *mcp.CallToolRequest, in recallArgs) (*mcp.CallToolResult, any, error) {
			return answer(recall(ctx, a, in))
		})
	mcp.AddTool(server, &mcp.Tool{Name: "grep", Description: grepDescription, Annotations: readOnly},
		func(ctx context.Context, _ *mcp.CallToolRequest, in grepArgs) (*mcp.CallToolResult, any, error) {
			return answer(grep(ctx, a, in))
		})
	return server
}

func answer(text string, err error) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
}

func parse(text string) (archive.Handle, error) {
	h, err := archive.ParseHandle(text)
	if err != nil || len(h.ID) < 12 {
		return h, fmt.Errorf("%q is not a handle: copy one from Weir's record of this conversation", text)
	}
	return h, nil
}

func recall(ctx context.Context, a archive.Archive, in recallArgs) (string, error) {
	h, err := parse(in.Handle)
	if err != nil {
		return "", err
	}
	text, err := a.Recall(ctx, h)
	if err == nil {
		text, err = archive.Lines(text, in.Lines)
	}
	if err != nil {
		return "", err
	}
	from := min(max(in.Offset, 0), len(text))
	page := text[from:min(len(text), from+8*pageTokens)]
	for tokens.Count(page) > pageTokens {
		page = page[:len(page)*9/10]
	}
	if from+len(page) == len(text) {
		return page, nil
	}
	if end := strings.LastIndexByte(page, '\n'); end > 0 {
		page = page[:end+1]
	}
	page = strings.ToValidUTF8(page, "")
	return fmt.Sprintf("%s\n[%d more bytes: call again with offset %d]", page, len(text)-from-len(page), from+len(page)), nil
}

func grep(ctx context.Context, a archive.Archive, in grepArgs) (string, error) {
	h, err := parse(in.Handle)
	if err != nil {
		return "", err
	}
	pattern, err := archive.Compile(in.Pattern, in.Fixed, in.IgnoreCase)
	if err != nil {
		return "", err
	}
	log, err := a.Open(ctx, h.ID)
	if err != nil {
		return "", err
	}
	if h.Turn == "" {
		h.Turn = log.Branches()[0]
	}
	var b strings.Builder
	size := 0
	for passage, err := range archive.Passages(log, h.Turn) {
		if err != nil {
			return "", err
		}
		for hit := range pattern.Hits(passage) {
			line := fmt.Sprintf("%s line %d: %s\n", hit.Handle, hit.Line, hit.Text)
			if size += tokens.Count(line); size > pageTokens/2 {
				return b.String() + "[There are more: narrow the pattern.]", nil
			}
			b.WriteString(line)
		}
	}
	if size == 0 {
		return "No line matches.", nil
	}
	return b.String(), nil
}
