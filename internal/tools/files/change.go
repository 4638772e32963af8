package files

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/term"
)

type writeInput struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type editInput struct {
	Path string `json:"path"`
	Old  string `json:"old_string"`
	New  string `json:"new_string"`
	All  bool   `json:"replace_all,omitzero"`
}

func (s *Set) write(_ context.Context, in writeInput) (agent.Result, error) {
	path, err := s.locate(in.Path)
	if err != nil {
		return agent.Result{}, err
	}
	before, err := Load(path)
	if err != nil {
		return agent.Result{}, err
	}
	if len(before) > 0 && s.Keeper.Seen(path) == "" {
		return agent.Result{}, fmt.Errorf("%s exists: read it before you overwrite it", path)
	}
	doc, err := s.current(path, before, in.Content)
	if err != nil {
		return agent.Result{}, err
	}
	lines := strings.Count(strings.TrimSuffix(in.Content, "\n"), "\n") + min(len(in.Content), 1)
	return s.change(path, before, doc, doc.conform(in.Content), "Wrote "+term.Count(lines, "line")+".")
}

func (s *Set) edit(_ context.Context, in editInput) (agent.Result, error) {
	if in.Old == "" || in.Old == in.New {
		return agent.Result{}, errors.New("old_string must not be empty, nor the same as new_string")
	}
	path, before, err := s.open(in.Path)
	if err != nil {
		return agent.Result{}, err
	}
	doc, err := s.current(path, before, in.New)
	if err != nil {
		return agent.Result{}, err
	}
	text, lines := doc.replace(in.Old, in.New)
	at := fmt.Sprint(lines[:min(len(lines), 10)])
	switch {
	case len(lines) == 0:
		return agent.Result{}, fmt.Errorf("old_string is not in %s%s", path, nearMiss(doc.text, in.Old))
	case len(lines) > 1 && !in.All:
		return agent.Result{}, fmt.Errorf("old_string is in %s %d times, at lines %s: quote more of it, or set replace_all", path, len(lines), at)
	case len(lines) > 1:
		return s.change(path, before, doc, text, fmt.Sprintf("Replaced %d times.", len(lines)))
	}
	return s.change(path, before, doc, text, fmt.Sprintf("Replaced at line %d.", lines[0]))
}

// nearMiss points to where old would match but for its white space.
func nearMiss(text, old string) string {
	squeeze := func(text string) string {
		return strings.NewReplacer(" ", "", "\t", "", "\r", "").Replace(text)
	}
	if before, _, found := strings.Cut(squeeze(text), squeeze(old)); found && strings.TrimSpace(old) != "" {
		return fmt.Sprintf("; line %d differs from it only in spaces or tabs", strings.Count(before, "\n")+1)
	}
	return "; quote its text exactly, without line numbers"
}

// current decodes a file that is about to be given text, unless the model last saw another version.
func (s *Set) current(path string, data []byte, text string) (document, error) {
	if seen := s.Keeper.Seen(path); seen != "" && data != nil && seen != Version(data) {
		return document{}, fmt.Errorf("%s has changed since you read it: read it again first", path)
	}
	doc, err := decode(data)
	if err != nil {
		return doc, fmt.Errorf("%s %w", path, err)
	}
	if !utf8.ValidString(doc.text) && utf8.RuneCountInString(text) < len(text) {
		return doc, fmt.Errorf("%s is not UTF-8, so only ASCII can be put in it; iconv in the shell can convert it", path)
	}
	return doc, nil
}

func (s *Set) change(path string, before []byte, doc document, text, said string) (agent.Result, error) {
	after := doc.encode(text)
	top, name, err := Writable(s.Policy, path)
	if err == nil {
		err = s.Keeper.Changing(path, before, after)
	}
	if err == nil {
		err = Put(top, name, after, 0o666)
	}
	if err != nil {
		return agent.Result{}, err
	}
	name = Name(s.Policy.Workspace, path)
	return agent.Result{
		Text:         said,
		Diff:         strings.ToValidUTF8(udiff.Unified(name, name, unix(doc.text), unix(text)), "\ufffd"),
		Instructions: s.Keeper.Saw(path, Version(after)),
	}, nil
}
