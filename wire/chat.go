package wire

import (
	"cmp"
	"slices"
	"strings"
)

// chat is OpenAI's Chat Completions API, and the many servers that copy it.
type chat struct{ openAI }

// reasoningFields are where compatible servers put reasoning.
var reasoningFields = []string{"reasoning_content", "reasoning", "reasoning_details", "thinking_blocks"}

func (c chat) decode(o object, raw []byte) Message {
	role := o.str("role")
	m := Message{Role: roleOf(role)}
	if role == "tool" || role == "function" {
		b := decodeResult(cmp.Or(o.str("tool_call_id"), o.str("name")), o.get("content"), c.decodePart)
		b.raw = raw
		m.Blocks = []Block{b}
		return m
	}
	for _, name := range reasoningFields {
		if value := o.get(name); value != nil {
			m.Blocks = append(m.Blocks, Block{Kind: Thinking, Text: unquote(value), raw: value})
			break
		}
	}
	m.Blocks = append(m.Blocks, decodeContent(o.get("content"), c.decodePart)...)
	for _, element := range elements(o.get("tool_calls")) {
		call := parse(element)
		f := append(call.obj("function"), call.obj("custom")...)
		input := cmp.Or(f.str("arguments"), f.str("input"), string(f.get("arguments")))
		m.Blocks = append(m.Blocks, Block{Kind: Call, ID: call.str("id"), Name: f.str("name"), Text: input, raw: element})
	}
	if f := o.obj("function_call"); f != nil {
		m.Blocks = append(m.Blocks, Block{Kind: Call, ID: f.str("name"), Name: f.str("name"), Text: f.str("arguments"), raw: f.bytes()})
	}
	return m
}

func (c chat) encode(m Message) (messages [][]byte) {
	o := m.base(string(m.Role))
	var said, calls []Block
	thinks := false
	for _, b := range m.Blocks {
		switch b.Kind {
		case Result:
			result := parse(b.raw)
			if result == nil { // a tool's message takes only text, so its pictures follow as the user's
				said, b.Parts = append(said, b.Parts...), nil
				result = object{{"role", marshal("tool")}, {"tool_call_id", marshal(b.CallID)}}
			}
			messages = append(messages, result.with("content", encodeResult(b, result.get("content"), c.encodePart)).bytes())
		case Call:
			calls = append(calls, b)
		case Thinking:
			thinks = true
		default:
			said = append(said, b)
		}
	}
	if said == nil && calls == nil {
		return messages
	}
	if !thinks {
		o = o.without(reasoningFields...)
	}
	if calls != nil && o.get("function_call") == nil {
		o = o.with("tool_calls", encodeContent(calls, c.encodePart))
	}
	return append(messages, o.with("content", c.encodeSaid(said)).bytes())
}

// encodeSaid prefers a string, the one form that every server takes.
func (c chat) encodeSaid(blocks []Block) []byte {
	if slices.ContainsFunc(blocks, func(b Block) bool { return b.Kind != Text || b.raw != nil || b.Mark != NoMark }) {
		return encodeContent(blocks, c.encodePart)
	}
	texts := make([]string, len(blocks))
	for i, b := range blocks {
		texts[i] = b.Text
	}
	return marshal(strings.Join(texts, "\n\n"))
}

func (chat) encodePart(b Block) []byte {
	switch b.Kind {
	case Call:
		f := object{{"name", marshal(b.Name)}, {"arguments", marshal(b.Text)}}
		return object{{"id", marshal(b.ID)}, {"type", marshal("function")}, {"function", f.bytes()}}.bytes()
	case Media:
		return object{{"type", marshal("image_url")}, {"image_url", object{{"url", marshal(b.url())}}.bytes()}}.bytes()
	}
	return marshal(textPart{"text", b.Text, b.Mark.json()})
}

func (chat) forget(m Message) Message { return keepSpeaking(m) }

func (chat) request(r Request) any {
	type tool struct {
		Type     string   `json:"type"`
		Function function `json:"function"`
	}
	type options struct {
		Usage bool `json:"include_usage"`
	}
	body := struct {
		Model     string  `json:"model"`
		MaxTokens int     `json:"max_completion_tokens,omitzero"`
		Stream    bool    `json:"stream,omitzero"`
		Options   options `json:"stream_options,omitzero"`
		Tools     []tool  `json:"tools,omitempty"`
	}{Model: r.Model, MaxTokens: r.MaxTokens, Stream: r.Stream, Options: options{r.Stream}}
	for _, t := range r.Tools {
		body.Tools = append(body.Tools, tool{"function", function(t)})
	}
	return body
}

func (chat) reply(o object) [][]byte { return firstOf(o.get("choices"), "message") }

// firstOf returns a member of the first of a response's alternatives.
func firstOf(alternatives []byte, name string) [][]byte {
	for _, raw := range elements(alternatives) {
		if value := parse(raw).get(name); value != nil {
			return [][]byte{value}
		}
	}
	return nil
}
