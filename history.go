package weir

import (
	"slices"

	"github.com/weir/weir/wire"
)

// A turn is a run of the model's messages, or of all others, as the caller has
// them. In a history they alternate: turn 0 is the opening, and turns 2n-1 and
// 2n are step n.
type turn struct {
	// items is nil once a Conversation no longer needs them.
	items  []item
	tokens int
	// node is nil until the turn is found in the log, or added to it.
	node *node
	// originals holds the results that the client has since shortened, by position.
	originals map[int]string
}

type history []turn

func (h history) add(items []item) history {
	for len(items) > 0 {
		isReply := items[0].role == wire.Assistant
		n := slices.IndexFunc(items, func(it item) bool { return (it.role == wire.Assistant) != isReply })
		if n < 0 {
			n = len(items)
		}
		if len(h) == 0 {
			h = append(h, turn{})
		}
		if isReply != h.endsInReply() {
			h = append(h, turn{})
		}
		last := &h[len(h)-1]
		if last.items == nil {
			last.items = items[:n:n]
		} else {
			last.items = slices.Concat(last.items, items[:n])
		}
		for _, it := range items[:n] {
			last.tokens += it.tokens
		}
		last.node, items = nil, items[n:]
	}
	return h
}

func (h history) endsInReply() bool { return len(h)%2 == 0 }

func (h history) tokens() (n int) {
	for i := range h {
		n += h[i].tokens
	}
	return n
}

// logged counts the leading turns that are in the log.
func (h history) logged() int {
	n := len(h)
	for n > 0 && h[n-1].node == nil {
		n--
	}
	return n
}

// head returns the last turn that is in the log, or nil.
func (h history) head() *node {
	if n := h.logged(); n > 0 {
		return h[n-1].node
	}
	return nil
}

// identify returns turn i's id, under its parent's. The opening's system
// messages are the system prompt, which clients change.
func (h history) identify(i int, parent sum) sum {
	sums := [][]byte{parent[:]}
	for _, it := range h[i].items {
		if i > 0 || it.role != wire.System {
			sums = append(sums, it.sum)
		}
	}
	return hashOf(sums...)
}

func (t turn) shape() sum {
	var shapes [][]byte
	for _, it := range t.items {
		shapes = append(shapes, it.shape)
	}
	return hashOf(shapes...)
}

// results identifies the turn's results alone. It is "" if there are none.
func (t turn) results() string {
	var sums []byte
	for _, it := range t.items {
		sums = append(sums, it.results...)
	}
	if sums == nil {
		return ""
	}
	return hashOf(sums).short()
}

// fold hashes the bytes of items.
func fold(items []item) (hash uint64) {
	for _, it := range items {
		hash = hash*0x9e3779b97f4a7c15 + it.hash
	}
	return hash
}

// release drops the messages that a cut hides, from a turn on.
func (h history) release(from int, c *cut) {
	digest := c.digest()
	for i := max(from, 1); i < len(h) && i <= 2*digest.Hidden; i++ {
		if !slices.Contains(digest.Pinned, (i+1)/2) {
			h[i].items = nil
		}
	}
}

// forgetDecoded frees what outlining left, which is as large as the request.
func (h history) forgetDecoded() {
	for _, t := range h {
		for i := range t.items {
			t.items[i].decoded = nil
		}
	}
}

func (t turn) messages(d *wire.Dialect) []wire.Message {
	messages := make([]wire.Message, len(t.items))
	for i, it := range t.items {
		messages[i] = it.message(d)
	}
	return messages
}
