package rig

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/weir/weir/weirtest"
)

// patience is how long a client may take over one step, its start included.
const patience = 2 * time.Minute

// A Model lets a test answer a client's requests one by one, behind the checks
// of a [weirtest.Provider]. Like a real model, it knows only what it is sent.
type Model struct {
	URL      string
	Provider *weirtest.Provider
	// Aside, if set, answers the requests that belong to another conversation,
	// such as a subagent's, and returns nil for the rest.
	Aside func(*weirtest.Request) *weirtest.Reply

	// Request is the latest request, and Digest is what Weir wrote into it.
	Request *weirtest.Request
	Digest  Digest

	Requests, Calls, Cuts int
	// Breaks describes each request that neither extended the last nor was a cut.
	Breaks []string
	// Excused is how many refused requests the client is known to cause by itself.
	Excused int

	t        *testing.T
	requests chan *weirtest.Request
	replies  chan weirtest.Reply
	exited   chan struct{}
	output   string
	err      error
}

// NewModel starts a provider that lasts as long as the test.
func NewModel(t *testing.T) *Model {
	m := &Model{t: t, requests: make(chan *weirtest.Request), replies: make(chan weirtest.Reply)}
	m.Provider = &weirtest.Provider{Script: m.script}
	server := httptest.NewServer(m.Provider)
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

func (m *Model) script(r *weirtest.Request) weirtest.Reply {
	if m.Aside != nil {
		if reply := m.Aside(r); reply != nil {
			return *reply
		}
	}
	if len(r.Tools) == 0 { // a title, or a question of the client's own, which may need JSON
		return weirtest.Reply{Text: `{"answer":"none"}`}
	}
	for requests := m.requests; ; requests = nil {
		select {
		case requests <- r:
		case reply := <-m.replies:
			return reply
		case <-m.t.Context().Done():
			return weirtest.Reply{}
		}
	}
}

// Start runs a client, and waits for its first request.
func (m *Model) Start(client Client) {
	m.t.Helper()
	exited := make(chan struct{})
	m.exited = exited
	m.t.Cleanup(func() { <-exited })
	go func() {
		defer close(exited)
		m.output, m.err = client()
	}()
	m.await()
}

// Forget expects the next request to start a new history.
func (m *Model) Forget() { m.Request, m.Digest = nil, "" }

// Use thinks, makes calls, and returns all that came back from them.
func (m *Model) Use(calls ...weirtest.Call) (results string) {
	m.t.Helper()
	m.Calls += len(calls)
	m.Say("", calls...)
	got := m.Request.Results()
	if len(got) != len(calls) {
		m.t.Fatalf("request %d has %d results for %d calls", m.Requests, len(got), len(calls))
	}
	for _, result := range got {
		results += result.Text + "\n"
	}
	return results
}

// Say replies, and waits for the next request.
func (m *Model) Say(text string, calls ...weirtest.Call) {
	m.t.Helper()
	m.reply(text, calls)
	m.await()
}

// Finish gives the last reply, and returns the client's output once it has
// exited. The provider must have refused only what is excused, and dropped no
// reasoning.
func (m *Model) Finish(text string) string {
	m.t.Helper()
	m.reply(text, nil)
	if r := m.next(); r != nil {
		m.t.Fatalf("the client asks again after the last reply: %s", r.Prompt())
	}
	if totals := m.Provider.Totals(); m.err != nil || totals.Rejected != m.Excused || totals.Dropped > 0 {
		m.t.Fatalf("exit: %v; dropped reasoning: %d; refused: %q\n%s", m.err, totals.Dropped, totals.Rejections, m.lastOutput())
	}
	return m.output
}

// WantSteady requires at least so many cuts, and no other change to what was sent.
func (m *Model) WantSteady(cuts int) {
	m.t.Helper()
	totals := m.Provider.Totals()
	m.t.Logf("%d calls, %d requests, %d cuts, peak %d tokens, %d%% of input from the cache",
		m.Calls, m.Requests, m.Cuts, totals.Peak, 100*totals.Usage.CacheRead/totals.Usage.Prompt())
	if m.Cuts < cuts {
		m.t.Errorf("%d cuts, want at least %d", m.Cuts, cuts)
	}
	if len(m.Breaks) > 0 {
		m.t.Errorf("%d requests rewrote the history without a cut; the first was %s", len(m.Breaks), m.Breaks[0])
	}
}

func (m *Model) lastOutput() string { return m.output[max(0, len(m.output)-2000):] }

func (m *Model) reply(text string, calls []weirtest.Call) {
	m.replies <- weirtest.Reply{Thinking: fmt.Sprintf("Thinking about request %d.", m.Requests), Text: text, Calls: calls}
}

// next returns the next request, or nil if the client exits first.
func (m *Model) next() *weirtest.Request {
	m.t.Helper()
	select {
	case r := <-m.requests:
		return r
	case <-m.exited:
	case <-time.After(patience):
		m.t.Fatalf("the client is silent after request %d; refused: %q", m.Requests, m.Provider.Totals().Rejections)
	}
	return nil
}

func (m *Model) await() {
	m.t.Helper()
	r := m.next()
	if r == nil {
		m.t.Fatalf("the client exited (%v) after request %d; refused: %q\n%s", m.err, m.Requests, m.Provider.Totals().Rejections, m.lastOutput())
	}
	m.Requests++
	switch digest := digestOf(r); {
	case digest != m.Digest && digest.hidden() > m.Digest.hidden():
		m.Cuts++
		m.Digest = digest
		m.keep("cut", r)
	case m.Request != nil && !r.Extends(m.Request):
		m.Breaks = append(m.Breaks, fmt.Sprintf("request %d: %s", m.Requests, difference(r, m.Request)))
		m.keep("break", r)
	}
	m.Request = r
}

// keep saves a request as text, for `go test -artifacts`.
func (m *Model) keep(why string, r *weirtest.Request) {
	Must(m.t, os.WriteFile(filepath.Join(m.t.ArtifactDir(), fmt.Sprintf("%s-%03d-%s.txt", filepath.Base(m.t.Name()), m.Requests, why)), []byte(r.Text()), 0o600))
}
