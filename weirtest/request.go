package weirtest

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// A Dialect names a provider's API.
type Dialect string

// The dialects that a [Provider] speaks.
const (
	Anthropic Dialect = "anthropic"
	Responses Dialect = "responses"
	Chat      Dialect = "chat"
	Gemini    Dialect = "gemini"
)

// A Role says whose a block is.
type Role string

// The roles. Tool definitions and developer messages are System's; tool results
// are User's.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
)

// A Kind says what a block holds.
type Kind string

// The kinds of block.
const (
	Text       Kind = "text"
	Thinking   Kind = "thinking"
	ToolDef    Kind = "tool"
	ToolCall   Kind = "call"
	ToolResult Kind = "result"
	Media      Kind = "media" // an image, a document or other opaque data
	Other      Kind = "other" // a server tool's block, or one of an unknown type
)

// A Block is one piece of a prompt, in any dialect.
type Block struct {
	Role Role
	Kind Kind
	// Text is what the model reads. For ToolDef and Other blocks, and the input
	// of a call that is not free text, it is JSON.
	Text string
	// ID pairs a call with its result.
	ID string
	// Name is the tool's name, or the dialect's type for Media and Other.
	Name   string
	Tokens int

	message, part int             // its place in the body
	turn          int             // the blocks of a turn share a number
	unread        string          // what identifies it besides the exported fields
	media         int             // images and documents in it
	marks         []time.Duration // the lifetimes of its cache breakpoints
	signature     string          // thinking without one is not checked
	signed        string          // the text that the signature covers
	id            digest
}

// A Request is what a [Provider] understood of an HTTP request.
type Request struct {
	Dialect Dialect
	Model   string
	Header  http.Header
	Body    []byte // decompressed
	Stream  bool
	// Counting marks a request to a token counting endpoint.
	Counting bool
	// Tools names every tool on offer, deferred ones included.
	Tools []string
	// Blocks is the prompt as the model gets it: tools, system prompt, then the
	// messages, with any history that the provider holds and without dropped
	// thinking. A deferred tool appears where it is referenced.
	Blocks []Block
	// Dropped counts the thinking blocks withheld because their prefix changed.
	Dropped int
	// Usage is the request's bill. Output is filled in after the script returns.
	Usage Usage
	// Rejection is why the provider refused the request, or nil.
	Rejection *Error
	// Disconnected is closed if the client leaves before the reply is complete.
	Disconnected <-chan struct{}

	path     string
	cacheKey string   // partitions the cache, beside the model
	prefixes []prefix // one for each block
	binding  binding  // what new thinking is signed to
}

// Text returns everything that the model can read, with a newline after each
// block.
func (r *Request) Text() string {
	var all strings.Builder
	for _, b := range r.Blocks {
		all.WriteString(b.Text)
		all.WriteByte('\n')
	}
	return all.String()
}

// Extends reports whether r starts with the whole prompt of an earlier request.
func (r *Request) Extends(earlier *Request) bool {
	n := len(earlier.prefixes)
	return n == 0 || n <= len(r.prefixes) && r.prefixes[n-1].key == earlier.prefixes[n-1].key
}

// All returns the blocks of one kind.
func (r *Request) All(kind Kind) []Block { return only(r.Blocks, kind) }

// Results returns the tool results that follow the assistant's last block.
func (r *Request) Results() []Block {
	start := len(r.Blocks)
	for start > 0 && r.Blocks[start-1].Role != Assistant {
		start--
	}
	return only(r.Blocks[start:], ToolResult)
}

// Prompt returns the last text in the user's role.
func (r *Request) Prompt() string {
	for _, b := range slices.Backward(r.Blocks) {
		if b.Role == User && b.Kind == Text {
			return b.Text
		}
	}
	return ""
}

func only(blocks []Block, kind Kind) []Block {
	var found []Block
	for _, b := range blocks {
		if b.Kind == kind {
			found = append(found, b)
		}
	}
	return found
}

// add appends the blocks of one message.
func (r *Request) add(role Role, message, turn int, blocks ...Block) {
	for i, b := range blocks {
		b.Role, b.message, b.part, b.turn = role, message, i, turn
		r.Blocks = append(r.Blocks, b)
	}
}

// enclose makes parts the content of the tool result b.
func (b *Block) enclose(parts []Block) {
	var texts []string
	for _, part := range parts {
		if part.Kind != Media {
			texts = append(texts, part.Text)
		}
		b.unread += part.unread
		b.media += part.media
		b.marks = append(b.marks, part.marks...)
	}
	b.Text = strings.Join(texts, "\n")
}

// Usage is a bill in tokens. Input, CacheRead and CacheWrite don't overlap,
// whichever way the dialect reports them.
type Usage struct {
	Input        int
	CacheRead    int
	CacheWrite   int
	CacheWrite1h int // the part of CacheWrite that lives for an hour
	Output       int // thinking included
}

// Prompt returns the size of the whole prompt.
func (u Usage) Prompt() int { return u.Input + u.CacheRead + u.CacheWrite }

func (u *Usage) add(v Usage) {
	u.Input += v.Input
	u.CacheRead += v.CacheRead
	u.CacheWrite += v.CacheWrite
	u.CacheWrite1h += v.CacheWrite1h
	u.Output += v.Output
}
