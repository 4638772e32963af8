package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/weir/weir/wire"
)

// bytesPerToken is about right for code and logs inside JSON.
const bytesPerToken = 4

// An upstream is the least that a proxy takes for a provider. It reads each
// body without parsing it, and gives the reply that it was told to expect, with
// the usage of a cache that holds the previous request. Conversations that
// overlap may get one another's replies and cache figures.
type upstream struct {
	*httptest.Server

	mu    sync.Mutex
	reply [][]byte
	// sizes are those of the bodies received.
	sizes []int
}

func newUpstream() *upstream {
	u := &upstream{}
	u.Server = httptest.NewServer(u)
	return u
}

// expect sets the next reply.
func (u *upstream) expect(reply [][]byte) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.reply = reply
}

// received returns the size of every body so far.
func (u *upstream) received() []int {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.sizes
}

func (u *upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	size, err := io.Copy(io.Discard, r.Body)
	endpoint, ok := wire.Route(r.URL.Path)
	if err != nil || !ok || endpoint.Action != wire.Generate {
		http.NotFound(w, r)
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	reply := bytes.Join(u.reply, []byte(","))
	usage := wire.Usage{Input: int(size) / bytesPerToken, Output: len(reply) / bytesPerToken}
	if n := len(u.sizes); n > 0 && u.sizes[n-1] <= int(size) {
		usage.CacheRead = u.sizes[n-1] / bytesPerToken
	}
	u.sizes = append(u.sizes, int(size))
	w.Header().Set("Content-Type", "application/json")
	io.WriteString(w, response(endpoint.Dialect, len(u.sizes), reply, usage)) //nolint:errcheck // the client reports a broken reply
}

// response wraps a reply's messages as the dialect's provider does.
func response(d *wire.Dialect, id int, reply []byte, u wire.Usage) string {
	switch d {
	case wire.Anthropic:
		return fmt.Sprintf(`{"id":"msg_%d","type":"message","model":%q,"stop_reason":"end_turn","usage":{"input_tokens":0,`+
			`"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d},%s`,
			id, modelOf[d], u.Input-u.CacheRead, u.CacheRead, u.Output, bytes.TrimPrefix(reply, []byte("{")))
	case wire.Responses:
		return fmt.Sprintf(`{"id":"resp_%d","object":"response","model":%q,"status":"completed","output":[%s],`+
			`"usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},"output_tokens":%d,"total_tokens":%d}}`,
			id, modelOf[d], reply, u.Input, u.CacheRead, u.Output, u.Input+u.Output)
	case wire.Chat:
		return fmt.Sprintf(`{"id":"chatcmpl-%d","object":"chat.completion","created":1,"model":%q,"choices":[{"index":0,"finish_reason":"stop","message":%s}],`+
			`"usage":{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d},"completion_tokens":%d,"total_tokens":%d}}`,
			id, modelOf[d], reply, u.Input, u.CacheRead, u.Output, u.Input+u.Output)
	}
	return fmt.Sprintf(`{"candidates":[{"finishReason":"STOP","content":%s}],`+
		`"usageMetadata":{"promptTokenCount":%d,"cachedContentTokenCount":%d,"candidatesTokenCount":%d}}`,
		reply, u.Input, u.CacheRead, u.Output)
}
