package show

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/internal/budget"
	"github.com/weir/weir/internal/term"
)

// A Terminal writes for people. Names from the project never reach it as control characters.
type Terminal struct {
	w       io.Writer
	style   term.Style
	columns int
	// Top is the length of each list of files, and a third of the most findings of a kind.
	Top int
}

// NewTerminal suits w's width and colours.
func NewTerminal(w io.Writer) Terminal {
	return Terminal{w, term.StyleOf(w), max(term.Columns(w), 40), 5}
}

func (t Terminal) printf(format string, args ...any) {
	fmt.Fprintln(t.w, strings.TrimRight(fmt.Sprintf(format, args...), " "))
}

func (t Terminal) heading(title, aside string) {
	t.printf("\n%s  %s", t.style.In(term.Bold, safe(title)), t.style.In(term.Dim, safe(aside)))
}

func safe(text string) string { return strings.ReplaceAll(term.Safe(text), "\n", `\n`) }

// fit shortens a path from its start, where paths are most alike.
func (t Terminal) fit(name string, used int) string {
	runes, room := []rune(safe(name)), t.columns-used
	if len(runes) > room {
		return "…" + string(runes[len(runes)-room+1:])
	}
	return string(runes)
}

// Report writes the bars, the heaviest files and sections, and the findings.
func (t Terminal) Report(r *budget.Report) {
	if r.Tiers.Total.Tokens == 0 && r.Base == nil && r.OK && len(r.Warnings) == 0 {
		t.printf("No agent documents here: no AGENTS.md, CLAUDE.md, rules, skills or specs.")
		return
	}
	aside := "o200k tokens"
	if r.From != "." {
		aside += ", starting in " + r.From
	}
	if r.Base != nil {
		aside += ", against " + r.Base.Ref
	}
	t.heading("Loaded at launch", aside)
	for _, row := range agentRows(r) {
		t.bar(r, row, *row.Budget)
	}
	t.heading("All documents", "")
	for _, row := range tierRows(r) {
		t.bar(r, row, *cmp.Or(row.Budget, new(max(r.Tiers.Total.Tokens, *r.Tiers.Total.Budget))))
	}
	if r.Model != nil {
		t.paragraph("  ", "  ", estimateNote(r.Model), term.Dim)
	}
	if r.Base != nil {
		t.changes(r.Base)
	} else {
		t.heaviest(r)
	}
	t.Findings(r)
}

func (t Terminal) bar(r *budget.Report, row row, full int) {
	width := 24
	if r.Base != nil || r.Model != nil || t.columns < 70 {
		width = 12
	}
	look, filled := term.Green, min((row.Tokens*width+full-1)/max(full, 1), width)
	switch {
	case row.Budget == nil:
		look = term.Cyan
	case row.Over() > 0:
		look = term.Red
	case row.Tokens*10 > full*9:
		look = term.Yellow
	}
	filled = max(filled, 0)
	line := fmt.Sprintf("  %-11s %s%s %9s", row.label, t.style.In(look, strings.Repeat("█", filled)),
		t.style.In(term.Dim, strings.Repeat("░", width-filled)), term.Number(row.Tokens))
	if r.Base != nil {
		line += fmt.Sprintf(" %8s", row.change())
	}
	if r.Model != nil {
		line += fmt.Sprintf(" %6s", "≈"+term.Tokens(row.Estimate))
	}
	switch {
	case row.Over() > 0:
		line += "  " + t.style.In(term.Red, row.share()+" ✗")
	case row.Budget == nil:
		line += "  " + t.style.In(term.Dim, term.Count(len(row.Files), "file"))
	case row.CutBytes > 0:
		line += "  " + t.style.In(term.Dim, row.share()) + t.style.In(term.Yellow, ", cut off")
	default:
		line += "  " + t.style.In(term.Dim, row.share())
	}
	t.printf("%s", line)
}

func (t Terminal) heaviest(r *budget.Report) {
	for i, f := range heaviest(r, t.Top) {
		if i == 0 {
			t.heading("Heaviest files", "")
		}
		t.printf("  %7s  %s  %s", term.Number(f.Tokens), t.style.In(term.Dim, fmt.Sprintf("%-4s", f.Tier)), t.fit(label(f), 17))
	}
	for i, s := range first(r.Sections, t.Top) {
		if i == 0 {
			t.heading("Heaviest hot sections", "")
		}
		place := t.fit(fmt.Sprintf("%s:%d", s.Path, s.Line), t.columns/2)
		t.printf("  %7s  %s  %s", term.Number(s.Tokens), t.style.In(term.Dim, place), term.Line(s.Title, t.columns-13-utf8.RuneCountInString(place)))
	}
}

