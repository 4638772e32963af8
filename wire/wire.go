// Package wire reads and writes the providers' JSON through one neutral model.
//
// A decoded message keeps its raw JSON, so whatever the model here lacks is
// still sent, and an edit touches only the part that it names.
package wire

import (
	"encoding/base64"

	"github.com/go-json-experiment/json/jsontext"
)

// Role says who a message is from. Tool results are in the User role.
type Role string

// The roles. OpenAI's developer role is System.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	System    Role = "system"
)

// Kind says what a block is.
type Kind uint8

// The kinds of block.
const (
	Text     Kind = iota
	Thinking      // reasoning, readable or not
	Call          // a tool call that the client answers
	Result        // the client's answer to a Call
	Media         // an image or a document
	Standing      // opaque, and in force for the rest of the conversation: a loaded tool, a provider's summary
	Other         // anything else, such as the provider's own tools
)

// A Block is one piece of a message.
type Block struct {
	Kind Kind
	// Text is what the model reads. For a Call it is the input: a JSON object,
	// or free text for a custom tool.
	Text string
	// ID names a call, the provider's own included.
	ID string
	// CallID is the ID of the call that this block answers or was made by.
	CallID string
	// Name is the tool's, on a Call. Gemini needs it on a Result too.
	Name    string
	IsError bool
	// Parts are the pieces of a Result other than text.
	Parts []Block
	// MIME and Data, in base64, hold inline Media.
	MIME, Data string
	// Mark asks for a cache breakpoint after a new Text block.
	Mark Mark

	raw    []byte // the block as decoded
	edited bool
}

// WithText returns the Result with its text replaced and all else kept.
func (b Block) WithText(text string) Block {
	b.Text, b.edited = text, true
	return b
}

// JSON returns what the block was decoded from.
func (b Block) JSON() string { return string(b.raw) }

// Size is the length of the JSON that the block was decoded from.
func (b Block) Size() int { return len(b.raw) }

// A Message is one element of a request's history. To change a decoded
// message use [Message.With]: assigning to its fields has no effect on the wire.
type Message struct {
	Role   Role
	Blocks []Block

	raw    []byte // the message as decoded
	edited bool
}

// Say returns a message of plain text.
func Say(role Role, text string) Message {
	return Message{Role: role, Blocks: []Block{{Text: text}}}
}

// Attach returns the Media block that holds data.
func Attach(mime string, data []byte) Block {
	return Block{Kind: Media, MIME: mime, Data: base64.StdEncoding.EncodeToString(data)}
}

// Answer returns the Result of call.
func Answer(call Block, text string) Block {
	return Block{Kind: Result, CallID: call.ID, Name: call.Name, Text: text}
}

// With returns the message with other blocks and its unknown fields kept.
func (m Message) With(blocks []Block) Message {
	m.Blocks, m.edited = blocks, true
	return m
}

// A Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Schema            jsontext.Value // JSON Schema of the input
}

// A Request is all of a request but its history.
type Request struct {
	Model     string
	System    string
	Tools     []Tool
	MaxTokens int
	Stream    bool
}

// Usage is what a provider reported for one request, in its own tokens.
type Usage struct {
	// Input counts the whole prompt, cached or not.
	Input      int `json:"input"`
	CacheRead  int `json:"cache_read,omitzero"`
	CacheWrite int `json:"cache_write,omitzero"`
	// LongWrite is the part of CacheWrite bought for the longer lifetime.
	LongWrite int `json:"long_write,omitzero"`
	// Output includes reasoning.
	Output int `json:"output"`
}

// Add returns the sum of two.
func (u Usage) Add(o Usage) Usage {
	return Usage{u.Input + o.Input, u.CacheRead + o.CacheRead, u.CacheWrite + o.CacheWrite, u.LongWrite + o.LongWrite, u.Output + o.Output}
}
