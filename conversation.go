package weir

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// A Conversation is a history and its log. Append to it, send its View, and
// Report the usage that comes back. It is not safe for concurrent use.
//
// It keeps in memory only the messages that are in view.
type Conversation struct {
	*engine
	thread   *thread
	body     *wire.Body
	preamble []item
	turns    history
	// recorded is the first turn that was logged from the very messages in turns.
	recorded int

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
	path := c.thread.latest.path()
	c.turns = make(history, 0, len(path))
	for messages, err := range c.thread.read(ctx, path) {
		if err != nil {
			return nil, err
		}
		t := turn{items: c.outlines.items(d, messages...), node: path[len(c.turns)]}
		for _, it := range t.items {
			t.tokens += it.tokens
		}
		c.turns = append(c.turns, t)
	}
	c.release()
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
	s.finish()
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
	c.turns = c.turns.add(c.outlines.items(c.body.Dialect, messages...))
	return c.update(ctx, func() error { return nil })
}

// A View is one request, ready to send.
type View struct {
	// Body is the whole request.
	Body []byte
	// Messages is its history.
	Messages [][]byte
	// Tokens estimates its size in the model's tokens.
	Tokens int
	// Cut is the reason, if a cut was made for it.
	Cut view.Reason
	// Trouble is what kept Weir from logging or cutting. The view is then the
	// last committed one plus the new messages, and is still valid.
	Trouble error

	changed bool
	head    *node
	time    time.Time
	limits  limits
	// size, whole and fixed are the o200k sizes of the view, the history and the preamble.
	size, whole, fixed int
	cold               bool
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
	return c.view(ctx, c.cutIfDue)
}

// Cut cuts the history now, if any step can go, and returns the view.
func (c *Conversation) Cut(ctx context.Context) (*View, error) {
	return c.view(ctx, func(ctx context.Context, l limits, r rendering) error {
		if !c.mayCut() {
			return nil
		}
		return c.cut(ctx, l, r, func(int) view.Reason { return view.Requested })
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

func (c *Conversation) finish(r rendering) *View {
	v := &View{Messages: r.messages, changed: r.changed, time: c.Now(), limits: c.limits(), size: r.size(), fixed: r.fixed}
	v.Tokens, v.cold, v.whole = v.limits.scale.Up(v.size), c.cold(v.limits, r.marks), r.fixed+c.turns[1:].tokens()
	if v.head = c.turns[len(c.turns)-1].node; v.head != nil && v.head.cut != nil && v.head.cut.at == v.head &&
		(v.head.answered == nil || v.head.answered.Time.Before(v.head.cut.Time)) {
		v.Cut = view.Reason(v.head.cut.Reason)
	}
	if r.changed || !c.borrowed {
		v.Body = c.body.Append(nil, r.messages)
	}
	if v.Cut != view.NoCut && !c.borrowed {
		c.release()
	}
	return v
}

// release drops the messages that the cut in force hides.
func (c *Conversation) release() {
	digest := c.turns.head().cut.digest()
	for n := 1; n <= digest.Hidden; n++ {
		if !slices.Contains(digest.Pinned, n) {
			c.turns[2*n-1].items, c.turns[2*n].items = nil, nil
		}
	}
	c.recorded = len(c.turns)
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
