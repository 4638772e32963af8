package weir

import (
	"context"
	"path"
	"slices"

	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// A ledger has folded the history that ends at a turn.
type ledger struct {
	*view.Ledger
	at *node
	// left is the size that its last digest would have left, with under in force.
	left  int
	under *cut
}

// mayCut reports whether the history ends where a cut can be made: every call
// has its result, and the client isn't compacting the history itself.
func (c *Conversation) mayCut() bool {
	last := len(c.turns) - 1
	if c.compacting || last < 4 || c.turns.endsInReply() {
		return false
	}
	step := view.Step{Reply: c.turns[last-1].messages(c.body.Dialect), Back: c.turns[last].messages(c.body.Dialect)}
	return step.Answered() && !step.AsksForSummary()
}

// cutIfDue cuts when the policy says so, both on its guess at the digest's size
// and then on the real one.
func (c *Conversation) cutIfDue(ctx context.Context, l limits, r rendering) error {
	head := c.turns.head()
	load := c.load(l, r)
	reason := load.Due(l.model)
	if book, ok := c.ledgers.Peek(c.thread); ok && book.under == head.cut && book.left > 0 && reason != view.Ceiling {
		load.After = book.left // a better guess
		reason = load.Due(l.model)
	}
	// A repeated request gets the view that it got before, since the client may
	// go on from either reply.
	repeated := head.answered != nil || head.cut != nil && head.cut.at == head || head.children != nil && reason != view.Ceiling
	if reason == view.NoCut || repeated || !c.mayCut() {
		return nil
	}
	return c.cut(ctx, l, r, func(after int) view.Reason {
		if book, ok := c.ledgers.Peek(c.thread); ok {
			book.under, book.left = head.cut, after
			c.ledgers.Add(c.thread, book)
		}
		load.After = after
		return load.Due(l.model)
	})
}

// cut builds a digest, and commits it if decide gives a reason for the size
// that the view would then have.
func (c *Conversation) cut(ctx context.Context, l limits, r rendering, decide func(after int) view.Reason) error {
	head := c.turns.head()
	previous := head.cut
	entry := c.nextCut(l)
	terms := view.Terms{Room: l.ceiling - r.fixed, KeepHalf: c.KeepHalf, KeepsReasoning: !entry.Forgets}
	for p := previous; p != nil; p = p.previous {
		if p.Hidden > 0 {
			terms.Earlier = append(terms.Earlier, p.Hidden)
		}
	}
	slices.Reverse(terms.Earlier)
	terms.Earlier = slices.Compact(terms.Earlier)

	// A branch that parts from its line's last cut gets a folder of its own, so
	// that the model never finds another branch's steps.
	written := previous.digest().Hidden
	if c.Recall != RecallFiles {
		entry.Line = ""
	} else if entry.Line == "" || c.thread.lines[entry.Line] != previous {
		entry.Line, written = head.id.short(), 0
	}
	terms.Way = c.wayBack(head, entry.Line)

	book, steps, err := c.fold(ctx, written+1)
	if err != nil {
		return err
	}
	digest, ok := book.Digest(terms)
	if !ok {
		return nil
	}
	after := r.fixed + view.Tokens(digest.Message(wire.NoMark)) + book.Size(digest)
	reason := decide(after)
	if reason == view.NoCut {
		return nil
	}
	if c.Recall == RecallFiles {
		for _, f := range book.Files(steps, append(terms.Earlier, digest.Hidden)) {
			if err := c.Store.WriteFile(ctx, c.thread.ref, path.Join(entry.Line, f.File), f.Data); err != nil {
				return err
			}
		}
	}
	if c.Handover != nil && l.last != nil && !c.cold(l, r.marks) && reason != view.TooLong {
		digest.AddNote(c.Handover(ctx, c.finish(r)))
	}
	entry.Reason, entry.Digest = string(reason), store.Digest(digest)
	if err := c.commitCut(ctx, entry); err != nil {
		return err
	}
	c.Logger.Info("cut", "conversation", c.ID(), "reason", reason, "step", head.index/2, "from", l.scale.Up(r.size()), "to", l.scale.Up(after))
	return nil
}

// nextCut returns an entry that keeps what the cut in force has settled.
func (c *Conversation) nextCut(l limits) *store.Cut {
	head := c.turns.head()
	entry := &store.Cut{}
	if head.cut != nil {
		*entry = *head.cut.Cut
	}
	entry.Turn, entry.Time, entry.Forgets = head.id.String(), c.Now(), entry.Forgets || l.model.Binds()
	if c.window > 0 {
		entry.Window, entry.Model = c.window, c.body.Model
	}
	return entry
}

// commitCut logs only the stable blocks that are new, or the log would grow
// with the square of the user's words.
func (c *Conversation) commitCut(ctx context.Context, entry *store.Cut) error {
	old := c.turns.head().cut.digest().Stable
	for entry.Reuses = 0; entry.Reuses < len(old) && len(entry.Stable) > 0 && entry.Stable[0] == old[entry.Reuses]; {
		entry.Reuses, entry.Stable = entry.Reuses+1, entry.Stable[1:]
	}
	return c.thread.commit(ctx, true, &store.Entry{Cut: entry})
}

// fold brings the ledger up to the end of the history. It also returns the
// steps from the given one on, as they were logged.
func (c *Conversation) fold(ctx context.Context, from int) (*view.Ledger, []view.Step, error) {
	book, ok := c.ledgers.Get(c.thread)
	c.ledgers.Remove(c.thread) // until it is whole again
	if !ok || book.at.index >= len(c.turns) || c.turns[book.at.index].node != book.at {
		book.Ledger = c.thread.newLedger()
	}
	first := max(0, 2*min(from, book.Len())-1)
	var logged [][]wire.Message
	var nodes []*node
	for _, t := range c.turns[first:max(first, min(c.recorded, len(c.turns)))] {
		nodes = append(nodes, t.node)
	}
	for messages, err := range c.thread.read(ctx, nodes) {
		if err != nil {
			return nil, nil, err
		}
		logged = append(logged, messages)
	}
	for _, t := range c.turns[first+len(logged):] {
		logged = append(logged, t.messages(c.body.Dialect))
	}

	var steps []view.Step
	r := renderer{Conversation: c, used: map[renderKey][]item{}}
	for n := (first + 1) / 2; 2*n < len(c.turns); n++ {
		step, size := view.Step{N: n, Back: logged[2*n-first]}, 0
		if n > 0 {
			step.Reply = logged[2*n-1-first]
			back, _ := r.turn(2 * n)
			for _, it := range slices.Concat(c.turns[2*n-1].items, back) {
				size += it.tokens - it.thinking
			}
		}
		if n >= book.Len() {
			book.Add(step, size)
		}
		if n >= from {
			steps = append(steps, step)
		}
	}
	book.at = c.turns.head()
	c.ledgers.Add(c.thread, book)
	return book.Ledger, steps, nil
}

func (t *thread) newLedger() *view.Ledger {
	carried := make([]view.Saying, len(t.start.Carried))
	for i, s := range t.start.Carried {
		carried[i] = view.Saying{Text: s.Text, Asked: s.Asked}
	}
	return view.NewLedger(carried)
}
