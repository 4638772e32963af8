package weirtest

import (
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An event is one frame of a server-sent stream.
type event struct {
	name string
	data any // encoded as JSON, unless it is a string
}

// chunks splits text into as many as four pieces, between characters.
func chunks(text string) []string {
	var pieces []string
	start, size := 0, (len(text)+3)/4
	for i := range text {
		if i-start >= size {
			pieces, start = append(pieces, text[start:i]), i
		}
	}
	if start < len(text) {
		pieces = append(pieces, text[start:])
	}
	return pieces
}

// A sender writes one response, with the faults that the script asked for.
type sender struct {
	w    http.ResponseWriter
	face face
	gone <-chan struct{}
	// finish stops watching for a disconnect. It precedes the last write, since
	// a client may hang up as soon as it has read that.
	finish func() bool
}

func (s *sender) reply(r *Request, a *answer) {
	body, events := s.face.render(r, a)
	if r.Stream {
		s.stream(events, a)
		return
	}
	switch {
	case !s.wait(a.Hold):
	case a.Drop:
		panic(http.ErrAbortHandler)
	case a.StreamError != nil:
		s.fail(a.StreamError)
	default:
		s.whole(http.StatusOK, body)
	}
}

func (s *sender) stream(events []event, a *answer) {
	if a.Drop || a.StreamError != nil {
		events = events[:len(events)/2]
	}
	if a.StreamError != nil {
		events = append(events, s.face.interruption(a.StreamError, len(events)))
	}
	frames := make([][]byte, len(events))
	for i, ev := range events {
		var err error
		if frames[i], err = ev.frame(); err != nil {
			s.unsendable(err)
			return
		}
	}
	s.w.Header().Set("Content-Type", "text/event-stream")
	s.w.Header().Set("Cache-Control", "no-cache")
	s.write(nil)
	hold := a.Hold
	for i, frame := range frames {
		if i == len(frames)-1 && hold == nil {
			s.finish()
		}
		s.write(frame)
		if !s.wait(hold) {
			return
		}
		hold = nil
	}
	if a.Drop {
		panic(http.ErrAbortHandler)
	}
}

func (ev event) frame() (frame []byte, err error) {
	if ev.name != "" {
		frame = fmt.Appendf(frame, "event: %s\n", ev.name)
	}
	data := ev.data
	if _, literal := data.(string); !literal {
		data, err = encode(data)
	}
	return fmt.Appendf(frame, "data: %s\n\n", data), err
}

func (s *sender) fail(e *Error) {
	maps.Copy(s.w.Header(), e.Header)
	s.whole(e.status(), s.face.failure(e))
}

func (s *sender) whole(status int, body any) {
	data, err := encode(body)
	if err != nil {
		s.unsendable(err)
		return
	}
	s.finish()
	s.w.Header().Set("Content-Type", "application/json")
	s.w.WriteHeader(status)
	_, _ = s.w.Write(data) // a client that has left needs no report
}

func (s *sender) unsendable(err error) {
	s.fail(&Error{Message: "weirtest: the script's reply is not valid JSON: " + err.Error()})
}

// write flushes data to the client. If that has left, gone says so.
func (s *sender) write(data []byte) {
	_, _ = s.w.Write(data)
	_ = http.NewResponseController(s.w).Flush()
}

// wait blocks until hold is closed, and reports whether the client stayed.
func (s *sender) wait(hold <-chan struct{}) bool { return hold == nil || before(hold, s.gone) }

// sleep pauses for d, and reports whether the client stayed.
func (s *sender) sleep(d time.Duration) bool { return d <= 0 || before(time.After(d), s.gone) }

func before[T any](ready <-chan T, gone <-chan struct{}) bool {
	select {
	case <-ready:
		return true
	case <-gone:
		return false
	}
}

// encode replaces invalid UTF-8, which a script may quote from a real file.
func encode(v any) ([]byte, error) { return json.Marshal(v, jsontext.AllowInvalidUTF8(true)) }
