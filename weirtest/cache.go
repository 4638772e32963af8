package weirtest

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/weir/weir/tokens"
)

const (
	blockTokens = 4 // the framing of a block
	mediaTokens = 1500
)

// A prefix is the prompt up to the end of one block.
type prefix struct {
	key    digest
	tokens int
	// position numbers the steps of the look-back, in which a run of calls or
	// of results is one.
	position int
}

// An entry is a prefix in the prompt cache.
type entry struct {
	key      digest
	lifetime time.Duration
	used     time.Time
}

func (p *Provider) count(text string) int {
	return int(math.Round(float64(tokens.Count(text)) * cmp.Or(p.Scale, 1)))
}

// measure counts r's blocks, each only the first time that p sees it, and bills
// them all as uncached input.
func (p *Provider) measure(r *Request) {
	end := prefix{key: hash(string(r.Dialect), r.Model, r.cacheKey)}
	r.prefixes = make([]prefix, len(r.Blocks))
	for i := range r.Blocks {
		b := &r.Blocks[i]
		var known bool
		if b.Tokens, known = p.counts.Get(b.digest()); !known {
			b.Tokens = blockTokens + p.count(b.Text) + b.media*mediaTokens
			p.counts.Add(b.digest(), b.Tokens)
		}
		end.key = hash(string(end.key), string(b.digest()))
		end.tokens += b.Tokens
		if i == 0 || b.Kind != r.Blocks[i-1].Kind || (b.Kind != ToolCall && b.Kind != ToolResult) {
			end.position++
		}
		r.prefixes[i] = end
	}
	r.Usage.Input = end.tokens
}

// price splits r's input into reads, writes and the rest. It returns the entries
// that answering r writes or refreshes.
func (p *Provider) price(r *Request, rules rules) []entry {
	var (
		entries                 []entry
		now                     = p.now()
		read, written, longTerm int // each a length of prefix, in tokens
		nextMark                = math.MaxInt
	)
	for i, at := range slices.Backward(r.prefixes) {
		if marks := r.Blocks[i].marks; len(marks) > 0 && at.tokens >= cmp.Or(p.MinCached, rules.minCached) {
			lifetime := slices.Max(marks)
			entries = append(entries, entry{at.key, lifetime, now})
			nextMark, written = at.position, max(written, at.tokens)
			if lifetime == time.Hour {
				longTerm = max(longTerm, at.tokens)
			}
		}
		if read > 0 || written == 0 || (rules.lookBack > 0 && nextMark-at.position >= rules.lookBack) {
			continue
		}
		if hit, ok := p.cache.Peek(at.key); ok && now.Sub(hit.used) < hit.lifetime {
			read = at.tokens
			entries = append(entries, entry{at.key, hit.lifetime, now})
		}
	}
	r.Usage.CacheRead = read
	if !rules.freeWrites {
		r.Usage.CacheWrite, r.Usage.CacheWrite1h = written-read, max(0, longTerm-read)
	}
	r.Usage.Input -= r.Usage.CacheRead + r.Usage.CacheWrite
	return entries
}

// remember caches what answering a request writes.
func (p *Provider) remember(entries []entry) {
	for _, e := range entries {
		p.cache.Add(e.key, e)
	}
}
