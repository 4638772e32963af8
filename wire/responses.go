package wire

import (
	"cmp"
	"strings"
)

// responses is OpenAI's Responses API. Each item of the input is a Message.
type responses struct{ openAI }

// The Names of Other blocks that matter to the engine.
const (
	// CompactionTrigger asks the provider to summarise the history.
	CompactionTrigger = "compaction_trigger"
	// ItemReference stands for an item that the provider holds.
	ItemReference = "item_reference"
)

func (r responses) decode(o object, raw []byte) Message {
	kind := cmp.Or(o.str("type"), "message")
	role, b := Assistant, Block{Kind: Other, Name: kind}
	switch kind {
	case "message":
		return Message{Role: roleOf(o.str("role")), Blocks: decodeContent(o.get("content"), r.decodePart)}
	case "reasoning":
		b = Block{Kind: Thinking}
		for _, part := range append(elements(o.get("summary")), elements(o.get("content"))...) {
			b.Text += parse(part).str("text")
		}
	case "function_call", "custom_tool_call":
		b = Block{Kind: Call, ID: o.str("call_id"), Name: o.str("name"), Text: cmp.Or(o.str("arguments"), o.str("input"))}
	case "function_call_output", "custom_tool_call_output":
		role, b = User, decodeResult(o.str("call_id"), o.get("output"), r.decodePart)
	case "shell_call", "apply_patch_call":
		b = Block{Kind: Call, ID: o.str("call_id"), Name: kind, Text: string(o.get("action")) + string(o.get("operation"))}
	case "shell_call_output", "apply_patch_call_output":
		role, b = User, Block{Kind: Result, CallID: o.str("call_id"), Text: o.str("output"), IsError: o.str("status") == "failed"}
		for _, raw := range elements(o.get("output")) {
			run := parse(raw)
			b.Text, b.IsError = b.Text+run.str("stdout")+run.str("stderr"), b.IsError || run.obj("outcome").num("exit_code") != 0
		}
	case "additional_tools", "configuration_update":
		role, b.Kind = System, Standing
	case "compaction":
		role, b.Kind = User, Standing
	case "tool_search_output":
		role, b.Kind, b.CallID = User, Standing, o.str("call_id")
	default:
		// The model's items are calls of some kind; all others come from the client.
		if b.ID = o.str("call_id"); !strings.HasSuffix(kind, "_call") && kind != "mcp_approval_request" {
			role, b.ID, b.CallID = User, "", b.ID
		}
	}
	b.raw = raw
	return Message{Role: role, Blocks: []Block{b}}
}

func (r responses) encode(m Message) (items [][]byte) {
	part := func(b Block) []byte {
		switch {
		case b.Kind == Media:
			return object{{"type", marshal("input_image")}, {"image_url", marshal(b.url())}}.bytes()
		case m.Role == Assistant:
			return marshal(textPart{Type: "output_text", Text: b.Text})
		}
		return marshal(textPart{Type: "input_text", Text: b.Text})
	}
	var said []Block
	flush := func() {
		if said != nil {
			role := strings.Replace(string(m.Role), string(System), "developer", 1)
			items = append(items, m.base(role).with("type", marshal("message")).with("content", encodeContent(said, part)).bytes())
		}
		said = nil
	}
	for _, b := range m.Blocks {
		isItem := b.Kind == Call || b.Kind == Result || b.raw != nil && len(b.raw) == len(m.raw)
		if !isItem {
			said = append(said, b)
			continue
		}
		flush()
		o := parse(b.raw)
		switch {
		case o == nil && b.Kind == Call:
			o = object{{"type", marshal("function_call")}, {"call_id", marshal(b.ID)}, {"name", marshal(b.Name)}, {"arguments", marshal(b.Text)}}
		case o == nil:
			o = object{{"type", marshal("function_call_output")}, {"call_id", marshal(b.CallID)}}
		}
		if runs := elements(o.get("output")); o.str("type") == "shell_call_output" && b.edited {
			for i, run := range runs { // the text of all goes with the first
				runs[i], b.Text = parse(run).with("stdout", marshal(b.Text)).with("stderr", marshal("")).bytes(), ""
			}
			o = o.with("output", array(runs))
		} else if b.Kind == Result && (b.edited || b.raw == nil) {
			o = o.with("output", encodeResult(b, o.get("output"), part))
		}
		items = append(items, o.bytes())
	}
	flush()
	return items
}

// forget also drops item ids: the API rejects an item that it knows by id when
// the reasoning that came with it is missing.
func (responses) forget(m Message) Message {
	if m = withoutKind(m, Thinking); len(m.Blocks) == 0 || m.Blocks[0].Kind == Other {
		return m
	}
	if o := parse(m.raw); o.get("id") != nil {
		return Responses.Decode(o.without("id").bytes())
	}
	return m
}

func (responses) request(r Request) any {
	type tool struct {
		Type string `json:"type"`
		function
	}
	body := struct {
		Model     string `json:"model"`
		MaxTokens int    `json:"max_output_tokens,omitzero"`
		Stream    bool   `json:"stream,omitzero"`
		Store     bool   `json:"store"`
		Tools     []tool `json:"tools,omitempty"`
	}{Model: r.Model, MaxTokens: r.MaxTokens, Stream: r.Stream}
	for _, t := range r.Tools {
		body.Tools = append(body.Tools, tool{"function", function(t)})
	}
	return body
}

func (responses) reply(o object) [][]byte { return elements(o.get("output")) }
