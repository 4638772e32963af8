package files

import (
	"bytes"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A matcher finds lines. Go's expressions are a hundred times slower than a
// search for plain text, so it tries only the lines that hold a needle.
type matcher struct {
	re *regexp.Regexp
	// needles has a part of every match. If fold is set, they are in lower case.
	needles []string
	fold    bool
}

func compile(pattern string, ignoreCase bool) (m matcher, err error) {
	if ignoreCase {
		pattern = "(?i)" + pattern
	}
	if m.re, err = regexp.Compile(pattern); err != nil {
		return m, err
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return m, err
	}
	if m.needles = m.required(tree); m.fold {
		for i, needle := range m.needles {
			m.needles[i] = string(lower(nil, []byte(needle)))
		}
	}
	return m, nil
}

// required returns texts of which every match holds one.
func (m *matcher) required(re *syntax.Regexp) (needles []string) {
	switch re.Op {
	case syntax.OpLiteral:
		fold := re.Flags&syntax.FoldCase != 0
		m.fold = m.fold || fold
		// Only ASCII is lowered, and U+FFFD stands for any invalid byte.
		parts := strings.FieldsFunc(string(re.Rune), func(r rune) bool {
			return r == utf8.RuneError || fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
		})
		return []string{slices.MaxFunc(append(parts, ""), byLength)}
	case syntax.OpCapture, syntax.OpPlus:
		return m.required(re.Sub[0])
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			needles = append(needles, m.required(sub)...)
		}
		return needles
	case syntax.OpConcat:
		needles = []string{""}
		for _, sub := range re.Sub {
			if other := m.required(sub); len(slices.MinFunc(other, byLength)) > len(slices.MinFunc(needles, byLength)) {
				needles = other
			}
		}
		return needles
	}
	return []string{""}
}

func byLength(a, b string) int { return len(a) - len(b) }

// lower lowers ASCII alone, so that every offset stays.
func lower(buffer, text []byte) []byte {
	buffer = append(buffer[:0], text...)
	for i, c := range buffer {
		if c-'A' < 26 {
			buffer[i] = c | 0x20
		}
	}
	return buffer
}

// matches yields the matching lines with their numbers.
func (s *searcher) matches(text []byte) iter.Seq2[int, []byte] {
	haystack, needles := text, s.needles
	if s.fold {
		s.lowered = lower(s.lowered, text)
		haystack = s.lowered
		if bytes.Contains(text, []byte("\u017f")) || bytes.Contains(text, []byte("\u212a")) { // these fold to s and k
			needles = []string{""}
		}
	}
	return func(yield func(int, []byte) bool) {
		// next holds where each needle is next found, or the text's end.
		next := slices.Repeat([]int{-1}, len(needles))
		for from, number := 0, 1; from < len(text); number++ {
			for i, needle := range needles {
				if next[i] < from {
					before, _, _ := bytes.Cut(haystack[from:], []byte(needle))
					next[i] = from + len(before)
				}
			}
			at := slices.Min(next)
			if at == len(text) {
				return
			}
			start := from + bytes.LastIndexByte(text[from:at], '\n') + 1
			line, _, _ := bytes.Cut(text[start:], []byte("\n"))
			number, from = number+bytes.Count(text[from:start], []byte("\n")), start+len(line)+1
			if line = bytes.TrimSuffix(line, []byte("\r")); s.re.Match(line) && !yield(number, line) {
				return
			}
		}
	}
}
