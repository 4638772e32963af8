// Package agent runs a model and its tools on a [weir.Conversation], so that it
// can work for thousands of steps.
package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/weir/weir"
	"github.com/weir/weir/wire"
)

// A Config describes an agent. Only Model is required.
type Config struct {
	Model Model
	// System and Tools are fixed for a conversation, so that its cache holds.
	System string
	Tools  []Tool
	// Engine configures the conversation. Set its Recall if Tools can read files.
	Engine weir.Options
	// MaxSteps and MaxDollars stop a Run that has reached them; zero is no limit.
	MaxSteps   int
	MaxDollars float64
	// Handover asks the model for a note at each cut, with one more request.
	Handover bool
}

// An Agent is one conversation at work. Steer may be called at any time; no
// other calls may overlap.
type Agent struct {
	config       Config
	conversation *weir.Conversation
	// run is the one in progress.
	run *run

	mu       sync.Mutex
	steering []string
}

// New returns an agent with an empty history.
func New(c Config) (*Agent, error) {
	return start(c, func(c Config) (*weir.Conversation, error) { return weir.Open(c.Engine, c.Model.Dialect, c.request()) })
}

// Resume returns the agent of an earlier conversation, however that ended. c
// must have its dialect, and needs its System and Tools to keep the cache.
func Resume(ctx context.Context, c Config, id string) (*Agent, error) {
	return start(c, func(c Config) (*weir.Conversation, error) {
		return weir.Resume(ctx, c.Engine, id, c.Model.Dialect, c.request())
	})
}

// Fork returns an agent with a copy of the history, on the same model or another.
func (a *Agent) Fork(ctx context.Context, c Config) (*Agent, error) {
	return start(c, func(c Config) (*weir.Conversation, error) {
		return a.conversation.Copy(ctx, c.Engine, c.Model.Dialect, c.request())
	})
}

func start(c Config, open func(Config) (*weir.Conversation, error)) (a *Agent, err error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	a = &Agent{config: c}
	tell := c.Engine.OnRequest
	c.Engine.OnRequest = func(account weir.Account) {
		if a.run.count(account); tell != nil {
			tell(account)
		}
	}
	if a.conversation, err = open(c); err != nil {
		return nil, err
	}
	if c.Handover {
		a.conversation.Handover = a.handover
	}
	return a, nil
}

func (c Config) check() error {
	switch {
	case c.Model.Dialect == nil || c.Model.Name == "":
		return errors.New("the agent has no model")
	case c.MaxDollars > 0 && c.Engine.Models.Lookup(c.Model.Name).Input == 0:
		return fmt.Errorf("a limit in dollars needs the prices of %s, which aren't known", c.Model.Name)
	}
	for i, t := range c.Tools {
		if slices.ContainsFunc(c.Tools[:i], func(o Tool) bool { return o.Name == t.Name }) {
			return fmt.Errorf("two tools are named %q", t.Name)
		}
	}
	return nil
}

func (c Config) request() wire.Request {
	r := wire.Request{Model: c.Model.Name, System: c.System, MaxTokens: c.Model.MaxTokens, Stream: true}
	for _, t := range c.Tools {
		r.Tools = append(r.Tools, t.Tool)
	}
	return r
}

// ID names the conversation to [Resume] and to the weir command.
func (a *Agent) ID() string { return a.conversation.ID() }

// Mark names the history as it stands, for Rewind. It is "" while that is empty.
func (a *Agent) Mark() string { return a.conversation.Mark() }

// Rewind takes the history back to a mark.
func (a *Agent) Rewind(ctx context.Context, mark string) error {
	return a.conversation.Rewind(ctx, mark)
}

// Steer gives the model the user's words at its next step, in this Run or the next.
func (a *Agent) Steer(text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.steering = append(a.steering, text)
}

// steered takes the words that have come since it was last called.
func (a *Agent) steered() (said []wire.Block) {
	a.mu.Lock()
	texts := a.steering
	a.steering = nil
	a.mu.Unlock()
	for _, text := range texts {
		said = append(said, wire.Block{Text: text})
		a.run.emit(Event{Type: Steered, Text: text})
	}
	return said
}

// hear appends what came back to the model. It outlasts an interrupt, so that
// the history stays valid. The messages are kept even if the log fails.
func (a *Agent) hear(ctx context.Context, messages ...wire.Message) {
	messages = slices.DeleteFunc(messages, func(m wire.Message) bool { return len(m.Blocks) == 0 })
	if len(messages) == 0 {
		return
	}
	if err := a.conversation.Append(context.WithoutCancel(ctx), messages...); err != nil {
		a.run.emit(Event{Type: Warning, Text: "the log is behind: " + err.Error()})
	}
}
