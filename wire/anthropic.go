package wire

import (
	"cmp"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
)

// anthropic is the Messages API.
type anthropic struct{}

// outputConfig is a setting, such as effort, that a system message carries
// beside its content. It lasts, so it is decoded as a Standing block.
const outputConfig = "output_config"

func (a anthropic) decode(o object, _ []byte) Message {
	m := Message{Role: roleOf(o.str("role")), Blocks: decodeContent(o.get("content"), a.decodeBlock)}
	if config := o.get(outputConfig); config != nil {
		m.Blocks = append(m.Blocks, Block{Kind: Standing, Name: outputConfig, raw: config})
	}
	return m
}

func (b Block) isSetting() bool { return b.Kind == Standing && b.Name == outputConfig }

func (a anthropic) decodeBlock(o object) Block {
	switch o.str("type") {
	case "text":
		return Block{Text: o.str("text")}
	case "thinking", "redacted_thinking":
		return Block{Kind: Thinking, Text: o.str("thinking")}
	case "tool_use":
		return Block{
			Kind: Call, ID: o.str("id"), Name: o.str("name"), Text: string(o.get("input")),
			CallID: o.obj("caller").str("tool_id"),
		}
	case "tool_result":
		b := decodeResult(o.str("tool_use_id"), o.get("content"), a.decodeBlock)
		b.IsError = o.is("is_error")
		return b
	case "image", "document":
		b, source := Block{Kind: Media}, o.obj("source")
		switch source.str("type") {
		case "base64":
			b.MIME, b.Data = source.str("media_type"), source.str("data")
		case "text":
			b.Text = source.str("data")
		}
		return b
	case "tool_reference", "tool_addition", "tool_removal", "tool_search_tool_result":
		return Block{Kind: Standing, Name: o.str("tool_name"), CallID: o.str("tool_use_id")}
	}
	return Block{Kind: Other, ID: o.str("id"), CallID: o.str("tool_use_id"), Name: o.str("type")}
}

func (a anthropic) encode(m Message) [][]byte {
	if len(m.Blocks) == 0 {
		return nil
	}
	o := m.base(string(m.Role))
	var content []Block
	for _, b := range m.Blocks {
		if b.isSetting() {
			o = o.with(outputConfig, b.raw)
		} else {
			content = append(content, b)
		}
	}
	return [][]byte{o.with("content", encodeContent(content, a.encodeBlock)).bytes()}
}

func (a anthropic) encodeBlock(b Block) []byte {
	switch b.Kind {
	case Call:
		return object{
			{"type", marshal("tool_use")}, {"id", marshal(b.ID)}, {"name", marshal(b.Name)}, {"input", objectOrEmpty(b.Text)},
		}.bytes()
	case Result:
		o := parse(b.raw)
		if o == nil {
			o = object{{"type", marshal("tool_result")}, {"tool_use_id", marshal(b.CallID)}}
		}
		if b.IsError {
			o = o.with("is_error", marshal(true))
		}
		return o.with("content", encodeResult(b, o.get("content"), a.encodeBlock)).bytes()
	case Media:
		kind := "image"
		if b.MIME == "application/pdf" {
			kind = "document"
		}
		source := object{{"type", marshal("base64")}, {"media_type", marshal(b.MIME)}, {"data", marshal(b.Data)}}
		return object{{"type", marshal(kind)}, {"source", source.bytes()}}.bytes()
	}
	return marshal(textPart{"text", b.Text, b.Mark.json()})
}

func (anthropic) forget(m Message) Message { return keepSpeaking(m) }

func (anthropic) request(r Request) any {
	type tool struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitempty"`
		Schema      jsontext.Value `json:"input_schema"`
	}
	body := struct {
		Model     string         `json:"model"`
		MaxTokens int            `json:"max_tokens"`
		Stream    bool           `json:"stream,omitzero"`
		Mark      jsontext.Value `json:"cache_control"`
		Tools     []tool         `json:"tools,omitempty"`
		System    []textPart     `json:"system,omitempty"`
	}{Model: r.Model, MaxTokens: cmp.Or(r.MaxTokens, 16_000), Stream: r.Stream, Mark: FiveMinutes.json()}
	for _, t := range r.Tools {
		body.Tools = append(body.Tools, tool(t))
	}
	if r.System != "" {
		body.System = []textPart{{"text", r.System, FiveMinutes.json()}}
	}
	return body
}

func (anthropic) reply(o object) [][]byte {
	if elements(o.get("content")) == nil {
		return nil
	}
	return [][]byte{object{{"role", marshal(Assistant)}, {"content", o.get("content")}}.bytes()}
}

// usage keeps the largest of each count, since events are cumulative and may
// leave some out.
func (anthropic) usage(o object, u *Usage) {
	o = append(o.obj("usage"), o.obj("message").obj("usage")...)
	fresh := max(u.Input-u.CacheRead-u.CacheWrite, o.num("input_tokens"))
	u.CacheRead = max(u.CacheRead, o.num("cache_read_input_tokens"))
	u.CacheWrite = max(u.CacheWrite, o.num("cache_creation_input_tokens"))
	u.LongWrite = max(u.LongWrite, o.obj("cache_creation").num("ephemeral_1h_input_tokens"))
	u.Output = max(u.Output, o.num("output_tokens"))
	u.Input = fresh + u.CacheRead + u.CacheWrite
}

func (anthropic) failure(status int, text string) any {
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	kind := "api_error"
	switch status {
	case http.StatusBadRequest:
		kind = "invalid_request_error"
	case http.StatusForbidden:
		kind = "permission_error"
	case http.StatusNotFound:
		kind = "not_found_error"
	case http.StatusRequestEntityTooLarge:
		kind = "request_too_large"
	}
	return struct {
		Type  string `json:"type"`
		Error detail `json:"error"`
	}{"error", detail{kind, text}}
}
