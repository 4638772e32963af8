package weir

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// follow finds as much of the history in the log as is there.
func (c *Conversation) follow(ctx context.Context) error {
	if err := c.thread.catchUp(ctx); err != nil {
		return err
	}
	if head := c.turns.head(); head != nil && c.thread.nodes[head.id] != head { // the log was replaced
		if slices.ContainsFunc(c.turns[1:], func(t turn) bool { return t.items == nil }) {
			return store.ErrGone
		}
		for i := range c.turns {
			c.turns[i].node, c.turns[i].originals = nil, nil
		}
	}
	for i := c.turns.logged(); i < len(c.turns); i++ {
		if err := c.match(ctx, i); err != nil {
			return err
		}
		if c.turns[i].node == nil {
			break
		}
	}
	if head := c.turns.head(); head != nil {
		return c.thread.recallDigest(ctx, head.cut)
	}
	return nil
}

// match finds turn i in the log, if it is there. The turn before it is.
func (c *Conversation) match(ctx context.Context, i int) error {
	t := &c.turns[i]
	if i == 0 {
		t.node = c.thread.nodes[c.turns.identify(0, sum{})]
		return nil
	}
	parent, bytes := c.turns[i-1].node, fold(t.items)
	for _, child := range parent.children {
		if child.bytes == bytes {
			t.node = child
			return nil
		}
	}
	id := c.turns.identify(i, parent.id)
	if t.node = c.thread.nodes[id]; t.node != nil {
		t.node.bytes = bytes
		return nil
	}
	s, err := c.shortening(ctx, i, id)
	t.node, t.originals = s.child, s.originals
	return err
}

// shortening looks for the logged turn that turn i is the client's shortened
// copy of. The model's next reply must be the same too, so two conversations
// that differ in their latest result stay apart whatever it says.
func (c *Conversation) shortening(ctx context.Context, i int, id sum) (shortening, error) {
	parent := c.turns[i-1].node
	if i+1 == len(c.turns) {
		return shortening{}, nil
	}
	replied := func(child *node) bool {
		return c.thread.nodes[c.turns.identify(i+1, child.id)] != nil
	}
	if known, ok := parent.shortened[id]; ok && replied(known.child) {
		return known, nil
	}
	for _, child := range parent.children {
		if child.shape != c.turns[i].shape() || !replied(child) {
			continue
		}
		for logged, err := range c.thread.read(ctx, []*node{child}) {
			if err != nil {
				return shortening{}, err
			}
			if originals, ok := shortenedResults(logged, c.turns[i].messages(c.body.Dialect)); ok {
				parent.shortened = map[sum]shortening{id: {child, originals}}
				return parent.shortened[id], nil
			}
		}
	}
	return shortening{}, nil
}

// shortenedResults compares turns of one shape.
func shortenedResults(logged, now []wire.Message) (originals map[int]string, ok bool) {
	was := results(logged)
	originals = map[int]string{}
	for k, result := range results(now) {
		switch old := was[k]; {
		case result.Text == old.Text && len(result.Parts) < len(old.Parts):
		case result.Text == old.Text && result.IsError == old.IsError && len(result.Parts) == 0:
		case view.Shortened(old.Text, result.Text), len(result.Parts) < len(old.Parts) && old.Text == "":
			originals[k+1] = old.Text
		case result.Text != old.Text || !slices.EqualFunc(result.Parts, old.Parts, func(a, b wire.Block) bool { return a.Data == b.Data }):
			return nil, false
		}
	}
	return originals, true
}

func results(messages []wire.Message) (all []wire.Block) {
	for _, result := range (view.Step{Back: messages}).Results() {
		all = append(all, result)
	}
	return all
}

// record logs the turns that follow did not find, and any change of preamble.
func (c *Conversation) record(ctx context.Context) error {
	if c.unlinked != nil {
		return c.unlinked
	}
	var entries []*store.Entry
	if c.thread.start == nil {
		start := &store.Start{
			Version: store.Version, Epoch: rand.Text(), Time: c.Now(),
			Project: c.Project, Dialect: c.body.Dialect.Name, Shadow: c.Shadow,
		}
		if err := c.inherit(ctx, start); err != nil {
			return err
		}
		entries = append(entries, &store.Entry{Start: start})
	}
	for i, field := range c.body.Preamble {
		if c.thread.preamble[field.Name] != sum(c.preamble[i].sum) {
			entries = append(entries, &store.Entry{Preamble: &store.Preamble{Name: field.Name, Value: field.Value}})
		}
	}
	var parent sum
	if head := c.turns.head(); head != nil {
		parent = head.id
	}
	from := c.turns.logged()
	ids := make([]sum, 0, len(c.turns)-from)
	for i := from; i < len(c.turns); i++ {
		id := c.turns.identify(i, parent)
		t := &store.Turn{
			ID: id.String(), Shape: c.turns[i].shape().String(), Results: c.turns[i].results(), Time: c.Now(),
			Messages: make([]jsontext.Value, len(c.turns[i].items)),
		}
		if i > 0 {
			t.Parent = parent.String()
		}
		for j, it := range c.turns[i].items {
			t.Messages[j] = it.raw
		}
		entries, ids, parent = append(entries, &store.Entry{Turn: t}), append(ids, id), id
	}
	if entries == nil {
		return nil
	}
	if err := c.thread.commit(ctx, false, entries...); err != nil {
		return err
	}
	for i, field := range c.body.Preamble { // as sent, which may have more spaces than as logged
		c.thread.preamble[field.Name] = sum(c.preamble[i].sum)
	}
	for i, id := range ids {
		c.turns[from+i].node = c.thread.nodes[id]
	}
	c.recorded = min(c.recorded, from)
	return nil
}
