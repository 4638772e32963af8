// Package logs reads agents' own logs, and Weir's store, into one model: the
// messages that were logged, and for each request those that the model got.
package logs

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/weir/weir/wire"
)

// A Conversation is one log.
type Conversation struct {
	Source
	Format string
	// Dialect can encode its messages.
	Dialect *wire.Dialect
	// Messages are all that were logged, in order.
	Messages []*Message
	// Requests are those of the conversation itself, in order.
	Requests []*Request
	// Next is what a further request would hold.
	Next Request
	// Aside are billed requests that are no part of the history: subagents' and summarisers'.
	Aside   []*Request
	Skipped []Skip
}

// A Skip is a line that was left out.
type Skip struct {
	Line int    `json:"line"`
	Why  string `json:"why"`
}

// An Origin is what a log says of a message beyond its role.
type Origin uint8

// The origins.
const (
	Spoken       Origin = iota // its role and its text tell
	Tools                      // a Text block for each tool's definition, under its Name
	Prompt                     // the system prompt
	Instructions               // a file that the client loaded
	Note                       // anything else that the client added
	Summary                    // stands in for history
	Output                     // a command's, where the dialect has no results
)

// A Message is one that was logged.
type Message struct {
	// Decode is lazy, since totals need no text. It may give no blocks.
	Decode func() wire.Message
	Origin Origin
	// Copy is set if it restates earlier messages, perhaps with changes.
	Copy bool
	// Before is the number of the first request after it, from 1.
	Before int
}

// A Window is an immutable list of messages, known by its last. The empty one is nil.
type Window struct {
	Last *Message
	Rest *Window
}

// Since returns the messages that w adds to old. If w doesn't extend old it
// returns all of them, and false.
func (w *Window) Since(old *Window) (messages []*Message, extends bool) {
	for ; w != old && w != nil; w = w.Rest {
		messages = append(messages, w.Last)
	}
	slices.Reverse(messages)
	return messages, w == old
}

// Messages returns the whole window, in order.
func (w *Window) Messages() []*Message {
	messages, _ := w.Since(nil)
	return messages
}

// The ways in which history leaves a window. Weir's own cuts add their reason.
const (
	Compaction = "compaction"
	Clearing   = "clearing of old results"
	Rewind     = "rewind"
	WeirCut    = "Weir's cut"
)

// A Request is one call of the model.
type Request struct {
	// ID is the same in every log that repeats the request, or "".
	ID    string
	Time  time.Time
	Model string
	// Usage is zero if none was reported.
	Usage wire.Usage
	// Otherwise is set in Weir's store: its estimate for the whole history, or in shadow for the view.
	Otherwise wire.Usage
	// Tools and Prompt precede the window. They are nil if the log lacks them or has them in the window.
	Tools, Prompt *Message
	Window        *Window
	Reply         []*Message
	// Cut names what took history away since the last request.
	Cut string
}

// add logs a message and puts it in the window.
func (c *Conversation) add(origin Origin, decode func() wire.Message) *Message {
	m := c.log(origin, decode)
	c.keep(m)
	return m
}

func (c *Conversation) log(origin Origin, decode func() wire.Message) *Message {
	m := &Message{Decode: sync.OnceValue(decode), Origin: origin, Before: len(c.Requests) + 1}
	c.Messages = append(c.Messages, m)
	return m
}

// keep puts logged messages in the window.
func (c *Conversation) keep(messages ...*Message) {
	for _, m := range messages {
		c.Next.Window = &Window{m, c.Next.Window}
	}
}

// addRaw adds a message in the conversation's dialect.
func (c *Conversation) addRaw(origin Origin, raw []byte) *Message {
	return c.add(origin, func() wire.Message { return c.Dialect.Decode(raw) })
}

// addText adds a message of plain text, unless that is empty.
func (c *Conversation) addText(origin Origin, text string) {
	if text != "" {
		c.add(origin, said(wire.User, wire.Block{Text: text}))
	}
}

func said(role wire.Role, blocks ...wire.Block) func() wire.Message {
	return func() wire.Message { return wire.Message{Role: role, Blocks: blocks} }
}

func (c *Conversation) setPrompt(text string) {
	if text != "" && (c.Next.Prompt == nil || c.Next.Prompt.Decode().Blocks[0].Text != text) {
		c.Next.Prompt = c.log(Prompt, said(wire.System, wire.Block{Text: text}))
	}
}

func (c *Conversation) setTools(list []byte) {
	tools := definitions(list)
	same := func(a, b wire.Block) bool { return a.Text == b.Text }
	if tools != nil && (c.Next.Tools == nil || !slices.EqualFunc(c.Next.Tools.Decode().Blocks, tools, same)) {
		c.Next.Tools = c.log(Tools, said(wire.System, tools...))
		c.Next.Tools.Copy = true
	}
}

// ask starts a request with the window as it stands.
func (c *Conversation) ask(at stamp, model string) *Request {
	c.Next.Model = cmp.Or(model, c.Next.Model)
	r := c.Next
	r.Time, c.Next.Cut = time.Time(at), ""
	c.Requests = append(c.Requests, &r)
	return &r
}

// cut empties the window, and returns what it held.
func (c *Conversation) cut(why string) []*Message {
	held := c.Next.Window.Messages()
	c.Next.Window, c.Next.Cut = nil, why
	return held
}

// moveTo returns to an earlier window.
func (c *Conversation) moveTo(w *Window) {
	c.Next.Window, c.Next.Cut = w, ""
	if n := len(c.Requests); n > 0 {
		if _, extends := w.Since(c.Requests[n-1].Window); !extends {
			c.Next.Cut = Rewind
		}
	}
}

// clear blanks the results of some calls, as clients do to save room.
func (c *Conversation) clear(calls []string) {
	cleared := func(b wire.Block) bool { return b.Kind == wire.Result && slices.Contains(calls, b.CallID) }
	for _, m := range c.cut(cmp.Or(c.Next.Cut, Clearing)) {
		if blocks := slices.Clone(m.Decode().Blocks); slices.ContainsFunc(blocks, cleared) {
			for i, b := range blocks {
				if cleared(b) {
					blocks[i] = wire.Block{Kind: wire.Result, CallID: b.CallID, Text: "[Old tool result content cleared]"}
				}
			}
			m = c.log(m.Origin, said(wire.User, blocks...))
			m.Copy = true
		}
		c.keep(m)
	}
}
