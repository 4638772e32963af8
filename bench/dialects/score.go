package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/bench/internal/recording"
	"github.com/weir/weir/wire"
)

// longestTyped tells what a user typed from what they pasted, in bytes.
const longestTyped = 4000

var (
	// storePath matches paths into the store, which differ in every run.
	storePath = regexp.MustCompile(`weir-bench-\S+`)
	// name matches identifiers and file names, but not plain words.
	name = regexp.MustCompile(`\w+(?:[._]\w+)+|\w*[a-z][A-Z]\w*`)
)

// A score sums one dialect's outcomes.
type score struct {
	requests, rejected, cuts int
	tokens, peak             int
	// These compare with the reference: the steps at which cuts were made, the
	// lines of digests made at the same step, and the names in sampled views.
	steps, lines, names share
	// kept is the part of the user's typed messages that the last view holds whole.
	kept share
}

func (s *score) add(r recording.Recording, o, reference *outcome) {
	s.requests, s.rejected, s.cuts = s.requests+o.Requests, s.rejected+o.Rejected, s.cuts+len(o.digests)
	s.tokens, s.peak = s.tokens+o.Usage.Prompt(), max(s.peak, o.Peak)

	overlap(&s.steps, slices.Collect(maps.Keys(o.digests)), slices.Collect(maps.Keys(reference.digests)))
	for step, digest := range o.digests {
		if other, ok := reference.digests[step]; ok {
			overlap(&s.lines, strings.Split(digest, "\n"), strings.Split(other, "\n"))
		}
	}
	for step, other := range reference.views {
		overlap(&s.names, name.FindAllString(o.views[step], -1), name.FindAllString(other, -1))
	}
	for _, step := range r {
		for _, b := range step.Sent.Blocks {
			// Clients put their own notes in tags.
			if text := strings.TrimSpace(b.Text); b.Kind == wire.Text && len(text) <= longestTyped && !strings.HasPrefix(text, "<") {
				s.kept.count(strings.Contains(o.last, text))
			}
		}
	}
}

type share struct{ part, whole int }

func (s *share) count(in bool) {
	if s.whole++; in {
		s.part++
	}
}

func (s share) String() string {
	if s.whole == 0 {
		return "–"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(s.part)/float64(s.whole))
}

// overlap counts what is in both a and b, out of what is in either.
func overlap[T comparable](s *share, a, b []T) {
	sides := map[T]int{}
	for side, items := range [][]T{a, b} {
		for _, item := range items {
			sides[item] |= 1 << side
		}
	}
	for _, in := range sides {
		s.count(in == 0b11)
	}
}
