package weirtest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/weirtest"
)

const (
	messagesPath  = "/v1/messages"
	responsesPath = "/v1/responses"
	chatPath      = "/v1/chat/completions"
	geminiPath    = "/v1beta/models/m:generateContent"
)

// An endpoint builds a dialect's request from the user's turns alone.
type endpoint struct {
	dialect          weirtest.Dialect
	path, streamPath string
	format, turn     string
	last             string // in the last event of a whole stream
}

var endpoints = []endpoint{
	{weirtest.Anthropic, messagesPath, messagesPath, `{"model":"m","max_tokens":9,"cache_control":{},"stream":%t,"messages":[%s]}`, `{"role":"user","content":%q}`, "message_stop"},
	{weirtest.Responses, responsesPath, responsesPath, `{"model":"m","stream":%t,"input":[%s]}`, `{"role":"user","content":%q}`, "response.completed"},
	{weirtest.Chat, chatPath, chatPath, `{"model":"m","stream":%t,"messages":[%s]}`, `{"role":"user","content":%q}`, "[DONE]"},
	{weirtest.Gemini, geminiPath, "/v1beta/models/m:streamGenerateContent?alt=sse", `{"unknown":%t,"contents":[%s]}`, `{"role":"user","parts":[{"text":%q}]}`, "STOP"},
}

func (e endpoint) body(stream bool, texts ...string) string {
	var turns []string
	for _, text := range texts {
		turns = append(turns, fmt.Sprintf(e.turn, text))
	}
	return fmt.Sprintf(e.format, stream, join(turns...))
}

func eachEndpoint(t *testing.T, test func(*testing.T, endpoint)) {
	for _, e := range endpoints {
		t.Run(string(e.dialect), func(t *testing.T) { test(t, e) })
	}
}

func join(values ...string) string { return strings.Join(values, ",") }

// words returns a text of n tokens.
func words(n int) string { return strings.Repeat(" word", n) }

func request(url, body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, url, strings.NewReader(body))
	r.RequestURI = ""
	r.Header.Set("Authorization", "Bearer dummy")
	r.Header.Set("Anthropic-Version", "2023-06-01")
	r.Header.Set("Anthropic-Beta", "thinking-binding-controls-2026-08-01")
	return r
}

func serve(p *weirtest.Provider, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	p.ServeHTTP(w, r)
	return w
}

func post(p *weirtest.Provider, path, body string) *httptest.ResponseRecorder {
	return serve(p, request(path, body))
}

func expect(t *testing.T, w *httptest.ResponseRecorder, status int, fragments ...string) {
	t.Helper()
	if w.Code != status {
		t.Fatalf("status %d, want %d: %s", w.Code, status, w.Body)
	}
	for _, fragment := range fragments {
		if !strings.Contains(w.Body.String(), fragment) {
			t.Errorf("response lacks %s: %s", fragment, w.Body)
		}
	}
}

// A verdict is a body and part of the 400 that it earns, or "" if it is valid.
type verdict struct{ name, body, want string }

func judge(t *testing.T, p *weirtest.Provider, path string, cases []verdict) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			status := http.StatusOK
			if c.want != "" {
				status = http.StatusBadRequest
			}
			expect(t, post(p, path, c.body), status, c.want)
		})
	}
}

// items returns the elements of an array at the top of a successful response.
func items(t *testing.T, w *httptest.ResponseRecorder, name string) []string {
	t.Helper()
	expect(t, w, http.StatusOK)
	var list []string
	for _, item := range field[[]jsontext.Value](t, w.Body.String(), name) {
		list = append(list, string(item))
	}
	return list
}

func field[T any](t *testing.T, object, name string) (value T) {
	t.Helper()
	var fields map[string]jsontext.Value
	if err := json.Unmarshal([]byte(object), &fields); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(fields[name], &value); err != nil {
		t.Fatalf("%s of %s: %v", name, object, err)
	}
	return value
}

func always(reply weirtest.Reply) *weirtest.Provider {
	return &weirtest.Provider{Record: true, Script: func(*weirtest.Request) weirtest.Reply { return reply }}
}

func last(p *weirtest.Provider) *weirtest.Request {
	all := p.Requests()
	return all[len(all)-1]
}

var thinksAndCalls = weirtest.Reply{Thinking: "hmm", Calls: []weirtest.Call{{Name: "ls", ID: "a"}}}
