package weir

import (
	"cmp"
	"context"

	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// Recover answers the provider's refusal of a view with one that avoids it, and
// logs the change so that it lasts. It returns nil if Weir can do nothing.
func (c *Conversation) Recover(ctx context.Context, refused *View, why wire.Refusal) (*View, error) {
	var change func(context.Context, limits, rendering) error
	switch {
	case why.TooLong && !c.compacting:
		c.window = cmp.Or(why.Window, refused.Tokens*9/10)
		defer func() { c.window = 0 }()
		if m := c.model(c.body.Model); why.Window > 0 {
			m.Window = why.Window
			c.known.Add(c.body.Model, m)
		}
		change = c.shrink
	case why.Bound && refused.changed:
		change = c.forget
	default:
		return nil, nil
	}
	v, err := c.view(ctx, change)
	if err != nil || v.Trouble != nil || v.size >= refused.size {
		return nil, err
	}
	c.Logger.Warn("the provider refused the view; sending a smaller one", "conversation", c.ID(), "too_long", why.TooLong)
	return v, nil
}

// shrink cuts for a window smaller than was thought, if that gains enough to matter.
func (c *Conversation) shrink(ctx context.Context, l limits, r rendering) error {
	if !c.mayCut() {
		return nil
	}
	return c.cut(ctx, l, r, func(after int) view.Reason {
		if after > r.size()*19/20 {
			return view.NoCut
		}
		return view.TooLong
	})
}

// forget removes all reasoning so far, and leaves the rest of the view as it is.
func (c *Conversation) forget(ctx context.Context, l limits, _ rendering) error {
	if len(c.turns) < 2 {
		return nil
	}
	entry := c.nextCut(l)
	entry.Reason, entry.Forgets = string(view.Rebound), true
	return c.commitCut(ctx, entry)
}
