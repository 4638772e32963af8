package weirtest

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// anthropicFields are the fields of the block types that the provider knows.
// Other types may use the same names differently.
type anthropicFields struct {
	Text      string         `json:"text"`
	Thinking  string         `json:"thinking"`
	Signature string         `json:"signature"`
	Data      string         `json:"data"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Input     jsontext.Value `json:"input"`
	ToolUseID string         `json:"tool_use_id"`
	Content   content        `json:"content"`
	IsError   bool           `json:"is_error"`
	ToolName  string         `json:"tool_name"`
	Tool      struct {
		Type       string `json:"type"`
		Name       string `json:"name"`
		Definition struct {
			Name string `json:"name"`
		} `json:"definition"`
	} `json:"tool"`
}

func (f *anthropic) content(c content, path string) ([]Block, *Error) {
	return c.blocks(func(i int, raw jsontext.Value) (Block, *Error) {
		path := path + "." + strconv.Itoa(i)
		var head struct {
			Type string         `json:"type"`
			Mark *anthropicMark `json:"cache_control"`
			Rest jsontext.Value `json:",embed"` //nolint:staticcheck // it predates the option
		}
		if e := anthropicDecode(raw, &head, path); e != nil {
			return Block{}, e
		}
		b, e := f.block(head.Type, head.Rest, path)
		if e == nil {
			e = head.Mark.put(&b, path)
		}
		return b, e
	})
}

// block converts a block, given its fields other than its type and its mark.
func (f *anthropic) block(typ string, rest jsontext.Value, path string) (Block, *Error) {
	if len(rest) == 0 {
		rest = jsontext.Value("{}")
	}
	switch typ {
	case "":
		return Block{}, invalid("%s.type: Field required", path)
	case "image", "document":
		return mediaBlock(typ, rest), nil
	case "text", "thinking", "redacted_thinking", "tool_use", "tool_result", "tool_reference", "tool_addition":
	default:
		return Block{Kind: Other, Name: typ, Text: canonical(rest)}, nil
	}
	var v anthropicFields
	if e := anthropicDecode(rest, &v, path+"."+typ); e != nil {
		return Block{}, e
	}
	switch typ {
	case "text":
		return Block{Kind: Text, Text: v.Text}, nil
	case "thinking":
		if v.Signature == "" {
			return Block{}, invalid("%s.thinking.signature: Field required", path)
		}
		return Block{Kind: Thinking, Text: v.Thinking, signature: v.Signature, signed: v.Thinking}, nil
	case "redacted_thinking":
		if genuine(v.Data) {
			return Block{Kind: Thinking, signature: v.Data}, nil
		}
		return Block{Kind: Thinking, unread: v.Data}, nil
	case "tool_use":
		return v.call(path)
	case "tool_result":
		return f.result(v, path)
	case "tool_reference":
		return f.reference(typ, v.ToolName)
	}
	if v.Tool.Type == "tool_reference" {
		return f.reference(typ, v.Tool.Name)
	}
	f.deferred[v.Tool.Definition.Name] = ""
	return Block{Kind: Other, Name: typ, Text: canonical(rest)}, nil
}

func (v anthropicFields) call(path string) (Block, *Error) {
	switch {
	case !isName(v.ID):
		return Block{}, invalid("%s.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'", path)
	case v.Name == "":
		return Block{}, invalid("%s.tool_use.name: String should have at least 1 character", path)
	case v.Input.Kind() != '{':
		return Block{}, invalid("%s.tool_use.input: Input should be a valid dictionary", path)
	}
	return Block{Kind: ToolCall, ID: v.ID, Name: v.Name, Text: canonical(v.Input)}, nil
}

func (f *anthropic) result(v anthropicFields, path string) (Block, *Error) {
	parts, e := f.content(v.Content, path+".tool_result.content")
	switch {
	case e != nil:
		return Block{}, e
	case slices.ContainsFunc(parts, func(b Block) bool { return b.Kind == Text && b.Text == "" }):
		return Block{}, invalid("messages: text content blocks must be non-empty")
	case v.IsError && len(parts) == 0:
		return Block{}, invalid("%s.tool_result: content cannot be empty if `is_error` is true", path)
	}
	b := Block{Kind: ToolResult, ID: v.ToolUseID, unread: strconv.FormatBool(v.IsError)}
	b.enclose(parts)
	return b, nil
}

// reference expands a deferred tool in place, which is why loading one leaves
// the cache and the thinking before it valid.
func (f *anthropic) reference(typ, name string) (Block, *Error) {
	definition, ok := f.deferred[name]
	if !ok {
		return Block{}, invalid("Tool reference '%s' not found in available tools", name)
	}
	return Block{Kind: Other, Name: typ, Text: cmp.Or(definition, name)}, nil
}
