package weir

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// MaxBody is the largest request, compressed or not. No provider takes more.
const MaxBody = 128 << 20

var errTooLarge = fmt.Errorf("the request is above the limit of %d MB: compact the conversation or start a new one", MaxBody>>20)

// A requestBody is a request as it came, and with its compression undone.
type requestBody struct {
	buffer *bytes.Buffer
	plain  []byte
	kept   bool
}

// Clearing a megabyte for each request would cost more than all the rest.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func readBody(request *http.Request) (*requestBody, error) {
	defer request.Body.Close()
	if request.ContentLength > MaxBody {
		return nil, errTooLarge
	}
	b := &requestBody{buffer: buffers.Get().(*bytes.Buffer)}
	// Histories grow slowly, so doubling would leave half of each buffer idle.
	if size := int(max(request.ContentLength, 0)) + bytes.MinRead; size > b.buffer.Cap() {
		b.buffer = bytes.NewBuffer(make([]byte, 0, size+size/16))
	}
	b.buffer.Reset()
	if _, err := b.buffer.ReadFrom(io.LimitReader(request.Body, MaxBody+1)); err != nil {
		return nil, fmt.Errorf("reading the request: %w", err)
	}
	b.plain = decompress(b.buffer.Bytes(), request.Header)
	if max(b.buffer.Len(), len(b.plain)) > MaxBody {
		return nil, errTooLarge
	}
	return b, nil
}

// keep returns the body as it came, for a sender that may outlast release.
func (b *requestBody) keep() []byte {
	b.kept = true
	return b.buffer.Bytes()
}

func (b *requestBody) release() {
	if !b.kept {
		buffers.Put(b.buffer)
	}
}

// decompress returns as much of a body as can be read, up to just past MaxBody.
func decompress(body []byte, h http.Header) []byte {
	var r io.Reader
	var err error
	switch strings.ToLower(h.Get("Content-Encoding")) {
	case "", "identity":
		return body
	case "gzip":
		r, err = gzip.NewReader(bytes.NewReader(body))
	case "deflate":
		r, err = zlib.NewReader(bytes.NewReader(body))
	case "zstd":
		r, err = zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxBody))
	}
	if r == nil || err != nil {
		return nil
	}
	plain, _ := io.ReadAll(io.LimitReader(r, MaxBody+1)) // a broken stream has still reported its input
	return plain
}

// acceptReadable withdraws the offer of any compression that would hide the reply's usage.
func acceptReadable(h http.Header) {
	offered := strings.Split(h.Get("Accept-Encoding"), ",")
	readable := slices.DeleteFunc(slices.Clone(offered), func(coding string) bool {
		name, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(coding)), ";")
		return !slices.Contains([]string{"", "identity", "gzip", "deflate", "zstd"}, name)
	})
	if len(readable) == 0 {
		readable = []string{"identity"}
	}
	if !slices.Equal(readable, offered) {
		h.Set("Accept-Encoding", strings.TrimSpace(strings.Join(readable, ",")))
	}
}

// peek returns the start of a response's text, and leaves the response whole.
func peek(response *http.Response) []byte {
	start, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16)) // the client will meet the same error
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), response.Body), response.Body}
	return decompress(start, response.Header)
}

// meter gives done a copy of the reply when it ends, however it ends.
func meter(response *http.Response, done func(reply []byte)) {
	m := &metered{ReadCloser: response.Body}
	m.finish = sync.OnceFunc(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		done(decompress(m.copied, response.Header))
	})
	response.Body = m
}

type metered struct {
	io.ReadCloser
	finish func()

	mu     sync.Mutex // a reader may be closed while it reads
	copied []byte
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	m.mu.Lock()
	if len(m.copied) < MaxBody {
		m.copied = append(m.copied, p[:n]...)
	}
	m.mu.Unlock()
	if err != nil {
		m.finish()
	}
	return n, err
}

func (m *metered) Close() error {
	defer m.finish()
	return m.ReadCloser.Close()
}
