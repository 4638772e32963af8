package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/term"
)

// settle is how long a question is up before it takes an answer, so that a key
// meant for the last one doesn't answer it.
const settle = 400 * time.Millisecond

// approvals puts the tools' questions to the user, one at a time. The keys that
// answer are none that typing produces, so the input stays in use meanwhile.
type approvals struct {
	out     *transcript
	waiting []agent.Event
	// asked counts the questions shown, and open is the last that has settled.
	asked, open settled
}

// settled is sent, with its number, once a question may be answered.
type settled int

func (a *approvals) see(e agent.Event) tea.Cmd {
	switch e.Type {
	case agent.Approving:
		if a.waiting = append(a.waiting, e); len(a.waiting) == 1 {
			return a.ask()
		}
	case agent.Called: // its tool has stopped waiting
		own := func(q agent.Event) bool { return q.Call.ID == e.Call.ID }
		shown := slices.IndexFunc(a.waiting, own) == 0
		if a.waiting = slices.DeleteFunc(a.waiting, own); shown {
			return a.ask()
		}
	}
	return nil
}

// ask prints the first question whole, however long: the frame could only show a part.
func (a *approvals) ask() tea.Cmd {
	if len(a.waiting) == 0 {
		return nil
	}
	a.out.paragraph(a.out.exact(a.out.In(term.Yellow, "┃ "), "", a.waiting[0].Text)...)
	a.asked++
	asked := a.asked
	return tea.Tick(settle, func(time.Time) tea.Msg { return asked })
}

func (a *approvals) answer(yes bool) tea.Cmd {
	if a.open != a.asked {
		return nil
	}
	verdict := a.out.In(term.Red, "Denied")
	if yes {
		verdict = a.out.In(term.Green, "Allowed")
	}
	a.out.add(a.out.In(term.Yellow, "┃ ") + verdict)
	a.waiting[0].Answer(yes)
	a.waiting = a.waiting[1:]
	return a.ask()
}

func (a *approvals) row(p page) string {
	if a.open != a.asked {
		return p.In(term.Yellow, "┃")
	}
	return p.In(term.Yellow, "┃ ") + p.In(term.Bold, "Ctrl+Y") + " allow   " + p.In(term.Bold, "Ctrl+N") + " deny   " + p.In(term.Bold, "Esc") + " interrupt"
}
