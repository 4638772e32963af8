package weir

import (
	"hash/maphash"
	"runtime"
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
	// tokens includes thinking.
	tokens, thinking int
	marks            wire.MarkCount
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

// An outlineKey finds an outline by its own hash, or by the hashes of the
// message before it and of its first bytes.
type outlineKey struct {
	dialect         *wire.Dialect
	previous, start uint64
}

func (o *outlines) get(key outlineKey) *outline {
	o.mu.Lock()
	found, old := o.recent[key], false
	if found == nil {
		found, old = o.past[key], true
	}
	o.mu.Unlock()
	if found != nil && old {
		o.put(key, found)
	}
	return found
}

func (o *outlines) put(key outlineKey, found *outline) {
	const most = 1 << 17
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.recent == nil || len(o.recent) >= most {
		o.recent, o.past = map[outlineKey]*outline{}, o.recent
	}
	o.recent[key] = found
}

// split takes a request apart, and outlines its preamble and its messages.
func (o *outlines) split(d *wire.Dialect, raw []byte) (body *wire.Body, preamble, messages []item, err error) {
	type miss struct {
		list  *[]item
		index int
		key   outlineKey
	}
	var misses []miss
	var previous uint64
	body, err = d.Split(raw, func(field string, rest []byte) (int, error) {
		list, key := &messages, outlineKey{d, previous + 1, maphash.Bytes(o.seed, rest[:min(len(rest), 48)])}
		if field != "" {
			list, key.previous = &preamble, maphash.String(o.seed, field)
		}
		found := o.get(key)
		if found == nil || found.length > len(rest) || found.hash != maphash.Bytes(o.seed, rest[:found.length]) {
			n, err := wire.Span(rest)
			if err != nil {
				return 0, err
			}
			found = &outline{length: n, hash: maphash.Bytes(o.seed, rest[:n])}
			misses = append(misses, miss{list, len(*list), key})
		}
		*list = append(*list, item{outline: found, raw: rest[:found.length:found.length]})
		if field == "" {
			previous = found.hash
		}
		return found.length, nil
	})
	if err != nil {
		return nil, nil, nil, err
	}
	each(len(misses), func(i int) {
		m := misses[i]
		it := &(*m.list)[m.index]
		own := outlineKey{dialect: d, start: it.hash}
		switch seen := o.get(own); {
		case seen != nil:
			it.outline = seen
		case m.list == &preamble:
			it.tokens, it.marks = tokens.Count(string(it.raw)), wire.Marks(it.raw)
			shown := hashOf(it.raw)
			it.sum = shown[:]
		default:
			it.describe(d)
		}
		o.put(own, it.outline)
		if k := it.raw[0]; k == '{' || k == '[' || k == '"' { // a number could be the start of a longer one
			o.put(m.key, it.outline)
		}
	})
	return body, preamble, messages, nil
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
	for _, b := range m.Blocks {
		n := view.BlockTokens(b)
		if it.tokens += n; b.Kind == wire.Thinking {
			it.thinking += n
		}
	}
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
