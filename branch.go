package weir

import (
	"context"
	"fmt"
	"slices"

	"github.com/weir/weir/store"
	"github.com/weir/weir/wire"
)

// Resume opens the conversation with that id, as it was last left.
func Resume(ctx context.Context, o Options, id string, d *wire.Dialect, r wire.Request) (*Conversation, error) {
	c, err := Open(o, d, r)
	if err != nil {
		return nil, err
	}
	c.thread = c.open(id)
	switch err := c.thread.catchUp(ctx); {
	case err != nil:
		return nil, err
	case c.thread.latest == nil:
		return nil, fmt.Errorf("this project has no conversation %s", id)
	case c.thread.start.Dialect != d.Name:
		return nil, fmt.Errorf("conversation %s is in the %s dialect, not %s", id, c.thread.start.Dialect, d.Name)
	}
	return c, c.reload(ctx, c.thread.latest)
}

// reload sets the history to the logged one that ends at head.
func (c *Conversation) reload(ctx context.Context, head *node) error {
	var turns history
	path := head.path()
	for messages, err := range c.thread.read(ctx, path) {
		if err != nil {
			return err
		}
		t := turn{items: c.outlines.items(c.body.Dialect, messages...), node: path[len(turns)]}
		for _, it := range t.items {
			t.tokens += it.tokens
		}
		turns = append(turns, t)
		turns.release(len(turns)-1, head.cut)
	}
	c.turns, c.recorded = turns, len(turns)
	return c.thread.recallDigest(ctx, head.cut)
}

// Last returns the messages of the history's last turn: the model's, or all
// that followed them.
func (c *Conversation) Last() []wire.Message {
	if len(c.turns) == 0 {
		return nil
	}
	return c.turns[len(c.turns)-1].messages(c.body.Dialect)
}

// Mark names the history as it now stands in the log, for [Conversation.Rewind].
// It is "" before the first message.
func (c *Conversation) Mark() string {
	if head := c.turns.head(); head != nil {
		return head.id.String()
	}
	return ""
}

// Rewind takes the history, and its view, back to a mark. What followed stays
// in the log as another branch.
func (c *Conversation) Rewind(ctx context.Context, mark string) error {
	return c.update(ctx, func() error {
		head := c.thread.nodes[parseSum(mark)]
		if head == nil {
			return fmt.Errorf("conversation %s has no mark %q", c.ID(), mark)
		}
		if err := c.thread.commit(ctx, true, &store.Entry{Rewind: mark}); err != nil {
			return err
		}
		return c.reload(ctx, head)
	})
}

// Copy starts a conversation with the same history, in any dialect and for any
// model, that lasts if this one is deleted. It is cut afresh, so it has none of
// the reasoning.
func (c *Conversation) Copy(ctx context.Context, o Options, d *wire.Dialect, r wire.Request) (*Conversation, error) {
	copied, err := Open(o, d, r)
	if err != nil || c.Mark() == "" {
		return copied, err
	}
	var history []wire.Message
	err = c.update(ctx, func() error {
		history = nil
		tools := map[string]string{} // Gemini knows a result by its tool's name
		for messages, err := range c.thread.read(ctx, c.turns.head().path()) {
			if err != nil {
				return err
			}
			turn := wire.Message{Role: wire.User}
			for _, m := range messages {
				if m.Role != wire.System || len(history) > 0 { // r has the system prompt
					turn.Blocks = append(turn.Blocks, m.Portable().Blocks...)
				}
			}
			if len(history)%2 == 1 {
				turn.Role = wire.Assistant
			}
			history = append(history, renumber(turn, len(history), tools))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return copied, copied.Append(ctx, slices.DeleteFunc(history, func(m wire.Message) bool { return m.Blocks == nil })...)
}

// renumber gives calls ids that every dialect takes, since Gemini's may have
// none. Results follow their calls' order where they share an id.
func renumber(turn wire.Message, index int, tools map[string]string) wire.Message {
	seen := map[string]int{}
	for i := range turn.Blocks {
		b := &turn.Blocks[i]
		switch old := b.ID + b.CallID; b.Kind {
		case wire.Call:
			seen[old]++
			b.ID = "call_" + hashOf(fmt.Append(nil, index, old, seen[old])).short()
			tools[b.ID] = b.Name
		case wire.Result:
			seen[old]++
			b.CallID = "call_" + hashOf(fmt.Append(nil, index-1, old, seen[old])).short()
			b.Name = tools[b.CallID]
		}
	}
	return turn
}
