package tui

import (
	"context"
	"iter"
	"slices"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/coder"
)

// A driver runs the session's turns, one at a time, and sees that no words are left unsent.
type driver struct {
	ctx     context.Context
	session *coder.Session
	out     *transcript
	meter   meter
	// id is the session's, for use while it is at work.
	id string
	// work is nil between turns. If cutting is set, it is only a cut.
	work    *work
	cutting bool
	// steering are the words that the model has yet to get.
	steering []string
	// hurried is set by an interrupt that is to bring those words forward.
	hurried bool
	// unfinished is set if the last turn stopped short.
	unfinished bool
	leaving    bool
}

// send starts a turn, or steers the one in progress. With no text it carries on an unfinished one.
func (d *driver) send(text string) {
	switch {
	case d.work == nil && text != "":
		d.out.user(text)
		d.run(text)
	case d.work == nil && d.unfinished:
		d.run("")
	case text != "":
		d.steering = append(d.steering, text)
		d.session.Steer(text)
	}
}

func (d *driver) run(prompt string) {
	d.start(func(ctx context.Context) iter.Seq[agent.Event] { return d.session.Run(ctx, prompt) }, false)
}

func (d *driver) start(stream func(context.Context) iter.Seq[agent.Event], cutting bool) {
	d.id, d.hurried, d.cutting = d.session.ID(), false, cutting
	d.work = begin(d.ctx, stream)
}

func (d *driver) see(e agent.Event) {
	d.out.see(e)
	d.meter.see(e)
	d.work.see(e)
	switch e.Type {
	case agent.Steered:
		if i := slices.Index(d.steering, e.Text); i >= 0 {
			d.steering = slices.Delete(d.steering, i, i+1)
		}
	case agent.Stopped:
		if !d.cutting {
			d.unfinished = slices.Contains([]agent.Stop{agent.Interrupted, agent.OutOfSteps, agent.OutOfMoney, agent.Failed}, e.Stop)
		} else if e.Stop == agent.Done && !d.work.cut {
			d.out.notice("There is nothing to cut yet.")
		}
	}
}

// heard follows each batch of events. Words that came too late for a turn start the next.
func (d *driver) heard(ended bool) {
	if d.work.listening = false; !ended {
		return
	}
	d.work = nil
	switch {
	case d.leaving:
		for _, text := range d.steering {
			d.out.warn("Not sent: " + text)
		}
	case d.hurried || len(d.steering) > 0:
		d.run("")
	}
}

func (d *driver) interrupt() {
	if d.work != nil {
		d.hurried = len(d.steering) > 0
		d.work.cancel()
	}
}

// leave ends the program, once the turn has stopped and all is printed.
func (d *driver) leave() {
	d.leaving = true
	d.interrupt()
}

// abandon ends a turn that the screen didn't outlive.
func (d *driver) abandon() {
	if d.work != nil {
		d.work.abandon()
	}
}

func (d *driver) hint() string {
	switch {
	case d.work != nil:
		return "Type to steer"
	case d.unfinished:
		return "Press Enter to carry on, or say what to do instead"
	}
	return "Say what to do, or type / for commands"
}
