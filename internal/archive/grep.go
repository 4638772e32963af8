package archive

import (
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/weir/weir"
)

// A Passage is a text of a conversation, with the place to recall it from.
type Passage struct {
	Handle Handle
	// Line is the number of its first line in what the handle recalls.
	Line int
	Text string
}

// Passages yields the texts of the branch that ends at turn, or for "" those of
// every branch, each once.
func Passages(log *weir.Log, turn string) iter.Seq2[Passage, error] {
	return func(yield func(Passage, error) bool) {
		branches := []string{turn}
		if turn == "" {
			branches = append(branches, log.Branches()[1:]...)
		}
		seen := map[string]bool{}
		for _, branch := range branches {
			steps, err := log.Steps(branch, func(_ int, turn string) bool { return seen[turn] })
			if err != nil {
				yield(Passage{}, err)
				return
			}
			for _, step := range steps {
				seen[step.Turn] = true
				line := 3 // after the lines with the step's number and the first title
				for _, s := range step.Sections() {
					p := Passage{Handle{log.ID, branch, step.N, s.Result}, line, s.Text}
					if s.Result > 0 {
						p.Line = 1
					}
					if !yield(p, nil) {
						return
					}
					if line++; s.Text != "" {
						line += strings.Count(strings.TrimSuffix(s.Text, "\n"), "\n") + 1
					}
				}
			}
		}
	}
}

// A Pattern finds lines.
type Pattern struct {
	re *regexp.Regexp
	// needle is in every text that matches, once folded. Looking for it first is
	// many times faster than the expression.
	needle string
	fold   bool
}

// Compile makes a pattern from a Go regular expression, or from fixed text.
func Compile(pattern string, fixed, ignoreCase bool) (Pattern, error) {
	if fixed {
		pattern = regexp.QuoteMeta(pattern)
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return Pattern{}, fmt.Errorf("%w; to search for the text as it is, make it fixed (-F)", err)
	}
	p := Pattern{re: re, fold: ignoreCase}
	if p.needle, _ = re.LiteralPrefix(); ignoreCase {
		p.re, p.needle = regexp.MustCompile("(?i)"+pattern), foldCase(p.needle)
	}
	return p, nil
}

func foldCase(text string) string { return strings.ToLower(strings.ToUpper(text)) }

// Hits yields the matching lines of a passage. A very long one is clipped around its match.
func (p Pattern) Hits(in Passage) iter.Seq[Passage] {
	return func(yield func(Passage) bool) {
		if p.fold && !strings.Contains(foldCase(in.Text), p.needle) || !p.fold && !strings.Contains(in.Text, p.needle) {
			return
		}
		n := in.Line
		for line := range strings.Lines(in.Text) {
			line = strings.TrimRight(line, "\r\n")
			if at := p.re.FindStringIndex(line); at != nil {
				if len(line) > 500 {
					line = "…" + strings.ToValidUTF8(line[max(0, at[0]-200):min(len(line), at[0]+300)], "") + "…"
				}
				if !yield(Passage{in.Handle, n, line}) {
					return
				}
			}
			n++
		}
	}
}
