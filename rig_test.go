package weir_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/gateway"
	"github.com/weir/weir/internal/scripted"
	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

var dialects = []*wire.Dialect{wire.Anthropic, wire.Responses, wire.Chat, wire.Gemini}

func inEachDialect(t *testing.T, test func(*testing.T, *wire.Dialect)) {
	for _, d := range dialects {
		t.Run(d.Name, func(t *testing.T) {
			t.Parallel()
			test(t, d)
		})
	}
}

// tb is what testing and rapid have in common.
type tb interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// A rig is the strict provider behind a gateway that can be restarted.
type rig struct {
	t        tb
	options  weir.Options
	provider *weirtest.Provider
	upstream string
	url      string
	dir      string
	mayDrop  bool // reasoning, silently
	handler  atomic.Pointer[http.Handler]
	clock    atomic.Int64
	ids      atomic.Int64
	scripts  sync.Map // by the X-Exchange header

	mu       sync.Mutex
	accounts []weir.Account
	log      bytes.Buffer
}

// newRig has a low ceiling, so that short tests cut often.
func newRig(t tb, change ...func(*rig)) *rig {
	dir, err := os.MkdirTemp("", "weir")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	r := &rig{t: t, dir: filepath.Join(dir, "store")}
	now := func() time.Time { return time.Unix(1_800_000_000+r.clock.Load(), 0) }
	r.provider = &weirtest.Provider{Now: now, Script: func(request *weirtest.Request) weirtest.Reply {
		if script, ok := r.scripts.Load(request.Header.Get("X-Exchange")); ok {
			return script.(func(*weirtest.Request) weirtest.Reply)(request)
		}
		return weirtest.Reply{}
	}}
	r.options = weir.Options{
		Store: store.Folder(r.dir), Recall: weir.RecallFiles, Ceiling: 8000, Now: now,
		Logger: slog.New(slog.NewTextHandler(r, nil)),
		OnRequest: func(a weir.Account) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.accounts = append(r.accounts, a)
		},
	}
	for _, c := range change {
		c(r)
	}
	r.upstream = cmp.Or(r.upstream, serve(t, r.provider))
	r.restart()
	r.url = serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { (*r.handler.Load()).ServeHTTP(w, request) }))
	return r
}

func defaults(r *rig) { r.options.Ceiling = 0 }

func serve(t tb, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func (r *rig) gateway() http.Handler {
	h, err := gateway.New(gateway.Everywhere(r.upstream), r.options)
	check(r.t, err)
	return h
}

// restart loses all that the gateway held in memory.
func (r *rig) restart() { r.handler.Store(new(r.gateway())) }

func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (r *rig) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

func (r *rig) account() weir.Account {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.accounts[len(r.accounts)-1]
}

func (r *rig) cuts() (n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.accounts {
		if a.Cut != view.NoCut {
			n++
		}
	}
	return n
}

// files returns the text of each file under dir.
func files(t tb, dir string) map[string]string {
	all := map[string]string{}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			all[path] = string(data)
		}
		return err
	}))
	return all
}

func (r *rig) logPath() string {
	paths, err := filepath.Glob(filepath.Join(r.dir, "*", r.account().Conversation, "log.jsonl"))
	if err != nil || len(paths) != 1 {
		r.t.Fatalf("logs: %v, %v", paths, err)
	}
	return paths[0]
}

// An agent is a client of the rig, whose model says what the test tells it to.
type agent struct {
	*scripted.Client
	rig *rig
	// got and before are its last two requests, as the provider got them.
	got, before *weirtest.Request
}

func (r *rig) agent(d *wire.Dialect, opening string) *agent {
	model := map[*wire.Dialect]string{wire.Anthropic: "claude-opus-5-5", wire.Responses: "gpt-6.2-sol", wire.Chat: "gpt-6-luna", wire.Gemini: "gemini-4-neon"}[d]
	a := &agent{rig: r, Client: &scripted.Client{URL: r.url, Dialect: d, Header: http.Header{}, Request: wire.Request{
		Model: model, System: "You are a careful engineer. " + filler(0, 600),
		Tools: []wire.Tool{{Name: "Bash", Schema: []byte(`{"type":"object"}`)}, {Name: "Read", Schema: []byte(`{"type":"object"}`)}},
	}}}
	return a.say(opening)
}

func (a *agent) fork() *agent {
	fork := &agent{Client: a.Fork(), rig: a.rig, got: a.got}
	fork.Header = a.Header.Clone()
	return fork
}

