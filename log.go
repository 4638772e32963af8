package weir

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// A Log is a stored conversation, read whole. It is not safe for concurrent use.
type Log struct {
	store.Ref
	Start *store.Start
	// Requests are those that were answered, in order.
	Requests []Request
	// Cuts counts the cuts of history.
	Cuts int

	engine *engine
	thread *thread
	turns  map[*node]*store.Turn
	// tips are the ends of the branches, the latest last.
	tips []*node
	// items holds the turns that View has outlined.
	items map[*node][]item
}

// A Request is a logged one, with what was in force for it.
type Request struct {
	*store.Request
	// Step is how many replies its history held.
	Step int
	// Hidden is the last step that was out of view.
	Hidden int
	// Cut is the reason, if a cut was made for it.
	Cut view.Reason
	// Preamble holds the system prompt and tools, where they are fields.
	Preamble []wire.Field

	head *node
	cut  *cut
	// fresh is the cut's text, which the thread lets go of.
	fresh string
}

// ReadLog reads a conversation from a store.
func ReadLog(ctx context.Context, s store.Store, ref store.Ref) (*Log, error) {
	e, err := newEngine(Options{Store: s})
	if err != nil {
		return nil, err
	}
	l := &Log{Ref: ref, engine: e, thread: &thread{store: s, ref: ref}, turns: map[*node]*store.Turn{}, items: map[*node][]item{}}
	var preamble []wire.Field
	var end *node
	sent, fresh := map[*cut]bool{nil: true}, map[*cut]string{}
	for entry, err := range s.Read(ctx, ref, store.Cursor{}) {
		if err == nil {
			err = l.thread.apply(entry)
		}
		switch latest := l.thread.latest; {
		case err != nil:
			return nil, err
		case entry.Preamble != nil:
			preamble = slices.DeleteFunc(slices.Clone(preamble), func(f wire.Field) bool { return f.Name == entry.Preamble.Name })
			preamble = append(preamble, wire.Field{Name: entry.Preamble.Name, Value: entry.Preamble.Value})
		case entry.Turn != nil:
			l.turns[latest], end = entry.Turn, latest
		case entry.Rewind != "":
			end = latest
		case entry.Cut != nil:
			if fresh[l.thread.lines[entry.Cut.Line]] = entry.Cut.Fresh; entry.Cut.Reason != string(view.Rebound) {
				l.Cuts++
			}
		case entry.Request != nil:
			r := Request{Request: entry.Request, Step: (latest.index + 1) / 2, Hidden: latest.cut.digest().Hidden, Preamble: preamble, head: latest, cut: latest.cut, fresh: fresh[latest.cut]}
			if !sent[r.cut] {
				r.Cut, sent[r.cut] = view.Reason(r.cut.Reason), true
			}
			l.Requests = append(l.Requests, r)
		}
	}
	if l.Start = l.thread.start; l.thread.latest == nil {
		return nil, fmt.Errorf("conversation %s holds no message", ref.ID)
	}
	l.tips = slices.DeleteFunc(slices.Collect(maps.Keys(l.turns)), func(n *node) bool { return n.children != nil || n == end })
	slices.SortFunc(l.tips, func(a, b *node) int { return int(a.at.Offset - b.at.Offset) })
	l.tips = append(l.tips, end)
	return l, nil
}

// Dialect returns the dialect of the log's messages.
func (l *Log) Dialect() *wire.Dialect { return wire.Named(l.Start.Dialect) }

// Branches names the last turn of each branch, the latest first.
func (l *Log) Branches() (turns []string) {
	for _, tip := range slices.Backward(l.tips) {
		turns = append(turns, tip.id.short())
	}
	return turns
}

// A Step is a step of a branch.
type Step struct {
	view.Step
	// Turn is the id of its last turn, which is the same on every branch that shares the step.
	Turn string
}

// Steps returns the history that ends at the turn whose id starts so, or for
// "" at the end of the latest branch. It leaves out the steps that skip accepts,
// if skip is not nil.
func (l *Log) Steps(turn string, skip func(n int, turn string) bool) (steps []Step, err error) {
	head := l.tips[len(l.tips)-1]
	if turn != "" {
		head = nil
		for n, t := range l.turns {
			if strings.HasPrefix(t.ID, turn) {
				head = n
			}
		}
		if head == nil {
			return nil, fmt.Errorf("conversation %s has no turn %s", l.ID, turn)
		}
	}
	path := head.path()
	for n := 0; 2*n-1 < len(path); n++ {
		step := Step{view.Step{N: n}, l.turns[path[min(2*n, len(path)-1)]].ID}
		if skip != nil && skip(n, step.Turn) {
			continue
		}
		if n > 0 {
			step.Reply = l.turns[path[2*n-1]].Decode(l.Dialect())
		}
		if 2*n < len(path) {
			step.Back = l.turns[path[2*n]].Decode(l.Dialect())
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// View returns the messages that the model got in a request. Cache marks, and
// a system prompt among the messages, are as they were when first logged.
func (l *Log) View(r Request) (messages []wire.Message) {
	d := l.Dialect()
	c := &Conversation{engine: l.engine, thread: l.thread, body: &wire.Body{Dialect: d}}
	for _, n := range r.head.path() {
		if step := (n.index + 1) / 2; l.items[n] == nil && (step == 0 || step > r.Hidden || slices.Contains(r.cut.Pinned, step)) {
			l.items[n] = l.engine.outlines.items(d, l.turns[n].Decode(d)...)
		}
		c.turns = append(c.turns, turn{items: l.items[n], node: n})
	}
	defer func(later *cut) { r.head.cut = later }(r.head.cut)
	if r.head.cut = r.cut; r.cut != nil {
		r.cut.Fresh = r.fresh
	}
	for _, raw := range c.render().messages {
		messages = append(messages, d.Decode(raw))
	}
	return messages
}
