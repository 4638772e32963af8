package coder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/store"
)

// A modelRecord finds a model again. It holds no credential.
type modelRecord struct {
	Spec string `json:"spec"`
	// BaseURL is left out if the provider's variable gave it, which may then give another.
	BaseURL string `json:"base_url,omitzero"`
}

func describe(m agent.Model) *modelRecord {
	r := &modelRecord{Spec: m.String()}
	usual, _ := agent.FindModel(r.Spec, "", os.Getenv) // with no key, it is still the model
	if u, err := url.Parse(m.BaseURL); err == nil && m.BaseURL != usual.BaseURL {
		u.User, u.RawQuery = nil, ""
		r.BaseURL = u.String()
	}
	return r
}

// own returns the project's conversations that this agent had, the newest first.
func (o Options) own(ctx context.Context) []store.Info {
	all, _ := archive.Archive{Store: o.Engine.Store, Projects: []string{o.Engine.Project}}.List(ctx) // a damaged log is `weir list`'s to name
	return slices.DeleteFunc(all, func(info store.Info) bool {
		_, err := os.Stat(filepath.Join(o.kept(info.ID), journalName))
		return err != nil
	})
}

// mostRecent bounds Recent, which reads each log whole.
const mostRecent = 30

// Recent returns the latest conversations that Resume can open, the newest
// first. An error comes beside those that could be read.
func Recent(ctx context.Context, o Options) (recent []archive.Summary, err error) {
	if o, err = o.complete(); err != nil {
		return nil, err
	}
	all := o.own(ctx)
	for _, info := range all[:min(len(all), mostRecent)] {
		log, unread := weir.ReadLog(ctx, o.Engine.Store, info.Ref)
		if err = errors.Join(err, unread); unread == nil {
			recent = append(recent, archive.Summarise(info, log, o.Engine.Models))
		}
	}
	return recent, err
}

// Resume returns a session with the conversation whose id starts so, or for ""
// the newest. That keeps its model, with the key from the usual variable, unless
// o.Model names another. An o.Model with only a BaseURL moves it to that address.
func Resume(ctx context.Context, o Options, id string) (*Session, error) {
	return open(ctx, o, func(s *Session) error {
		id, err := s.options.find(ctx, id)
		if err != nil {
			return err
		}
		s.journal = newJournal(s.options.kept(id))
		if err := s.journal.open(); err != nil {
			return err
		}
		was := s.journal.model
		m, err := agent.FindModel(was.Spec, cmp.Or(o.Model.BaseURL, was.BaseURL), os.Getenv)
		if o.Model.Name == "" && err != nil {
			return fmt.Errorf("conversation %s: %w", id, err)
		}
		if o.Model.String() == was.Spec {
			o.Model.BaseURL = cmp.Or(o.Model.BaseURL, was.BaseURL)
			m = o.Model
		}
		a, err := agent.Resume(ctx, s.config(m), id)
		if err != nil {
			return err
		}
		if s.adopt(a, m, s.journal); o.Model.Name != "" && o.Model.String() != was.Spec {
			return s.SetModel(ctx, o.Model)
		}
		return nil
	})
}

func (o Options) find(ctx context.Context, id string) (string, error) {
	own := o.own(ctx)
	if id == "" && len(own) == 0 {
		return "", fmt.Errorf("there is no conversation to continue in %s", o.Engine.Project)
	}
	if id == "" {
		return own[0].ID, nil
	}
	ref, err := archive.Archive{Store: o.Engine.Store}.Find(ctx, id)
	switch {
	case err != nil || slices.ContainsFunc(own, func(info store.Info) bool { return info.Ref == ref }):
		return ref.ID, err
	case ref.Project != o.Engine.Project && ref.Project != "":
		return "", fmt.Errorf("conversation %s belongs to %s: resume it there", ref.ID, ref.Project)
	}
	return "", fmt.Errorf("conversation %s was another agent's, which alone can resume it", ref.ID)
}

// Clear starts a new conversation. The old one stays in the store.
func (s *Session) Clear(context.Context) error {
	a, err := agent.New(s.config(s.Model()))
	if err == nil {
		s.adopt(a, s.Model(), newJournal(s.options.kept(a.ID())))
	}
	return err
}

// Fork goes on in a copy of the conversation, and leaves the original to be resumed.
func (s *Session) Fork(ctx context.Context) error { return s.SetModel(ctx, s.Model()) }

// SetModel is Fork on to another model.
func (s *Session) SetModel(ctx context.Context, m agent.Model) error {
	return s.fork(ctx, s.agent, m, s.journal.size)
}

// fork goes on with a copy of an agent's history, and of the journal up to an offset.
func (s *Session) fork(ctx context.Context, from *agent.Agent, m agent.Model, offset int) error {
	a, err := from.Fork(ctx, s.config(m))
	if err != nil {
		return err
	}
	j, err := s.journal.fork(s.options.kept(a.ID()), offset)
	if err == nil && offset > 0 {
		err = j.add(record{Model: describe(m)})
	}
	if err != nil {
		j.close()
		return err
	}
	s.adopt(a, m, j)
	return nil
}
