package agent

import (
	"context"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir"
	"github.com/weir/weir/wire"
)

// An EventType says which of an Event's fields are set.
type EventType string

// The types of event.
const (
	Asking    EventType = "asking"    // Context: a request is going out
	Thinking  EventType = "thinking"  // Text: a piece of the model's reasoning
	Text      EventType = "text"      // Text: a piece of its reply
	Preparing EventType = "preparing" // Text: the tool whose call it has begun to write
	// Retrying has the cause as Text, and Wait. All shown since Asking is void.
	Retrying EventType = "retrying"
	Billed   EventType = "billed"  // Bill
	Calling  EventType = "calling" // Call
	// Approving has the question as Text. The tool waits for [Event.Answer].
	Approving EventType = "approving"
	Called    EventType = "called"   // Call and Result
	Steered   EventType = "steered"  // Text: words from Steer that the model now has
	Cut       EventType = "cut"      // Text is the reason, and Context what is left
	Deferred  EventType = "deferred" // the cut that was asked for comes with the next prompt
	Warning   EventType = "warning"  // Text
	// Stopped has Stop, the Bill of the whole run, and if it failed, Err and its Text.
	Stopped EventType = "stopped"
)

// A Stop says why a run ended.
type Stop string

// The stops.
const (
	Done        Stop = "done"
	Interrupted Stop = "interrupted"
	OutOfSteps  Stop = "max_steps"
	OutOfMoney  Stop = "max_dollars"
	Truncated   Stop = "truncated" // the last reply reached the output limit
	Refused     Stop = "refused"   // the model declined
	Failed      Stop = "failed"
)

// An Event is progress to display. Facts are in the conversation's log.
type Event struct {
	Type    EventType `json:"type"`
	Text    string    `json:"text,omitzero"`
	Context *Context  `json:"context,omitzero"`
	Bill    *Bill     `json:"bill,omitzero"`
	Call    *Call     `json:"call,omitzero"`
	Result  *Result   `json:"result,omitzero"`
	// Wait is in seconds.
	Wait float64 `json:"wait,omitzero"`
	Stop Stop    `json:"stop,omitzero"`
	Err  error   `json:"-"`

	answer chan<- bool
	wasted wire.Usage
}

// Answer settles an Approving event, from any goroutine. Only the first answer counts.
func (e Event) Answer(yes bool) {
	select {
	case e.answer <- yes:
	default:
	}
}

// Context measures a request.
type Context struct {
	Step int `json:"step"`
	// Tokens and Ceiling are estimates in the model's own tokens.
	Tokens  int `json:"tokens"`
	Ceiling int `json:"ceiling"`
	// Hidden is the last step that is out of view.
	Hidden int `json:"hidden"`
}

// A Bill is reported usage, and its list price if that is known.
type Bill struct {
	wire.Usage
	Dollars float64 `json:"dollars"`
	Steps   int     `json:"steps,omitzero"`
}

// A Call is the model's use of a tool.
type Call struct {
	// ID is unique within a run.
	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Input jsontext.Value `json:"input"`
}

// A run carries one Run's events and totals.
type run struct {
	events chan Event
	steps  int
	spent  float64
	usage  wire.Usage
}

func (r *run) emit(e Event) { r.events <- e }

func (r *run) count(a weir.Account) {
	r.spent, r.usage = r.spent+a.Spent, r.usage.Add(a.Usage)
	r.emit(Event{Type: Billed, Bill: &Bill{Usage: a.Usage, Dollars: a.Spent}})
}

// spend counts a request that is no step of the conversation.
func (r *run) spend(c Config, u wire.Usage) {
	if u != (wire.Usage{}) {
		r.count(weir.Account{Usage: u, Spent: c.Engine.Models.Lookup(c.Model.Name).Bill(u).Total()})
	}
}

// events runs work, and yields what it emits on the caller's goroutine.
func (a *Agent) events(ctx context.Context, work func(context.Context) (Stop, error)) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		ctx, cancel := context.WithCancel(ctx)
		r := &run{events: make(chan Event, 64)}
		a.run = r
		go func() {
			defer close(r.events)
			stop, err := work(ctx)
			e := Event{Type: Stopped, Stop: stop, Bill: &Bill{r.usage, r.spent, r.steps}}
			switch {
			case err != nil && ctx.Err() != nil:
				e.Stop = Interrupted
			case err != nil:
				e.Stop, e.Text, e.Err = Failed, err.Error(), err
			}
			r.emit(e)
		}()
		defer func() {
			cancel()
			for range r.events { //nolint:revive // the work must end before the next may start
			}
		}()
		for e := range r.events {
			if !yield(e) {
				return
			}
		}
	}
}
