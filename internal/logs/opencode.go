package logs

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

type opencodeMessage struct {
	Info struct {
		ID    string `json:"id"`
		Role  string `json:"role"`
		Model string `json:"modelID"`
		// Summary is true on the reply that sums up a compaction.
		Summary jsontext.Value `json:"summary"`
		Tokens  opencodeTokens `json:"tokens"`
		Time    struct {
			Created stamp `json:"created"`
		} `json:"time"`
	} `json:"info"`
	Parts []opencodePart `json:"parts"`
}

type opencodePart struct {
	ID        string         `json:"id"`
	Type      string         `json:"type"`
	Text      string         `json:"text"`
	Synthetic bool           `json:"synthetic"`
	Ignored   bool           `json:"ignored"`
	TailStart string         `json:"tail_start_id"`
	Tool      string         `json:"tool"`
	CallID    string         `json:"callID"`
	Tokens    opencodeTokens `json:"tokens"`
	State     struct {
		Input  jsontext.Value `json:"input"`
		Output loose          `json:"output"`
		Error  loose          `json:"error"`
		Time   struct {
			Pruned stamp `json:"compacted"`
		} `json:"time"`
	} `json:"state"`
}

type opencodeTokens struct {
	Input     int `json:"input"`
	Output    int `json:"output"`
	Reasoning int `json:"reasoning"`
	Cache     struct {
		Read  int `json:"read"`
		Write int `json:"write"`
	} `json:"cache"`
}

func (t opencodeTokens) usage() wire.Usage {
	return piUsage{Input: t.Input, Output: t.Output + t.Reasoning, Read: t.Cache.Read, Write: t.Cache.Write}.usage()
}

type opencodeReader struct {
	*Conversation
	// starts holds how many messages were logged before each of opencode's.
	starts map[string]int
	// tail are the messages that the compaction under way keeps.
	tail []*Message
	// pruned are the calls whose results are yet to be cleared.
	pruned []opencodePart
}

func readOpencode(c *Conversation, f file) {
	o := opencodeReader{Conversation: c, starts: map[string]int{}}
	each(c, f, func(m *opencodeMessage, _ record) {
		o.starts[m.Info.ID] = len(c.Messages)
		if m.Info.Role == "assistant" {
			o.prune(time.Time(m.Info.Time.Created))
			o.assistant(m)
		} else {
			o.user(m)
		}
	})
}

func (c *opencodeReader) user(m *opencodeMessage) {
	for _, p := range m.Parts {
		switch start, known := c.starts[p.TailStart]; {
		case p.Type == "compaction" && known && p.TailStart != "":
			c.tail = c.Messages[start:]
		case p.Type == "compaction":
			c.tail = nil
		case p.Ignored:
		case p.Synthetic:
			c.addText(Note, p.Text)
		default:
			c.addText(Spoken, p.Text)
		}
	}
}

func (c *opencodeReader) prune(now time.Time) {
	var calls []string
	c.pruned = slices.DeleteFunc(c.pruned, func(p opencodePart) bool {
		due := !time.Time(p.State.Time.Pruned).After(now)
		if due {
			calls = append(calls, p.CallID)
		}
		return due
	})
	if calls != nil {
		c.clear(calls)
	}
}

// assistant reads a message of one or more requests, each ended by a step-finish.
func (c *opencodeReader) assistant(m *opencodeMessage) {
	var reply, results []wire.Block
	finish := func(id string, tokens opencodeTokens) {
		request := c.ask(m.Info.Time.Created, m.Info.Model)
		request.ID, request.Usage = id, tokens.usage()
		if string(m.Info.Summary) == "true" {
			c.cut(Compaction)
			c.add(Summary, said(wire.User, slices.DeleteFunc(reply, func(b wire.Block) bool { return b.Kind != wire.Text })...))
			c.keep(c.tail...)
		} else {
			request.Reply = []*Message{c.add(Spoken, said(wire.Assistant, reply...))}
			c.add(Spoken, said(wire.User, results...))
		}
		reply, results, m.Info.Tokens = nil, nil, opencodeTokens{}
	}
	for _, p := range m.Parts {
		switch p.Type {
		case "text":
			reply = append(reply, spoken("", p.Text)...)
		case "reasoning":
			reply = append(reply, spoken(p.Text, "")...)
		case "tool":
			reply = append(reply, call(p.CallID, p.Tool, p.State.Input))
			results = append(results, wire.Block{
				Kind: wire.Result, CallID: p.CallID, Text: string(cmp.Or(p.State.Error, p.State.Output)), IsError: p.State.Error != "",
			})
			if !time.Time(p.State.Time.Pruned).IsZero() {
				c.pruned = append(c.pruned, p)
			}
		case "step-finish":
			finish(p.ID, p.Tokens)
		}
	}
	if reply != nil { // aborted
		finish(m.Info.ID, m.Info.Tokens)
	}
}
