package agent

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// Run gives the model a prompt and works until it is done. With no prompt it
// carries on from where the history ends. The last event is [Stopped].
//
// Cancelling ctx, or leaving the loop, interrupts it and leaves a valid history.
func (a *Agent) Run(ctx context.Context, prompt ...wire.Block) iter.Seq[Event] {
	return a.events(ctx, func(ctx context.Context) (Stop, error) { return a.loop(ctx, prompt) })
}

func (a *Agent) loop(ctx context.Context, prompt []wire.Block) (Stop, error) {
	back := slices.Concat(a.unanswered(), a.steered(), prompt)
	for {
		a.hear(ctx, wire.Message{Role: wire.User, Blocks: back})
		if stop := a.limit(ctx); stop != "" {
			return stop, nil
		}
		v, reply, err := a.ask(ctx)
		if err != nil {
			return Failed, err
		}
		// The calls are logged before they run, so that a crash can't repeat them.
		a.hear(ctx, reply.Messages...)
		back = append(a.answer(ctx, v, reply), a.steered()...)
		if len(back) == 0 {
			return [...]Stop{wire.Complete: Done, wire.Truncated: Truncated, wire.Refused: Refused}[reply.End], nil
		}
	}
}

// limit says why no further request may be made, if none may.
func (a *Agent) limit(ctx context.Context) Stop {
	last := a.conversation.Last()
	switch c := a.config; {
	case ctx.Err() != nil:
		return Interrupted
	case len(last) == 0 || last[0].Role == wire.Assistant: // there is nothing to reply to
		return Done
	case c.MaxSteps > 0 && a.run.steps >= c.MaxSteps:
		return OutOfSteps
	case c.MaxDollars > 0 && a.run.spent >= c.MaxDollars:
		return OutOfMoney
	}
	return ""
}

// ask sends the view, and once more if the provider refuses it for a reason
// that the engine can mend.
func (a *Agent) ask(ctx context.Context) (*weir.View, wire.Reply, error) {
	v, err := a.conversation.View(ctx)
	if err != nil {
		return nil, wire.Reply{}, err
	}
	a.run.steps++
	reply, err := a.send(ctx, v)
	if refusal := (*wire.Error)(nil); errors.As(err, &refusal) {
		if mended, _ := a.conversation.Recover(ctx, v, refusal.Refusal); mended != nil { // else the refusal stands
			v = mended
			reply, err = a.send(ctx, v)
		}
	}
	return v, reply, err
}

func (a *Agent) send(ctx context.Context, v *weir.View) (wire.Reply, error) {
	a.show(v)
	reply, err := a.config.Model.Ask(ctx, v.Body, func(e Event) {
		if e.Type == Retrying { // a broken stream is billed too
			a.run.spend(a.config, e.wasted)
		}
		a.run.emit(e)
	})
	if err != nil {
		a.run.spend(a.config, reply.Usage)
	} else if err := a.conversation.Report(context.WithoutCancel(ctx), v, reply.Usage); err != nil {
		a.run.emit(Event{Type: Warning, Text: "the usage was not logged: " + err.Error()})
	}
	return reply, err
}

func (a *Agent) show(v *weir.View) {
	if v.Trouble != nil {
		a.run.emit(Event{Type: Warning, Text: "the history goes uncut: " + v.Trouble.Error()})
	}
	if v.Cut != view.NoCut {
		a.run.emit(Event{Type: Cut, Text: string(v.Cut), Context: measure(v)})
	}
	a.run.emit(Event{Type: Asking, Context: measure(v)})
}

func measure(v *weir.View) *Context {
	return &Context{Step: v.Step + 1, Tokens: v.Tokens, Ceiling: v.Ceiling, Hidden: v.Hidden}
}

// Cut cuts the history, with a [Cut] event if that made it smaller. After the
// model's final answer it gives a [Deferred] event, and the next Run cuts.
func (a *Agent) Cut(ctx context.Context) iter.Seq[Event] {
	return a.events(ctx, func(ctx context.Context) (Stop, error) {
		v, err := a.conversation.Cut(ctx)
		if err != nil {
			return Failed, err
		}
		if v.Cut != view.NoCut {
			a.run.emit(Event{Type: Cut, Text: string(v.Cut), Context: measure(v)})
		} else if a.conversation.Last()[0].Role == wire.Assistant {
			a.run.emit(Event{Type: Deferred})
		}
		return Done, v.Trouble
	})
}