func (t Terminal) changes(base *budget.Base) {
	t.heading("Changed since "+base.Ref, term.Count(len(base.Files), "file"))
	for _, c := range first(base.Files, 2*t.Top) {
		t.printf("  %8s  %s  %s", signed(c.Change), t.style.In(term.Dim, fmt.Sprintf("%-11s", movement(c))), t.fit(c.Path, 25))
	}
}

// Findings writes what is wrong, the worst last, and the verdict.
func (t Terminal) Findings(r *budget.Report) {
	t.findings(tolerated(r), "~", term.Dim)
	t.findings(r.Warnings, "!", term.Yellow)
	t.findings(r.Violations, "✗", term.Red)
	if r.OK {
		t.printf("\n%s", t.style.In(term.Green, "✓ "+safe(verdict(r))))
	} else {
		t.printf("\n%s", t.style.In(term.Red, safe(verdict(r))))
	}
}

func (t Terminal) findings(all []budget.Finding, mark string, look term.Look) {
	shown := first(all, max(3*t.Top, 1))
	for i, f := range shown {
		if i == 0 || shown[i-1].Fix != "" && shown[i-1].Fix != f.Fix && mark != "~" {
			t.printf("")
		}
		t.paragraph(t.style.In(look, mark)+" ", "  ", f.Message, "")
		if f.Fix == "" || mark == "~" || i+1 < len(shown) && shown[i+1].Fix == f.Fix {
			continue
		}
		advice := strings.Split(f.Fix, "\n")
		t.paragraph("  ", "  ", advice[0], term.Dim)
		for _, item := range advice[1:] {
			t.printf("    %s", t.style.In(term.Cyan, safe(item)))
		}
	}
	if more := len(all) - len(shown); more > 0 {
		t.printf("  … and %d more; --json lists them all.", more)
	}
}

// paragraph wraps text at spaces, after a lead of two columns. It leaves a pipe's lines whole, for grep.
func (t Terminal) paragraph(lead, indent, text string, look term.Look) {
	line := ""
	flush := func() {
		if look != "" {
			line = t.style.In(look, line)
		}
		t.printf("%s%s", lead, line)
		lead, line = indent, ""
	}
	for word := range strings.FieldsSeq(safe(text)) {
		if line != "" && utf8.RuneCountInString(line+word)+3 > t.columns && term.Is(t.w) {
			flush()
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	flush()
}

// Why writes the chains that load a file.
func (t Terminal) Why(r *budget.Report, e budget.Explanation) {
	if len(e.Reasons) == 0 {
		t.printf("%s is in no tier: no agent loads it, and weir.toml doesn't add it.", safe(e.Path))
		return
	}
	t.printf("%s is %s: %s tokens.", t.style.In(term.Bold, safe(e.Path)), e.Tier, term.Number(e.Tokens))
	for _, reason := range e.Reasons {
		who, aside := "By its place", string(reason.Tier)
		if reason.Agent != "" {
			who = r.Agents[reason.Agent].Title
		}
		if reason.CutBytes > 0 {
			aside += fmt.Sprintf(", less the last %s bytes", term.Number(reason.CutBytes))
		}
		t.heading(who, aside)
		t.printf("  %s  %s", safe(reason.Chain[0]), t.style.In(term.Dim, safe(reason.Why)))
		for depth, link := range reason.Chain[1:] {
			t.printf("  %s└ %s", strings.Repeat("  ", depth), safe(link))
		}
	}
}

// Change writes each edit, as done or, in a dry run, as planned.
func (t Terminal) Change(c *budget.Change, dry bool) {
	say := func(verb, what string) {
		t.printf("%s %s", t.style.In(term.Green, fmt.Sprintf("%-6s", verb)), safe(what))
	}
	for _, e := range c.Edits {
		links := ""
		if e.Links > 0 {
			links = " (" + term.Count(e.Links, "link") + ")"
		}
		switch {
		case e.From != e.To && e.From != "" && e.To != "":
			say("move", e.From+" → "+e.To+links)
		case e.Links > 0:
			say("mend", e.To+links)
		case e.To == "":
			say("remove", e.From)
		default:
			say("write", e.To)
		}
	}
	for _, name := range c.Listed {
		t.printf("       + %s", safe(name))
	}
	for _, name := range c.Unlisted {
		t.printf("       - %s", safe(name))
	}
	if len(c.Edits) == 0 {
		t.printf("Nothing to change.")
	} else if dry {
		t.printf("\nThis was a dry run: nothing was changed.")
	}
}
