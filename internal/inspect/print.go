package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/term"
)

// A Screen collects text for a terminal.
type Screen struct {
	strings.Builder
	term.Style
	Columns int
	// All lifts the limit on the length of lists.
	All bool
}

// Linef adds a line. The caller makes its parts safe.
func (s *Screen) Linef(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

// Heading starts a section, with a remark on where its figures come from.
func (s *Screen) Heading(title, remark string) {
	s.Linef("\n%s", strings.TrimSpace(s.In(term.Bold, title)+"  "+s.In(term.Dim, remark)))
}

// Wrap adds text as indented lines that fit, and makes it safe. A dash in indent marks the first.
func (s *Screen) Wrap(indent string, look term.Look, text string) {
	line := ""
	flush := func() {
		if look != "" {
			line = s.In(look, line)
		}
		s.Linef("%s%s", indent, line)
		line, indent = "", strings.Replace(indent, "-", " ", 1)
	}
	for word := range strings.FieldsSeq(term.Safe(text)) {
		if line != "" && len([]rune(indent+line+word)) >= s.Columns {
			flush()
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	flush()
}

// Top calls row for the first few of a list, and says how many more there are.
func Top[T any](s *Screen, list []T, few int, indent string, row func(T)) {
	if s.All || len(list) <= few+1 {
		few = len(list)
	}
	for _, v := range list[:few] {
		row(v)
	}
	if few < len(list) {
		s.Linef("%s%s", indent, s.In(term.Dim, fmt.Sprintf("and %d more (--all)", len(list)-few)))
	}
}

func (s *Screen) bar(part, whole float64) string {
	share := part / max(whole, 1e-12)
	cells := min(max(int(share*24+0.5), 0), 24)
	return strings.TrimRight(fmt.Sprintf("%3.0f%%  %s", 100*share, s.In(term.Cyan, strings.Repeat("█", cells))), " ")
}

// Title adds the lines that say which conversation this is.
func (s *Screen) Title(o Overview) {
	s.Linef("%s", s.In(term.Bold, term.Line(cmp.Or(o.Title, "(no words of the user's)"), s.Columns)))
	s.Linef("%s", s.In(term.Dim, term.Safe(strings.Join(slices.DeleteFunc([]string{o.Format, o.Model, o.Source}, func(s string) bool { return s == "" }), " · "))))
}

// Report adds a whole report.
func (s *Screen) Report(r Report) {
	s.Title(r.Overview)
	turns := fmt.Sprintf("%s in %s", term.Count(r.Requests, "request"), term.Count(r.Turns, "turn"))
	if r.Turns > 1 && r.LongestTurn.Requests > 1 {
		turns += fmt.Sprintf("; the longest turn took %d, from request %d", r.LongestTurn.Requests, r.LongestTurn.From)
	}
	s.Linef("%s", turns)
	s.window(r.Window)
	if len(r.Growth) > 1 {
		s.Heading("Growth", "input tokens of each request, "+basis(r.Totals))
		s.WriteString(s.Chart(r.Growth, nil, s.Columns-10, 6))
		Top(s, r.CutList, 5, "  ", func(c Cut) {
			s.Linef("  request %d: %s, from %s to %s", c.Request, c.Kind, term.Tokens(c.From), term.Tokens(c.To))
		})
	}
	s.bill(r.Totals, r.Aside)
	s.misses(r.Misses)
	if s.Heading("Findings", ""); len(r.Findings) == 0 {
		s.Linef("  None.")
	}
	for i, f := range r.Findings {
		if i > 0 {
			s.Linef("")
		}
		s.Wrap("  ", term.Yellow, f.Title+" ("+f.Harm+")")
		Top(s, f.Evidence, 3, "    ", func(e Evidence) { s.Wrap("    - ", "", e.Text) })
		s.Wrap("    ", term.Dim, "Remedy: "+f.Remedy)
	}
}

func basis(t Totals) string {
	switch t.Unreported {
	case 0:
		return "as reported"
	case t.Requests:
		return "estimated"
	}
	return fmt.Sprintf("as reported (estimated for %d)", t.Unreported)
}

func (s *Screen) window(w Window) {
	remark := "all estimated"
	if w.Reported {
		remark = "the total as reported, its parts estimated"
	}
	s.Heading(fmt.Sprintf("Window at request %d: %s tokens", w.Request, term.Number(w.Tokens)), remark)
	for _, p := range w.Parts {
		s.Linef("  %-18s %6s  %s", p.Name, term.Tokens(p.Tokens), s.bar(float64(p.Tokens), float64(w.Tokens)))
	}
	if len(w.Parts) > 0 && w.Parts[0].Name == Unlogged.String() && w.Parts[0].Tokens > 1000 {
		s.Wrap("  ", term.Dim, "Not in the log: what the client sends but doesn't record, such as tools and its system prompt.")
	}
	for i, shares := range [][]Share{w.ByTool, w.ByFile} {
		if len(shares) > 0 {
			s.Heading([]string{"Results by tool", "Results by file"}[i], "")
		}
		Top(s, shares, 5, "  ", func(p Share) {
			s.Linef("  %6s  %4s  %s", term.Tokens(p.Tokens), strconv.Itoa(p.Items)+"×", term.Line(Short(p.Name), s.Columns-16))
		})
	}
	s.Heading("Heaviest items", "")
	Top(s, w.Heaviest, 5, "  ", func(h Heavy) {
		s.Linef("  %6s  %s  %s", term.Tokens(h.Tokens), s.In(term.Dim, fmt.Sprintf("%-17s from %-4d", h.Kind, h.Since)), term.Line(h.Label, s.Columns-40))
	})
}

func (s *Screen) bill(t, aside Totals) {
	if t.Unreported == t.Requests {
		s.Heading("Bill", "unknown: the log reports no usage")
		return
	}
	title := "Bill: " + term.Dollars(t.Dollars)
	if t.Dollars == 0 {
		title = "Usage"
	}
	s.Heading(title, "reported tokens at list prices")
	for _, row := range []struct {
		name    string
		tokens  int
		dollars float64
	}{
		{"cache reads", t.CacheRead, t.Bill.CacheRead}, {"cache writes", t.CacheWrite, t.Bill.CacheWrite},
		{"uncached input", t.Input - t.CacheRead - t.CacheWrite, t.Bill.Input}, {"output", t.Output, t.Bill.Output},
	} {
		if t.Dollars == 0 {
			s.Linef("  %-18s %6s", row.name, term.Tokens(row.tokens))
		} else {
			s.Linef("  %-18s %6s %9s  %s", row.name, term.Tokens(row.tokens), term.Dollars(row.dollars), s.bar(row.dollars, t.Dollars))
		}
	}
	if aside.Requests > 0 {
		s.Wrap("  ", "", fmt.Sprintf("Beside these, subagents and summaries took %s and %s.", term.Count(aside.Requests, "request"), term.Dollars(aside.Dollars)))
	}
	s.Caveats(t)
}

// Caveats adds what is unsure about the prices in some totals.
func (s *Screen) Caveats(t Totals) {
	if t.Unpriced != nil {
		s.Wrap("  ", term.Dim, "No price is known for "+strings.Join(t.Unpriced, ", ")+"; set one under [models] in weir.toml.")
	}
	if t.Guessed != nil {
		s.Wrap("  ", term.Dim, "Priced as its nearest relative: "+strings.Join(t.Guessed, ", ")+".")
	}
}

func (s *Screen) misses(misses []Miss) {
	if misses == nil {
		return
	}
	total := 0.0
	for _, m := range misses {
		total += m.Dollars
	}
	s.Heading(fmt.Sprintf("Cache misses: %d, costing %s", len(misses), Price(total)), "causes inferred")
	misses = slices.Clone(misses)
	if len(misses) > 21 && !s.All {
		slices.SortStableFunc(misses, func(a, b Miss) int { return b.Tokens - a.Tokens })
	}
	Top(s, misses, 20, "  ", func(m Miss) {
		s.Linef("  request %-5d %5s %7s  %s", m.Request, term.Tokens(m.Tokens), Price(m.Dollars), term.Safe(m.Why))
	})
}

// Price writes an amount, or a dash for one that is unknown.
func Price(dollars float64) string {
	if dollars == 0 {
		return "-"
	}
	return term.Dollars(dollars)
}

// Sum adds a table of conversations, the dearest first, and their totals.
func (s *Screen) Sum(sum Sum) {
	rows := slices.Clone(sum.Conversations)
	slices.SortStableFunc(rows, func(a, b Overview) int { return cmp.Or(cmp.Compare(b.Dollars, a.Dollars), b.Input-a.Input) })
	const row = "%8s %7s %6s %9s  %s"
	s.Linef("%s", s.In(term.Dim, fmt.Sprintf(row, "REQUESTS", "INPUT", "PEAK", "SPENT", "LOG")))
	Top(s, rows, 20, "", func(o Overview) {
		s.Linef(row, term.Number(o.Requests), term.Tokens(o.Input), term.Tokens(o.Peak), Price(o.Dollars), term.Safe(o.Source))
	})
	s.Linef("%s", s.In(term.Bold, fmt.Sprintf(row, term.Number(sum.Requests), term.Tokens(sum.Input), term.Tokens(sum.Peak), Price(sum.Dollars), term.Count(len(rows), "conversation"))))
	if sum.Repeated > 0 {
		s.Wrap("", term.Dim, term.Count(sum.Repeated, "request")+" copied from one log to another, as on resuming, counted once.")
	}
	s.bill(sum.Totals, sum.Aside)
}

// Skips describes the lines of a log that were left out, a sentence for each reason.
func Skips(skipped []logs.Skip) (sentences []string) {
	var reasons []string
	lines := map[string][]string{}
	for _, s := range skipped {
		if lines[s.Why] == nil {
			reasons = append(reasons, s.Why)
		}
		lines[s.Why] = append(lines[s.Why], strconv.Itoa(s.Line))
	}
	for _, why := range reasons {
		numbers, noun := lines[why], "line"
		if len(numbers) > 1 {
			noun = "lines"
		}
		if len(numbers) > 20 {
			numbers = append(numbers[:19], fmt.Sprintf("and %d more", len(numbers)-19))
		}
		sentences = append(sentences, fmt.Sprintf("skipped %s %s: %s", noun, strings.Join(numbers, ", "), why))
	}
	return sentences
}
