package tui

import (
	"errors"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/weir/weir/internal/coder"
	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/internal/why"
)

// commands carries out what the user submits.
type commands struct {
	*driver
	Options
	input *input
	// picker takes the input's place while it is open.
	picker *picker
	// selected is the menu's entry, for as long as the input is typed.
	selected int
	typed    string
}

// A report is the text that a command worked out in the background, or why it has none.
type report struct {
	text string
	err  error
}

func (c *commands) context(argument string) tea.Cmd {
	return c.analyse(func(a *inspect.Analysis, s *inspect.Screen) error {
		s.All = argument == "--all"
		s.Report(a.Report(a.Last()))
		return nil
	})
}

func (c *commands) why(words string) tea.Cmd {
	return c.analyse(func(a *inspect.Analysis, s *inspect.Screen) error {
		answer, err := why.Ask(a, words, len(a.Frames))
		if err == nil {
			answer.Print(s)
		}
		return err
	})
}

// analyse reads the log and not the session, so it can run beside a turn.
func (c *commands) analyse(draw func(*inspect.Analysis, *inspect.Screen) error) tea.Cmd {
	if c.work == nil {
		if c.id = c.session.ID(); c.empty() {
			return nil
		}
	}
	id, s := c.id, &inspect.Screen{Style: c.out.Style, Columns: max(min(c.out.width, 120), 60)}
	return func() tea.Msg {
		a, err := c.Analyse(c.ctx, id)
		if err == nil {
			err = draw(a, s)
		}
		return report{s.String(), err}
	}
}

// empty says so if the conversation is.
func (c *commands) empty() bool {
	empty := len(c.session.Prompts()) == 0
	if empty {
		c.out.notice("Nothing has been said yet.")
	}
	return empty
}

func (c *commands) print(r report) {
	if c.failed(r.err) {
		return
	}
	c.out.paragraph(strings.Split(strings.Trim(r.text, "\n"), "\n")...)
}

func (c *commands) cut(string) tea.Cmd {
	if !c.empty() {
		c.start(c.session.Cut, true)
	}
	return nil
}

func (c *commands) model(spec string) tea.Cmd {
	if spec == "" {
		c.out.notice(fmt.Sprintf("The model is %s. To change it: /model PROVIDER/NAME, where PROVIDER is anthropic, openai, openai-chat or gemini.", c.meter.model))
		return nil
	}
	m, err := c.Find(spec)
	if !c.failed(err) && !c.failed(c.session.SetModel(c.ctx, m)) {
		c.meter.model = m.String()
		c.out.notice("The model is now " + m.String() + ". It gets the history, and starts a cache of its own.")
	}
	return nil
}

func (c *commands) clear(string) tea.Cmd {
	kept := c.kept()
	if !c.failed(c.session.Clear(c.ctx)) {
		c.meter, c.unfinished = meter{model: c.meter.model}, false
		c.out.notice("This is a new conversation." + kept)
	}
	return nil
}

func (c *commands) fork(string) tea.Cmd {
	if c.empty() {
		return nil
	}
	kept := c.kept()
	if !c.failed(c.session.Fork(c.ctx)) {
		c.out.notice("This is now a copy, which shares the workspace." + kept)
	}
	return nil
}

// kept says how to return to the conversation as it stands.
func (c *commands) kept() string {
	if hint := HowToResume(c.session); hint != "" {
		return "\nThe earlier one: " + hint
	}
	return ""
}

// HowToResume returns the command that reopens a session, or "" if nothing was said in it.
func HowToResume(s *coder.Session) string {
	if len(s.Prompts()) == 0 {
		return ""
	}
	return "weir --resume " + s.ID()
}

func (c *commands) rewind(string) tea.Cmd {
	if c.empty() {
		return nil
	}
	prompts := c.session.Prompts()
	c.picker = &picker{title: "Go back to just before which prompt?", at: len(prompts) - 1, picked: func(i int) { c.confirm(i, prompts[i]) }}
	for _, p := range prompts {
		entry := choice{label: p.Text, detail: "No file is restored."}
		if len(p.Files) > 0 {
			entry.remark, entry.detail = term.Count(len(p.Files), "file"), "Restores "+strings.Join(p.Files, ", ")
		}
		c.picker.choices = append(c.picker.choices, entry)
	}
	return nil
}

// confirm asks once more before files change, so that a doubled Enter changes none.
func (c *commands) confirm(i int, p coder.Prompt) {
	if len(p.Files) == 0 {
		c.goBack(i, p)
		return
	}
	c.picker = &picker{
		title:   "Restore " + term.Count(len(p.Files), "file") + "?",
		choices: []choice{{label: "No, stay here"}, {label: "Yes, rewind"}},
		picked: func(answer int) {
			if answer == 1 {
				c.goBack(i, p)
			}
		},
	}
	c.out.notice("Going back would restore:\n" + strings.Join(p.Files, "\n"))
}

func (c *commands) goBack(i int, p coder.Prompt) {
	restored, err := c.session.Rewind(c.ctx, i)
	if !errors.As(err, new(*coder.KeptError)) && c.failed(err) {
		return
	}
	c.out.notice(fmt.Sprintf("Went back to just before “%s”, and restored %s.", term.Line(p.Text, 40), term.Count(len(restored), "file")))
	if err != nil {
		c.out.warn(err.Error())
	}
	c.meter.model, c.meter.tokens, c.meter.ceiling, c.unfinished = c.session.Model().String(), 0, 0, false
	c.input.set(p.Text)
}

func (c *commands) quit(string) tea.Cmd {
	c.leave()
	return nil
}

// failed shows an error, if there is one.
func (c *commands) failed(err error) bool {
	if err != nil {
		c.out.fail(err.Error())
	}
	return err != nil
}
