package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/tokens"
	"github.com/weir/weir/wire"
)

// The most that each part of a cut view takes. A small window gets less.
const (
	tailTokens       = 1600
	workingSetTokens = 30_000
	nameTokens       = 5600
	recentSteps      = 10
	// roomy is the room for history at which the short parts reach their full size.
	roomy = 30_000
)

// Terms are the caller's part in a cut.
type Terms struct {
	// Earlier holds the Hidden of each earlier cut of this history, in order.
	Earlier []int
	// Room is what the ceiling leaves after the system prompt, tools and opening.
	Room int
	// KeepHalf keeps the newest half of the view as the tail.
	KeepHalf bool
	// KeepsReasoning is set where the model needs its reasoning in the tail.
	KeepsReasoning bool
	Way            WayBack
}

// A Digest stands in for the steps that a cut hides.
type Digest struct {
	// Hidden is the last step that it hides; the tail follows.
	Hidden int `json:"hidden"`
	// Pinned are the hidden steps that [Pin] keeps a part of, before the tail.
	Pinned []int `json:"pinned,omitempty"`
	// Opens is the pinned step, if any, kept for the reasoning that opens the model's turn.
	Opens int `json:"opens,omitzero"`
	// Stable are the first blocks of its text. Those of the next cut extend them.
	Stable []string `json:"stable,omitempty"`
	// Fresh is the rest of its text.
	Fresh string `json:"fresh,omitzero"`
}

// Message returns the digest as the model gets it, with mark after its stable part.
func (d Digest) Message(mark wire.Mark) wire.Message {
	m := wire.Message{Role: wire.User}
	for _, text := range d.Stable {
		m.Blocks = append(m.Blocks, wire.Block{Text: text})
	}
	m.Blocks[len(m.Blocks)-1].Mark = mark
	m.Blocks = append(m.Blocks, wire.Block{Text: d.Fresh})
	return m
}

// AddNote puts the model's own hand-over note after the user's words.
func (d *Digest) AddNote(note string) {
	if note != "" {
		d.Fresh = fence("data", "your own hand-over note, written just before this cut", clip(note, 1000)) + d.Fresh
	}
}

// Digest cuts the history added so far. It reports false if no step can go.
//
// Nothing that came back in the last step is in the digest, so it also serves
// a request that differs from this one only there.
func (l *Ledger) Digest(t Terms) (Digest, bool) {
	share := min(1, float64(max(t.Room, 1000))/roomy)
	scaled := func(n int) int { return int(float64(n) * share) }
	done := slices.Max(append([]int{0}, t.Earlier...))
	d := Digest{Hidden: l.boundary(done, scaled(tailTokens), t)}
	if d.Hidden <= done {
		return Digest{}, false
	}
	d.Pinned, d.Opens = l.pinned(d.Hidden, t.KeepsReasoning)

	d.Stable = []string{prompt("intro", nil)}
	var files []string
	from := 0
	for _, to := range append(slices.Clone(t.Earlier), d.Hidden) {
		files = append(files, stepsFile(max(from, 1), to))
		where := t.Way.to(files[len(files)-1], "")
		if t.Way.Dir == "" && t.Way.Exists() {
			where = "the saved step" // the handle changes with each cut, and this text must not
		}
		if text := l.words.render(from, to, where); text != "" {
			d.Stable = append(d.Stable, text)
		}
		from = to + 1
	}

	var b strings.Builder
	if l.files.root != "" {
		fmt.Fprintf(&b, "…/ stands for %s/\n", l.files.root)
	}
	section(&b, "Files changed", l.files.changedList(max(scaled(60), 5)))
	l.state.render(&b, d.Hidden, share)
	section(&b, "Working set: parts of files as last seen, with your edits applied, the last changed last", l.workingSet(d.Hidden, min(workingSetTokens, t.Room*3/10)))
	var recent []string
	for _, e := range l.steps[max(1, d.Hidden+1-max(scaled(recentSteps), 3)) : d.Hidden+1] {
		recent = append(recent, e.line)
	}
	section(&b, "Recent steps", strings.Join(recent, "\n"))
	section(&b, "Names seen, and where", l.index(d.Hidden, min(nameTokens, t.Room/16), strings.Join(d.Stable, "\n")+b.String()))
	data := defang(strings.TrimSuffix(b.String(), "\n"))
	if l.wrapped {
		data = "<" + untrusted + ">\n" + data + "\n</" + untrusted + ">"
	}
	d.Fresh = l.words.repeats(d.Hidden) + tagged("data", "", data) + prompt("way back", struct {
		WayBack
		Hidden          int
		Newest, Earlier string
	}{t.Way, d.Hidden, files[len(files)-1], strings.Join(files[max(0, len(files)-5):len(files)-1], ", ")})
	return d, true
}

