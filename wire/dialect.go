package wire

import (
	"bytes"
	"slices"
	"strings"
)

// A Dialect is one provider API.
type Dialect struct {
	// Name is anthropic, responses, chat or gemini.
	Name string
	// ExplicitCache is set where nothing is cached without a mark.
	ExplicitCache bool

	codec
	history  string   // the member that holds the messages
	preamble []string // the members that the model reads before them
	held     []string // members that mean the server holds the history
	merges   Role     // neighbours of this role must be one message

	promptIsMessage bool
}

type codec interface {
	decode(o object, raw []byte) Message
	// encode writes a message that is new or edited.
	encode(m Message) [][]byte
	// forget removes a message's reasoning, and what refers to it.
	forget(m Message) Message
	request(r Request) any
	// reply returns the messages of a whole response.
	reply(o object) [][]byte
	// usage updates u from a response, or from one event of a stream.
	usage(o object, u *Usage)
	failure(status int, text string) any
	assembly() assembly
}

// The dialects.
var (
	Anthropic = &Dialect{
		Name: "anthropic", codec: anthropic{}, history: "messages", ExplicitCache: true,
		preamble: []string{"system", "tools"}, held: []string{"thread"}, merges: System,
	}
	Responses = &Dialect{
		Name: "responses", codec: responses{}, history: "input",
		preamble: []string{"instructions", "tools"}, held: []string{"previous_response_id", "conversation"},
		promptIsMessage: true, // newer models read instructions last, where they aren't cached
	}
	// Many local models' chat templates insist that roles alternate.
	Chat = &Dialect{
		Name: "chat", codec: chat{}, history: "messages",
		preamble: []string{"tools", "functions"}, merges: User, promptIsMessage: true,
	}
	Gemini = &Dialect{
		Name: "gemini", codec: gemini{}, history: "contents",
		preamble: []string{"systemInstruction", "system_instruction", "tools"},
		held:     []string{"cachedContent", "cached_content"}, merges: User,
	}
)

// Named returns the dialect with that Name, or nil.
func Named(name string) *Dialect {
	for _, d := range []*Dialect{Anthropic, Responses, Chat, Gemini} {
		if d.Name == name {
			return d
		}
	}
	return nil
}

// Decode reads one element of a history. It never fails: what it doesn't
// understand becomes an Other block. The message refers to raw, which must not change.
func (d *Dialect) Decode(raw []byte) Message {
	m := d.decode(parse(raw), raw)
	m.raw = raw
	return m
}

// Encode returns the elements that m takes in a history: none if it was edited
// down to nothing, and several where the dialect sends blocks apart.
func (d *Dialect) Encode(m Message) [][]byte {
	if m.raw != nil && !m.edited {
		return [][]byte{m.raw}
	}
	return d.encode(m)
}

// WithoutThinking returns the model's message less its reasoning.
func (d *Dialect) WithoutThinking(m Message) Message { return d.forget(m) }

// Portable returns what any dialect can be sent of m: all but its reasoning and
// what only its own provider understands.
func (m Message) Portable() Message {
	return Message{Role: m.Role, Blocks: portable(m.Blocks)}
}

func portable(blocks []Block) (kept []Block) {
	for _, b := range blocks {
		if b.Kind == Call || b.Kind == Result || b.Kind == Text && strings.TrimSpace(b.Text) != "" || b.Data != "" {
			b.raw, b.Parts = nil, portable(b.Parts)
			kept = append(kept, b)
		}
	}
	return kept
}

// Join merges the neighbours that the dialect can't take apart.
func (d *Dialect) Join(messages []Message) (joined []Message) {
	isResult := func(b Block) bool { return b.Kind == Result && d == Chat } // which sends each alone
	for _, m := range messages {
		last := len(joined) - 1
		if last < 0 || m.Role != d.merges || joined[last].Role != m.Role ||
			slices.ContainsFunc(m.Blocks, isResult) || slices.ContainsFunc(joined[last].Blocks, isResult) {
			joined = append(joined, m)
			continue
		}
		joined[last] = joined[last].With(slices.Concat(joined[last].Blocks, m.Blocks))
	}
	return joined
}

// Reply decodes a response that was not streamed.
func (d *Dialect) Reply(body []byte) (messages []Message) {
	for _, raw := range d.reply(parse(body)) {
		messages = append(messages, d.Decode(raw))
	}
	return messages
}

// Usage finds the usage in a whole response body: an object, an array of them,
// or server-sent events. A broken stream gives what it had reported.
func (d *Dialect) Usage(body []byte) (u Usage) {
	events := append(elements(body), body)
	for line := range bytes.Lines(body) {
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok && bytes.Contains(data, []byte(`"usage`)) {
			events = append(events, data)
		}
	}
	for _, event := range events {
		d.usage(parse(event), &u)
	}
	return u
}

// Failure returns an error body in the dialect's shape.
func (d *Dialect) Failure(status int, text string) []byte { return marshal(d.failure(status, text)) }

func withoutKind(m Message, kind Kind) Message {
	is := func(b Block) bool { return b.Kind == kind }
	if !slices.ContainsFunc(m.Blocks, is) {
		return m
	}
	return m.With(slices.DeleteFunc(slices.Clone(m.Blocks), is))
}

// keepSpeaking removes reasoning where a message can't be empty, and dropping
// it would make its neighbours invalid.
func keepSpeaking(m Message) Message {
	if m = withoutKind(m, Thinking); m.edited && len(m.Blocks) == 0 {
		return m.With([]Block{{Text: "(no reply)"}})
	}
	return m
}

// roleOf maps the names that the dialects use.
func roleOf(name string) Role {
	switch name {
	case "assistant", "model":
		return Assistant
	case "system", "developer":
		return System
	}
	return User
}
