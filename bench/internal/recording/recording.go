// Package recording reads recorded conversations: JSON files, plain or packed
// with xz, that hold a list of messages in a form close to Anthropic's.
package recording

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

// A Step is one request: what the client added, and what the model answered.
type Step struct {
	Sent, Reply wire.Message
	// Thinking is kept out of Reply, since only a provider can sign it.
	Thinking string
}

// A Recording is one conversation. Every call in it has its result, but for
// those of the last reply.
type Recording []Step

type block struct {
	Type    string         `json:"type"`
	Text    string         `json:"text"`
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Input   jsontext.Value `json:"input"`
	CallID  string         `json:"tool_use_id"`
	IsError bool           `json:"is_error"`
}

type message struct {
	Role    wire.Role `json:"role"`
	Content []block   `json:"content"`
}

// Load reads at least one file. Packed ones need the xz program.
func Load(paths []string) ([]Recording, error) {
	if len(paths) == 0 {
		return nil, errors.New("no recordings were given")
	}
	all := make([]Recording, len(paths))
	for i, path := range paths {
		var err error
		if all[i], err = load(path); err != nil {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		}
	}
	return all, nil
}

func load(path string) (r Recording, err error) {
	var data []byte
	if filepath.Ext(path) == ".xz" {
		data, err = exec.Command("xz", "-dc", "--", path).Output()
	} else {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	var file struct {
		Messages []message `json:"messages"`
	}
	if err := json.Unmarshal(data, &file, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, err
	}
	tools := map[string]string{}
	for pair := range slices.Chunk(file.Messages, 2) {
		if len(pair) < 2 {
			break
		}
		if pair[0].Role != wire.User || pair[1].Role != wire.Assistant {
			return nil, errors.New("the roles don't alternate")
		}
		var s Step
		s.Sent, _ = pair[0].neutral(tools)
		s.Reply, s.Thinking = pair[1].neutral(tools)
		r = append(r, s)
	}
	if len(r) < 2 {
		return nil, errors.New("it has fewer than two steps")
	}
	return r, nil
}

// neutral converts a message. tools remembers each call's tool for its result.
func (m message) neutral(tools map[string]string) (out wire.Message, thinking string) {
	out.Role = m.Role
	for _, b := range m.Content {
		switch b.Type {
		case "thinking":
			thinking += b.Text
		case "tool_use":
			tools[b.ID] = b.Name
			out.Blocks = append(out.Blocks, wire.Block{Kind: wire.Call, ID: b.ID, Name: b.Name, Text: string(b.Input)})
		case "tool_result":
			out.Blocks = append(out.Blocks, wire.Block{Kind: wire.Result, CallID: b.CallID, Name: tools[b.CallID], Text: b.Text, IsError: b.IsError})
		default:
			out.Blocks = append(out.Blocks, wire.Block{Text: b.Text})
		}
	}
	return out, thinking
}

// Request returns what recordings leave out: a system prompt of about the
// given length in bytes, and a definition of each tool that they use.
func Request(model string, prompt int, recordings ...Recording) wire.Request {
	const rule = "Read the code before you change it, and run the tests afterwards.\n"
	used := map[string]bool{}
	for _, s := range slices.Concat(recordings...) {
		for _, b := range s.Reply.Blocks {
			if b.Kind == wire.Call {
				used[b.Name] = true
			}
		}
	}
	r := wire.Request{Model: model, MaxTokens: 16_000, System: strings.Repeat(rule, prompt/len(rule))}
	for _, name := range slices.Sorted(maps.Keys(used)) {
		r.Tools = append(r.Tools, wire.Tool{Name: name, Description: name, Schema: jsontext.Value(`{"type":"object"}`)})
	}
	return r
}
