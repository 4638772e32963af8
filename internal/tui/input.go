package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/weir/weir/internal/term"
)

// The most of a paste that is shown for editing.
const (
	pasteLines = 10
	pasteBytes = 2000
)

// An input is what the user is typing, and what they sent before.
type input struct {
	area textarea.Model
	// pastes alternates labels in the text with what they stand for. The editor
	// would be slow with a long paste, and would turn its tabs into spaces.
	pastes []string
	// history has the draft set aside at its end while back, a count of entries, is not zero.
	history []string
	back    int
}

func newInput(p page) *input {
	area := textarea.New()
	area.ShowLineNumbers, area.DynamicHeight, area.MaxContentHeight, area.MaxWidth = false, true, math.MaxInt32, 0
	area.KeyMap.InsertNewline.SetKeys("shift+enter", "alt+enter", "ctrl+j")
	area.KeyMap.Paste.SetEnabled(false)
	area.SetVirtualCursor(false) // an input method composes at the real one
	area.SetStyles(textarea.Styles{
		Focused: textarea.StyleState{Placeholder: lipgloss.NewStyle().Faint(bool(p.Style)), Selection: lipgloss.NewStyle().Reverse(true)},
		Cursor:  textarea.CursorStyle{Blink: true},
	})
	area.SetPromptFunc(len(margin), func(row textarea.PromptInfo) string {
		if row.LineNumber > 0 {
			return margin
		}
		return p.In(term.Cyan, "› ")
	})
	area.Focus()
	in := &input{area: area}
	in.resize(p)
	return in
}

func (in *input) resize(p page) {
	in.area.MaxHeight = max(p.height/3, 1)
	in.area.SetWidth(p.room(""))
}

func (in *input) text() string { return strings.NewReplacer(in.pastes...).Replace(in.area.Value()) }

func (in *input) set(text string) {
	in.area.Reset()
	in.pastes = nil
	in.paste(text)
}

func (in *input) paste(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1; lines > pasteLines || len(text) > pasteBytes || safe(text) != text {
		label := fmt.Sprintf("[paste %d: %s]", len(in.pastes)/2+1, term.Count(lines, "line"))
		in.pastes, text = append(in.pastes, label, text), label
	}
	in.area, _ = in.area.Update(tea.PasteMsg{Content: text})
}

// take empties the input into the history, and returns its text.
func (in *input) take() string {
	text := in.text()
	if in.back > 0 {
		in.history, in.back = in.history[:len(in.history)-1], 0
	}
	if strings.TrimSpace(text) != "" && !slices.Contains(last(in.history, 1), text) {
		in.history = append(in.history, text)
	}
	in.set("")
	return text
}

// recall moves through the history, by one entry back or -1.
func (in *input) recall(by int) {
	if in.back == 0 {
		in.history = append(in.history, in.text())
	}
	if to := in.back + by; to >= 0 && to < len(in.history) {
		in.back = to
		in.set(in.history[len(in.history)-1-to])
	}
	if in.back == 0 {
		in.history = in.history[:len(in.history)-1]
	}
}

// continued turns a backslash at the end into a new line, if there is one.
func (in *input) continued() bool {
	text, found := strings.CutSuffix(in.area.Value(), `\`)
	if found {
		in.area.SetValue(text)
		in.paste("\n")
	}
	return found
}

func (in *input) press(key tea.KeyPressMsg) (cmd tea.Cmd) {
	switch row := in.area.LineInfo(); {
	case key.String() == "up" && in.area.Line() == 0 && row.RowOffset == 0:
		in.recall(1)
	case key.String() == "down" && in.area.Line() == in.area.LineCount()-1 && row.RowOffset == row.Height-1:
		in.recall(-1)
	default:
		in.area, cmd = in.area.Update(key)
	}
	return cmd
}

// rows draws the input, with a hint while it is empty, and places the cursor among them.
func (in *input) rows(hint string) ([]string, *tea.Cursor) {
	in.area.Placeholder = term.Line(hint, in.area.Width())
	return strings.Split(in.area.View(), "\n"), in.area.Cursor()
}
