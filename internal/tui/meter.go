package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/wire"
)

// A meter shows how full the context is, and what the conversation has cost.
type meter struct {
	model           string
	tokens, ceiling int
	usage           wire.Usage
	dollars         float64
	// asked is set until the request in flight is billed.
	asked bool
}

func (m *meter) see(e agent.Event) {
	switch e.Type {
	case agent.Asking, agent.Cut:
		m.tokens, m.ceiling, m.asked = e.Context.Tokens, e.Context.Ceiling, e.Type == agent.Asking
	case agent.Billed:
		m.usage, m.dollars = m.usage.Add(e.Bill.Usage), m.dollars+e.Bill.Dollars
		if m.asked && e.Bill.Input > 0 { // the provider's count replaces the estimate
			m.tokens, m.asked = e.Bill.Input+e.Bill.Output, false
		}
	}
}

// row puts the model's name last, where a narrow terminal cuts it off first.
func (m *meter) row(p page) string {
	const cells = 10
	var bar string
	var parts []string
	switch {
	case m.ceiling > 0:
		full, look := min((m.tokens*cells+m.ceiling-1)/m.ceiling, cells), term.Cyan
		if full > cells*8/10 {
			look = term.Yellow
		}
		bar = p.In(look, strings.Repeat("━", full)) + p.In(term.Dim, strings.Repeat("─", cells-full)) + " "
		parts = append(parts, term.Tokens(m.tokens)+" of "+term.Tokens(m.ceiling))
	case m.tokens > 0:
		parts = append(parts, term.Tokens(m.tokens)+" in context")
	}
	if m.dollars > 0 {
		parts = append(parts, term.Dollars(m.dollars))
	}
	if m.usage.Input > 0 {
		parts = append(parts, fmt.Sprintf("%d%% cached", 100*m.usage.CacheRead/m.usage.Input))
	}
	text := ansi.Truncate(strings.Join(append(parts, safe(m.model)), " · "), p.room(margin+bar), "…")
	return margin + bar + p.In(term.Dim, text)
}
