package weir

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
)

// hints are what a client's headers add to its history. None is needed.
type hints struct {
	// session tells agents apart, and lasts through the client's own compaction.
	session    string
	compacting bool
	// aside is set for a request that is no step of the work, such as for a title.
	aside bool
}

func readHints(h http.Header) hints {
	class, codex := h.Get("X-Claude-Code-Request-Class"), h.Get("X-Codex-Turn-Metadata")
	out := hints{
		session:    cmp.Or(h.Get("X-Claude-Code-Session-Id"), h.Get("Thread-Id"), h.Get("X-Session-Id"), h.Get("Session_id"), h.Get("Session-Id")),
		compacting: class == "compaction" || strings.Contains(codex, `"request_kind":"compaction"`),
		aside:      class == "auxiliary" || strings.Contains(codex, `"thread_source":"thread_title"`),
	}
	if out.session != "" {
		out.session += "/" + h.Get("X-Claude-Code-Agent-Id")
	}
	return out
}

// key hashes parts within the project. Shadow logs are kept apart, since their
// cuts were never sent.
func (c *Conversation) key(parts ...any) string {
	return idOf(hashOf(fmt.Appendf(nil, "%q %q %t %q", c.Project, c.body.Dialect.Name, c.Shadow, parts)))
}

// find opens the log that the history belongs to. A conversation is known by
// its opening and its first reply. Before there is a reply, it goes by its
// opening and session, and the first reply to appear takes that log over.
func (c *Conversation) find(ctx context.Context, mode store.LinkMode) error {
	opening := c.turns.identify(0, sum{})
	own := c.key("opening", opening, c.session)
	if len(c.turns) < 2 {
		c.thread = c.open(own)
		return nil
	}
	key := c.key("reply", c.turns.identify(1, opening))
	id, known := c.links.Get(key)
	if !known {
		var err error
		if id, err = c.Store.Link(ctx, c.Project, key, "", store.Never); err != nil {
			return &UnreadableError{key, err}
		}
	}
	if id == "" && mode != store.Never {
		id, c.unlinked = c.claim(ctx, own, key)
	}
	if id != "" && !known && c.unlinked == nil {
		c.links.Add(key, id)
	}
	c.thread = c.open(cmp.Or(id, key))
	return nil
}

// claim links key to the opening's log if no other reply has, or else to its own.
func (c *Conversation) claim(ctx context.Context, own, key string) (string, error) {
	first, err := c.Store.Link(ctx, c.Project, own, key, store.IfUnset)
	if err != nil {
		return "", err
	}
	if first != key {
		own = key
	}
	return c.Store.Link(ctx, c.Project, key, own, store.IfUnset)
}

// lead makes this the conversation that its session's next one succeeds.
func (c *Conversation) lead(ctx context.Context) error {
	if c.session == "" || len(c.turns) < 2 {
		return nil
	}
	key := c.key("session", c.session)
	if id, _ := c.links.Get(key); id == c.ID() {
		return nil
	}
	_, err := c.Store.Link(ctx, c.Project, key, c.ID(), store.Always)
	if err == nil {
		c.links.Add(key, c.ID())
	}
	return err
}

// inherit carries the user's words over from the conversation that the client
// compacted into this one, if it did.
func (c *Conversation) inherit(ctx context.Context, start *store.Start) error {
	if c.session == "" || !(view.Step{Back: c.turns[0].messages(c.body.Dialect)}).Continues() {
		return nil
	}
	id, err := c.Store.Link(ctx, c.Project, c.key("session", c.session), "", store.Never)
	if err != nil || id == "" || id == c.ID() {
		return err
	}
	// A copy of its own needs no second lock.
	before := &thread{store: c.Store, ref: store.Ref{Project: c.Project, ID: id}}
	if err := before.catchUp(ctx); err != nil || before.latest == nil {
		return nil //nolint:nilerr // a predecessor that was forgotten or damaged must not stop its successor
	}
	book, path := before.newLedger(), before.latest.path()
	var opening, step view.Step
	for messages, err := range before.read(ctx, path) {
		if err != nil {
			return err
		}
		if step.N > 0 && step.Reply == nil {
			step.Reply = messages
			continue
		}
		if step.Back = messages; step.N == 0 {
			opening = step
		}
		book.Add(step, 0)
		step = view.Step{N: step.N + 1}
	}
	start.After = id
	for _, s := range book.Words(opening) {
		start.Carried = append(start.Carried, store.Saying{Text: s.Text, Asked: s.Asked})
	}
	return nil
}
