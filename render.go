package weir

import (
	"bytes"
	"slices"

	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// A rendering is the history as the model gets it.
type rendering struct {
	messages [][]byte
	// changed is set if they are not simply the caller's.
	changed bool
	// fixed is the size of the preamble and the opening, and sizes holds the
	// view's size at the end of each step since the last cut.
	fixed int
	sizes []int
	marks wire.MarkCount
}

func (r *rendering) size() int { return r.sizes[len(r.sizes)-1] }

// A renderKey covers all that an edited turn, or the start of a cut view, depends on.
type renderKey struct {
	node   *node
	cut    *cut
	items  uint64
	edits  int
	forget bool
	mark   wire.Mark
}

// A renderer applies the log's admits and cuts to the caller's own messages,
// which have the cache marks and the reasoning that the caller wants now.
type renderer struct {
	*Conversation
	cut  *cut
	used map[renderKey][]item
}

func (c *Conversation) render() rendering {
	r := renderer{Conversation: c, used: map[renderKey][]item{}}
	if head := c.turns.head(); head != nil {
		r.cut = head.cut
	}
	out := rendering{marks: c.body.AutoMark, fixed: c.turns[0].tokens, changed: r.cut != nil}
	var later wire.MarkCount
	for _, it := range c.preamble {
		out.fixed, out.marks = out.fixed+it.tokens, out.marks.Add(it.marks)
	}
	hidden, size := r.cut.digest().Hidden, out.fixed-c.turns[0].tokens
	live := make([][]byte, 0, 2*(len(c.turns)-2*hidden))
	for i := 2*hidden + 1; i < len(c.turns); i++ {
		items, edited := r.turn(i)
		for _, it := range items {
			live, size, later = append(live, it.raw), size+it.tokens, later.Add(it.marks)
		}
		if out.changed = out.changed || edited; i%2 == 0 && (r.cut == nil || i >= r.cut.at.index) {
			out.sizes = append(out.sizes, size)
		}
	}
	if len(out.sizes) == 0 || c.turns.endsInReply() {
		out.sizes = append(out.sizes, size)
	}

	start := c.turns[0].items
	if hidden > 0 {
		start = r.start(out.marks.Add(later), later.Add(c.body.AutoMark))
	}
	out.marks, out.messages = out.marks.Add(later), make([][]byte, 0, len(start)+len(live))
	for _, it := range start {
		out.messages, out.marks = append(out.messages, it.raw), out.marks.Add(it.marks)
		for i := range out.sizes {
			out.sizes[i] += it.tokens
		}
	}
	out.messages = append(out.messages, live...)
	c.thread.rendered = r.used
	return out
}

// once returns the items that build makes, which the last view may have already.
func (r *renderer) once(key renderKey, build func() []wire.Message) []item {
	items, ok := r.thread.rendered[key]
	if !ok {
		items = r.outlines.items(r.body.Dialect, build()...)
		for i := range items { // the caller's bytes last only as long as its request
			items[i].raw = bytes.Clone(items[i].raw)
		}
	}
	r.used[key] = items
	return items
}

// turn returns turn i of the view.
func (r *renderer) turn(i int) (items []item, edited bool) {
	t := r.turns[i]
	key := renderKey{node: t.node, forget: i%2 == 1 && r.cut != nil && r.cut.Forgets && i < r.cut.at.index}
	if t.node != nil {
		for _, excerpt := range t.node.excerpts {
			key.edits += len(excerpt)
		}
	}
	if r.cut != nil && len(t.originals) > 0 {
		key.cut = r.cut
	}
	if !key.forget && key.edits == 0 && key.cut == nil {
		return t.items, false
	}
	key.items = fold(t.items)
	return r.once(key, func() []wire.Message { return r.edit(t, key.forget) }), true
}

// edit removes a turn's reasoning, and puts excerpts in place of its results.
// After a cut it also undoes the client's shortening, which would cost the
// cache and save little.
func (r *renderer) edit(t turn, forget bool) []wire.Message {
	messages, k := t.messages(r.body.Dialect), 0
	for i, m := range messages {
		if forget {
			messages[i] = r.body.Dialect.WithoutThinking(m)
			continue
		}
		for j, b := range m.Blocks {
			if b.Kind != wire.Result {
				continue
			}
			k++
			text, ok := t.node.excerpts[k]
			if !ok && r.cut != nil {
				text, ok = t.originals[k]
			}
			if ok {
				blocks := slices.Clone(messages[i].Blocks)
				blocks[j] = b.WithText(text)
				messages[i] = m.With(blocks)
			}
		}
	}
	return messages
}

// start returns what precedes the tail: the opening, the digest and the pinned
// steps. The digest's stable part gets a cache mark if the client uses marks
// and has one to spare, with the lifetime that the later ones allow.
func (r *renderer) start(others, later wire.MarkCount) []item {
	key := renderKey{cut: r.cut}
	own := slices.Clone(r.turns[0].items)
	for _, n := range r.cut.Pinned {
		own = slices.Concat(own, r.turns[2*n-1].items, r.turns[2*n].items)
	}
	for _, it := range own {
		others = others.Add(it.marks)
	}
	if key.items = fold(own); others.Count < wire.MaxMarks {
		key.mark = later.Longest
	}
	return r.once(key, func() []wire.Message {
		// A system message must follow the user's turn, which the digest ends.
		opening := r.turns[0].messages(r.body.Dialect)
		at := len(opening)
		for slices.ContainsFunc(opening, func(m wire.Message) bool { return m.Role == wire.User }) && opening[at-1].Role == wire.System {
			at--
		}
		start := slices.Insert(opening, at, r.cut.digest().Message(key.mark))
		var exchanges []wire.Message
		for _, n := range r.cut.Pinned {
			step := view.Step{Reply: r.edit(r.turns[2*n-1], r.cut.Forgets), Back: r.edit(r.turns[2*n], false)}
			exchange, system := view.Pin(step, n == r.cut.Opens)
			start, exchanges = append(start, system...), append(exchanges, exchange...)
		}
		return append(r.body.Dialect.Join(start), exchanges...)
	})
}
