// Package tui is the coding agent's screen in a terminal.
//
// It shows the events that `weir run --json` prints. What is finished goes to
// the terminal's own scrollback, and only a small frame below it is redrawn, so
// a step costs the same however many came before.
package tui

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/coder"
	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/term"
)

// Options are what the screen needs besides a session.
type Options struct {
	Workspace string
	// Find returns the model that PROVIDER/NAME names.
	Find func(spec string) (agent.Model, error)
	// Analyse reads a conversation from the store, which may be at work.
	Analyse func(ctx context.Context, id string) (*inspect.Analysis, error)
	// Prices are those of an earlier conversation's requests.
	Prices inspect.Prices
}

// Run shows a session until the user leaves, or a signal says to. The caller closes it.
func Run(ctx context.Context, session *coder.Session, o Options) error {
	p := newPage()
	out := &transcript{page: p}
	s := &screen{page: p, out: out, input: newInput(*p), approvals: approvals{out: out}}
	s.driver = &driver{ctx: ctx, session: session, out: out}
	s.commands = &commands{driver: s.driver, Options: o, input: s.input}
	s.commands.greet()
	defer s.driver.abandon()
	return show(ctx, s, tea.WithFilter(s.filter))
}

func newPage() *page {
	return &page{Style: term.StyleOf(os.Stdout), width: term.Columns(os.Stdout), height: 24}
}

// leave is sent for a signal to end.
type leave struct{}

func show(ctx context.Context, model tea.Model, options ...tea.ProgramOption) error {
	program := tea.NewProgram(model, append(options, tea.WithoutSignalHandler())...)
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	defer context.AfterFunc(ctx, func() { program.Send(leave{}) })()
	_, err := program.Run()
	return err
}

// frame returns the view of some rows. Each is clipped and unpadded, so that a
// terminal which narrows has little to rewrap behind the program's back.
func frame(p page, rows []string) tea.View {
	for i, row := range rows {
		rows[i] = p.clip(strings.TrimRight(row, " "))
	}
	return tea.NewView(strings.Join(rows, "\n"))
}
