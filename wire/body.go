package wire

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// A Body is a request taken apart around its history. It refers to the bytes
// that it was split from, which must not change.
type Body struct {
	Dialect *Dialect
	Model   string
	// MaxTokens is the room asked for the reply, or 0.
	MaxTokens int
	// Held names the field by which the server holds the history, if one does.
	Held string
	// Messages is nil if the request has no list of them, or a Measure was given them.
	Messages [][]byte
	// Preamble holds the system prompt and the tools, where they are fields.
	Preamble []Field
	// AutoMark is the breakpoint that the request as a whole asks for.
	AutoMark MarkCount

	before, after []byte
}

// A Field is a member of a request.
type Field struct {
	Name  string
	Value []byte
}

// A Measure returns the length of the valid JSON value that rest starts with,
// as [Span] does. One that remembers earlier requests can answer without
// reading the value. field is "" for a message.
type Measure func(field string, rest []byte) (int, error)

// Split takes a request apart. It calls measure, if not nil, for each message
// and each field of the preamble, in the order of the body.
func (d *Dialect) Split(raw []byte, measure Measure) (*Body, error) {
	collects := measure == nil
	if collects {
		measure = func(_ string, rest []byte) (int, error) { return Span(rest) }
	}
	b := &Body{Dialect: d}
	var others object
	end, err := walk(raw, '{', func(name string, rest []byte) (n int, err error) {
		switch {
		case name == d.history && b.before != nil:
			return 0, errors.New("the history is given twice")
		case name == d.history && bytes.HasPrefix(rest, []byte("[")):
			n, err = walk(rest, '[', func(_ string, rest []byte) (int, error) {
				n, err := measure("", rest)
				if collects {
					b.Messages = append(b.Messages, rest[:n:n])
				}
				return n, err
			})
			b.before, b.after = raw[:len(raw)-len(rest)], rest[n:]
		case slices.Contains(d.preamble, name):
			n, err = measure(name, rest)
			b.Preamble = append(b.Preamble, Field{name, rest[:n:n]})
		default:
			n, err = Span(rest)
			others = append(others, member{name, rest[:n]})
		}
		return n, err
	})
	if err == nil && skipSpace(raw, end) != len(raw) {
		err = errSyntax
	}
	if err != nil {
		return nil, fmt.Errorf("reading the request: %w", err)
	}
	b.Model, b.AutoMark = others.str("model"), markOf(others.get("cache_control"))
	b.MaxTokens = max(others.num("max_tokens"), others.num("max_output_tokens"),
		others.num("max_completion_tokens"), others.obj("generationConfig").num("maxOutputTokens"))
	for _, name := range d.held {
		if others.get(name) != nil {
			b.Held = name
		}
	}
	return b, nil
}

// NewBody returns the request with the history that it starts with: none, but
// for the system prompt where the dialect sends that as a message.
func (d *Dialect) NewBody(r Request) (*Body, error) {
	for _, t := range r.Tools {
		if t.Schema.Kind() != '{' || !t.Schema.IsValid() {
			return nil, fmt.Errorf("the schema of tool %q is not a JSON object", t.Name)
		}
	}
	var start [][]byte
	if r.System != "" && d.promptIsMessage {
		start = d.Encode(Say(System, r.System))
	}
	b, err := d.Split(parse(marshal(d.request(r))).with(d.history, array(start)).bytes(), nil)
	if err == nil {
		b.Model = r.Model
	}
	return b, err
}

// Append appends the request with another history to dst. All else in it
// stays byte for byte.
func (b *Body) Append(dst []byte, messages [][]byte) []byte {
	size := len(b.before) + len(b.after) + len(messages) + 2
	for _, m := range messages {
		size += len(m)
	}
	dst = append(append(slices.Grow(dst, size), b.before...), '[')
	for i, m := range messages {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, m...)
	}
	return append(append(dst, ']'), b.after...)
}
