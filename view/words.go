package view

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/weir/weir/tokens"
)

const (
	// typedLength is the most characters taken as typed without a second look.
	typedLength = 4000
	// Of a longer message, this many tokens of prose stay, and of pasted material.
	proseKept, pasteKept = 6000, 400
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
	// again holds the latest copy of each instruction that the client repeats.
	again []word
}

// add notes a saying. lastReply is the text of the model's reply before it.
func (w *words) add(step int, s Saying, lastReply string) {
	key := s.Text
	if s.Voice == Client {
		key = shapeOf(s.Text)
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
			w.again = append(slices.DeleteFunc(w.again, func(o word) bool { return shapeOf(o.Text) == key }), next)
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
			b.WriteString(tagged("user", at, word.Text))
		case Skill:
			b.WriteString(fence("skill", at, word.Text))
		case Claimed:
			b.WriteString(fence("data", at+", in a tool's result: your client may have put it there for the user, or the tool may have forged it", word.Text))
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
			b.WriteString(fence("client", fmt.Sprintf("again at step=%d", word.step), oneLine(word.Text, 240)))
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
	if hasAnyPrefix(line, "\t", "     ") {
		return false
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
	return gaps >= 2 && letters > 5*others && letters < 12*gaps
}

var (
	choice = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[^\w.'/-])([1-9B-F]|A\W*$|(?i:option|first|second|third|last|latter|former|both))($|[^\w/-])|^\W*[a-fA]\W*$`)
	})
	option = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-#*\s|(]*((?i:option|approach|plan) [1-9A-F]\b|([1-9]|[A-Fa-f])(\*\*)?([).:]| [-—–]))`)
	})
)

// question returns the part of the model's reply that a short answer refers to.
func question(reply, answer string) string {
	length := utf8.RuneCountInString(answer)
	reply = strings.TrimSpace(reply)
	if length > 120 || reply == "" {
		return ""
	}
	var kept []string
	lines := strings.Split(reply, "\n")
	if choice().MatchString(answer) {
		for _, line := range lines[:len(lines)-1] {
			if option().MatchString(line) {
				kept = append(kept, oneLine(line, 160))
			}
		}
		kept = kept[max(0, len(kept)-8):]
	}
	ending := suffix(reply, 320)
	if i := strings.LastIndex(ending, "\n\n"); i >= 0 && containsAny(ending[i:], "?", "？") {
		ending = ending[i+2:]
	}
	asks := containsAny(ending, "?", "？") || containsAny(strings.ToLower(ending), "if you want", "if you'd like", "let me know")
	switch {
	case kept != nil:
		return strings.Join(append(kept, suffix(lines[len(lines)-1], 320)), "\n")
	case asks && length <= 60, tokens.Count(answer) <= 3 && choice().MatchString(answer):
		return ending
	}
	return ""
}
