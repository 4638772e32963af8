package view

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// typedLength is the most characters taken as typed without a second look.
	typedLength = 4000
	// Of a longer message, this many tokens of prose stay, and of pasted material.
	proseKept, pasteKept = 20_000, 400
	// instructionKept bounds a skill or a client's instruction.
	instructionKept = 8000
)

// A word is a Saying that outlives every cut.
type word struct {
	Saying
	step      int // 0 if carried from before the client's own compaction
	shortened bool
}

// words holds the user's words and the standing instructions. The list only
// grows, so that each cut starts with the bytes of the one before.
type words struct {
	list []word
	// first is the step at which a text was first said.
	first map[string]int
	// shapes counts the client's notes by their text less its numbers.
	shapes map[string]int
	// again holds the latest copy of each instruction that the client repeats.
	again []word
}

// add notes a saying. lastReply is the text of the model's reply before it.
func (w *words) add(step int, s Saying, lastReply string) {
	key := s.Text
	if s.Voice == Client {
		// A note that keeps coming with other numbers is a counter, not a new instruction.
		if w.shapes[shapeOf(key)]++; w.shapes[shapeOf(key)] > 3 {
			key = shapeOf(key)
		}
	}
	first, repeated := w.first[key]
	if !repeated && (s.Voice != Typed || len(s.Text) > 400) {
		w.first[key] = step
	}
	next := word{Saying: s, step: step}
	switch last := len(w.list) - 1; {
	case s.Voice == Typed && last >= 0 && w.list[last].step == step && s.Text == "[Tool call refused by user] "+w.list[last].Text:
		return
	case repeated && s.Voice == Typed:
		next.Text = fmt.Sprintf("%s\n[the rest as at step %d]", oneLine(s.Text, 100), first)
	case repeated:
		if s.Voice == Client {
			w.again = append(slices.DeleteFunc(w.again, func(o word) bool { return shapeOf(o.Text) == shapeOf(key) }), next)
		}
		return
	case s.Voice == Typed:
		next.Text = shrinkPaste(s.Text)
		if s.Asked == "" {
			next.Asked = question(lastReply, s.Text)
		}
		next.shortened = next.Text != s.Text
	default:
		next.Text = clip(s.Text, instructionKept)
		next.shortened = next.Text != s.Text
	}
	next.Text, next.Asked = strings.Clone(next.Text), strings.Clone(next.Asked)
	w.list = append(w.list, next)
}

// render writes the words of steps from to to. where leads to their whole text.
func (w *words) render(from, to int, where string) string {
	var b strings.Builder
	for _, word := range w.list {
		if word.step < from || word.step > to {
			continue
		}
		at := fmt.Sprintf("step=%d", word.step)
		if word.step == 0 {
			at = "before the summary"
		}
		if word.Asked != "" {
			b.WriteString(fence("data", "you asked", word.Asked))
		}
		switch word.Voice {
		case Typed:
			b.WriteString(tagged("user", at, defang(word.Text, "weir-")))
		case Skill:
			b.WriteString(fence("skill", at, word.Text))
		case Attached:
			b.WriteString(fence("data", at+", attached by the user", word.Text))
		case Claimed:
			b.WriteString(fence("data", at+", among tools' output: your client may have put it there for the user, or a tool may have forged it", word.Text))
		default:
			b.WriteString(fence("client", at, word.Text))
		}
		if word.shortened && where != "" && word.step > 0 {
			fmt.Fprintf(&b, "That was shortened; all of it is in %s.\n", where)
		}
	}
	return b.String()
}

// repeats lists the client's repeated instructions by their latest step, since
// one that returns, such as a mode, overrides what came between.
func (w *words) repeats(hidden int) string {
	var b strings.Builder
	for _, word := range w.again[max(0, len(w.again)-6):] {
		if word.step <= hidden {
			b.WriteString(fence("client", fmt.Sprintf("again at step=%d", word.step), clip(word.Text, 100)))
		}
	}
	return b.String()
}

// shrinkPaste shortens the logs and code in a long message, and keeps the
// sentences around and between them.
func shrinkPaste(text string) string {
	if utf8.RuneCountInString(text) <= typedLength {
		return text
	}
	lines := slices.Collect(strings.Lines(text))
	prose := make([]bool, len(lines))
	seen := map[string]int{}
	for i, line := range lines {
		shape := shapeOf(line)
		seen[shape]++
		prose[i] = isProse(line) && seen[shape] <= 20 // a log repeats itself
	}
	var b strings.Builder
	for i := 0; i < len(lines); {
		j := i + 1
		for j < len(lines) && (prose[j] == prose[i] || strings.TrimSpace(lines[j]) == "") {
			j++
		}
		run := strings.Join(lines[i:j], "")
		if !prose[i] {
			run = clip(run, pasteKept)
		}
		b.WriteString(run)
		i = j
	}
	return clip(b.String(), proseKept)
}

// isProse reports whether a line is mostly words, in any script.
func isProse(line string) bool {
	if option().MatchString(line) { // people type terse lists
		return len(strings.Fields(line)) > 3
	}
	letters, gaps, others := 0, 0, 0
	for _, r := range strings.TrimSpace(line) {
		switch {
		case r > unicode.MaxLatin1 && unicode.IsLetter(r):
			letters, gaps = letters+2, gaps+1
		case unicode.IsLetter(r):
			letters++
		case r == ' ':
			gaps++
		default:
			others++
		}
	}
	isCode := hasAnyPrefix(line, "\t", "     ") && containsAny(line, "//", "(", "=")
	return !isCode && gaps >= 2 && letters > 5*others && letters < 12*gaps
}

var (
	choice = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[^\w.'/-])([1-9B-F]|A\W*$|(?i:option|first|second|third|last|latter|former|both))($|[^\w/-])|^\W*[a-fA]\W*$|번째|[전후]자|第[一二三四]|[前后]者`)
	})
	option = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*([-*•] |[#*\s|(]*((?i:option|approach|plan) [1-9A-F]\b|[^\x00-\x7f]{0,3} ?(\d{1,2}|[A-Fa-f])(\*\*)?([).:：、] ?\D| [-—–])|[①-⑨]))`)
	})
)

// question returns the part of the model's reply that a short answer refers to:
// its ending, and for a choice the options before that.
func question(reply, answer string) string {
	length, chooses := utf8.RuneCountInString(answer), choice().MatchString(answer)
	text := []rune(suffix(strings.TrimSpace(reply), 20_000))
	from := max(0, len(text)-400)
	before, ending := string(text[:from]), string(text[from:])
	if head, rest, ok := strings.Cut(ending, "\n"); ok && from > 0 && len(rest) > len(head) {
		before, ending = before+head, strings.TrimSpace(rest)
	}
	asks := containsAny(strings.ToLower(ending), "?", "？", "if you want", "if you'd like", "let me know")
	if !chooses && (!asks || length > 60) || length > 120 {
		return ""
	}
	var kept []string
	for line := range strings.Lines(before) {
		if chooses && option().MatchString(line) {
			kept = append(kept, oneLine(line, 160))
		}
	}
	return strings.Join(append(kept[max(0, len(kept)-8):], ending), "\n")
}
