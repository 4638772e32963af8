// Package sdks runs the providers' official SDKs through Weir.
package sdks

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/interop/rig"
	"github.com/weir/weir/store"
	"github.com/weir/weir/weirtest"
)

func TestMain(m *testing.M) { rig.Main(m) }

const ceiling = 12_000

// A setup is one API, used in one way by one user.
type setup struct {
	*rig.User
	t       *testing.T
	dialect weirtest.Dialect
	mode    string // "stream" or "whole"
}

// gateways gives, for each language, its agent behind a gateway to upstream.
var gateways = map[string]func(s setup, upstream string) rig.Client{
	"go": func(s setup, upstream string) rig.Client {
		return s.goClient(s.Serve(flags(upstream)...), http.DefaultTransport)
	},
	"python": func(s setup, upstream string) rig.Client {
		s.copy("python")
		return s.wrap(upstream, rig.Installed(s.t, "sdks", "venv/bin/python"), ".py")
	},
	"typescript": func(s setup, upstream string) rig.Client {
		s.copy("typescript")
		rig.Must(s.t, os.Symlink(rig.Installed(s.t, "sdks", "node_modules"), filepath.Join(s.Project, "node_modules")))
		return s.wrap(upstream, rig.Installed(s.t, "sdks", "node_modules/.bin/node"), ".ts")
	},
}

func flags(upstream string) []string {
	return []string{"--upstream", upstream, "--ceiling", fmt.Sprint(ceiling)}
}

func (s setup) copy(sources string) { rig.Must(s.t, os.CopyFS(s.Project, os.DirFS(sources))) }

// wrap leaves it to the SDK to find the gateway in its usual variable.
func (s setup) wrap(upstream, interpreter, extension string) rig.Client {
	return s.Weir(append(append([]string{"wrap"}, flags(upstream)...), "--", interpreter, "agent_"+string(s.dialect)+extension, s.mode)...)
}

func (s setup) goClient(url string, transport http.RoundTripper) rig.Client {
	a := &goAgent{url: url, dir: s.Project, http: &http.Client{Transport: transport}, stream: s.mode == "stream"}
	return a.client(s.t.Context(), s.dialect)
}

// each runs a test for every API, streamed and not.
func each(t *testing.T, prefix string, test func(*testing.T, setup)) {
	for _, dialect := range []weirtest.Dialect{weirtest.Anthropic, weirtest.Responses, weirtest.Chat, weirtest.Gemini} {
		for _, mode := range []string{"stream", "whole"} {
			t.Run(fmt.Sprint(prefix, dialect, "/", mode), func(t *testing.T) {
				t.Parallel()
				test(t, setup{rig.NewUser(t), t, dialect, mode})
			})
		}
	}
}

// converse has the client read notes, two at a time, through several cuts. It
// returns the tokens that the provider billed, which the client must have seen too.
func (s setup) converse(m *rig.Model, client rig.Client) (billed int) {
	const steps = 32
	m.Start(client)
	for step := range steps {
		var calls []weirtest.Call
		var texts []string
		for _, side := range []string{"left", "right"} {
			path := fmt.Sprintf("notes/%s-%d.txt", side, step)
			text := strings.Repeat(fmt.Sprintf("Gauge %d on the %s bank reads \"높음\" <at dawn> & at dusk.\n", step, side), 40)
			s.Write(path, text)
			calls, texts = append(calls, weirtest.Use("read", readInput{path})), append(texts, fmt.Sprintf("Gauge %d on the %s", step, side))
		}
		rig.Want(s.t, m.Use(calls...), texts...)
	}
	if m.Request.Dialect != s.dialect || m.Request.Stream != (s.mode == "stream") {
		s.t.Errorf("the client spoke %s, streamed: %v", m.Request.Dialect, m.Request.Stream)
	}
	rig.Want(s.t, m.Request.Text(), system, prompt)
	output := m.Finish("All read.")
	m.WantSteady(3)

	seen := 0
	for line := range strings.Lines(output) {
		var n int
		if _, err := fmt.Sscanf(line, "tokens %d", &n); err == nil {
			seen += n
		}
	}
	totals := m.Provider.Totals()
	if billed = totals.Usage.Prompt() + totals.Usage.Output; seen != billed || totals.Peak > ceiling {
		s.t.Errorf("the provider billed %d tokens with a peak of %d, and the client saw %d:\n%s", billed, totals.Peak, seen, output)
	}
	return billed
}

func TestGateway(t *testing.T) {
	for language, gateway := range gateways {
		each(t, language+"/", func(t *testing.T, s setup) {
			m := rig.NewModel(t)
			s.converse(m, gateway(s, m.URL))
			want := rig.Conversation{Requests: m.Requests, Cuts: m.Cuts, Peak: m.Provider.Totals().Peak}
			if got := s.Conversations(); len(got) != 1 || got[0] != want {
				t.Errorf("Weir logged %+v, and the provider saw %+v", got, want)
			}
		})
	}
}

func TestTransport(t *testing.T) {
	each(t, "", func(t *testing.T, s setup) {
		var accounted atomic.Int64
		transport, err := weir.NewTransport(nil, weir.Options{
			Store: store.Folder(t.TempDir()), Ceiling: ceiling, Logger: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
			OnRequest: func(a weir.Account) { accounted.Add(int64(a.Usage.Input + a.Usage.Output)) },
		})
		rig.Must(t, err)
		m := rig.NewModel(t)
		if billed := s.converse(m, s.goClient(m.URL, transport)); int64(billed) != accounted.Load() {
			t.Errorf("the provider billed %d tokens, and Weir accounted for %d", billed, accounted.Load())
		}
	})
}

func TestUpstreamFailure(t *testing.T) {
	broken := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(broken.Close)
	for language, gateway := range gateways {
		each(t, language+"/", func(t *testing.T, s setup) {
			output, err := gateway(s, broken.URL)()
			rig.Want(t, output, "status 502 Weir got no answer from the upstream "+broken.Listener.Addr().String())
			rig.Must(t, err)
		})
	}
}
