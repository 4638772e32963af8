package view

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weir/weir/tokens"
)

// prefix returns at most n bytes of s, ending on a whole character.
func prefix(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// suffix returns at most the last n bytes of s, starting on a whole character.
func suffix(s string, n int) string {
	i := max(0, len(s)-n)
	for i < len(s) && !utf8.RuneStart(s[i]) {
		i++
	}
	return s[i:]
}

// oneLine flattens s and clips it to about n bytes.
func oneLine(s string, n int) string {
	line := strings.Join(strings.Fields(prefix(s, 4*n)), " ")
	if len(line) > n || len(s) > 4*n {
		return prefix(line, n) + "…"
	}
	return line
}

// clip keeps the start and the end of s, within about budget tokens.
func clip(s string, budget int) string {
	n := tokens.Count(s)
	if n <= budget {
		return s
	}
	keep := int(int64(len(s)) * int64(max(budget, 0)) / int64(n))
	return prefix(s, keep*2/3) + " […] " + suffix(s, keep/3)
}

func containsAny(s string, needles ...string) bool {
	return slices.ContainsFunc(needles, func(n string) bool { return strings.Contains(s, n) })
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

// shapeOf is the same for texts that differ only in their numbers.
func shapeOf(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, s)
}

// between returns the text after open and before the next shut.
func between(s, open, shut string) string {
	_, s, _ = strings.Cut(s, open)
	s, _, _ = strings.Cut(s, shut)
	return s
}
