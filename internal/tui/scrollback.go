package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// A scrollback queues finished rows for the terminal to keep.
//
// Bubble Tea prints correctly only what fits above the frame, and its commands
// finish in any order. So one flush is under way at a time, and it takes its
// rows at the moment of printing, when the frame's height is known.
type scrollback struct {
	rows     []string
	flushing bool
	prints   int
}

// A flush asks the program's filter to call [scrollback.print].
type flush struct{}

func (s *scrollback) add(rows ...string) { s.rows = append(s.rows, rows...) }

// next returns the command that starts a flush, if one is due.
func (s *scrollback) next() tea.Cmd {
	if s.flushing || len(s.rows) == 0 {
		return nil
	}
	s.flushing = true
	return func() tea.Msg { return flush{} }
}

// print returns the message that prints as much as fits in some free rows.
func (s *scrollback) print(width, free int) tea.Msg {
	var batch []string
	for len(batch) < max(free, 1) && len(s.rows) > 0 {
		// The terminal may have narrowed since the row was laid out.
		row, rest, more := strings.Cut(ansi.Hardwrap(s.rows[0], width, true), "\n")
		if batch, s.rows[0] = append(batch, row), rest; !more {
			s.rows = s.rows[1:]
		}
	}
	s.flushing, s.prints = false, s.prints+1
	return tea.Println(strings.Join(batch, "\n") + ansi.ResetStyle)() // never empty, which would print no row
}

// stamp is invisible, and changes with each print. A print leaves the cursor in
// the frame's corner, and Bubble Tea moves it back only for a frame that differs.
func (s *scrollback) stamp() string { return strings.Repeat(ansi.ResetStyle, s.prints%16) }
