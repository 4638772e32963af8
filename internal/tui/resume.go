package tui

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/weir/weir"
	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// recapSteps is how much of an earlier conversation is shown.
const recapSteps = 8

// greet opens the transcript, with the end of the conversation if it has begun.
func (c *commands) greet() {
	out := c.out
	c.meter.model = c.session.Model().String()
	out.add(out.clip(out.In(term.Bold, "Weir") + " " + out.In(term.Dim, safe("in "+c.Workspace))))
	warnings := c.session.Warnings()
	if !c.session.Sandboxed() && len(warnings) == 0 {
		out.warn("Commands run with no sandbox, and without asking.")
	}
	for _, text := range warnings {
		out.warn(text)
	}
	for _, p := range c.session.Prompts() {
		c.input.history = append(c.input.history, p.Text)
	}
	if len(c.input.history) > 0 {
		c.failed(c.recap())
	}
}

// recap replays the last steps as events, and sets the meter from the log.
func (c *commands) recap() error {
	log, err := c.session.Log(c.ctx)
	if err != nil {
		return err
	}
	newest := 0
	if _, err = log.Steps("", func(n int, _ string) bool { newest = n; return true }); err != nil {
		return err
	}
	steps, err := log.Steps("", func(n int, _ string) bool { return n <= newest-recapSteps })
	if err != nil {
		return err
	}
	for _, r := range log.Requests {
		c.meter.see(agent.Event{Type: agent.Billed, Bill: &agent.Bill{Usage: r.Usage, Dollars: c.Prices(r.Model).Bill(r.Usage).Total()}})
		c.meter.tokens = r.Usage.Input + r.Usage.Output
	}
	c.out.notice(fmt.Sprintf("Resumed %s at step %s. It ends:", c.session.ID(), term.Number(newest)))
	for _, step := range steps {
		c.out.replay(step)
		c.unfinished = len(step.Back) > 0 || len(wire.Reply{Messages: step.Reply}.Calls()) > 0
	}
	return nil
}

func (t *transcript) replay(step weir.Step) {
	for _, m := range step.Reply {
		for _, b := range m.Blocks {
			if b.Kind == wire.Text {
				t.see(agent.Event{Type: agent.Text, Text: b.Text})
			}
		}
	}
	t.endReply()
	for call, result := range step.Results() {
		t.see(agent.Event{
			Type: agent.Called, Call: &agent.Call{Name: call.Name, Input: []byte(call.Text)},
			Result: &agent.Result{Text: result.Text, Failed: view.Failed(result)},
		})
	}
	for _, said := range step.Sayings() {
		if said.Voice == view.Typed {
			t.user(said.Text)
		}
	}
}

// Pick has the user choose among some conversations. It returns "" if they cancel.
func Pick(ctx context.Context, recent []archive.Summary) (id string, err error) {
	k := &picker{title: "Resume which conversation?", picked: func(i int) { id = recent[i].ID }}
	for _, s := range recent {
		k.choices = append(k.choices, choice{
			label: s.Title, remark: s.Updated.Local().Format("Jan _2 15:04"),
			detail: fmt.Sprintf("%s · %s · %s", s.ID, s.Model, term.Count(s.Requests, "step")),
		})
	}
	err = show(ctx, &chooser{newPage(), k})
	return id, err
}

// A chooser is a picker on its own, until that closes.
type chooser struct {
	*page
	picker *picker
}

func (c *chooser) Init() tea.Cmd { return nil }

func (c *chooser) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		c.width, c.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		if c.picker != nil && c.picker.press(msg) {
			c.picker = nil
			return c, tea.Quit
		}
	case leave:
		return c, tea.Quit
	}
	return c, nil
}

func (c *chooser) View() tea.View {
	if c.picker == nil {
		return tea.NewView(" ")
	}
	return frame(*c.page, c.picker.rows(*c.page))
}
