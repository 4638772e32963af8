package tui

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/term"
)

// beat is the time between frames of the spinner.
const beat = 120 * time.Millisecond

// A work is a stream of events in progress. The session is its alone until it ends.
type work struct {
	cancel    context.CancelFunc
	events    chan agent.Event
	listening bool
	began     time.Time
	// doing is the state in a few words, and thought the line of reasoning that is arriving.
	doing, thought string
	// cut is set once it has made one, or put one off.
	cut bool
}

// news holds the events that came within a beat, and whether they were the last.
type news struct {
	events []agent.Event
	ended  bool
}

func begin(ctx context.Context, stream func(context.Context) iter.Seq[agent.Event]) *work {
	ctx, cancel := context.WithCancel(ctx)
	w := &work{cancel: cancel, events: make(chan agent.Event, 64), began: time.Now(), doing: "Working"}
	go func() {
		defer close(w.events)
		defer cancel()
		for e := range stream(ctx) {
			w.events <- e
		}
	}()
	return w
}

// listen returns the command that waits for news, unless one is waiting.
func (w *work) listen() tea.Cmd {
	if w.listening {
		return nil
	}
	w.listening = true
	return func() tea.Msg {
		var n news
		select {
		case e, ok := <-w.events:
			if n.ended = !ok; ok {
				n.events = append(n.events, e)
			}
		case <-time.After(beat):
		}
		for range len(w.events) {
			n.events = append(n.events, <-w.events)
		}
		return n
	}
}

// abandon interrupts the work and waits for it to leave a valid history.
func (w *work) abandon() {
	w.cancel()
	for range w.events { //nolint:revive // nobody is left to see them
	}
}

func (w *work) see(e agent.Event) {
	switch e.Type {
	case agent.Asking:
		w.doing = "Waiting for the model"
	case agent.Thinking:
		text := w.thought + e.Text
		w.doing, w.thought = "Thinking", text[strings.LastIndexByte(strings.TrimSpace(text), '\n')+1:]
		w.thought = w.thought[:min(len(w.thought), 1024)]
		return
	case agent.Text:
		w.doing = "Writing"
	case agent.Preparing:
		w.doing = "Preparing " + term.Line(e.Text, 24)
	case agent.Calling:
		w.doing = "Running " + term.Line(e.Call.Name, 24)
	case agent.Cut, agent.Deferred:
		w.cut = true
	case agent.Retrying:
		w.doing = "Trying again"
	}
	w.thought = ""
}

func (w *work) row(p page) string {
	frames, spent := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), time.Since(w.began)
	row := p.In(term.Cyan, string(frames[int(spent/beat)%len(frames)])) + " " + w.doing +
		p.In(term.Dim, fmt.Sprint(" · ", spent.Truncate(time.Second), " · Esc to interrupt  "))
	return row + p.In(term.Dim+";"+italic, term.Line(w.thought, p.room(row)))
}
