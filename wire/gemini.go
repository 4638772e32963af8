package wire

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// gemini is generateContent. Its calls need no id, so a call without one is
// known by its name.
type gemini struct{}

// spelled returns the member's name as o has it: the API takes both camelCase
// and snake_case.
func spelled(o object, camel string) string {
	for _, m := range o {
		if strings.EqualFold(strings.ReplaceAll(m.name, "_", ""), camel) && string(m.value) != "null" {
			return m.name
		}
	}
	return camel
}

func (g gemini) decode(o object, _ []byte) Message {
	return Message{Role: roleOf(o.str("role")), Blocks: decodeContent(o.get("parts"), g.decodePart)}
}

func (g gemini) decodePart(o object) Block {
	if f := o.obj(spelled(o, "functionCall")); f != nil {
		return Block{Kind: Call, ID: cmp.Or(f.str("id"), f.str("name")), Name: f.str("name"), Text: cmp.Or(string(f.get("args")), "{}")}
	}
	if f := o.obj(spelled(o, "functionResponse")); f != nil {
		b := Block{Kind: Result, CallID: cmp.Or(f.str("id"), f.str("name")), Name: f.str("name"), Text: string(f.get("response"))}
		if r := f.obj("response"); isPlain(r) {
			b.Text, b.IsError = unquote(r[0].value), r[0].name == "error"
		}
		b.Parts = decodeContent(f.get("parts"), g.decodePart)
		return b
	}
	switch data := o.obj(spelled(o, "inlineData")); {
	case data != nil || o.get(spelled(o, "fileData")) != nil:
		return Block{Kind: Media, MIME: data.str(spelled(data, "mimeType")), Data: data.str("data")}
	case o.is("thought"):
		return Block{Kind: Thinking, Text: o.str("text")}
	case o.get("text") != nil:
		return Block{Text: o.str("text")}
	}
	return Block{Kind: Other}
}

// isPlain reports whether a function's response only wraps a text.
func isPlain(response object) bool { return len(response) == 1 && isString(response[0].value) }

func (g gemini) encode(m Message) [][]byte {
	if len(m.Blocks) == 0 {
		return nil
	}
	role := "user"
	if m.Role == Assistant {
		role = "model"
	}
	return [][]byte{m.base(role).with("parts", encodeContent(m.Blocks, g.encodePart)).bytes()}
}

func (g gemini) encodePart(b Block) []byte {
	named := func(id string) object {
		if id == b.Name {
			return object{{"name", marshal(b.Name)}}
		}
		return object{{"id", marshal(id)}, {"name", marshal(b.Name)}}
	}
	switch b.Kind {
	case Call:
		// The model didn't make this call, so it has no signature of its own.
		call := named(b.ID).with("args", objectOrEmpty(b.Text))
		return object{{"functionCall", call.bytes()}, {"thoughtSignature", marshal("skip_thought_signature_validator")}}.bytes()
	case Result:
		o := parse(b.raw)
		field, key := spelled(o, "functionResponse"), "output"
		f := o.obj(field)
		if f == nil {
			f = named(b.CallID)
		}
		if r := f.obj("response"); isPlain(r) {
			key = r[0].name
		} else if b.IsError {
			key = "error"
		}
		if b.Parts != nil {
			f = f.with("parts", encodeContent(b.Parts, g.encodePart))
		}
		return o.with(field, f.with("response", object{{key, marshal(b.Text)}}.bytes()).bytes()).bytes()
	case Media:
		return object{{"inlineData", object{{"mimeType", marshal(b.MIME)}, {"data", marshal(b.Data)}}.bytes()}}.bytes()
	}
	return object{{"text", marshal(b.Text)}}.bytes()
}

// forget leaves the signatures, which sit on the calls and are required.
func (gemini) forget(m Message) Message { return keepSpeaking(m) }

func (gemini) request(r Request) any {
	type declaration struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitempty"`
		Schema      jsontext.Value `json:"parametersJsonSchema"`
	}
	var body object
	if r.MaxTokens > 0 {
		body = body.with("generationConfig", object{{"maxOutputTokens", marshal(r.MaxTokens)}}.bytes())
	}
	if len(r.Tools) > 0 {
		declarations := make([]declaration, len(r.Tools))
		for i, t := range r.Tools {
			declarations[i] = declaration(t)
		}
		body = body.with("tools", array([][]byte{object{{"functionDeclarations", marshal(declarations)}}.bytes()}))
	}
	if r.System != "" {
		body = body.with("systemInstruction", Gemini.Encode(Say(User, r.System))[0])
	}
	return jsontext.Value(body.bytes())
}

func (gemini) reply(o object) [][]byte { return firstOf(o.get("candidates"), "content") }

func (gemini) usage(o object, u *Usage) {
	if o = o.obj("usageMetadata"); o.num("promptTokenCount") > 0 {
		*u = Usage{
			Input:     o.num("promptTokenCount"),
			CacheRead: o.num("cachedContentTokenCount"),
			Output:    o.num("candidatesTokenCount") + o.num("thoughtsTokenCount"),
		}
	}
}

func (gemini) failure(status int, text string) any {
	type detail struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
		Status  string `json:"status"`
	}
	kind := "INVALID_ARGUMENT"
	switch {
	case status >= http.StatusInternalServerError:
		kind = "UNAVAILABLE"
	case status == http.StatusForbidden:
		kind = "PERMISSION_DENIED"
	case status == http.StatusNotFound:
		kind = "NOT_FOUND"
	}
	return struct {
		Error detail `json:"error"`
	}{detail{status, text, kind}}
}
