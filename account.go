package weir

import (
	"context"
	"errors"

	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// An Account is what one answered request cost.
type Account struct {
	// Conversation is "" if the request passed through; Passed then says why.
	Conversation, Passed string
	Model                string
	// Usage is as the provider reported it.
	Usage wire.Usage
	// With and Without are the request's input tokens with and without Weir.
	// The one that wasn't sent is an estimate.
	With, Without int
	Cut           view.Reason
	// Spent is Usage in dollars at list prices. Saved is an estimate, net of
	// cache writes, and can be negative. Both are zero if Priced is not set.
	Spent, Saved float64
	Priced       bool
	// Guessed is set if the prices are those of the model's nearest relative.
	Guessed bool
}

// Report logs the usage that came back for a view. It keeps the accounts, and
// tells the engine how the model counts and when its cache expires.
func (c *Conversation) Report(ctx context.Context, v *View, u wire.Usage) error {
	return c.report(ctx, c.thread, c.body.Model, v, u)
}

func (e *engine) report(ctx context.Context, t *thread, model string, v *View, u wire.Usage) error {
	request := &store.Request{Time: v.time, Model: model, Usage: u, View: v.size, Whole: v.whole, Otherwise: v.otherwise(u, e.Shadow)}
	a := e.account(model, u, request.Otherwise)
	a.Conversation, a.Cut = t.ref.ID, v.Cut
	defer e.tell(a)
	if v.head == nil {
		return nil
	}
	request.Turn = v.head.id.String()
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.nodes[v.head.id] != nil { // else it was forgotten meanwhile
		err := t.commit(ctx, false, &store.Entry{Request: request})
		if !errors.Is(err, store.ErrConflict) && !errors.Is(err, store.ErrGone) {
			return err
		}
		if err := t.catchUp(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (e *engine) account(model string, u, otherwise wire.Usage) Account {
	m := e.model(model)
	with, without := u, otherwise
	if e.Shadow {
		with, without = otherwise, u
	}
	return Account{
		Model: model, Usage: u, With: with.Input, Without: without.Input, Priced: m.Input > 0, Guessed: m.Guessed,
		Spent: m.Bill(u).Total(), Saved: m.Bill(without).Total() - m.Bill(with).Total(),
	}
}

func (e *engine) tell(a Account) {
	if e.OnRequest != nil {
		e.OnRequest(a)
	}
}

// otherwise estimates the usage of the whole history, or in shadow of the view.
// In doubt it takes the case that saves less.
func (v *View) otherwise(u wire.Usage, shadow bool) wire.Usage {
	if !v.changed || u.Input == 0 {
		return u
	}
	scale, last := v.limits.scale, v.limits.last
	hidden := int(scale.Ratio * float64(v.whole-v.size))
	// Without Weir, the client would have compacted at the window.
	o := wire.Usage{Input: max(u.Input, min(u.Input+hidden, v.limits.model.Window)), Output: u.Output}
	if shadow {
		o.Input = max(u.Input-hidden, 0)
	}
	var before wire.Usage
	if last != nil {
		before = last.Usage
	}
	switch cut := v.Cut != view.NoCut; {
	case u.CacheRead+u.CacheWrite+before.CacheRead+before.CacheWrite == 0: // no cache is in use
	case shadow && cut:
		o.CacheRead = min(u.CacheRead, scale.Up(v.fixed))
	case last == nil && !shadow:
		o.CacheRead = o.Input
	case last != nil && (cut && !v.cold || u.CacheRead*10 >= before.Input*9):
		o.CacheRead = last.Otherwise.Input
	default: // a miss that the other would have shared
		o.CacheRead = u.CacheRead
	}
	if o.CacheRead = min(o.CacheRead, o.Input); u.CacheWrite > 0 {
		o.CacheWrite = o.Input - o.CacheRead
		o.LongWrite = int(int64(o.CacheWrite) * int64(u.LongWrite) / int64(u.CacheWrite))
	}
	return o
}
