package view

import (
	"regexp"
	"strings"
	"sync"
)

// Shortened reports whether now is what a client made of the result was to
// save room: part of it, or a notice of what is gone. A result that merely
// differs is not.
func Shortened(was, now string) bool {
	if len(now) >= len(was) {
		return false
	}
	head := 0
	for head < len(now) && now[head] == was[head] {
		head++
	}
	tail := 0
	for tail < len(now)-head && now[len(now)-1-tail] == was[len(was)-1-tail] {
		tail++
	}
	if head+tail > 0 && strings.Trim(now[head:len(now)-tail], ".… \n") == "" && len(was)-len(now) >= 200 {
		return true
	}
	// A few bytes either side, as a notice may start or end like the text it replaces.
	added := strings.ToLower(now[max(0, head-12):min(len(now), len(now)-tail+12)])
	return len(was) >= 200 && placeholder().MatchString(now) ||
		containsAny(added, "cleared", "truncated", "masked", "omitted", "pruned", "elided", "compacted", "persisted-output")
}

// A placeholder is a note in brackets, in any language, that isn't data.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[\pL[^"'\[\]\n]{2,150}\]$`) })
