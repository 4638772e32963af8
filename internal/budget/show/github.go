package show

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/weir/weir/internal/budget"
	"github.com/weir/weir/internal/markdown"
	"github.com/weir/weir/internal/term"
)

// maxItems keeps each list within what a comment on a pull request may hold.
const maxItems = 25

func escape(text string) string { return markdown.Escape(safe(text)) }

// Markdown writes a report for a pull request.
func Markdown(w io.Writer, r *budget.Report) {
	mark := "✅"
	if !r.OK {
		mark = "❌"
	}
	fmt.Fprintf(w, "### %s Agent documents\n\n%s\n\n", mark, escape(verdict(r)))
	sizeTable(w, r)
	findingList(w, "Violations", r.Violations)
	findingList(w, "Tolerated by the ratchet", tolerated(r))
	findingList(w, "Warnings", r.Warnings)
	if r.Base != nil && len(r.Base.Files) > 0 {
		fmt.Fprintf(w, "\n| Changed since %s | Tier | Tokens |\n|---|---|--:|\n", escape(r.Base.Ref))
		for _, c := range first(r.Base.Files, maxItems) {
			fmt.Fprintf(w, "| %s | %s | %s |\n", escape(c.Path), movement(c), signed(c.Change))
		}
	}
	fmt.Fprint(w, "\n<details><summary>The heaviest files and sections</summary>\n\n| File | Tier | Tokens |\n|---|---|--:|\n")
	for _, f := range heaviest(r, 5) {
		fmt.Fprintf(w, "| %s | %s | %s |\n", escape(label(f)), f.Tier, term.Number(f.Tokens))
	}
	for _, s := range first(r.Sections, 5) {
		fmt.Fprintf(w, "| %s:%d, %s | hot | %s |\n", escape(s.Path), s.Line, escape(s.Title), term.Number(s.Tokens))
	}
	fmt.Fprint(w, "\n</details>\n")
}

func sizeTable(w io.Writer, r *budget.Report) {
	line := func(label, size, change, estimate, share string) {
		cells := []string{label, size}
		if r.Base != nil {
			cells = append(cells, change)
		}
		if r.Model != nil {
			cells = append(cells, estimate)
		}
		fmt.Fprintf(w, "| %s | %s |\n", strings.Join(cells, " | "), share)
	}
	line("Documents", "Tokens", "Change", "Estimate", "Budget")
	line("---", "--:", "--:", "--:", "--:")
	rows := agentRows(r)
	for i := range rows {
		rows[i].label += " at launch"
	}
	for _, row := range append(rows, tierRows(r)...) {
		share := row.share()
		if row.Over() > 0 {
			share = "**" + share + "**"
		}
		line(row.label, term.Number(row.Tokens), row.change(), "≈"+term.Tokens(row.Estimate), share)
	}
	if r.Model != nil {
		fmt.Fprintf(w, "\n%s\n", escape(estimateNote(r.Model)))
	}
}

func findingList(w io.Writer, title string, findings []budget.Finding) {
	if len(findings) == 0 {
		return
	}
	fmt.Fprintf(w, "\n**%s**\n\n", title)
	for _, f := range first(findings, maxItems) {
		advice := strings.Split(f.Fix, "\n")
		fmt.Fprintf(w, "- %s\n", escape(f.Message+" "+advice[0]))
		for _, item := range advice[1:] {
			fmt.Fprintf(w, "  - %s\n", escape(item))
		}
	}
	if len(findings) > maxItems {
		fmt.Fprintf(w, "- … and %d more.\n", len(findings)-maxItems)
	}
}

// Annotations writes findings as workflow commands. The project is in dir of its repository.
func Annotations(w io.Writer, r *budget.Report, dir string) {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	annotate := func(level string, findings []budget.Finding) {
		for _, f := range findings {
			place := ""
			if f.Path != "" {
				place = fmt.Sprintf("file=%s,line=%d,", property.Replace(safe(path.Join(dir, f.Path))), max(f.Line, 1))
			}
			fmt.Fprintf(w, "::%s %stitle=weir budget (%s)::%s\n", level, place, f.Rule, message.Replace(term.Safe(strings.TrimSpace(f.Message+"\n"+f.Fix))))
		}
	}
	annotate("error", r.Violations)
	annotate("warning", r.Warnings)
	annotate("notice", tolerated(r))
	fmt.Fprintln(w, safe(verdict(r)))
}
