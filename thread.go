package weir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// A thread is one conversation's log, less the messages. It changes only by
// applying committed entries, so every process that reads the log agrees on it.
type thread struct {
	store store.Store
	ref   store.Ref

	warned atomic.Bool

	mu sync.Mutex
	logState
}

type logState struct {
	end   store.Cursor
	start *store.Start
	nodes map[sum]*node
	// latest is the turn that was last logged, sent or rewound to.
	latest   *node
	preamble map[string]sum
	// lines holds the last cut that wrote to each folder of steps.
	lines map[string]*cut

	// rendered keeps the edited messages of the last view, for the next.
	rendered map[renderKey][]item
}

// A node is a turn in the log.
type node struct {
	id, shape sum
	parent    *node
	children  []*node
	index     int // in its history
	at        store.Cursor
	// bytes hashes the form in which a client last sent it, which saves identifying it again.
	bytes uint64
	// cut is in force for a request that ends here; it passes to new children.
	cut      *cut
	results  string
	excerpts map[int]string
	// answered is the last request that ended here, or for a reply, just after it.
	answered *store.Request
	// shortened maps the id that a turn would have, had the client not merely
	// shortened one of these children, to that child.
	shortened map[sum]shortening
}

type shortening struct {
	child     *node
	originals map[int]string
}

type cut struct {
	*store.Cut
	previous *cut
	at       *node
	logged   store.Cursor
	// stableTokens is counted when first needed.
	stableTokens int
}

// catchUp applies what other processes have logged.
func (t *thread) catchUp(ctx context.Context) error {
	for e, err := range t.store.Read(ctx, t.ref, t.end) {
		if errors.Is(err, store.ErrGone) {
			t.logState = logState{}
			return t.catchUp(ctx)
		}
		if err == nil {
			err = t.apply(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// commit appends entries and applies them.
func (t *thread) commit(ctx context.Context, durable bool, entries ...*store.Entry) error {
	if err := t.store.Append(ctx, t.ref, t.end, durable, entries...); err != nil {
		return err
	}
	for _, e := range entries {
		if err := t.apply(e); err != nil {
			return err
		}
	}
	return nil
}

func (t *thread) apply(e *store.Entry) error {
	var n *node
	find := func(id string) bool {
		n = t.nodes[parseSum(id)]
		return n != nil
	}
	switch {
	case e.Start != nil:
		t.start, t.nodes, t.preamble, t.lines = e.Start, map[sum]*node{}, map[string]sum{}, map[string]*cut{}
	case e.Preamble != nil:
		t.preamble[e.Preamble.Name] = hashOf(e.Preamble.Value)
	case e.Turn != nil && (e.Turn.Parent == "" || find(e.Turn.Parent)):
		child := &node{id: parseSum(e.Turn.ID), shape: parseSum(e.Turn.Shape), results: e.Turn.Results, parent: n, at: e.At}
		if n != nil {
			for _, sibling := range n.children {
				if sibling.results == child.results && sibling.excerpts != nil {
					child.excerpts = sibling.excerpts
				}
			}
			child.index, child.cut, n.children = n.index+1, n.cut, append(n.children, child)
		}
		t.nodes[child.id], t.latest = child, child
	case e.Admit != nil && find(e.Admit.Turn):
		n.excerpts = maps.Clone(e.Admit.Excerpts)
	case e.Cut != nil && find(e.Cut.Turn) && n.parent != nil && e.Cut.Reuses <= len(n.cut.digest().Stable):
		c := &cut{Cut: new(*e.Cut), previous: n.cut, at: n, logged: e.At}
		c.Stable = slices.Concat(n.cut.digest().Stable[:c.Reuses], c.Stable)
		if old := c.previous; old != nil && old.previous != nil {
			old.previous.Fresh = "" // or memory would grow with every cut; see recallDigest
		}
		// The parent too, in case the client changes its last message and sends again.
		n.cut, n.parent.cut, t.lines[c.Line] = c, c, c
	case e.Request != nil && find(e.Request.Turn):
		// A client may send its last turn differently next time, with a passing note gone.
		if n.answered, t.latest = e.Request, n; n.parent != nil {
			n.parent.answered = e.Request
		}
	case e.Rewind != "" && find(e.Rewind):
		t.latest = n
	default:
		return fmt.Errorf("the log of %s is damaged at byte %d: the entry there fits nowhere", t.ref.ID, e.At.Offset)
	}
	t.end = e.End
	return nil
}

// recallDigest reads the text of an old cut again, for a history rewound to it.
func (t *thread) recallDigest(ctx context.Context, c *cut) error {
	if c == nil || c.Hidden == 0 || c.Fresh != "" {
		return nil
	}
	for e, err := range t.store.Read(ctx, t.ref, c.logged) {
		if err == nil && e.Cut != nil {
			c.Fresh = e.Cut.Fresh
			return nil
		}
		return cmp.Or(err, store.ErrGone)
	}
	return store.ErrGone
}

// digest is the zero Digest if there has been no cut.
func (c *cut) digest() view.Digest {
	if c == nil {
		return view.Digest{}
	}
	return view.Digest(c.Digest)
}

// path returns the turns from the opening to n.
func (n *node) path() []*node {
	path := make([]*node, n.index+1)
	for ; n != nil; n = n.parent {
		path[n.index] = n
	}
	return path
}

// lastRequest returns the latest answered request on the way to n, or nil.
func (n *node) lastRequest() *store.Request {
	for ; n != nil; n = n.parent {
		if n.answered != nil {
			return n.answered
		}
	}
	return nil
}

// read yields the logged messages of each of nodes, which are in the log's order.
func (t *thread) read(ctx context.Context, nodes []*node) iter.Seq2[[]wire.Message, error] {
	return func(yield func([]wire.Message, error) bool) {
		if len(nodes) == 0 {
			return
		}
		d := wire.Named(t.start.Dialect)
		for e, err := range t.store.Read(ctx, t.ref, nodes[0].at) {
			if err != nil {
				yield(nil, err)
				return
			}
			if e.At != nodes[0].at || e.Turn == nil {
				continue
			}
			if nodes = nodes[1:]; !yield(e.Turn.Decode(d), nil) || len(nodes) == 0 {
				return
			}
		}
		yield(nil, store.ErrGone)
	}
}
