package online

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/korean"

	"github.com/weir/weir"
	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/sandbox"
	"github.com/weir/weir/store"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

func serve(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

// use has an agent call the tool, with a user who approves only the URL approved.
func use(t *testing.T, tool agent.Tool, approved, input string, want ...string) (result agent.Result) {
	t.Helper()
	provider := serve(t, &weirtest.Provider{Script: weirtest.Sequence(weirtest.Reply{Calls: []weirtest.Call{{Name: tool.Name, Input: input}}})})
	a, err := agent.New(agent.Config{
		Model: agent.Model{Dialect: wire.Anthropic, Name: "m", BaseURL: provider}, Tools: []agent.Tool{tool},
		Engine: weir.Options{Store: &store.Memory{}, Logger: slog.New(slog.DiscardHandler)},
	})
	if err != nil {
		t.Fatal(err)
	}
	for e := range a.Run(t.Context(), wire.Block{Text: "Go."}) {
		switch e.Type {
		case agent.Approving:
			e.Answer(approved != "" && strings.Contains(e.Text, strings.TrimPrefix(approved, "http://")+" "))
		case agent.Called:
			result = *e.Result
		case agent.Stopped:
			if e.Stop != agent.Done {
				t.Errorf("stopped with %+v", e)
			}
		}
	}
	for _, part := range want {
		if !strings.Contains(result.Text, part) {
			t.Errorf("%s: %q is missing from:\n%.1500s", input, part, result.Text)
		}
	}
	return result
}

// Nothing is sent to these addresses.
func TestPrivateAddresses(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1": true, "::1": true, "10.1.2.3": true, "169.254.0.7": true, "100.64.0.1": true, "0.0.0.0": true,
		"::ffff:192.168.0.1": true, "fd00::1": true, "fe80::1%eth0": true, "64:ff9b::a00:1": true, "192.0.2.1": false, "2001:db8::1": false,
	} {
		if isPrivate(netip.MustParseAddr(address)) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
}

func site(t *testing.T) (url string, reachedOther *atomic.Bool) {
	reachedOther = &atomic.Bool{}
	other := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reachedOther.Store(true) }))
	mux := http.NewServeMux()
	page := func(path, kind, body string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", kind)
			_, _ = io.WriteString(w, strings.ReplaceAll(body, "QUERY", r.URL.Query().Get("q")))
		})
	}
	eucKR, _ := korean.EUCKR.NewEncoder().String(`<meta charset="euc-kr"><h1>수문</h1>`)
	page("/doc/a", "text/html", `<h1>Weir</h1><script>hidden()</script><a href="b">next</a><table><tr><th>x</th></tr><tr><td>1</td></tr></table>`+strings.Repeat(" ", 2000)+"수문")
	page("/korean", "text/html", eucKR)
	page("/data", "application/json", `{"name":"수문"}`)
	page("/zip", "application/zip", "PK\x03\x04\x00")
	page("/huge", "text/plain", strings.Repeat("a", largestPage+1))
	page("/form", "text/html; charset=utf-8", `<img src="`+other+`"><form action="/found"><input name="q"></form><button onclick="this.textContent='pressed'">press</button>`)
	page("/found", "text/html; charset=utf-8", "<p>You sought QUERY</p>")
	mux.Handle("/away", http.RedirectHandler(other, http.StatusFound))
	return serve(t, mux), reachedOther
}

func TestFetch(t *testing.T) {
	url, reachedOther := site(t)
	fetch, at := new(Guard).Fetch(), func(path string) string { return fmt.Sprintf(`{"url":%q}`, url+path) }
	use(t, fetch, "", at("/doc/a"), "needs the user's approval")
	if text := use(t, fetch, url, at("/doc/a"), "# Weir", "[next]("+url+"/doc/b)", "| x |", "수문").Text; strings.Contains(text, "hidden") {
		t.Errorf("a script is in %s", text)
	}
	for path, want := range map[string]string{
		"/korean": "# 수문", "/data": `{"name":"수문"}`, "/zip": "neither text nor an image", "/huge": "limit of 5 MB", "/none": "404", "/away": "needs the user's approval",
	} {
		use(t, fetch, "", at(path), want) // approved for the session
	}
	if use(t, fetch, "", `{"url":"file:///nowhere"}`, "unsupported protocol"); reachedOther.Load() {
		t.Error("a redirect reached another private address")
	}
}

func TestSearch(t *testing.T) {
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hit := fmt.Sprintf(`{"results":[{"title":%q,"url":"u","content":"key [%s]"}]}`, r.URL.Query().Get("q"), r.Header.Get("X-Subscription-Token"))
		if r.URL.Path != "/search" || r.URL.Query().Get("format") != "json" {
			hit = `{"web":` + strings.Replace(hit, "content", "description", 1) + `}`
		}
		_, _ = io.WriteString(w, hit)
	}))
	const query = `{"query":"수문 & format=html"}`
	use(t, Search(url, "dummy"), "", query, "1. 수문 & format=html", "key []")
	use(t, Search(url+"/res/v1/web/search", "dummy"), "", query, "key [dummy]")
	use(t, Search("", ""), "", query, "--search")
}

func TestBrowser(t *testing.T) {
	if _, err := findChromium(); err != nil {
		t.Skip(err)
	}
	url, reachedOther := site(t)
	workspace, outside := t.TempDir(), filepath.Join(t.TempDir(), "secret.txt")
	for path, text := range map[string]string{outside: "classified", filepath.Join(workspace, "내 page.html"): `<script>document.write(6*7)</script>`} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	b := new(Guard).Browser(sandbox.Policy{Workspace: workspace})
	defer b.Close()
	browser, open := b.Tool(), func(url string) string { return fmt.Sprintf(`{"action":"open","url":%q}`, url) }
	use(t, browser, "", open(url+"/form"), "needs the user's approval")
	use(t, browser, url, open(url+"/form"), `[data-w="1"] button press`)
	use(t, browser, "", `{"action":"click","selector":"[data-w=\"1\"]"}`, "pressed")
	use(t, browser, "", `{"action":"click","selector":"#none"}`, "nothing visible matches")
	use(t, browser, "", `{"action":"type","selector":"input","text":"수문\n"}`, "You sought 수문")
	if shot := use(t, browser, "", `{"action":"screenshot"}`); len(shot.Images) != 1 || !strings.HasPrefix(shot.Images[0].Data, "iVBOR") {
		t.Errorf("the screenshot is %+v", shot.Text)
	}
	use(t, browser, "", open("내 page.html"), "42")
	use(t, browser, "", open("file://"+outside), "nor a file in the workspace")
	if os.Symlink(outside, filepath.Join(workspace, "link.txt")) == nil {
		use(t, browser, "", open("link.txt"), "outside the workspace")
	}
	if reachedOther.Load() {
		t.Error("a page loaded an image from another private address")
	}
}
