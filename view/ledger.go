package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/wire"
)

// A Ledger is what a digest needs to know of a conversation: a fold over its
// steps. Adding a step costs in proportion to the step, and but for the user's
// words and a line a step, what it holds is bounded.
type Ledger struct {
	steps []entry
	words words
	state state
	files files
	names names
	// callers maps a call's id to its step, for results that come in a later one.
	callers map[string]int
	// wrapped is set if the client marks tool output as untrusted.
	wrapped bool
}

// An entry is one step, for the index and for choosing the tail.
type entry struct {
	line   string
	tokens int
	// needs is the earliest step that holds a call which this one answers.
	needs int
	// standing is set if the step holds something that only its native form keeps in force.
	standing bool
	thinks   bool
	// ends is set if the user spoke, which closes the model's turn.
	ends bool
}

// NewLedger returns the ledger of a conversation yet to begin. carried is what
// [Ledger.Words] gave for the one that it continues, if any.
func NewLedger(carried []Saying) *Ledger {
	l := &Ledger{
		words:   words{first: map[string]int{}, shapes: map[string]int{}},
		files:   files{byPath: map[string]*file{}},
		names:   names{all: map[string]*name{}},
		callers: map[string]int{},
	}
	for _, s := range carried {
		l.words.list = append(l.words.list, word{Saying: s})
	}
	return l
}

// Words returns the user's words so far, given the opening, for a successor to carry.
func (l *Ledger) Words(opening Step) []Saying {
	var carried, later []Saying
	for _, w := range l.words.list {
		if w.step == 0 {
			carried = append(carried, w.Saying)
		} else {
			later = append(later, w.Saying)
		}
	}
	// Some clients repeat the user's words in the opening after a compaction.
	opened := slices.DeleteFunc(opening.Sayings(), func(s Saying) bool {
		return slices.ContainsFunc(carried, func(c Saying) bool { return c.Text == shrinkPaste(s.Text) })
	})
	for i := range opened {
		opened[i].Text = shrinkPaste(opened[i].Text)
	}
	return slices.DeleteFunc(slices.Concat(carried, opened, later), func(s Saying) bool {
		return s.Voice != Typed || asksForSummary(s.Text) || carried != nil && summaryHeading().MatchString(s.Text)
	})
}

// Len returns how many steps were added.
func (l *Ledger) Len() int { return len(l.steps) }

// Add folds in the next step. size is what it takes of the view, less its reasoning.
func (l *Ledger) Add(s Step, size int) {
	e := entry{tokens: size, needs: s.N}
	var said, did []string
	for role, b := range blocks(slices.Concat(s.Reply, s.Back)) {
		l.link(s.N, b, &e)
		switch {
		case s.N == 0:
			l.names.see(b.Text, sighting{how: inOpening})
		case b.Kind == wire.Thinking:
			e.thinks = true
			l.names.see(b.Text, sighting{step: s.N, how: inThinking})
		case b.Kind == wire.Text:
			if role == wire.Assistant {
				said = append(said, b.Text)
			} else {
				e.ends = e.ends || role == wire.User
			}
			l.names.see(b.Text, sighting{step: s.N, how: inProse})
		}
	}
	reply := strings.Join(said, "\n")
	var sayings []Saying
	for call, result := range s.Results() {
		a := ActOf(call)
		did, sayings = append(did, l.addCall(s.N, call, a, result)), append(sayings, inResult(call, a, result)...)
	}
	l.state.said(s.N, reply, did == nil)
	if did == nil && reply != "" {
		did = []string{"you said: " + reply}
	}
	if s.N > 0 {
		for _, saying := range s.besideResults(sayings) {
			if saying.Voice != Notice {
				l.words.add(s.N, saying, reply)
			} else if summary := between(saying.Text, "<summary>", "</summary>"); summary != "" {
				did = append(did, "notice: "+summary)
				l.state.heard(s.N, between(saying.Text, "<result>", "</result>"))
			}
		}
	}
	for i, d := range did {
		call, outcome, _ := strings.Cut(l.files.shorten(d), "\x00")
		if did[i] = oneLine(call, 200/(len(did)+1)+20); outcome != "" && len(did) == 1 {
			did[i] += " → " + oneLine(outcome, 60)
		}
	}
	e.line = fmt.Sprintf("%d %s", s.N, prefix(strings.Join(did, "; "), 300))
	l.steps = append(l.steps, e)
}

// link notes what ties a block to other steps.
func (l *Ledger) link(step int, b wire.Block, e *entry) {
	if caller, ok := l.callers[b.CallID]; ok {
		e.needs = min(e.needs, caller)
		if b.Kind == wire.Result {
			delete(l.callers, b.CallID)
		}
	}
	if b.ID != "" {
		l.callers[b.ID] = step
	}
	e.standing = e.standing || isStanding(b)
}

func isStanding(b wire.Block) bool {
	return b.Kind == wire.Standing || slices.ContainsFunc(b.Parts, isStanding)
}

// addCall notes one call and its result, and returns them in a few words: the
// call, and after a NUL the last line that a command printed.
func (l *Ledger) addCall(step int, call wire.Block, a Act, result wire.Block) string {
	failed := Failed(result)
	output, _ := cutReminders(result.Text)
	output = prefix(output, 1<<18) // more was never in view
	l.wrapped = l.wrapped || strings.HasPrefix(output, "<"+untrusted+">")
	about := l.files.note(step, a, output, failed)
	l.names.see(InputText(call.Text), sighting{step: step, how: inCall, file: about})
	l.names.see(output, sighting{step: step, how: inOutput, file: about})
	l.state.note(step, call, a, output, failed)
	if failed {
		a.Summary = "failed: " + a.Summary
	}
	if a.Command != "" && a.Reads == nil {
		output = strings.TrimSpace(suffix(unwrap(output), 200))
		return a.Summary + "\x00" + output[strings.LastIndexByte(output, '\n')+1:]
	}
	return a.Summary
}

// InputText returns the strings of a call's input without their escapes.
func InputText(input string) string {
	parts := wire.Args(input)
	if parts == nil {
		return input
	}
	var b strings.Builder
	for _, p := range parts {
		if hasAnyPrefix(p.Value, "{", "[") {
			p.Value = InputText(p.Value)
		}
		b.WriteString(p.Value)
		b.WriteByte('\n')
	}
	return b.String()
}
