package tui

import (
	"strings"

	"github.com/weir/weir/internal/markdown"
	"github.com/weir/weir/internal/term"
)

const (
	// longestPreview is how much of an unfinished line is drawn, in bytes.
	longestPreview = 4096
	// longestTable is how many rows are laid out together.
	longestTable = 100
)

// A prose renders Markdown as it streams. Each line is rendered once, when it
// ends; only a table waits, for the widths of its columns. The zero value is ready.
type prose struct {
	// open is the line that has not ended.
	open []byte
	// fence opened the code block in progress, after indent.
	fence, indent string
	table         []string
	// begun is set after the first row, and gap while a blank one is owed.
	begun, gap bool
}

// write takes more text, and returns the rows that can no longer change.
func (m *prose) write(p page, text string) (rows []string) {
	for piece := range strings.Lines(text) {
		if m.open = append(m.open, piece...); strings.HasSuffix(piece, "\n") {
			rows, m.open = append(rows, m.line(p, strings.TrimRight(string(m.open), "\r\n"))...), nil
		}
	}
	return rows
}

// rest returns the rows that remain if the text ends here.
func (m prose) rest(p page) (rows []string) {
	if len(m.open) > 0 {
		rows = m.line(p, string(m.open))
	}
	return append(rows, m.endTable(p)...)
}

// preview is rest at a bounded cost.
func (m prose) preview(p page) []string {
	m.open = last(m.open, longestPreview)
	return m.rest(p)
}

func (m *prose) line(p page, line string) (rows []string) {
	line = strings.ReplaceAll(line, "\t", "    ")
	text := strings.TrimSpace(line)
	switch {
	case m.fence != "" && strings.HasPrefix(text, m.fence) && strings.Trim(text, m.fence[:1]) == "":
		m.fence = ""
		return nil
	case m.fence != "":
		return m.spaced(p.exact(margin+shallow(p, m.indent)+margin, term.Cyan, strings.TrimPrefix(line, m.indent)))
	case strings.HasPrefix(text, "|"):
		if len(m.table) == longestTable {
			head := m.table[:2:2]
			if rows = m.endTable(p); isTable(head) {
				m.table, m.gap = head, true
			}
		}
		m.table = append(m.table, text)
		return rows
	}
	rows = m.endTable(p)
	indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
	switch m.fence = fenceOf(text); {
	case m.fence != "":
		m.indent = indent
	case text == "":
		m.gap = m.begun
	default:
		lead := margin + shallow(p, indent)
		rows = append(rows, m.spaced(block(p, lead, lead, text))...)
	}
	return rows
}

// spaced puts the blank row that is owed before some others.
func (m *prose) spaced(rows []string) []string {
	if m.gap {
		rows = append([]string{""}, rows...)
	}
	m.begun, m.gap = true, false
	return rows
}

func (m *prose) endTable(p page) (rows []string) {
	lines := m.table
	if m.table = nil; isTable(lines) {
		return m.spaced(grid(p, lines))
	}
	for _, line := range lines {
		rows = append(rows, m.spaced(block(p, margin, margin, line))...)
	}
	return rows
}

// shallow limits an indent to half of the page.
func shallow(p page, indent string) string { return indent[:min(len(indent), p.width/2)] }

// fenceOf returns the fence with which a line opens a code block, or "".
func fenceOf(text string) string {
	for _, mark := range []string{"`", "~"} {
		if info := strings.TrimLeft(text, mark); len(text)-len(info) >= 3 && !strings.Contains(info, mark) {
			return text[:len(text)-len(info)]
		}
	}
	return ""
}

// block renders a line outside code and tables. first starts its first row, and rest the others.
func block(p page, first, rest, text string) []string {
	level, title := markdown.Line{Text: text}.Heading()
	marks := strings.ReplaceAll(text, " ", "")
	bullet, item := itemOf(text)
	switch {
	case p.room(first) < p.width/2: // nested too deep to draw
	case level > 0 && !bool(p.Style):
	case level == 1:
		return p.wrap(first, rest, inline(p, term.Bold+";"+underline, title))
	case level > 1:
		return p.wrap(first, rest, inline(p, term.Bold, title))
	case len(marks) >= 3 && strings.ContainsAny(marks[:1], "-*_") && strings.Trim(marks, marks[:1]) == "":
		return []string{first + p.In(term.Dim, strings.Repeat("─", min(p.room(first), 40)))}
	case strings.HasPrefix(text, ">"):
		bar := p.In(term.Dim, "│ ")
		return block(p, first+bar, rest+bar, strings.TrimSpace(text[1:]))
	case bullet != "":
		return block(p, first+bullet, rest+blank(bullet), item)
	}
	return p.wrap(first, rest, inline(p, "", text))
}

// itemOf splits a list's item into the bullet to draw and its text. Other lines have no bullet.
func itemOf(text string) (bullet, item string) {
	mark, item, found := strings.Cut(text, " ")
	item = strings.TrimSpace(item)
	switch after := strings.TrimLeft(mark, "0123456789"); {
	case found && (mark == "-" || mark == "*" || mark == "+"):
		return "• ", item
	case found && after != mark && len(mark) < 6 && (after == "." || after == ")"):
		return mark + " ", item
	}
	return "", text
}
