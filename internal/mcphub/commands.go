package mcphub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/weir/weir/internal/term"
)

// A Command is `weir mcp VERB TOOL ARGS`, where the verb is list, help or call.
// Tool is NAME or SERVER/NAME, and for list a server or "".
type Command struct{ Verb, Tool, Args string }

type tool struct {
	*mcp.Tool
	server  string
	session *mcp.ClientSession
}

// Do returns what the command prints, which may be something even with an error.
func (h *Hub) Do(ctx context.Context, c Command) (string, error) {
	if c.Verb == "list" {
		return h.list(ctx, c.Tool)
	}
	t, err := h.find(ctx, c.Tool)
	if err != nil {
		return "", err
	}
	if c.Verb == "help" {
		schema, err := json.Marshal(t.InputSchema, json.Deterministic(true))
		return fmt.Sprintf("%s/%s\n%s\n\nARGS is JSON with this schema:\n%s\n", t.server, t.Name, t.Description, schema), err
	}
	args := jsontext.Value(cmp.Or(strings.TrimSpace(c.Args), "{}"))
	if !args.IsValid() || args.Kind() != '{' {
		return "", fmt.Errorf("ARGS is not a JSON object; see `weir mcp help %s`", c.Tool)
	}
	result, err := t.session.CallTool(ctx, &mcp.CallToolParams{Name: t.Name, Arguments: args})
	if err != nil {
		return "", err
	}
	return h.print(result)
}

// tools returns those of one server, or for "" of all that can be reached.
func (h *Hub) tools(ctx context.Context, only string) (all []tool, trouble error) {
	if _, known := h.servers[only]; !known && (only != "" || len(h.servers) == 0) {
		return nil, errors.Join(fmt.Errorf(".mcp.json names no MCP server %s", only), h.unread)
	}
	for _, name := range h.Servers() {
		if only != "" && name != only {
			continue
		}
		session, err := h.session(name)
		if err == nil {
			for t, listErr := range session.Tools(ctx, nil) {
				if err = listErr; err == nil {
					all = append(all, tool{t, name, session})
				}
			}
		}
		if err != nil {
			trouble = errors.Join(trouble, fmt.Errorf("server %s: %w", name, err))
		}
	}
	return all, errors.Join(trouble, h.unread)
}

func (h *Hub) list(ctx context.Context, only string) (string, error) {
	all, err := h.tools(ctx, only)
	var b strings.Builder
	for _, t := range all {
		sentence, _, _ := strings.Cut(t.Description, ". ")
		fmt.Fprintf(&b, "%s/%s  %s\n", t.server, t.Name, term.Line(sentence, 100))
	}
	return b.String(), err
}

func (h *Hub) find(ctx context.Context, name string) (tool, error) {
	only, short, qualified := strings.Cut(name, "/")
	if !qualified {
		only, short = "", name
	}
	all, err := h.tools(ctx, only)
	var found []tool
	for _, t := range all {
		if t.Name == short {
			found = append(found, t)
		}
	}
	switch len(found) {
	case 0:
		return tool{}, errors.Join(fmt.Errorf("there is no tool %s; see `weir mcp list`", name), err)
	case 1:
		return found[0], nil
	}
	return tool{}, fmt.Errorf("%s could be %s/%[1]s or %[3]s/%[1]s", name, found[0].server, found[1].server)
}

func (h *Hub) print(result *mcp.CallToolResult) (text string, err error) {
	var lines []string
	asJSON := func(v any) {
		raw, marshalErr := json.Marshal(v, json.Deterministic(true))
		lines, err = append(lines, string(raw)), errors.Join(err, marshalErr)
	}
	for _, content := range result.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			lines = append(lines, strings.TrimSuffix(c.Text, "\n"))
		case *mcp.ImageContent:
			path, saveErr := h.save(c.Data)
			lines, err = append(lines, fmt.Sprintf("[%s saved as %s]", c.MIMEType, path)), errors.Join(err, saveErr)
		default:
			asJSON(c)
		}
	}
	if lines == nil && result.StructuredContent != nil {
		asJSON(result.StructuredContent)
	}
	if result.IsError {
		err = errors.Join(err, errors.New("the tool failed"))
	}
	return strings.Join(lines, "\n") + "\n", err
}

func (h *Hub) save(data []byte) (string, error) {
	f, err := os.CreateTemp(h.options.Scratch, "mcp-image-*")
	if err != nil {
		return "", err
	}
	_, err = f.Write(data)
	return f.Name(), errors.Join(err, f.Close())
}
