package view

import "strings"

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
	// A few bytes either side, as a notice may start or end like the text it replaces.
	if strings.Trim(now[head:len(now)-tail], ".… \n") == "" && len(was)-len(now) >= 200 {
		return true
	}
	added := strings.ToLower(now[max(0, head-12):min(len(now), len(now)-tail+12)])
	return containsAny(added, "cleared", "truncated", "masked", "omitted", "pruned", "elided", "removed", "compacted", "collapsed", "shortened", "persisted-output")
}
