// Package archive reads back what a store holds, by handle or by search.
package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/store"
)

// An Archive is the conversations of a store, or of some of its projects.
type Archive struct {
	Store store.Store
	// Projects is nil for all of them.
	Projects []string
}

// List returns the conversations, the most recently updated first. An error
// comes beside those that could be listed.
func (a Archive) List(ctx context.Context) ([]store.Info, error) {
	all, err := a.Store.List(ctx)
	return slices.DeleteFunc(all, func(i store.Info) bool { return a.Projects != nil && !slices.Contains(a.Projects, i.Project) }), err
}

// Find returns the one conversation whose id starts so.
func (a Archive) Find(ctx context.Context, id string) (store.Ref, error) {
	all, err := a.List(ctx)
	all = slices.DeleteFunc(all, func(i store.Info) bool { return len(id) < 4 || !strings.HasPrefix(i.ID, strings.ToLower(id)) })
	switch len(all) {
	case 0:
		return store.Ref{}, errors.Join(fmt.Errorf("there is no conversation %q; `weir list` shows their ids", id), err)
	case 1:
		return all[0].Ref, nil
	}
	return store.Ref{}, fmt.Errorf("%q could be %s or %s: give more of the id", id, all[0].ID, all[1].ID)
}

// A Handle names a conversation, a step of it, or one result of that step:
// ID[@TURN][:STEP[.RESULT]]. TURN picks a branch other than the latest.
type Handle struct {
	ID, Turn string
	// Step is -1 for the whole conversation, and Result 0 for the whole step.
	Step, Result int
}

// ParseHandle reads a handle. It takes nothing that could be a path.
func ParseHandle(text string) (Handle, error) {
	m := regexp.MustCompile(`^([0-9a-f]{4,32})(?:@([0-9a-f]{6,32}))?(?::(\d{1,7})(?:\.([1-9]\d{0,4}))?)?$`).FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return Handle{}, fmt.Errorf("%q is not a handle: give ID, ID:STEP or ID:STEP.RESULT, as `weir list` and `weir grep` print them", text)
	}
	h := Handle{ID: m[1], Turn: m[2], Step: -1}
	if m[3] != "" {
		h.Step, _ = strconv.Atoi(m[3]) // the pattern allows only digits
		h.Result, _ = strconv.Atoi(m[4])
	}
	return h, nil
}

func (h Handle) String() string {
	text := h.ID
	if h.Turn != "" {
		text += "@" + h.Turn
	}
	if h.Step >= 0 {
		text += ":" + strconv.Itoa(h.Step)
	}
	if h.Result > 0 {
		text += "." + strconv.Itoa(h.Result)
	}
	return text
}

// Open reads the conversation whose id starts so.
func (a Archive) Open(ctx context.Context, id string) (*weir.Log, error) {
	ref, err := a.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	return weir.ReadLog(ctx, a.Store, ref)
}

// Steps returns the steps that a handle covers.
func (a Archive) Steps(ctx context.Context, h Handle) (*weir.Log, []weir.Step, error) {
	log, err := a.Open(ctx, h.ID)
	if err != nil {
		return nil, nil, err
	}
	last := 0
	steps, err := log.Steps(h.Turn, func(n int, _ string) bool {
		last = n
		return h.Step >= 0 && n != h.Step
	})
	if err == nil && steps == nil {
		err = fmt.Errorf("conversation %s has steps 0 to %d, and no step %d", log.ID, last, h.Step)
	}
	return log, steps, err
}

// Recall returns the text that a handle names. A result comes back byte for byte.
func (a Archive) Recall(ctx context.Context, h Handle) (string, error) {
	_, steps, err := a.Steps(ctx, h)
	if err != nil {
		return "", err
	}
	var text bytes.Buffer
	for _, step := range steps {
		for _, section := range step.Transcribe(&text) {
			if h.Result > 0 && section.Result == h.Result {
				return section.Text, nil
			}
		}
	}
	if h.Result > 0 {
		return "", fmt.Errorf("step %d has no result %d", h.Step, h.Result)
	}
	return text.String(), nil
}

// Lines returns the lines of text in a range written A:B, A:, :B or A, counted from 1.
func Lines(text, span string) (string, error) {
	if span == "" {
		return text, nil
	}
	lines := slices.Collect(strings.Lines(text))
	a, b, isRange := strings.Cut(strings.NewReplacer("-", ":", ",", ":", " ", "").Replace(span), ":")
	if !isRange {
		b = a
	}
	from, to := 1, max(len(lines), 1)
	var errA, errB error
	if a != "" {
		from, errA = strconv.Atoi(a)
	}
	if b != "" {
		to, errB = strconv.Atoi(b)
	}
	switch {
	case errA != nil || errB != nil || from < 1 || b != "" && to < from:
		return "", fmt.Errorf("%q is not a range of lines such as 10:40", span)
	case from > len(lines):
		return "", fmt.Errorf("there are only %d lines", len(lines))
	}
	return strings.Join(lines[from-1:min(to, len(lines))], ""), nil
}
