package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // for image.DecodeConfig
	_ "image/jpeg"
	_ "image/png"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/wire"
)

type readInput struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitzero" jsonschema:"first line, from 1"`
	Limit  int    `json:"limit,omitzero" jsonschema:"number of lines"`
}

// A passage is what one call to read shows.
type passage struct {
	path, version string
	offset, limit int
}

// The most that one read shows. The bytes keep it under what the engine admits whole.
const (
	readLines = 2000
	readBytes = 60_000
	lineBytes = 2000
)

func (s *Set) read(ctx context.Context, in readInput) (result agent.Result, err error) {
	if in.Offset < 0 || in.Limit < 0 {
		return result, errors.New("offset and limit can't be negative")
	}
	path, data, err := s.open(in.Path)
	if err != nil {
		return result, err
	}
	p := passage{path, Version(data), max(in.Offset, 1), cmp.Or(in.Limit, readLines)}
	if mime := http.DetectContentType(data); slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mime) {
		result, err = picture(mime, data)
	} else {
		result.Text, err = numbered(data, p.offset, p.limit)
	}
	if err != nil {
		return agent.Result{}, fmt.Errorf("%s %w", path, err)
	}
	if s.inView(agent.SceneOf(ctx), p) {
		result = agent.Result{Text: "File unchanged since last read; that result is still in view above."}
	}
	result.Instructions = s.Keeper.Saw(path, p.version)
	return result, nil
}

// inView reports whether the model can still see a passage, and notes that it now will.
func (s *Set) inView(scene agent.Scene, p passage) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shown[p] > scene.Hidden {
		return true
	}
	if s.shown == nil {
		s.shown = map[passage]int{}
	}
	// An older version no longer counts even if it returns: the model saw a newer one since.
	maps.DeleteFunc(s.shown, func(o passage, step int) bool {
		return step <= scene.Hidden || o.path == p.path && o.version != p.version
	})
	s.shown[p] = scene.Step
	return false
}

// Forget makes the next read of every file a full one, for a history that has changed.
func (s *Set) Forget() { s.shown = nil }

// numbered writes lines in the form that the engine follows.
func numbered(data []byte, offset, limit int) (string, error) {
	doc, err := decode(data)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	total, last := 0, 0
	for line := range strings.Lines(doc.text) {
		if total++; total >= offset && total-offset < limit && b.Len() < readBytes {
			line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
			if most := max(lineBytes, readBytes/limit); len(line) > most {
				line = fmt.Sprintf("%s[… %d more bytes]", line[:most], len(line)-most)
			}
			fmt.Fprintf(&b, "%d\t%s\n", total, strings.ToValidUTF8(line, "\ufffd"))
			last = total
		}
	}
	switch {
	case total == 0:
		return "(empty file)", nil
	case last == 0:
		return "", fmt.Errorf("has only %d lines", total)
	case last < total:
		fmt.Fprintf(&b, "\n[Showing lines %d-%d of %d. Use offset=%d to continue.]", offset, last, total, last+1)
	}
	return b.String(), nil
}

// picture checks an image first, since one that a provider refuses would fail
// every later request too.
func picture(mime string, data []byte) (agent.Result, error) {
	const mostBytes, mostPixels = 3_750_000, 8000
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case err != nil && mime != "image/webp":
		return agent.Result{}, fmt.Errorf("is a damaged image: %w", err)
	case len(data) > mostBytes || max(size.Width, size.Height) > mostPixels:
		return agent.Result{}, fmt.Errorf("is too large an image: make a copy within %d bytes and %d pixels a side", mostBytes, mostPixels)
	}
	return agent.Result{
		Text:   fmt.Sprintf("(%s, %d bytes)", mime, len(data)),
		Images: []wire.Block{wire.Attach(mime, data)},
	}, nil
}
