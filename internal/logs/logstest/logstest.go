// Package logstest writes made-up logs in Claude Code's format, billed as a provider with a prompt cache would.
package logstest

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// Unlogged is the size of the system prompt and tools, which are billed but not logged.
const Unlogged = 15_000

// A Log is a conversation being written. The zero value is empty.
type Log struct {
	bytes.Buffer
	// Model defaults to one with known prices.
	Model string

	lines, size, cached int
	elapsed             time.Duration
}

type usage struct {
	Read   int `json:"cache_read_input_tokens"`
	Write  int `json:"cache_creation_input_tokens"`
	Output int `json:"output_tokens"`
}

type message struct {
	ID      string         `json:"id,omitzero"`
	Model   string         `json:"model,omitzero"`
	Usage   usage          `json:"usage,omitzero"`
	Role    wire.Role      `json:"role"`
	Content jsontext.Value `json:"content"`
}

type line struct {
	Type      string    `json:"type"`
	Subtype   string    `json:"subtype,omitzero"`
	Time      time.Time `json:"timestamp"`
	IsSummary bool      `json:"isCompactSummary,omitzero"`
	Message   message   `json:"message,omitzero"`
}

func (l *Log) write(entry line, role wire.Role, blocks ...wire.Block) {
	m := wire.Message{Role: role, Blocks: blocks}
	if blocks != nil {
		if err := json.Unmarshal(wire.Anthropic.Encode(m)[0], &entry.Message, wire.Lenient); err != nil {
			panic(err)
		}
	}
	l.lines, l.size, l.elapsed = l.lines+1, l.size+view.Tokens(m), l.elapsed+5*time.Second
	entry.Time = time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC).Add(l.elapsed)
	if err := json.MarshalWrite(l, entry, wire.Lenient); err != nil {
		panic(err)
	}
	l.WriteByte('\n')
}

// User adds the user's words.
func (l *Log) User(text string) { l.write(line{Type: "user"}, wire.User, wire.Block{Text: text}) }

func (l *Log) reply(b wire.Block) {
	input := Unlogged + l.size
	billed := message{
		ID: fmt.Sprint("msg_", l.lines), Model: cmp.Or(l.Model, "claude-opus-4-6"),
		Usage: usage{Read: l.cached, Write: input - l.cached, Output: view.BlockTokens(b)},
	}
	l.cached = input
	l.write(line{Type: "assistant", Message: billed}, wire.Assistant, b)
}

// Say adds a request that the model answered in words.
func (l *Log) Say(text string) { l.reply(wire.Block{Text: text}) }

// Call adds a request that the model answered with a call, and the result. input alternates names and values.
func (l *Log) Call(tool, result string, input ...string) {
	args := map[string]string{}
	for i := 0; i < len(input); i += 2 {
		args[input[i]] = input[i+1]
	}
	encoded, _ := json.Marshal(args, wire.Lenient, json.Deterministic(true)) // strings always encode
	call := wire.Block{Kind: wire.Call, ID: fmt.Sprint("call_", l.lines), Name: tool, Text: string(encoded)}
	l.reply(call)
	l.write(line{Type: "user"}, wire.User, wire.Answer(call, result))
}

// Idle lets the cache expire.
func (l *Log) Idle() { l.elapsed, l.cached = l.elapsed+40*time.Minute, 0 }

// Compact puts a summary in place of the history.
func (l *Log) Compact(summary string) {
	l.write(line{Type: "system", Subtype: "compact_boundary"}, wire.System)
	l.size, l.cached = 0, Unlogged
	l.write(line{Type: "user", IsSummary: true}, wire.User, wire.Block{Text: summary})
}
