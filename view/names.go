package view

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/weir/weir/tokens"
)

// NamesIn yields the identifiers, file names and hashes in text, each with its
// offset: the words that a model can't guess, only remember.
func NamesIn(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && class(text[i]) != 0 {
				i++
			}
			if i-start < shortestName || i-start > 100 {
				continue
			}
			word := strings.Trim(text[start:i], ".-")
			if isFileName(word) {
				if len(word) >= shortestName && !yield(word, start) {
					return
				}
				continue
			}
			for part := range strings.SplitSeq(word, ".") {
				if len(part) >= shortestName && isCoined(part) && !yield(part, start) {
					return
				}
			}
		}
	}
}

const shortestName = 8

const (
	lower = 1 + iota
	upper
	digit
	joiner
)

func class(c byte) int {
	switch {
	case c-'a' < 26:
		return lower
	case c-'A' < 26:
		return upper
	case c-'0' < 10:
		return digit
	case c == '_' || c == '.' || c == '-':
		return joiner
	}
	return 0
}

func isFileName(word string) bool {
	stem := strings.TrimRight(word, "abcdefghijklmnopqrstuvwxyz")
	return len(stem) < len(word) && len(word)-len(stem) <= 4 && strings.HasSuffix(stem, ".")
}

// isCoined reports whether a word is no dictionary's: snake_case, camelCase or sha256.
func isCoined(word string) bool {
	for i := 1; i < len(word); i++ {
		if a, b := class(word[i-1]), class(word[i]); word[i] == '_' || word[i-1] == '_' || a == lower && b == upper || a <= upper && b == digit {
			return true
		}
	}
	return false
}

// A name records how a word has come up.
type name struct {
	// first and seen are the first and last steps that had it in view, and used
	// the last of the uses steps whose calls held it.
	first, seen, used, uses int
	// step and file are where to read about it.
	step int
	file *file
	// among is the size of the smallest text that it was in.
	among int
	// size is its tokens, once counted.
	size             int
	defined, opening bool
}

type names struct{ all map[string]*name }

// mostNames bounds the names that are followed.
const mostNames = 30_000

type how uint8

const (
	inOpening how = iota
	inThinking
	inProse
	inCall
	inOutput
)

type sighting struct {
	step int
	how  how
	file *file
}

func (ns *names) see(text string, s sighting) {
	for word, at := range NamesIn(text) {
		n := ns.all[word]
		if n == nil {
			n = &name{first: s.step, step: s.step, among: len(text)}
			ns.all[strings.Clone(word)] = n
		}
		n.among, n.opening = min(n.among, len(text)), n.opening || s.how == inOpening
		if s.how == inCall && n.used != s.step {
			n.used, n.uses = s.step, n.uses+1
		}
		if s.how != inThinking { // which a cut may remove from the tail
			n.seen = s.step
		}
		if s.how >= inCall {
			defines := isDefinition(text[max(0, at-10):at])
			if defines || !n.defined && (s.file != nil || n.file == nil) {
				n.step, n.file = s.step, s.file
			}
			n.defined = n.defined || defines
		}
	}
}

func isDefinition(before string) bool {
	if !strings.HasSuffix(before, " ") {
		return false
	}
	switch before = before[:len(before)-1]; before[strings.LastIndexAny(before, " \t\n→:+")+1:] {
	case "func", "def", "class", "type", "function", "fn", "struct", "interface", "enum", "const", "trait", "fun", "cdef", "private":
		return true
	}
	return false
}

// worth returns the log odds, for each of its tokens, that a call soon uses the
// name. The weights come from the same regression as a passage's.
func (n *name) worth(now int) float64 {
	last := max(n.seen, n.first)
	return 3.56 + 1.9*is(n.uses > 0) + 0.2*is(n.defined) + 0.25*age(last, n.first) - 0.2*age(now, last) -
		0.35*math.Log(float64(n.among)) - maturity(now) - 1.5*math.Log(float64(n.size))
}

// leastNameWorth is where a name's rent equals the look-ups that it saves.
const leastNameWorth = -8.7

// index lists the names likeliest to be needed for their size, by where they
// were seen. It leaves out those in view: in the opening, the tail or shown.
func (l *Ledger) index(hidden, budget int, shown string) string {
	inView := map[string]bool{}
	for word := range NamesIn(shown) {
		inView[word] = true
	}
	type candidate struct {
		*name
		word  string
		worth float64
	}
	var all []candidate
	for word, n := range l.names.all {
		if !n.opening && n.seen <= hidden && n.first <= hidden && !inView[word] {
			if n.size == 0 {
				n.size = tokens.Count(word)
			}
			all = append(all, candidate{n, word, n.worth(len(l.steps) - 1)})
		}
	}
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.worth, a.worth), strings.Compare(a.word, b.word))
	})
	for _, c := range all[min(len(all), mostNames):] {
		delete(l.names.all, c.word)
	}

	groups := map[string][]string{}
	for _, c := range all {
		if budget <= 0 || c.worth < leastNameWorth {
			break
		}
		from := c.step / 10 * 10
		place := fmt.Sprintf("steps %d-%d", max(from, 1), min(from+9, hidden))
		if c.file != nil {
			place = l.files.shorten(c.file.path)
		}
		if groups[place] == nil {
			budget -= tokens.Count(place) + 2
			groups[place] = []string{}
		}
		if c.word != path.Base(place) {
			groups[place], budget = append(groups[place], c.word), budget-c.size
		}
	}
	var b strings.Builder
	for _, place := range slices.Sorted(maps.Keys(groups)) {
		slices.Sort(groups[place])
		b.WriteString(strings.Join(append([]string{place + ":"}, groups[place]...), " "))
		b.WriteByte('\n')
	}
	return b.String()
}
