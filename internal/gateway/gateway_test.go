package gateway

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/store"
)

func request(method, target string, headers ...string) *http.Request {
	r := httptest.NewRequest(method, "http://127.0.0.1:8484"+target, strings.NewReader(`{"messages":[]}`))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return r
}

// Only URLs are compared: nothing is sent to them.
func TestCredentialsGoToTheirOwnProvider(t *testing.T) {
	own := Upstreams{Anthropic: "http://127.0.0.1:1/a/"}
	for _, c := range []struct {
		up   Upstreams
		r    *http.Request
		want string
	}{
		{Upstreams{}, request("POST", "/v1/messages?beta=true"), "https://api.anthropic.com/v1/messages?beta=true"},
		{Upstreams{}, request("GET", "/v1/models", "Authorization", "Bearer sk-ant-oat"), "https://api.anthropic.com/v1/models"},
		{Upstreams{}, request("GET", "/v1/models", "Authorization", "Bearer sk-x"), "https://api.openai.com/v1/models"},
		{Upstreams{}, request("POST", "/v1/chat/completions", "Authorization", "Bearer sk-ant-x"), "https://api.anthropic.com/v1/chat/completions"},
		{Upstreams{}, request("POST", "/v1/responses", "ChatGPT-Account-ID", "1"), "https://chatgpt.com/backend-api/codex/responses"},
		{Upstreams{}, request("POST", "/v1beta/openai/chat/completions", "Authorization", "Bearer x"), "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions"},
		{Upstreams{}, request("GET", "/v1/models?key=x&a;b"), "https://generativelanguage.googleapis.com/v1/models?key=x&a;b"},
		{own, request("GET", "/api/a%2Fb", "Authorization", "Bearer theirs"), "http://127.0.0.1:1/a/api/a%2Fb"},
		{own, request("POST", "/messages"), "http://127.0.0.1:1/a/messages"},
		{Everywhere("http://127.0.0.1:1/v1?v=2"), request("POST", "/v1/chat/completions?a=1"), "http://127.0.0.1:1/v1/chat/completions?v=2&a=1"},
	} {
		if got := c.up.target(c.r).String(); got != c.want {
			t.Errorf("%s went to %s, want %s", c.r.URL, got, c.want)
		}
	}
}

func handler(t *testing.T, upstream string) http.Handler {
	h, err := New(Everywhere(upstream), weir.Options{Store: store.Folder(t.TempDir()), Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestOwnAnswers(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	h := handler(t, gone.URL)
	foreign := request("POST", "/v1/messages")
	foreign.Host = "rebound.example:8484"
	for _, c := range []struct {
		r      *http.Request
		status int
		want   string
	}{
		{foreign, 403, `"permission_error"`},
		{request("POST", "/v1/messages", "Origin", "https://page.example"), 403, "Origin"},
		{request("POST", "/v1/messages", "Origin", "http://127.0.0.1:3000"), 403, "Origin"},
		{request("GET", "/v1/responses", "Upgrade", "websocket", "Connection", "Upgrade"), 426, "HTTP only"},
		{request("POST", "/v1/messages"), 502, `{"type":"error","error":{"type":"api_error"`},
		{request("POST", "/v1/chat/completions"), 502, `"type":"server_error"`},
		{request("POST", "/v1beta/models/m:generateContent?key=secret"), 502, `"status":"UNAVAILABLE"`},
	} {
		w := httptest.NewRecorder()
		h.ServeHTTP(w, c.r)
		body := w.Body.String()
		if w.Code != c.status || !strings.Contains(body, c.want) || strings.Contains(body, "secret") || c.status == 502 && !strings.Contains(body, "refused") {
			t.Errorf("%s: %d %s", c.r.URL, w.Code, body)
		}
	}
}

func TestUnknownEndpointsPassThrough(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Echo", strings.Join([]string{r.Method, r.RequestURI, r.Header.Get("X-New"), r.Header.Get("X-Forwarded-For"), r.Header.Get("Accept-Encoding"), string(body)}, " "))
		w.WriteHeader(http.StatusTeapot)
	}))
	defer upstream.Close()
	w := httptest.NewRecorder()
	handler(t, upstream.URL).ServeHTTP(w, request("PUT", "/v2/new%20thing?a=%zz", "X-New", "1", "X-Forwarded-For", "a", "Accept-Encoding", "br"))
	if got := w.Header().Get("X-Echo"); w.Code != http.StatusTeapot || got != `PUT /v2/new%20thing?a=%zz 1 a br {"messages":[]}` {
		t.Errorf("%d %s", w.Code, got)
	}
}

func TestOwnerOnly(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux says whose a connection is")
	}
	for uid, want := range map[int]bool{os.Getuid(): true, os.Getuid() + 1: false} {
		server := httptest.NewUnstartedServer(http.NotFoundHandler())
		server.Listener = ownedListener{server.Listener, uid}
		server.Start()
		response, err := http.Get(server.URL)
		if err == nil {
			response.Body.Close()
		}
		if server.Close(); (err == nil) != want {
			t.Errorf("a server for user %d gave %v", uid, err)
		}
	}
}
