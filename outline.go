package weir

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"hash/maphash"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/tokens"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// An outline is all that the engine needs of a message between cuts.
type outline struct {
	length     int
	hash       uint64 // of its bytes
	role       wire.Role
	sum, shape []byte
	// results is the part of sum that covers results.
	results []byte
	// held is set if it only refers to something that the provider holds.
	held bool
	// tokens includes thinking.
	tokens, thinking int
	marks            wire.MarkCount

	// ready is set once the fields above are, after which they never change.
	ready atomic.Bool
	// next is the message that last followed it.
	next atomic.Pointer[outline]
}

// An item is one message of a history, or one field of the preamble.
type item struct {
	*outline
	raw []byte
	// decoded is set if outlining raw just needed it.
	decoded *wire.Message
}

func (it item) message(d *wire.Dialect) wire.Message {
	if it.decoded != nil {
		return *it.decoded
	}
	return d.Decode(it.raw)
}

// outlines remembers the outlines of recent requests. A client resends the same
// bytes, so each message is predicted from the one before and confirmed by its
// hash, several times faster than parsing it.
type outlines struct {
	seed maphash.Seed

	mu           sync.Mutex
	recent, past map[outlineKey]*outline
}

// An outlineKey finds an outline by the hash of its bytes, or if lead is set,
// predicts a field or a first message from the hash of its start.
type outlineKey struct {
	dialect *wire.Dialect
	field   string
	hash    uint64
	lead    bool
}

func (o *outlines) get(key outlineKey) *outline {
	o.mu.Lock()
	defer o.mu.Unlock()
	return cmp.Or(o.recent[key], o.past[key])
}

func (o *outlines) put(key outlineKey, found *outline) {
	const most = 1 << 16
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.recent == nil || len(o.recent) >= most {
		o.recent, o.past = map[outlineKey]*outline{}, o.recent
	}
	o.recent[key] = found
}

// A split is a request taken apart, whose new messages are yet to be outlined.
type split struct {
	*outlines
	dialect            *wire.Dialect
	preamble, messages []item
	// unknown are those of the messages, and size their bytes.
	unknown []int
	size    int
}

// measure is a [wire.Measure] that collects the items.
func (s *split) measure(field string, rest []byte) (int, error) {
	var before, found *outline
	lead := outlineKey{dialect: s.dialect, field: field, lead: true}
	if field == "" && len(s.messages) > 0 {
		before = s.messages[len(s.messages)-1].outline
		found = before.next.Load()
	} else {
		lead.hash = maphash.Bytes(s.seed, rest[:min(len(rest), 256)])
		found = s.get(lead)
	}
	if found == nil || !found.ready.Load() || found.length > len(rest) || found.hash != maphash.Bytes(s.seed, rest[:found.length]) {
		n, err := wire.Span(rest)
		if err != nil {
			return 0, err
		}
		found = s.outline(field, rest[:n])
		switch {
		case strings.IndexByte(`{["`, rest[0]) < 0: // a number could be the start of a longer one
		case before != nil:
			before.next.Store(found)
		default:
			s.put(lead, found)
		}
	}
	it := item{outline: found, raw: rest[:found.length:found.length]}
	if field == "" {
		s.messages = append(s.messages, it)
	} else {
		s.preamble = append(s.preamble, it)
	}
	return found.length, nil
}

// outline returns the outline of raw, which for a new message isn't ready yet.
func (s *split) outline(field string, raw []byte) *outline {
	key := outlineKey{dialect: s.dialect, field: field, hash: maphash.Bytes(s.seed, raw)}
	if found := s.get(key); found != nil && found.ready.Load() {
		return found
	}
	found := &outline{length: len(raw), hash: key.hash}
	if s.put(key, found); field == "" {
		s.unknown, s.size = append(s.unknown, len(s.messages)), s.size+len(raw)
		return found
	}
	id := hashOf(raw)
	found.tokens, found.marks, found.sum = tokens.Count(string(raw)), wire.Marks(raw), id[:]
	found.ready.Store(true)
	return found
}

// finish outlines the new messages.
func (s *split) finish() {
	each(len(s.unknown), func(i int) { s.messages[s.unknown[i]].describe(s.dialect) })
}

// items outlines messages that the engine itself encoded.
func (o *outlines) items(d *wire.Dialect, messages ...wire.Message) (items []item) {
	for _, m := range messages {
		for _, raw := range d.Encode(m) {
			it := item{outline: &outline{length: len(raw), hash: maphash.Bytes(o.seed, raw)}, raw: raw}
			it.describe(d)
			it.decoded = nil
			items = append(items, it)
		}
	}
	return items
}

func (it *item) describe(d *wire.Dialect) {
	m := d.Decode(it.raw)
	it.decoded, it.role, it.marks = &m, m.Role, wire.Marks(it.raw)
	it.sum, it.shape = m.Sum()
	for i := 0; i < len(it.sum); i += sha256.Size {
		if own := it.sum[i : i+sha256.Size]; !bytes.Equal(own, it.shape[i:i+sha256.Size]) {
			it.results = append(it.results, own[:8]...)
		}
	}
	for _, b := range m.Blocks {
		n := view.BlockTokens(b)
		it.held = it.held || b.Name == wire.ItemReference && b.Kind == wire.Other
		if it.tokens += n; b.Kind == wire.Thinking {
			it.thinking += n
		}
	}
	it.ready.Store(true)
}

// each calls do for 0 to n-1, on all cores if there are many. A panic reaches the caller.
func each(n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			do(i - 1)
		}
	}
	var workers sync.WaitGroup
	var panicked atomic.Pointer[any]
	for range min(runtime.GOMAXPROCS(0)-1, n/16) {
		workers.Go(func() {
			defer func() {
				if p := recover(); p != nil {
					panicked.Store(&p)
				}
			}()
			work()
		})
	}
	defer func() {
		if workers.Wait(); panicked.Load() != nil {
			panic(*panicked.Load())
		}
	}()
	work()
}
