package weirtest

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Reply is what the scripted model says, and what goes wrong on the way. One
// with neither text nor calls says "OK".
type Reply struct {
	// Thinking is signed and sent first. Chat only bills it.
	Thinking string
	// Redacted sends the thinking as Anthropic's redacted_thinking.
	Redacted bool
	Text     string
	Calls    []Call
	// Truncated ends the reply as if it had reached the output limit.
	Truncated bool

	// Latency delays the response's headers.
	Latency time.Duration
	// Hold, unless nil, keeps a stream open after its first event until it is
	// closed or the client leaves. It holds back the whole of an unstreamed reply.
	Hold <-chan struct{}
	// Error is sent instead of the reply, and nothing is billed.
	Error *Error
	// StreamError ends a stream halfway with the dialect's error event. An
	// unstreamed request gets it as an HTTP error.
	StreamError *Error
	// Drop cuts the connection halfway through a stream, or before an unstreamed
	// reply, by panicking with [http.ErrAbortHandler].
	Drop bool
}

// A Call is the model's use of a tool.
type Call struct {
	Name string
	// Input is a JSON object, by default an empty one. It is sent as it is, so a
	// script can send malformed arguments wherever the dialect carries them as a
	// string: to OpenAI's clients, and in Anthropic's streams.
	Input string
	// Custom makes Input free text for a Responses custom tool, such as Codex's
	// exec.
	Custom bool
	// Namespace is the namespace of a Responses tool that has one.
	Namespace string
	// ID is generated if empty.
	ID string
}

// Use returns a call whose input is the JSON form of input. It panics if there
// is none.
func Use(name string, input any) Call {
	data, err := json.Marshal(input, json.Deterministic(true))
	if err != nil {
		panic(fmt.Sprintf("weirtest: input of %s: %v", name, err))
	}
	return Call{Name: name, Input: string(data)}
}

// Sequence returns a script that gives the replies in order, and then the zero
// Reply.
func Sequence(replies ...Reply) func(*Request) Reply {
	return func(*Request) (next Reply) {
		if len(replies) > 0 {
			next, replies = replies[0], replies[1:]
		}
		return next
	}
}

// An Error is an API error, sent in the shape of the request's dialect.
type Error struct {
	// Status is the HTTP status, by default 500.
	Status int
	// Type is the error's type, or Gemini's status name. It defaults to the
	// dialect's usual one for Status.
	Type    string
	Message string
	// Code and Param are OpenAI's fields of those names.
	Code, Param string
	// Details is the JSON of Anthropic's or Gemini's error.details.
	Details string
	// Header is added to the response, for hints such as Retry-After.
	Header http.Header
}

func (e *Error) Error() string { return fmt.Sprintf("%d: %s", e.status(), e.message()) }

func (e *Error) status() int { return cmp.Or(e.Status, http.StatusInternalServerError) }

func (e *Error) message() string {
	return cmp.Or(e.Message, http.StatusText(e.status()), "Overloaded")
}

func (e *Error) details() jsontext.Value {
	if e.Details == "" {
		return nil
	}
	return jsontext.Value(e.Details)
}

// blame picks between a dialect's names for the client's and the server's faults.
func (e *Error) blame(client, server string) string {
	if e.status() < http.StatusInternalServerError {
		return client
	}
	return server
}

func invalid(format string, args ...any) *Error {
	return &Error{Status: http.StatusBadRequest, Message: fmt.Sprintf(format, args...)}
}

// An answer is a reply with the blanks filled in, ready for a face to render.
type answer struct {
	Reply
	id       string // unique, and the stem of every other id in the reply
	created  int64
	thinking int // the tokens of Usage.Output that went on thinking
}

// complete fills in reply, the serial'th that p has given, and bills it to r.
// Ids depend on the prompt too, so they stay unique if a conversation moves to
// a new Provider, yet are the same from run to run.
func (p *Provider) complete(r *Request, reply Reply, serial int, callPrefix string) *answer {
	a := &answer{
		Reply:    reply,
		id:       string(hash(string(r.binding.prefix), strconv.Itoa(serial))),
		created:  p.now().Unix(),
		thinking: p.count(reply.Thinking),
	}
	if a.Text == "" && len(a.Calls) == 0 {
		a.Text = "OK"
	}
	r.Usage.Output = a.thinking + p.count(a.Text)
	a.Calls = nil
	for i, call := range reply.Calls {
		call.ID = cmp.Or(call.ID, callPrefix+a.id+strconv.Itoa(i))
		if !call.Custom {
			call.Input = cmp.Or(call.Input, "{}")
		}
		a.Calls = append(a.Calls, call)
		r.Usage.Output += p.count(call.Name) + p.count(call.Input)
	}
	return a
}

// stop picks among a dialect's names for the three ways that a reply ends.
func (a *answer) stop(done, calls, truncated string) string {
	switch {
	case a.Truncated:
		return truncated
	case len(a.Calls) > 0:
		return calls
	}
	return done
}
