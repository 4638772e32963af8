package tui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"

	"github.com/weir/weir/internal/term"
)

// isTable reports whether lines start with a header and its rule.
func isTable(lines []string) bool {
	return len(lines) > 1 && strings.Contains(lines[1], "-") && strings.Trim(lines[1], "|-: ") == ""
}

// grid draws a Markdown table, wrapping its cells if it is wider than the page.
func grid(p page, lines []string) (rows []string) {
	styled := func(line string, look term.Look) (row []string) {
		for _, cell := range cells(line) {
			row = append(row, inline(p, look, cell))
		}
		return row
	}
	rules := cells(lines[1])
	t := table.New().BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).
		Border(lipgloss.NormalBorder()).BorderStyle(lipgloss.NewStyle().Faint(bool(p.Style))).
		Headers(styled(lines[0], term.Bold)...).
		StyleFunc(func(_, column int) lipgloss.Style {
			style := lipgloss.NewStyle().Padding(0, 1)
			switch {
			case column >= len(rules) || !strings.HasSuffix(rules[column], ":"):
				return style
			case strings.HasPrefix(rules[column], ":"):
				return style.Align(lipgloss.Center)
			}
			return style.Align(lipgloss.Right)
		})
	for _, line := range lines[2:] {
		t.Row(styled(line, "")...)
	}
	drawn := t.String()
	if room := p.room(margin); lipgloss.Width(drawn) > room {
		drawn = t.Width(room).String()
	}
	for row := range strings.SplitSeq(drawn, "\n") {
		rows = append(rows, margin+strings.TrimRight(row, " "))
	}
	return rows
}

// cells splits a row at the bars that aren't escaped.
func cells(line string) (all []string) {
	for cell := range strings.SplitSeq(strings.TrimSuffix(strings.ReplaceAll(line[1:], `\|`, "\n"), "|"), "|") {
		all = append(all, strings.ReplaceAll(strings.TrimSpace(cell), "\n", "|"))
	}
	return all
}
