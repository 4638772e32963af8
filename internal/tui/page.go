package tui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/weir/weir/internal/term"
)

// The screen uses only attributes and the terminal's own palette, so it suits
// any background without asking which there is.
const (
	italic    term.Look = "3"
	underline term.Look = "4"
)

// margin is the room for a mark at the left of every row.
const margin = "  "

// A page is the size and style of the terminal. Its methods lay text out in rows that fit.
type page struct {
	term.Style
	width, height int
}

// safe makes text from a model, a tool or a file fit to show.
func safe(text string) string { return strings.ReplaceAll(term.Safe(text), "\t", "    ") }

// blank returns spaces as wide as text.
func blank(text string) string { return strings.Repeat(" ", ansi.StringWidth(text)) }

// room returns the columns that are left beside some text.
func (p page) room(beside string) int { return max(p.width-1-ansi.StringWidth(beside), 8) }

// wrap breaks styled text between words. first starts the first row, and rest the others.
func (p page) wrap(first, rest, text string) (rows []string) {
	for row := range strings.SplitSeq(lipgloss.Wrap(text, p.room(first), ""), "\n") {
		rows, first = append(rows, first+row), rest
	}
	return rows
}

// say wraps raw text after a mark.
func (p page) say(mark string, look term.Look, text string) []string {
	return p.wrap(mark, blank(mark), p.In(look, safe(text)))
}

// exact breaks raw text only where a row is full, and keeps every space.
func (p page) exact(lead string, look term.Look, text string) (rows []string) {
	for row := range strings.SplitSeq(ansi.Hardwrap(safe(text), p.room(lead), true), "\n") {
		rows = append(rows, lead+p.In(look, row))
	}
	return rows
}

// clip cuts styled text to one row.
func (p page) clip(text string) string { return ansi.Truncate(text, p.room(""), "…") }

// In is [term.Style.In], for which the empty look is none.
func (p page) In(look term.Look, text string) string {
	if look == "" {
		return text
	}
	return p.Style.In(look, text)
}

// abridge returns the first n rows, and one that counts the others.
func (p page) abridge(rows []string, n int, lead string) []string {
	if len(rows) <= n+1 {
		return rows
	}
	return append(rows[:n:n], lead+p.In(term.Dim, "… "+term.Count(len(rows)-n, "more line")))
}

// last returns the last n of a list.
func last[T any](list []T, n int) []T { return list[len(list)-min(max(n, 0), len(list)):] }
