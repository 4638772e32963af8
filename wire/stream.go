package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Delta is a piece of a reply as it arrives: of its Text, its Thinking, or
// the start of a Call, whose Text is then the tool's name.
type Delta struct {
	Kind Kind
	Text string
}

// An End says why the model stopped.
type End uint8

// The ends.
const (
	Complete  End = iota
	Truncated     // at the output limit
	Refused       // by the model or a filter
)

// A Reply is a whole streamed response.
type Reply struct {
	// Messages are ready to be sent back in the history.
	Messages []Message
	// Malformed holds the inputs that weren't a JSON object, by the call's
	// position among Calls. Providers refuse them in a history, so there they are {}.
	Malformed map[int]string
	Usage     Usage
	End       End
}

// Calls returns the reply's calls in order.
func (r Reply) Calls() (calls []Block) {
	for _, m := range r.Messages {
		for _, b := range m.Blocks {
			if b.Kind == Call {
				calls = append(calls, b)
			}
		}
	}
	return calls
}

// ErrIncomplete is the error of a stream that ends without its final event.
var ErrIncomplete = errors.New("the stream ended before the reply was complete")

// An assembly builds a reply from the events of one dialect.
type assembly interface {
	// event reports whether the reply is now complete.
	event(o object, s *stream) (done bool)
	messages(s *stream) [][]byte
}

type stream struct {
	Reply
	show  func(Delta)
	calls int
}

func (s *stream) delta(kind Kind, text string) string {
	if text != "" {
		s.show(Delta{kind, text})
	}
	return text
}

// input returns the next call's input, in a form that can be sent back.
func (s *stream) input(text string) []byte {
	valid := objectOrEmpty(cmp.Or(text, "{}"))
	if text != "" && string(valid) != text {
		s.Malformed[s.calls] = text
	}
	s.calls++
	return valid
}

// ReadStream reads server-sent events to their end, and calls show as the reply
// arrives. With an error, the Reply has only the usage so far. An error event
// gives an [*Error].
func (d *Dialect) ReadStream(body io.Reader, show func(Delta)) (Reply, error) {
	s, build := stream{Reply: Reply{Malformed: map[int]string{}}, show: show}, d.assembly()
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, 64<<20)
	done := false
	for lines.Scan() {
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		o := parse(slices.Clone(data))
		if !ok || o == nil {
			continue
		}
		if o.get("error") != nil || o.str("type") == "error" || o.obj("response").get("error") != nil {
			return Reply{Usage: s.Usage}, ReadError(0, nil, data)
		}
		d.usage(o, &s.Usage)
		done = build.event(o, &s) || done
	}
	if err := lines.Err(); err != nil || !done {
		return Reply{Usage: s.Usage}, fmt.Errorf("%w: %w", ErrIncomplete, cmp.Or(err, io.ErrUnexpectedEOF))
	}
	for _, raw := range build.messages(&s) {
		if m := d.Decode(raw); len(m.Blocks) > 0 {
			s.Messages = append(s.Messages, m)
		}
	}
	return s.Reply, nil
}