// Size returns what the steps that a digest leaves in view take of it.
func (l *Ledger) Size(d Digest) (n int) {
	for _, e := range l.steps[d.Hidden+1:] {
		n += e.tokens
	}
	return n
}

// Guess estimates what a cut would leave of the history, before any digest is
// built: the last cut's stable text, and the other parts at their usual size.
func Guess(stable, room int) int {
	return stable + min(room/4, 5000)
}

// boundary returns the last step to hide. The tail holds at least the last
// step, and every call that one of its steps answers.
func (l *Ledger) boundary(done, budget int, t Terms) int {
	if t.KeepHalf {
		live := 0
		for _, e := range l.steps[min(done+1, len(l.steps)):] {
			live += e.tokens
		}
		budget = max(budget, min(live, t.Room)/2)
	}
	start := len(l.steps)
	for needs := start - 1; start > done+1; {
		e := l.steps[start-1]
		if budget -= e.tokens; budget < 0 && start <= needs {
			break
		}
		start, needs = start-1, min(needs, e.needs)
	}
	if start == done+1 && len(l.steps) > done+2 && !slices.ContainsFunc(l.steps[done+2:], func(e entry) bool { return e.needs <= done+1 }) {
		start++ // everything fits in the tail, but a cut was asked for
	}
	return start - 1
}

// pinned returns the hidden steps that must stay in their native form.
func (l *Ledger) pinned(hidden int, keepsReasoning bool) (steps []int, opens int) {
	// Such a model rejects an open turn that doesn't start with its reasoning.
	if keepsReasoning && !l.steps[hidden+1].thinks && !slices.ContainsFunc(l.steps[hidden+1:], func(e entry) bool { return e.ends }) {
		for n := hidden; n > 0 && !l.steps[n].ends; n-- {
			if l.steps[n].thinks {
				opens = n
				break
			}
		}
	}
	for n := 1; n <= hidden; n++ {
		if l.steps[n].standing || n == opens {
			steps = append(steps, n)
		}
	}
	return steps, opens
}

// Pin returns what stays of a pinned step: the calls and results that load
// tools, or all of them if whole is set, and apart, the standing parts of its
// system messages. Its words are in the digest.
func Pin(s Step, whole bool) (exchange, system []wire.Message) {
	needed := map[string]bool{}
	for _, b := range blocks(slices.Concat(s.Reply, s.Back)) {
		needed[b.CallID] = b.CallID != "" && (needed[b.CallID] || whole || isStanding(b))
	}
	for _, m := range slices.Concat(s.Reply, s.Back) {
		kept := slices.DeleteFunc(slices.Clone(m.Blocks), func(b wire.Block) bool {
			return !needed[b.ID] && !needed[b.CallID] && !isStanding(b) && (b.Kind != wire.Thinking || !whole)
		})
		switch {
		case len(kept) == 0:
		case m.Role == wire.System:
			system = append(system, m.With(kept))
		default:
			exchange = append(exchange, m.With(kept))
		}
	}
	return exchange, system
}

// StableTokens returns what the digest's stable text takes of the view.
func (d Digest) StableTokens() (n int) {
	for _, text := range d.Stable {
		n += tokens.Count(text)
	}
	return n
}
