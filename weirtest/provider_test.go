package weirtest_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/weir/weir/weirtest"
)

type perDialect map[weirtest.Dialect]string

func TestRouting(t *testing.T) {
	p := &weirtest.Provider{}
	expect(t, post(p, "/api/hello", ""), http.StatusNotFound)
	expect(t, post(p, "/prefix/v1/messages?beta=true", claude("", hi)), http.StatusOK, `"text":"OK"`)
	upgrade := httptest.NewRequest(http.MethodGet, responsesPath, nil)
	upgrade.Header.Set("Upgrade", "websocket")
	expect(t, serve(p, upgrade), http.StatusUpgradeRequired)
}

func TestCounting(t *testing.T) {
	p := &weirtest.Provider{Window: 10, Scale: 1.5}
	expect(t, post(p, messagesPath+"/count_tokens", endpoints[0].body(false, words(100))), http.StatusOK, `{"input_tokens":154}`)
	expect(t, post(p, responsesPath+"/input_tokens", endpoints[1].body(false, words(100))), http.StatusOK, `"input_tokens":154`)
	expect(t, post(p, "/v1/models/m:countTokens", endpoints[3].body(false, words(100))), http.StatusOK, `{"totalTokens":154}`)
	if usage := p.Totals().Usage; usage != (weirtest.Usage{}) {
		t.Errorf("counting was billed: %+v", usage)
	}
}

func TestRefusals(t *testing.T) {
	tooLong := perDialect{
		weirtest.Anthropic: `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 104 tokens > 50 maximum"}}`,
		weirtest.Responses: `"param":"input","code":"context_length_exceeded"`,
		weirtest.Chat:      "maximum context length is 50 tokens. However, your messages resulted in 104 tokens",
		weirtest.Gemini:    `(104) exceeds the maximum number of tokens allowed (50).","status":"INVALID_ARGUMENT"`,
	}
	eachEndpoint(t, func(t *testing.T, e endpoint) {
		p := &weirtest.Provider{Window: 50}
		expect(t, post(p, e.path, e.body(false, words(100))), http.StatusBadRequest, tooLong[e.dialect])
		expect(t, post(p, e.path, `{"model":`), http.StatusBadRequest, "JSON")
		expect(t, post(p, e.path, strings.Replace(e.body(false, "hi"), "hi", "\xff", 1)), http.StatusBadRequest, "JSON")

		keyless, status := request(e.path, e.body(false, "hi")), http.StatusUnauthorized
		keyless.Header.Del("Authorization")
		if e.dialect == weirtest.Gemini {
			status = http.StatusForbidden
		}
		expect(t, serve(p, keyless), status)

		huge := request(e.path, "")
		huge.ContentLength = 129 << 20
		expect(t, serve(p, huge), http.StatusRequestEntityTooLarge)
		if totals := p.Totals(); totals.Rejected != 5 || len(totals.Rejections) != 5 || totals.Usage.Prompt() != 0 {
			t.Errorf("totals %+v", totals)
		}
	})
}

func TestCompressedBodies(t *testing.T) {
	var gzipped, zstded bytes.Buffer
	zw, err := zstd.NewWriter(&zstded)
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range []io.WriteCloser{gzip.NewWriter(&gzipped), zw} {
		_, err := io.WriteString(w, gpt(hi))
		if err := errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
	}
	for encoding, body := range map[string]string{"gzip": gzipped.String(), "zstd": zstded.String()} {
		for body, status := range map[string]int{body: http.StatusOK, body[:20]: http.StatusBadRequest} {
			r := request(responsesPath, body)
			r.Header.Set("Content-Encoding", encoding)
			expect(t, serve(&weirtest.Provider{}, r), status)
		}
	}
}

func TestUsage(t *testing.T) {
	want := perDialect{
		weirtest.Anthropic: `"input_tokens":0,"cache_read_input_tokens":5000,"cache_creation_input_tokens":100`,
		weirtest.Responses: `"input_tokens":5100,"input_tokens_details":{"cached_tokens":5000,"cache_write_tokens":100}`,
		weirtest.Chat:      `"prompt_tokens":5100,"prompt_tokens_details":{"cached_tokens":5000,"cache_write_tokens":100}`,
		weirtest.Gemini:    `"promptTokenCount":5100,"cachedContentTokenCount":5000`,
	}
	eachEndpoint(t, func(t *testing.T, e endpoint) {
		p := &weirtest.Provider{Record: true}
		post(p, e.path, e.body(false, words(4996)))
		expect(t, post(p, e.path, e.body(false, words(4996), words(96))), http.StatusOK, want[e.dialect])
		post(p, e.path, e.body(false, "rewritten", words(4996)))
		if totals := p.Totals(); totals.Requests != 3 || totals.Peak != 5100 || totals.Usage.CacheRead != 5000 || totals.Usage.Output != 3 {
			t.Errorf("totals %+v", totals)
		}
		if r := p.Requests(); !r[1].Extends(r[0]) || r[0].Extends(r[1]) || r[2].Extends(r[0]) {
			t.Error("only the second request extends the first")
		}
	})
}

