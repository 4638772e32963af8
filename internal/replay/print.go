package replay

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/term"
)

// A Sum is the results of several conversations.
type Sum struct {
	// Estimate is always true: no model ran.
	Estimate      bool     `json:"estimate"`
	Requests      int      `json:"requests"`
	Without       Side     `json:"without_weir"`
	With          Side     `json:"with_weir"`
	Lookups       int      `json:"lookups"`
	Conversations []Result `json:"conversations"`
}

// SumOf adds results up, and sorts them by what Weir would have saved.
func SumOf(results []Result) Sum {
	slices.SortStableFunc(results, func(a, b Result) int {
		return cmp.Compare(b.Without.Dollars-b.With.Dollars, a.Without.Dollars-a.With.Dollars)
	})
	sum := Sum{Estimate: true, Conversations: results}
	for _, r := range results {
		sum.Requests, sum.Lookups = sum.Requests+r.Requests, sum.Lookups+len(r.Lookups)
		sum.Without.add(r.Without)
		sum.With.add(r.With)
	}
	return sum
}

func change(from, to float64) string {
	if from == 0 || from == to {
		return ""
	}
	return fmt.Sprintf("%+.0f%%", 100*(to-from)/from)
}

// Print adds the comparison to a screen.
func (sum Sum) Print(s *inspect.Screen) {
	if len(sum.Conversations) == 1 {
		sum.Conversations[0].print(s)
	} else {
		const row = "%8s %9s %9s %6s %13s  %s"
		s.Linef("%s", s.In(term.Dim, fmt.Sprintf(row, "REQUESTS", "WITHOUT", "WITH WEIR", "", "PEAK", "LOG")))
		inspect.Top(s, sum.Conversations, 15, "", func(r Result) {
			s.Linef(row, term.Number(r.Requests), inspect.Price(r.Without.Dollars), inspect.Price(r.With.Dollars), change(r.Without.Dollars, r.With.Dollars),
				term.Tokens(r.Without.Peak)+" → "+term.Tokens(r.With.Peak), term.Line(filepath.Base(r.Source), max(s.Columns-51, 20)))
		})
	}
	s.Heading(fmt.Sprintf("Estimate for %s", term.Count(sum.Requests, "request")), "")
	row := func(name, without, with, change string) {
		s.Linef("%s", strings.TrimRight(fmt.Sprintf("  %-20s %10s %10s  %s", name, without, with, s.In(term.Bold, change)), " "))
	}
	tokens := func(name string, without, with int) {
		row(name, term.Tokens(without), term.Tokens(with), change(float64(without), float64(with)))
	}
	row("", "without", "with Weir", "")
	row("bill", inspect.Price(sum.Without.Dollars), inspect.Price(sum.With.Dollars), change(sum.Without.Dollars, sum.With.Dollars))
	tokens("mean context", sum.Without.Input/max(sum.Requests, 1), sum.With.Input/max(sum.Requests, 1))
	tokens("peak context", sum.Without.Peak, sum.With.Peak)
	row("requests over 128k", term.Number(sum.Without.Over), term.Number(sum.With.Over), "")
	row("cuts", term.Number(sum.Without.Cuts), term.Number(sum.With.Cuts), "")
	row("look-ups", "", term.Number(sum.Lookups), "")
	var doubts inspect.Totals
	for _, r := range sum.Conversations {
		doubts.Unpriced, doubts.Guessed = append(doubts.Unpriced, r.Logged.Unpriced...), append(doubts.Guessed, r.Logged.Guessed...)
	}
	doubts.Unpriced, doubts.Guessed = slices.Compact(slices.Sorted(slices.Values(doubts.Unpriced))), slices.Compact(slices.Sorted(slices.Values(doubts.Guessed)))
	s.Caveats(doubts)
	if sum.Without.Dollars == 0 {
		s.Wrap("  ", term.Dim, "For a bill, name a model to price it as: --model NAME.")
	}
	s.Linef("")
	s.Wrap("", term.Dim, "This is an estimate: no model ran, and the agent is taken to make the same moves. The bill is at list prices, "+
		"net of cache writes and look-ups. Live runs usually save less than replays.")
}

func (r Result) print(s *inspect.Screen) {
	if s.Title(r.Logged); r.Managed {
		s.Linef("It already ran through Weir, so the estimate is of the run without.")
	}
	if r.Requests > 1 {
		s.Heading("Context of each request", "█ with Weir  ░ without")
		s.WriteString(s.Chart(r.With.Growth, r.Without.Growth, s.Columns-10, 8))
	}
	if r.Cuts != nil {
		s.Heading("Weir's cuts", "")
	}
	inspect.Top(s, r.Cuts, 5, "  ", func(c Cut) {
		s.Linef("  request %-5d %5s in place of %-5s (%s)", c.Request, term.Tokens(r.With.Growth[c.Request-1]), term.Tokens(r.Without.Growth[c.Request-1]), c.Reason)
	})
	if r.Lookups != nil {
		s.Heading("What would have needed looking up", "")
	}
	inspect.Top(s, r.Lookups, 5, "  ", func(l Lookup) {
		s.Linef("  request %-5d %s", l.Request, term.Line(strings.Join(l.Needs, ", "), s.Columns-16))
	})
}
