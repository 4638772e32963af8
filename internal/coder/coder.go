// Package coder is Weir's coding agent: package agent with its tools, its
// project's documents and memory, and the means to undo what it changed.
package coder

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/tools/files"
	"github.com/weir/weir/store"
	"github.com/weir/weir/wire"
)

//go:embed system.md
var system string

// The limits on one prompt, unless Options give others. The one in dollars
// holds where the model's prices are known.
const (
	DefaultSteps   = 1000
	DefaultDollars = 25
)

// Options configure a session.
type Options struct {
	// Dir is the workspace.
	Dir   string
	Model agent.Model
	// Engine's Store must be a [store.Folder], or nil. Its Project and Recall are set for it.
	Engine     weir.Options
	MaxSteps   int
	MaxDollars float64
	// Interactive says that someone will answer Approving events. Otherwise they are denied.
	Interactive bool
	// NoSandbox runs commands unconfined, and without asking.
	NoSandbox bool
	// Search is the endpoint of the search tool, and SearchKey its key, if it takes one.
	Search, SearchKey string
}

// A Session is the agent at work in one folder, on one conversation at a time.
// Steer may be called during Run or Cut; no other calls may overlap. It must be closed.
type Session struct {
	options Options
	outside *outside
	files   *files.Set
	tools   []agent.Tool

	agent     *agent.Agent
	journal   *journal
	documents *documents
	tree      snapshot
}

// Open returns a session with a new conversation, of which nothing is stored
// until its first prompt.
func Open(ctx context.Context, o Options) (*Session, error) {
	return open(ctx, o, func(s *Session) error { return s.Clear(ctx) })
}

func open(ctx context.Context, o Options, begin func(*Session) error) (*Session, error) {
	o, err := o.complete()
	if err != nil {
		return nil, err
	}
	s := &Session{options: o}
	if s.outside, err = openOutside(ctx, o); err != nil {
		return nil, err
	}
	s.files = &files.Set{Policy: s.outside.policy, Keeper: keeper{s}}
	s.tree.dir, s.tools = o.Dir, s.toolbox()
	if err := begin(s); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) config(m agent.Model) agent.Config {
	o := s.options
	if o.MaxDollars == 0 && o.Engine.Models.Lookup(m.Name).Input > 0 {
		o.MaxDollars = DefaultDollars
	}
	return agent.Config{
		Model: m, System: strings.TrimSpace(system), Tools: s.tools, Engine: o.Engine, Handover: true,
		MaxSteps: cmp.Or(o.MaxSteps, DefaultSteps), MaxDollars: o.MaxDollars,
	}
}

// adopt makes a conversation the current one.
func (s *Session) adopt(a *agent.Agent, m agent.Model, j *journal) {
	if j != s.journal {
		s.journal.close()
	}
	s.agent, s.options.Model, s.journal, s.documents = a, m, j, openDocuments(s.options)
	s.files.Forget()
}

// Run gives the model a prompt, or for "" carries on, as [agent.Agent.Run] does.
func (s *Session) Run(ctx context.Context, prompt string) iter.Seq[agent.Event] {
	return func(yield func(agent.Event) bool) {
		blocks, err := s.begin(prompt)
		if err != nil {
			err = fmt.Errorf("the store can't be written: %w", err)
			yield(agent.Event{Type: agent.Stopped, Stop: agent.Failed, Bill: &agent.Bill{}, Text: err.Error(), Err: err})
			return
		}
		defer s.tree.end(s.journal)
		for e := range s.agent.Run(ctx, blocks...) {
			if e.Type == agent.Approving && !s.options.Interactive {
				e.Answer(false)
			}
			if e.Type == agent.Stopped {
				s.tree.end(s.journal)
			}
			for _, trouble := range s.journal.troubles() {
				if !yield(agent.Event{Type: agent.Warning, Text: trouble}) {
					return
				}
			}
			if !yield(e) {
				return
			}
		}
	}
}

// begin notes a prompt, and returns it after what the model has yet to be told.
func (s *Session) begin(prompt string) (blocks []wire.Block, err error) {
	if prompt = strings.ToValidUTF8(prompt, "\ufffd"); strings.TrimSpace(prompt) == "" {
		return nil, nil
	}
	mark := &promptRecord{prompt, s.ID(), s.Model().Dialect.Name, s.agent.Mark()}
	if err := s.journal.add(record{Model: describe(s.Model()), Prompt: mark}); err != nil {
		return nil, err
	}
	for _, text := range s.briefing(prompt) {
		blocks = append(blocks, agent.Instruction(text))
	}
	return append(blocks, wire.Block{Text: prompt}), nil
}

// Steer gives the model the user's words at its next step.
func (s *Session) Steer(text string) { s.agent.Steer(text) }

// Cut cuts the history now.
func (s *Session) Cut(ctx context.Context) iter.Seq[agent.Event] { return s.agent.Cut(ctx) }

// ID names the conversation. It changes with Clear, Fork, SetModel, and a Rewind to before those.
func (s *Session) ID() string { return s.agent.ID() }

// Model returns the one in use.
func (s *Session) Model() agent.Model { return s.options.Model }

// Sandboxed reports whether commands are confined.
func (s *Session) Sandboxed() bool { return s.outside.sandbox != nil }

// Warnings returns what the user should know before the first prompt.
func (s *Session) Warnings() []string {
	if s.outside.unconfined == nil {
		return nil
	}
	return []string{fmt.Sprintf("each command will need your approval: %v", s.outside.unconfined)}
}

// Log reads the conversation's log.
func (s *Session) Log(ctx context.Context) (*weir.Log, error) {
	return weir.ReadLog(ctx, s.options.Engine.Store, store.Ref{Project: s.options.Engine.Project, ID: s.ID()})
}

// Close ends the commands, servers and browser that the session started, and
// removes its scratch folder.
func (s *Session) Close() error {
	s.outside.close()
	s.journal.close()
	s.tree.close()
	return os.RemoveAll(s.outside.policy.Scratch)
}