func TestStreams(t *testing.T) {
	eachEndpoint(t, func(t *testing.T, e endpoint) {
		w := post(always(weirtest.Reply{Text: "가나다라", Calls: []weirtest.Call{{Name: "ls"}}}), e.streamPath, e.body(true, "hi"))
		expect(t, w, http.StatusOK, `"가"`, `"라"`, `"name":"ls"`)
		frames := strings.Split(strings.TrimSpace(w.Body.String()), "\n\n")
		if end := frames[len(frames)-1]; !strings.Contains(end, e.last) || w.Header().Get("Content-Type") != "text/event-stream" {
			t.Errorf("a stream of %s ends with %s", w.Header().Get("Content-Type"), end)
		}
	})
}

func TestScriptedErrors(t *testing.T) {
	limit := &weirtest.Error{Status: http.StatusTooManyRequests, Message: "slow down", Header: http.Header{"Retry-After": {"7"}}}
	types := perDialect{weirtest.Anthropic: "rate_limit_error", weirtest.Responses: "rate_limit_exceeded", weirtest.Chat: "rate_limit_exceeded", weirtest.Gemini: "RESOURCE_EXHAUSTED"}
	eachEndpoint(t, func(t *testing.T, e endpoint) {
		p := &weirtest.Provider{Script: weirtest.Sequence(weirtest.Reply{Error: limit}, weirtest.Reply{StreamError: limit})}
		w := post(p, e.streamPath, e.body(true, "hi"))
		expect(t, w, http.StatusTooManyRequests, "slow down", types[e.dialect])
		if totals := p.Totals(); w.Header().Get("Retry-After") != "7" || totals.Rejected != 0 || totals.Usage.Prompt() != 0 {
			t.Errorf("header %v, totals %+v", w.Header(), totals)
		}
		w = post(p, e.streamPath, e.body(true, "hi"))
		expect(t, w, http.StatusOK, "slow down", types[e.dialect])
		if strings.Contains(w.Body.String(), e.last) {
			t.Errorf("the stream reached its end: %s", w.Body)
		}
	})
}

func TestBrokenConnections(t *testing.T) {
	eachEndpoint(t, func(t *testing.T, e endpoint) {
		release := make(chan struct{})
		held := weirtest.Reply{Hold: release}
		p := &weirtest.Provider{Record: true, Script: weirtest.Sequence(weirtest.Reply{Drop: true}, held, held)}
		server := httptest.NewServer(p)
		defer server.Close()
		stream := func(read func(*bufio.Reader)) {
			resp, err := server.Client().Do(request(server.URL+e.streamPath, e.body(true, "hi")))
			if err != nil {
				t.Fatal(err)
			}
			defer resp.Body.Close()
			body := bufio.NewReader(resp.Body)
			if _, err := body.ReadString('\n'); err != nil {
				t.Fatal(err)
			}
			read(body)
		}
		stream(func(body *bufio.Reader) {
			if _, err := io.ReadAll(body); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("a dropped stream ended with %v", err)
			}
		})
		stream(func(*bufio.Reader) {})
		select {
		case <-last(p).Disconnected:
		case <-time.After(5 * time.Second):
			t.Error("the disconnect went unnoticed")
		}
		stream(func(body *bufio.Reader) {
			close(release)
			if rest, err := io.ReadAll(body); err != nil || !strings.Contains(string(rest), e.last) {
				t.Errorf("a released stream gave %s, %v", rest, err)
			}
		})
		server.Close()
		select {
		case <-last(p).Disconnected:
			t.Error("a whole reply counts as a disconnect")
		default:
		}
	})
}

func TestConcurrentRequestsShareLatencyButNotCacheOrIDs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := always(weirtest.Reply{Latency: time.Second, Calls: []weirtest.Call{{Name: "ls"}}})
		start := time.Now()
		replies := make([]*httptest.ResponseRecorder, 20)
		var wg sync.WaitGroup
		for i := range replies {
			wg.Go(func() { replies[i] = post(p, messagesPath, endpoints[0].body(false, words(1000))) })
		}
		wg.Wait()
		ids := map[string]bool{}
		for _, w := range replies {
			ids[field[string](t, items(t, w, "content")[0], "id")] = true
		}
		if took, read := time.Since(start), p.Totals().Usage.CacheRead; took != time.Second || read != 0 || len(ids) != len(replies) {
			t.Errorf("took %v, read %d tokens from the cache, gave %d ids", took, read, len(ids))
		}
	})
}

func BenchmarkLongConversation(b *testing.B) {
	messages := []string{hi}
	for i := range 100 {
		id := fmt.Sprint(i)
		messages = append(messages, assistant(use(id)), user(result(id, text(words(1000)))))
	}
	p, body := &weirtest.Provider{}, claude(`"cache_control":{},`, messages...)
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		if w := post(p, messagesPath, body); w.Code != http.StatusOK {
			b.Fatal(w.Body)
		}
	}
}
