package main

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/weir/weir/bench/internal/recording"
	"github.com/weir/weir/wire"
)

// promptBytes leaves most of even the smallest request to its history.
const promptBytes = 20 * kb

var modelOf = map[*wire.Dialect]string{
	wire.Anthropic: "claude-opus-5-5", wire.Responses: "gpt-6-2-sol", wire.Chat: "gpt-6-2-sol", wire.Gemini: "gemini-4-argon",
}

// A conversation is a client's history that never ends: one recording runs
// into the next. It has no reasoning, which only a provider can sign.
type conversation struct {
	id      int
	request wire.Request
	frame   *wire.Body
	// history ends with what the client adds, and reply is the recorded answer to it.
	history, reply [][]byte
	// size is about the length of the request.
	size int

	recordings []recording.Recording
	// played counts the recordings begun, and left is the rest of the last.
	played int
	left   recording.Recording
	buffer []byte
}

// converse begins a conversation, with a recording and a prompt of its own,
// and advances it until it has at least size bytes.
func (b *bench) converse(d *wire.Dialect, size int) (c *conversation, err error) {
	b.conversations++
	c = &conversation{id: b.conversations, recordings: b.recordings, request: recording.Request(modelOf[d], promptBytes, b.recordings...)}
	c.request.System += fmt.Sprintf("You work in project %d.", c.id) // some proxies tell conversations apart by this
	if c.frame, err = d.NewBody(c.request); err != nil {
		return nil, err
	}
	c.history, c.size = slices.Clone(c.frame.Messages), len(c.frame.Append(nil, c.frame.Messages))
	for c.advance(); c.size < size; {
		c.advance()
	}
	return c, nil
}

// advance moves on to the next request.
func (c *conversation) advance() {
	opens := len(c.left) == 0
	if opens {
		c.left = c.recordings[(c.id+c.played)%len(c.recordings)]
		c.played++
	}
	sent, reply := c.rename(c.left[0].Sent), c.rename(c.left[0].Reply)
	if opens {
		sent.Blocks = append(sent.Blocks, wire.Block{Text: fmt.Sprintf("This is task %d.%d.", c.id, c.played)})
	}
	if c.left = c.left[1:]; len(c.left) == 0 || len(reply.Blocks) == 0 {
		reply = wire.Say(wire.Assistant, "Done.") // the recorded one may have calls that were never answered
	}
	for _, m := range slices.Concat(c.reply, c.frame.Dialect.Encode(sent)) {
		c.history, c.size = append(c.history, m), c.size+len(m)+1
	}
	c.reply = c.frame.Dialect.Encode(reply)
}

// rename returns a copy whose call ids no other recording in the conversation has.
func (c *conversation) rename(m wire.Message) wire.Message {
	m.Blocks = slices.Clone(m.Blocks)
	for i := range m.Blocks {
		for _, id := range []*string{&m.Blocks[i].ID, &m.Blocks[i].CallID} {
			if *id != "" {
				*id = fmt.Sprintf("%s_%d_%d", *id, c.id, c.played)
			}
		}
	}
	return m
}

// body returns the request, with a cache mark on its last block where the
// dialect has them. It is valid until the next call.
func (c *conversation) body() []byte {
	messages := c.history
	if last := len(messages) - 1; c.frame.Dialect.ExplicitCache {
		const end = "}]}" // of the block, the content and the message
		marked := slices.Concat(bytes.TrimSuffix(messages[last], []byte(end)), []byte(`,"cache_control":{"type":"ephemeral"}`+end))
		messages = append(messages[:last:last], marked)
	}
	c.buffer = c.frame.Append(c.buffer[:0], messages)
	return c.buffer
}
