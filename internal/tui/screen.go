package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/weir/weir/internal/term"
)

// A screen hands messages to its parts, and stacks their rows into the frame.
type screen struct {
	*page
	out       *transcript
	input     *input
	driver    *driver
	commands  *commands
	approvals approvals
	// drawn is the height of the last frame.
	drawn int
	// warned is set by a Ctrl+C that a second would make an exit.
	warned bool
}

func (s *screen) Init() tea.Cmd { return nil }

func (s *screen) filter(_ tea.Model, msg tea.Msg) tea.Msg {
	if _, ok := msg.(flush); ok {
		return s.out.print(s.width, s.height-s.drawn)
	}
	return msg
}

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmds []tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.width, s.height = msg.Width, msg.Height
		s.input.resize(*s.page)
	case tea.KeyPressMsg:
		cmds = append(cmds, s.press(msg))
	case tea.PasteMsg:
		s.input.paste(msg.Content)
	case news:
		for _, e := range msg.events {
			s.driver.see(e)
			cmds = append(cmds, s.approvals.see(e))
		}
		s.driver.heard(msg.ended)
	case settled:
		s.approvals.open = msg
	case report:
		s.commands.print(msg)
	case leave:
		s.driver.leave()
	}
	return s, tea.Batch(append(cmds, s.next())...)
}

// next prints before it listens, so that a slow terminal holds the agent back
// and no backlog grows.
func (s *screen) next() tea.Cmd {
	switch {
	case len(s.out.rows) > 0:
		return s.out.next()
	case s.driver.work != nil:
		return s.driver.work.listen()
	case s.driver.leaving:
		return tea.Quit
	}
	return nil
}

func (s *screen) press(key tea.KeyPressMsg) tea.Cmd {
	if open := s.commands.picker; open != nil {
		if open.press(key) && s.commands.picker == open {
			s.commands.picker = nil
		}
		return nil
	}
	warned, empty := s.warned, s.input.area.Value() == ""
	s.warned = false
	switch name := key.String(); {
	case (name == "ctrl+y" || name == "ctrl+n") && len(s.approvals.waiting) > 0:
		return s.approvals.answer(name == "ctrl+y")
	case name == "ctrl+d" && empty, name == "ctrl+c" && warned:
		s.driver.leave()
	case name == "esc", name == "ctrl+c" && s.driver.work != nil:
		s.driver.interrupt()
	case name == "ctrl+c":
		s.warned = empty
		s.input.take()
	case name == "ctrl+z":
		return tea.Suspend
	case s.commands.complete(name):
	case name != "enter":
		return s.input.press(key)
	case !s.input.continued():
		return s.commands.submit()
	}
	return nil
}

func (s *screen) View() tea.View {
	if s.driver.leaving && s.driver.work == nil {
		s.drawn = 1
		return tea.NewView(" ")
	}
	above, below := s.status(), s.commands.menu()
	middle, cursor := s.input.rows(s.driver.hint())
	switch {
	case s.commands.picker != nil:
		middle, cursor, below = s.commands.picker.rows(*s.page), nil, nil
	case s.warned:
		below = []string{margin + s.In(term.Dim, "Press Ctrl+C again to leave.")}
	case below == nil:
		below = []string{s.driver.meter.row(*s.page)}
	}
	// One row stays free, for printing above the frame.
	rows := last(slices.Concat(above, middle, below), max(s.height-1, 1))
	view := frame(*s.page, rows)
	if cursor != nil {
		cursor.Y = max(cursor.Y+len(rows)-len(middle)-len(below), 0)
	}
	view.Content, view.Cursor, s.drawn = view.Content+s.out.stamp(), cursor, len(rows)
	return view
}

// status returns the rows above the input.
func (s *screen) status() []string {
	rows := s.out.live()
	switch {
	case len(s.approvals.waiting) > 0:
		rows = []string{s.approvals.row(*s.page)}
	case s.driver.work != nil:
		rows = append(rows, "", s.driver.work.row(*s.page))
	}
	for _, text := range last(s.driver.steering, 3) {
		const label = margin + "queued: "
		rows = append(rows, s.In(term.Dim, label+term.Line(text, s.room(label))))
	}
	return append(rows, "")
}
