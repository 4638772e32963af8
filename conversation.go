package weir

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// A Conversation is a history and its log. Append to it, send its View, and
// Report the usage that comes back. It is not safe for concurrent use.
//
// It keeps in memory only the messages that are in view.
type Conversation struct {
	// Handover, if set, is asked for a note when a cut is about to be made and
	// the cache is still warm. It gets the view that is ending, and must not
	// use the Conversation. The note joins the digest as the model's own.
	Handover func(ctx context.Context, ending *View) (note string)

	*engine
	thread   *thread
	body     *wire.Body
	preamble []item
	turns    history
	// recorded is the first turn that was logged from the very messages in turns.
	recorded int

	// requested is set while a cut waits for the model's reply to be answered.
	requested bool
	// borrowed is set if the history is a client's request, good only until it is answered.
	borrowed bool
	// unlinked is why the next request might not find this log, so that nothing may go in it.
	unlinked error
	// session is the key under which a client's conversations succeed each other.
	session string
	// compacting is set while the client is summarising the history itself.
	compacting bool
	// window is the model's, if the provider has just refused a view for its size.
	window int
}

// Open starts a conversation in a dialect.
func Open(o Options, d *wire.Dialect, r wire.Request) (*Conversation, error) {
	e, err := newEngine(o)
	if err != nil {
		return nil, err
	}
	empty, err := d.NewBody(r)
	if err != nil {
		return nil, err
	}
	c, err := e.parse(d, empty.Append(nil, empty.Messages), func() {})
	if err != nil {
		return nil, err
	}
	c.body.Model, c.thread = r.Model, e.open(idOf(hashOf([]byte(rand.Text()))))
	return c, nil
}

// parse returns the conversation that a request holds. If much of it is new,
// it first calls wait.
func (e *engine) parse(d *wire.Dialect, raw []byte, wait func()) (*Conversation, error) {
	s := split{outlines: &e.outlines, dialect: d, messages: make([]item, 0, len(raw)/1024)}
	body, err := d.Split(raw, s.measure)
	if err != nil {
		return nil, err
	}
	if s.size > 1<<20 {
		wait()
	}
	if s.finish(); slices.ContainsFunc(s.messages, func(it item) bool { return it.held }) {
		body.Held = wire.ItemReference
	}
	c := &Conversation{engine: e, body: body, preamble: s.preamble, turns: make(history, 0, len(s.messages)+1).add(s.messages)}
	c.recorded = len(c.turns)
	return c, nil
}

func idOf(s sum) string { return s.String()[:12] }

// ID names the conversation to [Resume] and to the weir command.
func (c *Conversation) ID() string { return c.thread.ref.ID }

// Append adds messages to the history and logs them. Give all of a turn at
// once, such as the results of parallel calls: a turn that grows is logged again.
//
// After an error the messages are still in the history, and are logged by a later call.
func (c *Conversation) Append(ctx context.Context, messages ...wire.Message) error {
	d, last := c.body.Dialect, len(c.turns)-1
	if last >= 0 && len(messages) > 0 && !c.turns.endsInReply() && messages[0].Role != wire.Assistant {
		messages, c.turns = append(c.turns[last].messages(d), messages...), c.turns[:last]
	}
	c.turns = c.turns.add(c.outlines.items(d, d.Join(messages)...))
	return c.update(ctx, func() error { return nil })
}

// An UnreadableError means that the log can't be read, so no valid view can be made.
type UnreadableError struct {
	ID  string
	Err error
}

func (e *UnreadableError) Error() string {
	return fmt.Sprintf("Weir can't read conversation %s: %v. If that lasts, `weir forget %[1]s` starts it afresh", e.ID, e.Err)
}

func (e *UnreadableError) Unwrap() error { return e.Err }

// View returns the request to send now, after admitting oversized results and
// cutting if that is due. Its only error is an [UnreadableError], or an empty history.
func (c *Conversation) View(ctx context.Context) (*View, error) {
	if c.requested {
		return c.Cut(ctx)
	}
	return c.view(ctx, c.cutIfDue)
}

// Cut cuts the history now, if that makes it smaller, and returns the view. If the
// history ends with the model's reply, the next View is cut instead.
func (c *Conversation) Cut(ctx context.Context) (*View, error) {
	c.requested = len(c.turns) > 0 && c.turns.endsInReply()
	return c.view(ctx, func(ctx context.Context, l limits, r rendering) error {
		if !c.mayCut() {
			return nil
		}
		return c.cut(ctx, l, r, func(after int) view.Reason {
			if after >= r.size() {
				return view.NoCut
			}
			return view.Requested
		})
	})
}

// view logs what is new, admits, lets change cut, and renders what was committed.
func (c *Conversation) view(ctx context.Context, change func(context.Context, limits, rendering) error) (*View, error) {
	if len(c.turns) == 0 {
		return nil, errors.New("the conversation has no message yet")
	}
	var v *View
	trouble := c.update(ctx, func() error {
		l := c.limits()
		room := l.ceiling - c.turns[0].tokens
		for _, it := range c.preamble {
			room -= it.tokens
		}
		if err := c.admit(ctx, room); err != nil {
			return err
		}
		r, end := c.render(), c.thread.end
		if err := change(ctx, l, r); err != nil {
			return err
		}
		if end != c.thread.end {
			r = c.render()
		}
		v = c.finish(r)
		return nil
	})
	if unreadable := (*UnreadableError)(nil); errors.As(trouble, &unreadable) {
		return nil, trouble
	}
	if trouble != nil {
		c.Logger.Warn("sending the last committed view and the new messages", "conversation", c.ID(), "error", trouble)
		c.thread.mu.Lock()
		defer c.thread.mu.Unlock()
		v = c.finish(c.render())
		v.Trouble = trouble
	}
	return v, nil
}

// peek returns the view that the log gives this history, and logs nothing.
func (c *Conversation) peek(ctx context.Context) (*View, error) {
	c.thread.mu.Lock()
	defer c.thread.mu.Unlock()
	if err := c.follow(ctx); err != nil {
		return nil, &UnreadableError{c.ID(), err}
	}
	v := c.finish(c.render())
	v.head, v.Cut = nil, view.NoCut
	return v, nil
}

// update logs the history and runs do, holding the thread. It starts again when
// another process logged first, so that all agree on one cut.
func (c *Conversation) update(ctx context.Context, do func() error) (err error) {
	c.thread.mu.Lock()
	defer c.thread.mu.Unlock()
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("a bug in Weir: %v\n%s", p, debug.Stack())
		}
	}()
	for range 50 {
		if err := c.follow(ctx); err != nil {
			return &UnreadableError{c.ID(), err}
		}
		if err = c.record(ctx); err == nil {
			err = do()
		}
		if !errors.Is(err, store.ErrConflict) && !errors.Is(err, store.ErrGone) {
			break
		}
	}
	return err
}
