package view

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/wire"
)

// A piece is a line of output, or part of a very long one.
type piece struct {
	line int
	text string
}

const longestPiece = 400

// pieces splits output into lines. A long line is usually JSON, so it is split
// at escaped newlines, or failing that at a space.
func pieces(text string) (all []piece) {
	n := 0
	for line := range strings.Lines(text) {
		n++
		for len(line) > longestPiece {
			part := prefix(line, longestPiece)
			if i := strings.Index(part, `\n`); i >= 0 {
				part = part[:i+2]
			} else if i := strings.LastIndexByte(part, ' '); i > longestPiece/2 {
				part = part[:i+1]
			}
			part = cmp.Or(part, line[:longestPiece]) // not UTF-8
			all, line = append(all, piece{n, part}), line[len(part):]
		}
		all = append(all, piece{n, line})
	}
	return all
}

var position = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*[^\s:]+\.\w+(:\d+:\d+|\(\d+,\d+\)): `)
})

// alarm says how much a line looks like a failure: 0, 1 for a hint, or 2.
func alarm(line string) int {
	lower := strings.ToLower(line)
	if containsAny(lower, "err", "fail", "fatal", "panic", "exception", "traceback", "denied", "not found", "no such", "segmentation") {
		if containsAny(lower, "error:", "error[", "error ts", "exception:", "panic:", "panicked", "fatal:", "traceback (", "segmentation fault") ||
			containsAny(line, "FAIL", "ERROR", "FATAL", "npm ERR") {
			return 2
		}
		return 1
	}
	switch {
	case strings.Contains(lower, "warning"):
		return 1
	case containsAny(line, "undefined: ", "undefined reference", "오류", "실패", "错误", "失败", "エラー", "✗", "✘"),
		strings.Contains(line, ": ") && strings.Count(prefix(line, 200), ":") > 2 && position().MatchString(line):
		return 2
	}
	return 0
}

// alarming returns the indexes of the pieces that look like failures, the most
// telling first. Rarity decides among equals, so that a thousand lines of one
// harmless kind can't crowd out the one that matters.
func alarming(all []piece) []int {
	type hit struct {
		index, level int
		kind         string
	}
	var hits []hit
	kinds, shapes := map[string]int{}, map[string]int{}
	for i, p := range all {
		level := alarm(p.text)
		if level == 0 {
			continue
		}
		if level == 1 && position().MatchString(p.text) && !strings.Contains(p.text, "arning") {
			level = 2
		}
		shape := shapeOf(strings.TrimSpace(p.text))
		kind := prefix(shape, 8)
		kinds[kind]++
		if shapes[shape]++; shapes[shape] <= 3 {
			hits = append(hits, hit{i, level, kind})
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(b.level-a.level, kinds[a.kind]-kinds[b.kind]) })
	indexes := make([]int, len(hits))
	for i, h := range hits {
		indexes[i] = h.index
	}
	return indexes
}

var exitStatus = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\n|\nprocess |\ncommand |[{,]"|<)(?:exit[ _]code|exited with (?:code|status)|exit status|returncode)\\?["':> ]+(-?\d+)`)
})

// statusOf finds the exit status that a client printed before or after an output.
func statusOf(text string) (status string, found bool) {
	edges := strings.ToLower("\n" + prefix(text, 400) + "\n" + suffix(text, 120))
	for _, word := range []string{"exit", "returncode"} {
		parts := strings.Split(edges, word)
		for i, rest := range parts[1:] {
			if m := exitStatus().FindStringSubmatch(suffix(parts[i], 12) + word + prefix(rest, 30)); m != nil {
				return m[1], true
			}
		}
	}
	return "", false
}

// Failed reports whether a result says that its call failed. Many dialects
// have no flag for it.
func Failed(result wire.Block) bool {
	if result.IsError || isRefusal(result.Text) {
		return true
	}
	if status, ok := statusOf(result.Text); ok {
		return status != "0"
	}
	return hasAnyPrefix(strings.ToLower(prefix(result.Text, 40)),
		"error", "<tool_use_error>", "script failed", "apply_patch verification failed", "could not find", "failed to")
}

// evidence returns the few lines of a failed result that say why.
func evidence(text string, most int) string {
	all := pieces(text)
	picked := alarming(all)
	picked = picked[:min(len(picked), most)]
	if len(picked) == 0 {
		return oneLine(suffix(text, 240), 240)
	}
	slices.Sort(picked)
	lines := make([]string, len(picked))
	for i, p := range picked {
		lines[i] = oneLine(all[p].text, 200)
	}
	return strings.Join(lines, "\n")
}
