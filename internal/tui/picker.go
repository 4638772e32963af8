package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/weir/weir/internal/term"
)

// A picker has the user choose one of a list.
type picker struct {
	title   string
	choices []choice
	at      int
	// picked gets the index, unless the user cancels.
	picked func(int)
}

// A choice is a label with a remark beside it, and a detail that shows while it is selected.
type choice struct{ label, remark, detail string }

// press reports whether the key closed the picker.
func (k *picker) press(key tea.KeyPressMsg) bool {
	switch key.String() {
	case "up", "ctrl+p":
		k.at = max(k.at-1, 0)
	case "down", "ctrl+n":
		k.at = min(k.at+1, len(k.choices)-1)
	case "enter":
		k.picked(k.at)
		return true
	case "esc", "ctrl+c":
		return true
	}
	return false
}

func (k *picker) rows(p page) []string {
	var detail []string
	if text := k.choices[k.at].detail; text != "" {
		detail = append([]string{""}, p.abridge(p.say(margin, "", text), p.height/4, margin)...)
	}
	return slices.Concat([]string{margin + p.In(term.Bold, k.title)}, k.list(p), detail,
		[]string{"", margin + p.In(term.Dim, "↑↓ choose · Enter confirm · Esc cancel")})
}

// list draws the choices around the selected one.
func (k *picker) list(p page) (rows []string) {
	n := min(len(k.choices), max(p.height*2/5, 1))
	from := min(max(k.at-n/2, 0), len(k.choices)-n)
	widest := 0
	for _, c := range k.choices[from : from+n] {
		widest = max(widest, ansi.StringWidth(term.Line(c.label, p.width)))
	}
	for i, c := range k.choices[from : from+n] {
		remark := "  " + safe(c.remark)
		room := min(p.room(margin+remark), widest+1)
		label := term.Line(c.label, room)
		label += strings.Repeat(" ", max(room-ansi.StringWidth(label), 0))
		rows = append(rows, option(p, from+i == k.at, label)+p.In(term.Dim, remark))
	}
	return rows
}

// option draws a safe label in a list, with a mark that needs no colour.
func option(p page, selected bool, label string) string {
	if selected {
		return p.In(term.Cyan, "▸ "+label)
	}
	return margin + label
}
