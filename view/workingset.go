package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/tokens"
)

// A passage is a few lines of a fragment: the unit of the working set.
type passage struct {
	*fragment
	index, from, to int
	odds            float64
}

const (
	passageLines = 10
	// leastPassageOdds is where a passage's rent equals the look-ups that it saves.
	leastPassageOdds = -4.1
	leastWorkingSet  = 1200
)

// workingSet returns the known text that the agent is likeliest to edit next,
// less what the tail shows.
func (l *Ledger) workingSet(hidden, budget int) string {
	now := len(l.steps) - 1
	var all []passage
	for index, f := range l.files.known {
		edits := f.editHeat(now)
		for from := 0; from < len(f.lines); from += passageLines {
			p := passage{fragment: f, index: index, from: from, to: min(from+passageLines, len(f.lines))}
			if slices.ContainsFunc(f.lines[from:p.to], func(l line) bool { return int(l.seen) <= hidden }) {
				p.odds = l.passageOdds(p, edits, now)
				all = append(all, p)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b passage) int { return cmp.Compare(b.odds, a.odds) })
	var chosen []passage
	spent := 0
	for _, p := range all {
		if spent >= budget {
			break
		}
		// However unlikely an edit is, the agent keeps sight of its own latest work.
		if p.odds < leastPassageOdds && (spent >= leastWorkingSet || p.files[0].changed == 0 && spent >= leastWorkingSet/4) {
			continue
		}
		size := 0
		for _, l := range p.lines[p.from:p.to] {
			size += tokens.Count(prefix(l.text, 4000)) + 1
		}
		if size <= 60*passageLines { // else data, not code
			chosen, spent = append(chosen, p), spent+size
		}
	}
	slices.SortFunc(chosen, func(a, b passage) int {
		return cmp.Or(a.files[0].changed-b.files[0].changed, strings.Compare(a.label(), b.label()), a.first-b.first, a.index-b.index, a.from-b.from)
	})

	var b strings.Builder
	for i, p := range chosen {
		if i == 0 || chosen[i-1].label() != p.label() {
			fmt.Fprintf(&b, "==> %s <==\n", l.files.shorten(p.label()))
		}
		if i == 0 || chosen[i-1].fragment != p.fragment || chosen[i-1].to != p.from {
			b.WriteString(gap)
			if p.first > 0 {
				fmt.Fprintf(&b, " near line %d", p.first+p.from)
			}
			b.WriteByte('\n')
		}
		for _, l := range p.lines[p.from:p.to] {
			b.WriteString(l.text)
			b.WriteByte('\n')
		}
	}
	return b.String()
}

func (f *fragment) label() string {
	paths := make([]string, len(f.files))
	for i, file := range f.files {
		paths[i] = file.path
	}
	return strings.Join(paths, " or ")
}

// editHeat spreads each edit over the lines around it, fading with distance and age.
func (f *fragment) editHeat(now int) []float64 {
	heat := make([]float64, len(f.lines))
	for i, l := range f.lines {
		if l.edited > 0 {
			heat[i] = recency(now, int(l.edited))
		}
	}
	const fade = 0.94
	for i := 1; i < len(heat); i++ {
		heat[i] = max(heat[i], heat[i-1]*fade)
	}
	for i := len(heat) - 2; i >= 0; i-- {
		heat[i] = max(heat[i], heat[i+1]*fade)
	}
	return heat
}

// passageOdds returns the log odds that an edit in the next 40k tokens quotes
// the passage. The weights are a logistic regression on recorded conversations;
// docs/benchmarks.md has the method.
func (l *Ledger) passageOdds(p passage, edits []float64, now int) float64 {
	middle := (p.from + p.to) / 2
	seen, substantial, uses := 0, 0, 0
	for _, line := range p.lines[p.from:p.to] {
		seen = max(seen, int(line.seen))
		substantial += int(is(len(strings.TrimSpace(line.text)) >= 20))
		for word := range NamesIn(prefix(line.text, 400)) {
			if n := l.names.all[word]; n != nil {
				uses = max(uses, n.uses)
			}
		}
	}
	f := p.files[0]
	quoted, recalled := l.files.quoted.at(now), l.files.recalled.at(now)
	return -3.8 +
		1.3*math.Log1p(quoted) + // this agent edits by quoting
		0.6*math.Log((recalled+1)/(quoted+3)) - // and goes back to old lines
		0.72*maturity(now) -
		0.5*age(now, seen) + 0.7*recency(now, seen) +
		1.35*edits[middle] + 0.5*is(p.lines[middle].edited > 0) -
		1.05*is(f.changed < seen) + // it read this and left it alone
		1.0*is(p.read == f.changed) + // it wrote this itself
		0.8*is(p.first == 1 && p.from < 30) + // imports
		0.47*math.Log1p(float64(uses)) +
		1.0*float64(min(substantial, 2))
}

// maturity stands for how thinly attention is spread, which levels off.
func maturity(now int) float64 { return math.Log(float64(min(now, 400))) }

func age(now, step int) float64 { return math.Log1p(float64(now - step)) }

// recency is 1 for this step, a half for ten steps ago, and 0 for never.
func recency(now, step int) float64 {
	if step == 0 {
		return 0
	}
	return 10 / float64(10+now-step)
}

func is(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
