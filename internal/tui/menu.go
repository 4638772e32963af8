package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/weir/weir/internal/term"
)

// A command is a line that starts with a slash, and is not for the model.
type command struct {
	name, argument, about string
	// midTurn is set if it leaves the session alone.
	midTurn bool
	run     func(c *commands, argument string) tea.Cmd
}

func allCommands() []command {
	return []command{
		{"/help", "", "list the keys and commands", true, (*commands).help},
		{"/context", "[--all]", "show what fills the context, and the bill", true, (*commands).context},
		{"/why", "WORDS", "say whether the model still has some words", true, (*commands).why},
		{"/cut", "", "cut the history before the next request", false, (*commands).cut},
		{"/model", "[PROVIDER/NAME]", "show or change the model", false, (*commands).model},
		{"/clear", "", "start a new conversation", false, (*commands).clear},
		{"/fork", "", "carry on in a copy of this conversation", false, (*commands).fork},
		{"/rewind", "", "go back to an earlier prompt, files too", false, (*commands).rewind},
		{"/quit", "", "leave", true, (*commands).quit},
	}
}

func (c command) usage() string { return fmt.Sprintf("%-24s", c.name+" "+c.argument) }

// submit runs the input as a command, or sends it to the model.
func (c *commands) submit() tea.Cmd {
	text := c.input.text()
	name, argument, _ := strings.Cut(strings.TrimRight(text, " \n"), " ")
	if !strings.HasPrefix(name, "/") || strings.ContainsAny(name[1:], "/.\n") { // a path may start a prompt
		if c.input.take(); strings.TrimSpace(text) == "" {
			text = ""
		}
		c.send(text)
		return nil
	}
	all := allCommands()
	switch i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); {
	case i < 0:
		c.out.warn("There is no command " + name + ". /help lists them; to send this to the model, start it with a space.")
	case c.work != nil && !all[i].midTurn:
		c.out.warn(name + " works between turns. Wait, or press Esc to interrupt.")
	case argument != "" && all[i].argument == "":
		c.out.warn(name + " takes nothing after it.")
	default:
		c.out.user(c.input.take())
		return all[i].run(c, strings.TrimSpace(argument))
	}
	return nil
}

// matches returns the commands that the input is the start of, and keeps the selection among them.
func (c *commands) matches() []command {
	typed := c.input.area.Value()
	if typed != c.typed {
		c.typed, c.selected = typed, 0
	}
	if typed == "" || c.input.back > 0 { // the arrows stay with the history
		return nil
	}
	return slices.DeleteFunc(allCommands(), func(c command) bool { return !strings.HasPrefix(c.name, typed) })
}

// complete gives a key to the menu, and reports whether that used it up.
func (c *commands) complete(key string) bool {
	matches := c.matches()
	if len(matches) == 0 {
		return false
	}
	switch m := matches[c.selected]; {
	case key == "up":
		c.selected = (c.selected + len(matches) - 1) % len(matches)
	case key == "down":
		c.selected = (c.selected + 1) % len(matches)
	case key == "tab", key == "enter" && m.argument == "WORDS":
		c.input.set(m.name + " ")
	case key == "enter":
		c.input.set(m.name)
		return false
	default:
		return false
	}
	return true
}

// menu draws the matches.
func (c *commands) menu() (rows []string) {
	for i, m := range c.matches() {
		rows = append(rows, option(*c.out.page, i == c.selected, m.usage())+c.out.In(term.Dim, m.about))
	}
	return rows
}

func (c *commands) help(string) tea.Cmd {
	var rows []string
	add := func(name, about string) {
		name = margin + fmt.Sprintf("%-24s", name)
		rows = append(rows, c.out.say(name, term.Dim, about)...)
	}
	for _, m := range allCommands() {
		add(m.usage(), m.about)
	}
	rows = append(rows, "")
	add("Enter", "send; during a turn, steer it")
	add(`Ctrl+J, or \ and Enter`, "start a new line")
	add("Esc", "interrupt the turn")
	add("Up, Down", "recall what you sent")
	add("Ctrl+Y, Ctrl+N", "allow or deny what a tool asks")
	add("Ctrl+C", "interrupt, or clear the input; twice, leave")
	add("Ctrl+D", "leave")
	c.out.paragraph(rows...)
	return nil
}
