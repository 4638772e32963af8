package inspect

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/view"
)

// telling yields the lines of a file's text that are long enough to know it by, less any line numbers.
func telling(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(strings.TrimLeft(line, "0123456789 \t→:|")); len(line) >= 12 && !yield(line) {
				return
			}
		}
	}
}

// Short returns the end of a path: enough to tell a file by.
func Short(file string) string {
	parts := strings.Split(file, "/")
	if len(parts) <= 3 {
		return file
	}
	return "…/" + path.Join(parts[len(parts)-3:]...)
}

// rereads finds reads that mostly repeat lines still in the window. Another
// part of a file, or the same after a cut, is no waste.
func (a *Analysis) rereads(results []*Item) []Finding {
	type file struct {
		name    string
		lines   map[string]*Item
		repeats []*Item
		waste   int
	}
	var files []*file
	byName := map[string]*file{}
	for _, it := range results {
		if it.File() == "" {
			continue
		}
		f := byName[it.File()]
		if f == nil {
			f = &file{name: it.File(), lines: map[string]*Item{}}
			byName[f.name], files = f, append(files, f)
		}
		lines, held := slices.Collect(telling(it.Text)), 0
		for _, line := range lines {
			if earlier := f.lines[line]; earlier != nil && earlier.In(it.Before) {
				held++
			}
		}
		for _, line := range lines {
			f.lines[line] = it
		}
		if held*5 > len(lines)*4 {
			f.repeats, f.waste = append(f.repeats, it), f.waste+int(a.Ratio*float64(it.Size*held/len(lines)))
		}
	}
	files = slices.DeleteFunc(files, func(f *file) bool { return len(f.repeats) < 2 || len(f.repeats) < 4 && f.waste < 2000 })
	slices.SortStableFunc(files, func(a, b *file) int { return b.waste - a.waste })
	finding := Finding{
		Kind: "reread", Harm: "waste", Title: term.Count(len(files), "file") + " read again and again while still in the window",
		Remedy: "Tell the agent to use what it has read, and to check an edit with a diff. Weir keeps only the latest copy at a cut.",
	}
	for _, f := range files {
		finding.Evidence = append(finding.Evidence, Evidence{f.repeats[0].Before, fmt.Sprintf("%s: %d repeats of %s tokens in all, at requests %s",
			Short(f.name), len(f.repeats), term.Tokens(f.waste), madeAt(f.repeats))})
	}
	return found(finding)
}

// staleCopies finds two kinds of clash: an edit that failed on text from a copy
// that an earlier edit had outdated, and a copy in the window of which much is
// no longer so or that a whole newer one contradicts. Any edit outdates a line or two, which models take in their stride.
func (a *Analysis) staleCopies(at int, results []*Item) []Finding {
	type copyOf struct {
		*Item
		lines map[string]bool
		// gone holds the lines that edits have since removed, and edits those edits.
		gone  map[string]bool
		edits []*Item
	}
	f := Finding{
		Kind: "stale", Harm: "clash", Title: "The window held text that had been edited since",
		Remedy: "Have the agent read a file again before it edits from memory, or cut the history: Weir drops superseded copies.",
	}
	var all []*copyOf
	byFile := map[string][]*copyOf{}
	for _, it := range results {
		if file := it.File(); file != "" {
			c := &copyOf{Item: it, lines: setOf(it.Text), gone: map[string]bool{}}
			all, byFile[file] = append(all, c), append(slices.DeleteFunc(byFile[file], func(c *copyOf) bool { return !c.In(it.Before) }), c)
		}
		for _, change := range it.Act.Changes {
			for _, c := range byFile[change.Path] {
				if !it.Failed {
					if outdate(c.lines, c.gone, change) {
						c.edits = withOnce(c.edits, it)
					}
				} else if line := firstIn(change.Old, c.gone); line != "" && c.In(it.Before-1) && deniesText(it.Text) {
					f.Evidence = append(f.Evidence, Evidence{it.Before, fmt.Sprintf("%s: the edit at request %d failed on %q, read at request %d and since replaced",
						Short(change.Path), it.Before-1, term.Line(line, 50), c.Before-1)})
					break
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *copyOf) int { return len(b.gone) - len(a.gone) })
	told := map[string]bool{}
	for _, c := range all {
		copies := byFile[c.File()]
		newer := copies[len(copies)-1]
		rivalled := len(c.edits) > 0 && newer.Act.Whole && newer.In(at) && newer.Before > c.edits[0].Before
		if c.In(at) && !told[c.File()] && len(c.gone) > 0 && (len(c.gone) >= 30 || c.Act.Whole && (rivalled || len(c.gone)*3 >= len(c.lines))) {
			told[c.File()] = true
			f.Evidence = append(f.Evidence, Evidence{c.Before, fmt.Sprintf("%s: %d of the %d lines read at request %d were replaced at %s",
				Short(c.File()), len(c.gone), len(c.lines), c.Before-1, madeAt(c.edits))})
		}
	}
	return found(f)
}

// deniesText tells an edit that failed for want of its old text from one that found it twice.
func deniesText(result string) bool {
	return containsAny(strings.ToLower(result), "not found", "could not find", "failed to find", "did not appear")
}

func setOf(text string) map[string]bool {
	set := map[string]bool{}
	for line := range telling(text) {
		set[line] = true
	}
	return set
}

func firstIn(text string, set map[string]bool) string {
	for line := range telling(text) {
		if set[line] {
			return line
		}
	}
	return ""
}

// outdate adds to gone those of a copy's lines that a change removes, and reports whether there were any.
func outdate(lines, gone map[string]bool, change view.Change) bool {
	removed, written, before := setOf(change.Old), setOf(change.Text), len(gone)
	if change.Kind == view.Written {
		removed = lines
	}
	for line := range removed {
		if lines[line] && !written[line] {
			gone[line] = true
		}
	}
	changed := len(gone) > before
	for line := range written {
		delete(gone, line)
	}
	return changed
}
