package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/term"
)

// A Finding is something in the context that costs money or attention.
type Finding struct {
	// Kind is reread, stale, unused_tools, long_history, loop, false_premise or changing_prefix.
	Kind string `json:"kind"`
	// Harm is waste, clash, confusion, distraction or poisoning.
	Harm     string     `json:"harm"`
	Title    string     `json:"title"`
	Evidence []Evidence `json:"evidence"`
	Remedy   string     `json:"remedy"`
}

// Evidence is a fact, with the request in which to see it.
type Evidence struct {
	Request int    `json:"request"`
	Text    string `json:"text"`
}

// findings returns what is wrong by request at.
func (a *Analysis) findings(at int, misses []Miss) []Finding {
	var results []*Item
	for _, it := range a.Items {
		if it.Kind == Results && it.Call != nil && it.Before <= at {
			results = append(results, it)
		}
	}
	return slices.Concat(
		falsePremises(results), loops(results), a.staleCopies(at, results), a.longHistory(at), a.rereads(results),
		a.unusedTools(at), a.changingPrefix(at, misses))
}

// found returns a finding, or none if it has no evidence.
func found(f Finding) []Finding {
	if len(f.Evidence) == 0 {
		return nil
	}
	return []Finding{f}
}

// madeAt lists the requests that made the calls of some results.
func madeAt(results []*Item) string {
	var numbers []string
	for _, it := range results {
		numbers = withOnce(numbers, strconv.Itoa(it.Before-1))
	}
	if len(numbers) > 8 {
		numbers = append(numbers[:7], "… "+numbers[len(numbers)-1])
	}
	return strings.Join(numbers, ", ")
}

func (a *Analysis) longHistory(at int) []Finding {
	f := Finding{
		Kind: "long_history", Harm: "distraction",
		Remedy: "Start afresh between tasks, or let `weir wrap` hold the window down. `weir replay` shows what that would do here.",
	}
	first, peak, over := 0, 0, 0
	for i, frame := range a.Frames[:at] {
		if frame.Input > a.Frames[peak].Input {
			peak = i
		}
		if frame.Input > weir.DefaultCeiling {
			if over++; over == 1 {
				first = i
			}
		}
	}
	if over > 0 {
		f.Title = fmt.Sprintf("%s went past %s tokens, where models get worse", term.Count(over, "request"), term.Tokens(weir.DefaultCeiling))
		f.Evidence = []Evidence{{first + 1, fmt.Sprintf("first at request %d, with a peak of %s at request %d", first+1, term.Tokens(a.Frames[peak].Input), peak+1)}}
	}
	return found(f)
}

// unusedTools needs a log with the tools' definitions, and enough requests to judge by.
func (a *Analysis) unusedTools(at int) []Finding {
	const leastUnused, leastRequests = 15, 5
	used := map[string]bool{}
	for _, it := range a.Items {
		used[it.Tool] = true
	}
	var unused []*Item
	offered, tokens := a.itemsOf(a.Frames[at-1].Tools), 0
	for _, it := range offered {
		if !used[it.Label] {
			unused, tokens = append(unused, it), tokens+a.Frames[at-1].Tokens(it)
		}
	}
	if len(unused) < max(leastUnused, len(offered)/2) || len(a.Requests) < leastRequests {
		return nil
	}
	slices.SortStableFunc(unused, func(a, b *Item) int { return b.Size - a.Size })
	var names []string
	for _, it := range unused[:5] {
		names = append(names, it.Label)
	}
	return []Finding{{
		Kind: "unused_tools", Harm: "confusion", Title: fmt.Sprintf("%d of %d tools were never used", len(unused), len(offered)),
		Evidence: []Evidence{{at, fmt.Sprintf("they take %s tokens of every request; the largest are %s", term.Tokens(tokens), strings.Join(names, ", "))}},
		Remedy:   "Turn off the MCP servers and tools that this project doesn't need, or have the client load them on demand.",
	}}
}

// changingPrefix counts the changes that the log shows, and runs of misses too
// steady to be a provider's evictions.
func (a *Analysis) changingPrefix(at int, misses []Miss) []Finding {
	const often = 3
	f := Finding{
		Kind: "changing_prefix", Harm: "waste",
		Remedy: "Keep times, counters and lists that change out of the system prompt and the tools, and only ever append to the history.",
	}
	missAt, turnMisses := map[int]Miss{}, 0
	for _, m := range misses {
		if missAt[m.Request] = m; m.Cause == NewTurn && m.Request <= at {
			turnMisses++
		}
	}
	dollars, run := 0.0, 0
	mostTurns := turnMisses >= 2*often && 3*turnMisses >= a.Frames[at-1].Turn
	for n := 2; n <= at; n++ {
		now, last, miss := a.Frames[n-1], a.Frames[n-2], missAt[n]
		if run++; miss.Cause != Unexplained && miss.Cause != NewTurn {
			run = 0
		}
		what := ""
		switch {
		case now.Tools != last.Tools && last.Tools != nil && (miss.Tokens > 0 || now.Usage.CacheRead == 0):
			what = "the tools changed"
		case now.Prompt != last.Prompt && last.Prompt != nil && (miss.Tokens > 0 || now.Usage.CacheRead == 0):
			what = "the system prompt changed at " + strconv.Quote(firstChange(a.items[last.Prompt][0].Text, a.items[now.Prompt][0].Text))
		case miss.Cause == Rewritten || miss.Cause == AfterCut && now.Cut == logs.Clearing:
			what = miss.Why
		case miss.Cause == NewTurn && mostTurns:
			what = fmt.Sprintf("%s tokens missed the cache as a turn began, as in many turns here", term.Tokens(miss.Tokens))
		case run >= often:
			what = fmt.Sprintf("the cache had missed %d times running", run)
		default:
			continue
		}
		dollars += miss.Dollars
		f.Evidence = append(f.Evidence, Evidence{n, fmt.Sprintf("request %d: %s", n, what)})
	}
	if len(f.Evidence) < often {
		return nil
	}
	if f.Title = fmt.Sprintf("The start of the prompt changed %d times", len(f.Evidence)); dollars > 0 {
		f.Title += ", which cost " + term.Dollars(dollars)
	}
	return found(f)
}

// firstChange returns the line of now in which it first differs from was.
func firstChange(was, now string) string {
	for line := range strings.Lines(now) {
		var same bool
		if was, same = strings.CutPrefix(was, line); !same {
			return term.Line(line, 80)
		}
	}
	return "its end"
}
