package rig

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weir/weir/weirtest"
)

// A Digest is the text that stands in for the steps that were cut.
type Digest string

var outOfView = regexp.MustCompile(`(?m)^Steps 1 to (\d+) are out of view`)

func digestOf(r *weirtest.Request) Digest {
	var text strings.Builder
	for _, b := range r.All(weirtest.Text) {
		if b.Role == weirtest.User && (text.Len() > 0 || strings.Contains(b.Text, "Weir, a context manager")) {
			text.WriteString(b.Text + "\n")
			if outOfView.MatchString(b.Text) {
				return Digest(text.String())
			}
		}
	}
	return ""
}

// hidden returns the last step that is out of view.
func (d Digest) hidden() (step int) {
	if match := outOfView.FindStringSubmatch(string(d)); match != nil {
		step, _ = strconv.Atoi(match[1]) // it matched as digits
	}
	return step
}

// difference describes the first block of last that r doesn't repeat.
func difference(r, last *weirtest.Request) string {
	for i, was := range last.Blocks {
		if i == len(r.Blocks) {
			return fmt.Sprintf("it ends before block %d", i)
		}
		if now := r.Blocks[i]; now.Text != was.Text || now.ID != was.ID {
			same := 0
			for same < min(len(was.Text), len(now.Text)) && was.Text[same] == now.Text[same] {
				same++
			}
			return fmt.Sprintf("from byte %d, block %d was %s %s %.300q and is %s %s %.300q",
				same, i, was.Kind, was.ID, was.Text[same:], now.Kind, now.ID, now.Text[same:])
		}
	}
	return "a field that the model can't read differs"
}

// Find returns the first group of a pattern that must match.
func Find[S ~string](t *testing.T, text S, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(string(text))
	if match == nil {
		t.Fatalf("no match for %s in:\n%s", pattern, text)
	}
	return match[1]
}

// Want requires text to contain each of parts.
func Want[S ~string](t *testing.T, text S, parts ...string) {
	t.Helper()
	if missing := slices.DeleteFunc(slices.Clone(parts), func(p string) bool { return strings.Contains(string(text), p) }); len(missing) > 0 {
		t.Fatalf("%q is missing from:\n%.6000s", missing, text)
	}
}