func (a *agent) say(text string) *agent {
	// Gemini's roles must alternate, and a turn of results can take text too.
	if last := len(a.History) - 1; a.Dialect == wire.Gemini && last >= 0 {
		if m := a.Dialect.Decode(a.History[last]); m.Role == wire.User {
			a.History = a.History[:last:last]
			a.Add(m.With(append(m.Blocks, wire.Block{Text: text})))
			return a
		}
	}
	a.Add(wire.Say(wire.User, text))
	return a
}

// expect has the provider give a reply to this agent's next request.
func (a *agent) expect(reply weirtest.Reply) {
	id := fmt.Sprint(a.rig.ids.Add(1))
	a.Header.Set("X-Exchange", id)
	a.rig.scripts.Store(id, func(request *weirtest.Request) weirtest.Reply {
		a.before, a.got = a.got, request
		return reply
	})
}

// A use is a call and what it returns.
type use struct {
	weirtest.Call
	result string
	failed bool
}

func bash(command, result string) use {
	return use{Call: weirtest.Use("Bash", map[string]string{"command": command}), result: result}
}

func (a *agent) try(text string, uses ...use) error {
	reply := weirtest.Reply{Thinking: "Let me see.", Text: text}
	for _, u := range uses {
		reply.Calls = append(reply.Calls, u.Call)
	}
	a.expect(reply)
	calls, _, err := a.Ask(context.Background())
	if err != nil {
		return err
	}
	m := wire.Message{Role: wire.User}
	for i, call := range calls {
		b := wire.Answer(call, uses[i].result)
		b.IsError = uses[i].failed
		m.Blocks = append(m.Blocks, b)
	}
	a.Add(m)
	if a.got.Dropped > 0 && !a.rig.mayDrop {
		return fmt.Errorf("the provider dropped %d reasoning items", a.got.Dropped)
	}
	return nil
}

// step sends the history, and adds the model's reply and its results.
func (a *agent) step(text string, uses ...use) *agent {
	a.rig.t.Helper()
	check(a.rig.t, a.try(text, uses...))
	return a
}

// work takes steps of about 1,000 tokens each.
func (a *agent) work(steps int) *agent {
	a.rig.t.Helper()
	for range steps {
		n := int(a.rig.ids.Add(1))
		a.step("", bash(fmt.Sprint("make part", n), filler(n, 1000)))
	}
	return a
}

// workUntil works until there have been this many more cuts.
func (a *agent) workUntil(cuts int) *agent {
	a.rig.t.Helper()
	for i, goal := 0, a.rig.cuts()+cuts; a.rig.cuts() < goal; i++ {
		if a.work(1); i > 100*cuts {
			a.rig.t.Fatalf("no cut after %d steps", i)
		}
	}
	return a
}

// An answer is a response whose body has been read.
type answer struct {
	StatusCode int
	Header     http.Header
}

// post sends a body as it is.
func (a *agent) post(body []byte) (answer, string) {
	a.rig.t.Helper()
	response, err := a.Post(context.Background(), body)
	check(a.rig.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(a.rig.t, err)
	return answer{response.StatusCode, response.Header}, string(text)
}

func (a *agent) body() []byte {
	body, err := a.Body()
	check(a.rig.t, err)
	return body
}

// continues reports whether the last request extended the one before.
func (a *agent) continues() bool { return a.got.Extends(a.before) }

// spoken returns what the last view gives as the user's own words.
func (a *agent) spoken() string {
	var b strings.Builder
	for _, block := range a.got.All(weirtest.Text) {
		switch {
		case block.Role != weirtest.User:
		case !strings.Contains(block.Text, "<weir-") && !strings.HasPrefix(block.Text, "Weir, a context"):
			b.WriteString(block.Text + "\n")
		default:
			opening, _, merged := strings.Cut(block.Text, "Weir, a context")
			if merged {
				b.WriteString(opening)
			}
			for _, part := range strings.Split(block.Text, "<weir-user ")[1:] {
				words, _, _ := strings.Cut(part, "</weir-user>")
				b.WriteString(words)
			}
		}
	}
	return b.String()
}

// filler returns about n tokens of lines that no other seed gives.
func filler(seed, n int) string {
	words := strings.Fields("the river holds steady level water stone gate flow over under bank reed fish mill wheel turn slow deep cold")
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	var b strings.Builder
	fmt.Fprintf(&b, "output %d:\n", seed)
	for i := range n {
		b.WriteString(words[random.IntN(len(words))])
		b.WriteByte("           \n"[i%12])
	}
	return b.String()
}

func check(t tb, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// inOrder fails unless text holds each of parts, after the one before.
func inOrder(t tb, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%.200q is missing, or out of order, in:\n%.6000s", part, text)
		}
	}
}

func lacks(t tb, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if i := strings.Index(text, part); i >= 0 {
			t.Fatalf("found %.200q in:\n%.1000s", part, text[max(0, i-400):])
		}
	}
}
