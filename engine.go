package weir

import (
	"crypto/sha256"
	"encoding/hex"
	"hash/maphash"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/weir/weir/models"
	"github.com/weir/weir/store"
)

// An engine is what conversations share: the options, and caches of what the
// store and the requests would give again.
type engine struct {
	Options
	outlines outlines
	threads  *lru.Cache[string, *thread]
	// ledgers are megabytes each and needed only at a cut, so fewer are kept.
	ledgers *lru.Cache[*thread, ledger]
	links   *lru.Cache[string, string]
	known   *lru.Cache[string, models.Model]
}

func newEngine(o Options) (*engine, error) {
	o, err := o.withDefaults()
	if err != nil {
		return nil, err
	}
	return &engine{
		Options: o, outlines: outlines{seed: maphash.MakeSeed()},
		threads: cache[string, *thread](2048), ledgers: cache[*thread, ledger](16),
		links: cache[string, string](8192), known: cache[string, models.Model](256),
	}, nil
}

func cache[K comparable, V any](size int) *lru.Cache[K, V] {
	c, _ := lru.New[K, V](size) // fails only for a size below 1
	return c
}

func (e *engine) open(id string) *thread {
	t, ok := e.threads.Get(id)
	if !ok {
		t = &thread{store: e.Store, ref: store.Ref{Project: e.Project, ID: id}}
		if other, raced, _ := e.threads.PeekOrAdd(id, t); raced {
			return other
		}
	}
	return t
}

// model returns what is known of a model, with any window learned from its errors.
func (e *engine) model(name string) models.Model {
	m, ok := e.known.Get(name)
	if !ok {
		if m = e.Models.Lookup(name); e.Window > 0 {
			m.Window = e.Window
		}
		e.known.Add(name, m)
	}
	return m
}

// sum is the hash from which all ids are cut.
type sum [16]byte

func hashOf(parts ...[]byte) sum {
	var buffer [256]byte
	joined := buffer[:0]
	for _, p := range parts {
		joined = append(joined, p...)
	}
	whole := sha256.Sum256(joined)
	return sum(whole[:len(sum{})])
}

func parseSum(text string) (s sum) {
	b, _ := hex.DecodeString(text) // a damaged id matches no turn, which is reported
	copy(s[:], b)
	return s
}

func (s sum) String() string { return hex.EncodeToString(s[:]) }

// short is enough to tell the turns of one conversation apart.
func (s sum) short() string { return s.String()[:10] }
