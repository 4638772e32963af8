package tui

import (
	"fmt"
	"slices"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/view"
)

// longestPrompt is the most rows echoed of what the user sent.
const longestPrompt = 20

// A transcript turns events into rows. What is finished goes to the scrollback.
type transcript struct {
	*page
	scrollback
	reply prose
	// held are finished rows of the reply, kept in the frame while they fit so
	// that a retry can take them back. spilled is set once some have left it.
	held    []string
	spilled bool
	running []*agent.Call
	// listing is set after a call, so that the next follows without a gap.
	listing bool
}

// paragraph adds rows after a blank one.
func (t *transcript) paragraph(rows ...string) {
	t.add("")
	t.add(rows...)
	t.listing = false
}

func (t *transcript) user(text string) {
	t.paragraph(t.abridge(t.say(t.In(term.Cyan, "› "), term.Bold, text), longestPrompt, margin)...)
}

func (t *transcript) notice(text string) {
	t.paragraph(t.say(t.In(term.Dim, "· "), term.Dim, text)...)
}
func (t *transcript) warn(text string) { t.paragraph(t.say(t.In(term.Yellow, "! "), "", text)...) }
func (t *transcript) fail(text string) { t.paragraph(t.say(t.In(term.Red, "✗ "), "", text)...) }

func (t *transcript) see(e agent.Event) {
	switch e.Type {
	case agent.Text:
		t.held = append(t.held, t.reply.write(*t.page, e.Text)...)
		t.spill(t.height / 2)
		return
	case agent.Thinking, agent.Preparing, agent.Billed:
		return
	case agent.Retrying:
		t.retry(e)
		return
	}
	t.endReply()
	switch e.Type {
	case agent.Calling:
		t.running = append(t.running, e.Call)
	case agent.Called:
		t.running = slices.DeleteFunc(t.running, func(c *agent.Call) bool { return c.ID == e.Call.ID })
		rows := resultRows(*t.page, e.Call, e.Result)
		if !t.listing {
			t.paragraph()
		}
		t.add(rows...)
		t.listing = len(rows) == 1
	case agent.Steered:
		t.user(e.Text)
	case agent.Cut:
		t.notice(cutNotice(e))
	case agent.Deferred:
		t.notice("The history will be cut with your next message.")
	case agent.Warning:
		t.warn(e.Text)
	case agent.Stopped:
		t.stop(e)
	}
}

// spill sends all but some of the held rows to the scrollback.
func (t *transcript) spill(keep int) {
	n := len(t.held) - keep
	if n <= 0 {
		return
	}
	if !t.spilled {
		t.paragraph()
	}
	t.add(t.held[:n]...)
	t.held, t.spilled = t.held[n:], true
}

func (t *transcript) endReply() {
	t.held = append(t.held, t.reply.rest(*t.page)...)
	t.spill(0)
	t.forgetReply()
}

func (t *transcript) forgetReply() { t.reply, t.held, t.spilled = prose{}, nil, false }

func (t *transcript) retry(e agent.Event) {
	text := fmt.Sprintf("Trying again in %.1f s: %s", e.Wait, e.Text)
	if t.spilled {
		text = "The reply above broke off, and is void. " + text
	}
	t.forgetReply()
	t.warn(text)
}

func (t *transcript) stop(e agent.Event) {
	switch e.Stop {
	case agent.Interrupted:
		t.notice("Interrupted.")
	case agent.OutOfSteps:
		t.warn("Stopped at the limit of steps.")
	case agent.OutOfMoney:
		t.warn("Stopped at the limit of dollars.")
	case agent.Truncated:
		t.warn("The reply was cut off at the model's output limit.")
	case agent.Refused:
		t.warn("The model declined.")
	case agent.Failed:
		t.fail(e.Text)
	}
}

func cutNotice(e agent.Event) string {
	reason := view.Reason(e.Text)
	if reason == view.Rebound {
		return "The provider refused the earlier reasoning, so it is left out from here on."
	}
	why := map[view.Reason]string{
		view.Cost:      ", since that had become cheaper",
		view.ColdCache: ", since the cache had expired",
		view.Ceiling:   " at the ceiling",
		view.TooLong:   ", since the provider found it too long",
	}[reason]
	return fmt.Sprintf("Cut the context to %s%s. Your words stay; all up to step %s is on disk.",
		term.Tokens(e.Context.Tokens), why, term.Number(e.Context.Hidden))
}

// live returns the rows that may still change.
func (t *transcript) live() []string {
	rows := slices.Concat(t.held, t.reply.preview(*t.page))
	for _, call := range t.running {
		rows = append(rows, callRow(*t.page, t.In(term.Dim, "○"), call, ""))
	}
	if continues := t.spilled || t.listing && t.running != nil && len(rows) == len(t.running); len(rows) == 0 || continues {
		return rows
	}
	return append([]string{""}, rows...)
}
