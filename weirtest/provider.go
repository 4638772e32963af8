package weirtest

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// A Provider checks, prices and answers requests in all four dialects. The zero
// value says "OK" to every valid request. It is safe for concurrent use; set
// its fields before the first request. Unless Record is set, its memory is
// bounded.
type Provider struct {
	// Script chooses the reply to each valid request, except those that only
	// count tokens. Calls never overlap, so a script needs no lock, and should
	// wait through Reply.Latency or Reply.Hold and not by blocking.
	Script func(*Request) Reply
	// Window is the largest prompt in tokens, by default 1,000,000.
	Window int
	// Scale is the model's tokens for each o200k token, by default 1.
	Scale float64
	// MinCached replaces the dialect's minimum for a cached prefix, in tokens.
	MinCached int
	// NoBinding behaves like older models, whose thinking stays valid after its
	// prefix changes. With thinking enabled, Anthropic's replies then always open
	// with a thinking block, and an open tool turn must keep its first.
	NoBinding bool
	// Record keeps every request, body and all, for Requests.
	Record bool
	// Now is the cache's clock, by default time.Now.
	Now func() time.Time

	setup  sync.Once
	counts *lru.Cache[digest, int]
	cache  *lru.Cache[digest, entry]
	held   *lru.Cache[string, []Block] // stored responses, with their history

	scripting sync.Mutex
	serial    int

	mu       sync.Mutex
	totals   Totals
	requests []*Request
}

// Totals sums up a [Provider]'s traffic. A request is in it before the client
// sees the response.
type Totals struct {
	// Requests counts everything sent to a known endpoint.
	Requests int
	// Rejected counts the requests that were refused, leaving out scripted
	// errors. Rejections holds the first 100 reasons.
	Rejected   int
	Rejections []string
	// Dropped sums Request.Dropped over the answered requests.
	Dropped int
	// Peak is the largest answered prompt, in tokens.
	Peak  int
	Usage Usage
}

const (
	defaultWindow = 1_000_000
	maxRejections = 100
	maxDigests    = 1 << 17
	maxHeld       = 128
)

// A face is one dialect's side of one exchange.
type face interface {
	rules() rules
	// read checks the credentials and the body, and fills in r's prompt.
	read(hr *http.Request, r *Request) *Error
	tooLong(tokens, window int) *Error
	// counted is the body of the counting endpoint's response.
	counted(tokens int) any
	// render returns the reply as one body and as a stream.
	render(r *Request, a *answer) (any, []event)
	failure(e *Error) any
	// interruption is the event that ends a stream after sent events.
	interruption(e *Error, sent int) event
}

// rules are the constants in which dialects differ.
type rules struct {
	callPrefix string
	minCached  int
	lookBack   int // positions searched from each breakpoint; 0 for all
	freeWrites bool
}

// Totals returns the totals so far.
func (p *Provider) Totals() Totals {
	p.mu.Lock()
	defer p.mu.Unlock()
	totals := p.totals
	totals.Rejections = slices.Clone(totals.Rejections)
	return totals
}

// Requests returns every request so far, refused ones too, if Record is set.
func (p *Provider) Requests() []*Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, hr *http.Request) {
	p.setup.Do(func() {
		p.counts = newLRU[digest, int](maxDigests)
		p.cache = newLRU[digest, entry](maxDigests)
		p.held = newLRU[string, []Block](maxHeld)
	})
	if strings.EqualFold(hr.Header.Get("Upgrade"), "websocket") {
		http.Error(w, "WebSockets are not supported", http.StatusUpgradeRequired)
		return
	}
	r := &Request{Header: hr.Header.Clone(), path: hr.URL.Path}
	f := p.route(r)
	if f == nil {
		http.NotFound(w, hr)
		return
	}
	gone := make(chan struct{})
	r.Disconnected = gone
	finish := context.AfterFunc(hr.Context(), func() { close(gone) })
	defer finish()
	out := &sender{w: w, face: f, gone: gone, finish: finish}

	r.Rejection = p.admit(f, hr, r)
	switch {
	case r.Rejection != nil:
		p.tally(r, false)
		out.fail(r.Rejection)
	case r.Counting:
		p.tally(r, false)
		out.whole(http.StatusOK, f.counted(r.Usage.Prompt()))
	default:
		p.respond(out, r)
	}
}

// route picks the face for r's path, or nil.
func (p *Provider) route(r *Request) face {
	at := func(counting string, others ...string) bool {
		r.Counting = counting != "" && strings.HasSuffix(r.path, counting)
		return r.Counting || slices.ContainsFunc(others, func(s string) bool { return strings.HasSuffix(r.path, s) })
	}
	switch {
	case at("/v1/messages/count_tokens", "/v1/messages"):
		r.Dialect = Anthropic
		return &anthropic{noBinding: p.NoBinding}
	case at("/responses/input_tokens", "/responses"):
		r.Dialect = Responses
		return &responses{noBinding: p.NoBinding, held: p.held}
	case at("", "/chat/completions"):
		r.Dialect = Chat
		return &chat{}
	case at(":countTokens", ":generateContent", ":streamGenerateContent"):
		r.Dialect = Gemini
		return &gemini{}
	}
	return nil
}

// admit reads, checks and measures a request.
func (p *Provider) admit(f face, hr *http.Request, r *Request) (e *Error) {
	if hr.Method != http.MethodPost {
		return &Error{Status: http.StatusMethodNotAllowed}
	}
	if r.Body, e = readBody(hr); e != nil {
		return e
	}
	if e = f.read(hr, r); e != nil {
		return e
	}
	p.measure(r)
	if window := cmp.Or(p.Window, defaultWindow); !r.Counting && r.Usage.Prompt() > window {
		return f.tooLong(r.Usage.Prompt(), window)
	}
	return nil
}

// respond runs the script and sends its reply.
func (p *Provider) respond(out *sender, r *Request) {
	rules := out.face.rules()
	entries := p.price(r, rules)
	reply, serial := p.script(r)
	waited := out.sleep(reply.Latency)
	if !waited || reply.Error != nil {
		p.tally(r, false)
		if waited {
			out.fail(reply.Error)
		}
		return
	}
	a := p.complete(r, reply, serial, rules.callPrefix)
	p.remember(entries)
	p.tally(r, true)
	out.reply(r, a)
}

func (p *Provider) script(r *Request) (reply Reply, serial int) {
	p.scripting.Lock()
	defer p.scripting.Unlock()
	if p.Script != nil {
		reply = p.Script(r)
	}
	p.serial++
	return reply, p.serial
}

func (p *Provider) tally(r *Request, answered bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Record {
		p.requests = append(p.requests, r)
	}
	t := &p.totals
	t.Requests++
	if r.Rejection != nil {
		if t.Rejected++; t.Rejected <= maxRejections {
			t.Rejections = append(t.Rejections, r.Rejection.Error())
		}
	}
	if !answered {
		return
	}
	t.Dropped += r.Dropped
	t.Peak = max(t.Peak, r.Usage.Prompt())
	t.Usage.add(r.Usage)
}

func (p *Provider) now() time.Time {
	if p.Now != nil {
		return p.Now()
	}
	return time.Now()
}

func newLRU[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // fails only for a size below 1
	return cache
}
