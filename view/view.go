// Package view decides what a model gets of a conversation: how a large result
// is admitted, when to cut, and what the digest says.
//
// It does no I/O and knows no dialect, so replaying a log reproduces its views.
// All sizes are o200k tokens.
package view

import (
	_ "embed"
	"fmt"
	"iter"
	"path/filepath"
	"strings"
	"sync"
	"text/template"

	"github.com/weir/weir/tokens"
	"github.com/weir/weir/wire"
)

// A Step is one reply of the model and all that came back before the next.
// Step 0 is the opening, and has no reply.
type Step struct {
	N           int
	Reply, Back []wire.Message
}

// blocks yields each block of messages with its role.
func blocks(messages []wire.Message) iter.Seq2[wire.Role, wire.Block] {
	return func(yield func(wire.Role, wire.Block) bool) {
		for _, m := range messages {
			for _, b := range m.Blocks {
				if !yield(m.Role, b) {
					return
				}
			}
		}
	}
}

// Results yields the step's results in order, each after its call. A result
// whose call is in another step comes with a zero Block.
func (s Step) Results() iter.Seq2[wire.Block, wire.Block] {
	return func(yield func(call, result wire.Block) bool) {
		waiting := map[string][]wire.Block{} // a queue, since some servers reuse ids
		for _, b := range blocks(s.Reply) {
			if b.Kind == wire.Call {
				waiting[b.ID] = append(waiting[b.ID], b)
			}
		}
		for _, b := range blocks(s.Back) {
			if b.Kind != wire.Result {
				continue
			}
			var call wire.Block
			if queue := waiting[b.CallID]; len(queue) > 0 {
				call, waiting[b.CallID] = queue[0], queue[1:]
			}
			if !yield(call, b) {
				return
			}
		}
	}
}

// Answered reports whether every call of the step has its result.
func (s Step) Answered() bool {
	open := 0
	for _, b := range blocks(s.Reply) {
		if b.Kind == wire.Call {
			open++
		}
	}
	for call := range s.Results() {
		if call.Kind == wire.Call {
			open--
		}
	}
	return open == 0
}

// Tokens estimates what messages take of the window.
func Tokens(messages ...wire.Message) (n int) {
	for _, b := range blocks(messages) {
		n += BlockTokens(b)
	}
	return n
}

// BlockTokens estimates what a block takes of the window.
func BlockTokens(b wire.Block) int {
	const framing, picture = 6, 1200
	n := framing + tokens.Count(b.Text)
	switch b.Kind {
	case wire.Media:
		n += picture
	case wire.Thinking: // hidden reasoning is as long as its signature suggests
		n = max(n, b.Size()/8)
	case wire.Standing, wire.Other:
		for part := range strings.SplitSeq(b.JSON(), `"`) {
			if size := len(part)/4 + 1; strings.Contains(part, " ") {
				n += size
			} else { // base64, of a picture at most
				n += min(size, picture)
			}
		}
	}
	for _, p := range b.Parts {
		n += BlockTokens(p)
	}
	return n
}

// A WayBack is how the model can read what left the view. The zero value is none.
type WayBack struct {
	// Dir is a folder of plain files that the agent's own tools can read.
	Dir string
	// Handle names the conversation to the recall and grep tools of Weir's MCP server.
	Handle string
}

// Exists reports whether there is a way back at all.
func (w WayBack) Exists() bool { return w != WayBack{} }

// to says where a part is: its file in Dir, or its handle's suffix.
func (w WayBack) to(file, part string) string {
	switch {
	case w.Dir != "":
		return filepath.Join(w.Dir, file)
	case w.Handle != "":
		return fmt.Sprintf("the weir recall tool, handle %s:%s", w.Handle, part)
	}
	return ""
}

//go:embed prompts.md
var promptsMarkdown string

var prompts = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Parse(promptsMarkdown))
})

func prompt(name string, data any) string {
	var b strings.Builder
	if err := prompts().ExecuteTemplate(&b, name, data); err != nil {
		panic(err)
	}
	return strings.TrimSpace(b.String())
}
