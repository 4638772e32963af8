package coder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/tools/files"
	"github.com/weir/weir/wire"
)

// A Prompt is one that the user gave.
type Prompt struct {
	Text string
	// Files are those that the agent has changed since.
	Files []string
}

// Prompts returns the conversation's prompts, the oldest first.
func (s *Session) Prompts() []Prompt {
	prompts, changed := make([]Prompt, len(s.journal.turns)), map[string]bool{}
	for i, t := range slices.Backward(s.journal.turns) {
		for _, c := range t.changes {
			changed[files.Name(s.options.Dir, c.Path)] = true
		}
		prompts[i] = Prompt{t.Text, slices.Sorted(maps.Keys(changed))}
	}
	return prompts
}

// A KeptError says that a rewind was made, but left some files as they are.
type KeptError struct {
	// Files each have their reason after the name.
	Files []string
}

func (e *KeptError) Error() string { return "not restored: " + strings.Join(e.Files, "; ") }

// Rewind takes the conversation back to just before the ith of Prompts, and
// with it the files that the agent changed. One that anybody else has changed
// too is left as it is, and named in a [*KeptError].
func (s *Session) Rewind(ctx context.Context, i int) (restored []string, err error) {
	j := s.journal
	if i < 0 || i >= len(j.turns) {
		return nil, fmt.Errorf("there is no prompt %d", i+1)
	}
	to, changes := j.turns[i], map[string][]change{}
	for _, t := range j.turns[i:] {
		for _, c := range t.changes {
			changes[c.Path] = append(changes[c.Path], c)
		}
	}
	// The files go first, and the journal last, so that a rewind which is cut short can be repeated.
	var kept []string
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		switch undone, err := s.undo(changes[path]); {
		case err != nil:
			kept = append(kept, fmt.Sprintf("%s (%v)", files.Name(s.options.Dir, path), err))
		case undone:
			restored = append(restored, files.Name(s.options.Dir, path))
		}
	}
	if err = s.rewind(ctx, to); err == nil && kept != nil {
		err = &KeptError{kept}
	}
	return restored, err
}

// undo reverses the changes to one file, if they lead to what it now holds.
func (s *Session) undo(changes []change) (undone bool, err error) {
	first := changes[0]
	current, err := files.Load(first.Path)
	version := files.Version(current)
	if err != nil || version == first.Before {
		return false, err
	}
	for _, c := range slices.Backward(changes) {
		if version != c.After && version != c.Before { // a change is noted before it is made, and may not have been
			return false, errors.New("changed by someone else too")
		}
		version = c.Before
	}
	before, err := s.journal.copy(version)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("no copy was kept")
	}
	top, name, refused := files.Writable(s.outside.policy, first.Path)
	if err = cmp.Or(refused, err); err == nil && current != nil {
		err = files.Put(s.journal.dir, rewoundName+"/"+name, current, 0o600)
	}
	if err == nil {
		err = files.Put(top, name, before, first.Mode)
	}
	return err == nil, err
}

func (s *Session) rewind(ctx context.Context, to turn) error {
	switch {
	case to.Mark == "":
		return s.Clear(ctx)
	case to.Conversation == s.ID():
		if err := s.agent.Rewind(ctx, to.Mark); err != nil {
			return err
		}
		s.adopt(s.agent, s.Model(), s.journal)
		return s.journal.truncate(to.offset)
	}
	// A mark means nothing in a fork, so the original is forked again from there.
	m := s.Model()
	m.Dialect = wire.Named(to.Dialect)
	original, err := agent.Resume(ctx, s.config(m), to.Conversation)
	if err != nil {
		return fmt.Errorf("that prompt is from before a fork: %w", err)
	}
	end := original.Mark()
	if err := original.Rewind(ctx, to.Mark); err != nil {
		return err
	}
	return errors.Join(s.fork(ctx, original, s.Model(), to.offset), original.Rewind(ctx, end))
}
