package gateway

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/view"
)

// A Tally sums the accounts of a run. It is safe for concurrent use.
type Tally struct {
	mu                  sync.Mutex
	requests, cuts      int
	peak, peakWithout   int
	input, read, output int
	spent, saved        float64
	// notes counts the requests that each caveat applies to.
	notes  map[string]int
	priced bool
}

// Add counts one request.
func (t *Tally) Add(a weir.Account) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests++
	if a.Cut != view.NoCut && a.Cut != view.Rebound {
		t.cuts++
	}
	t.peak, t.peakWithout = max(t.peak, a.With), max(t.peakWithout, a.Without)
	t.input, t.read, t.output = t.input+a.Usage.Input, t.read+a.Usage.CacheRead, t.output+a.Usage.Output
	t.spent, t.saved, t.priced = t.spent+a.Spent, t.saved+a.Saved, t.priced || a.Priced
	if t.notes == nil {
		t.notes = map[string]int{}
	}
	switch model := term.Line(a.Model, 60); {
	case a.Passed != "":
		t.notes["passed through with nothing saved, since "+a.Passed]++
	case a.Usage.Input == 0:
		t.notes["came back with no usage, and can't be counted"]++
	case !a.Priced:
		t.notes[fmt.Sprintf("went to %s, whose prices aren't known; [models] in weir.toml can give them", model)]++
	case a.Guessed:
		t.notes[fmt.Sprintf("went to %s, priced here like its nearest known relative", model)]++
	}
}

// Report returns a few lines for the end of a run, or "" if nothing was answered.
func (t *Tally) Report(shadow bool) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.requests == 0 {
		return ""
	}
	lines := []string{fmt.Sprintf("%s, %s, peak context %s tokens", term.Count(t.requests, "request"), term.Count(t.cuts, "cut"), term.Tokens(t.peak))}
	saving := "estimated saving"
	if shadow {
		lines[0], saving = "shadow run, with nothing changed; it would have had "+lines[0], "it would have saved an estimated"
	}
	if t.peakWithout > t.peak {
		lines[0] += fmt.Sprintf(" (about %s without Weir)", term.Tokens(t.peakWithout))
	}
	spent := fmt.Sprintf("%s tokens in (%d%% from the cache), %s out", term.Tokens(t.input), 100*t.read/max(t.input, 1), term.Tokens(t.output))
	if t.priced {
		lines = append(lines, fmt.Sprintf("spent %s at list prices: %s", term.Dollars(t.spent), spent),
			fmt.Sprintf("%s %s, net of cache writes", saving, term.Dollars(t.saved)))
	} else {
		lines = append(lines, "spent "+spent)
	}
	for _, note := range slices.Sorted(maps.Keys(t.notes)) {
		lines = append(lines, term.Count(t.notes[note], "request")+" "+note)
	}
	return "weir: " + strings.Join(lines, "\n      ") + "\n"
}
