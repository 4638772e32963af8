// Package show writes the gate's reports for a terminal, a pull request and GitHub Actions.
package show

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/budget"
	"github.com/weir/weir/internal/term"
)

// A row is a group with its label.
type row struct {
	label string
	*budget.Group
}

func agentRows(r *budget.Report) (rows []row) {
	for _, name := range r.AgentNames() {
		rows = append(rows, row{r.Agents[name].Title, &r.Agents[name].Hot})
	}
	return rows
}

func tierRows(r *budget.Report) []row {
	return []row{{"hot", &r.Tiers.Hot}, {"warm", &r.Tiers.Warm}, {"cold", &r.Tiers.Cold}, {"total", &r.Tiers.Total}}
}

// share returns how much of its budget a row uses, as "76% of 40k", or "" if it has none.
func (r row) share() string {
	if r.Budget == nil {
		return ""
	}
	percent := 100 * r.Tokens / max(*r.Budget, 1)
	if r.Over() > 0 {
		percent = max(percent, 101)
	}
	return fmt.Sprintf("%d%% of %s", percent, strings.Replace(term.Tokens(*r.Budget), ".0", "", 1))
}

func (r row) change() string {
	if r.Change == nil {
		return ""
	}
	return signed(*r.Change)
}

func signed(n int) string {
	switch {
	case n > 0:
		return "+" + term.Number(n)
	case n < 0:
		return term.Number(n)
	}
	return ""
}

// heaviest returns the first n hot files, then the first n of the others.
func heaviest(r *budget.Report, n int) []*budget.File {
	others := slices.Concat(first(r.Tiers.Warm.Files, n), first(r.Tiers.Cold.Files, n))
	slices.SortStableFunc(others, func(a, b *budget.File) int { return b.Tokens - a.Tokens })
	return slices.Concat(first(r.Tiers.Hot.Files, n), first(others, n))
}

func first[T any](all []T, n int) []T { return all[:min(len(all), n)] }

func label(f *budget.File) string {
	if f.Part == "" {
		return f.Path
	}
	return fmt.Sprintf("%s (%s)", f.Path, f.Part)
}

// movement says what became of a file: its tier, or how that changed.
func movement(c budget.FileChange) string {
	switch {
	case c.Was == "":
		return "new, " + string(c.Tier)
	case c.Tier == "":
		return "gone"
	case c.Was != c.Tier:
		return fmt.Sprintf("%s → %s", c.Was, c.Tier)
	}
	return string(c.Tier)
}

func tolerated(r *budget.Report) []budget.Finding {
	if r.Base == nil {
		return nil
	}
	return r.Base.Tolerated
}

// verdict is a report in one sentence.
func verdict(r *budget.Report) string {
	text := "Within budget"
	if !r.OK {
		text = "Failed: " + term.Count(len(r.Violations), "violation")
	} else if n := len(tolerated(r)); n > 0 {
		text = fmt.Sprintf("No worse than %s: %s tolerated", r.Base.Ref, term.Count(n, "violation"))
	}
	if len(r.Warnings) > 0 {
		text += ", " + term.Count(len(r.Warnings), "warning")
	}
	return text + "."
}

func estimateNote(m *budget.Model) string {
	note := fmt.Sprintf("≈ is an estimate for %s, at %g of its tokens per o200k token", m.Name, m.Scale)
	if m.Guessed {
		note += " (a guess: Weir doesn't know this model)"
	}
	return note + "."
}
