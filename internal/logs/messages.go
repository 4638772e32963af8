package logs

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

const miniFormat = "mini-swe-agent"

// preamble is what a request holds beside its history, in any dialect.
type preamble struct {
	Model        loose          `json:"model"`
	System       loose          `json:"system"`
	Instructions loose          `json:"instructions"`
	Instruction  loose          `json:"systemInstruction,case:ignore"`
	Tools        jsontext.Value `json:"tools"`
}

func (c *Conversation) setPreamble(p preamble) {
	c.setTools(p.Tools)
	c.setPrompt(string(p.System + p.Instructions + p.Instruction))
}

// plainMessage is a message of any dialect, with what mini-swe-agent adds to it.
type plainMessage struct {
	Type    string         `json:"type"`
	Role    string         `json:"role"`
	Content jsontext.Value `json:"content"`
	Time    stamp          `json:"timestamp"`
	// A whole response of the Responses API can stand for its items.
	Object string `json:"object"`
	response
	Extra struct {
		Time     stamp          `json:"timestamp"`
		Response jsontext.Value `json:"response"`
	} `json:"extra"`
}

type response struct {
	Model   string         `json:"model"`
	Created stamp          `json:"created"`
	Usage   jsontext.Value `json:"usage"`
}

func (m plainMessage) text() loose { return lax[loose](m.Content) }

func (r response) usage() wire.Usage {
	if bytes.Contains(r.Usage, []byte(`"prompt_tokens"`)) || bytes.Contains(r.Usage, []byte(`"input_tokens_details"`)) {
		u := usageIn(wire.Chat, r.Usage)
		u.CacheWrite = max(u.CacheWrite, min(usageIn(wire.Anthropic, r.Usage).CacheWrite, u.Input-u.CacheRead)) // as LiteLLM adds it
		return u
	}
	return usageIn(wire.Anthropic, r.Usage)
}

// dialectOf tells a dialect by the first message that only it could have written.
func dialectOf(f file) *wire.Dialect {
	for _, r := range f.records {
		m := lax[struct {
			Type    string         `json:"type"`
			Object  string         `json:"object"`
			Parts   jsontext.Value `json:"parts"`
			Calls   jsontext.Value `json:"tool_calls"`
			Content jsontext.Value `json:"content"`
		}](r.raw)
		holds := func(kinds ...string) bool {
			return slices.ContainsFunc(lax[[]plainMessage](m.Content), func(part plainMessage) bool { return slices.Contains(kinds, part.Type) })
		}
		switch {
		case m.Calls.Kind() == '[':
			return wire.Chat
		case m.Parts != nil:
			return wire.Gemini
		case m.Object == "response" || m.Type != "" && m.Type != "message":
			return wire.Responses
		case holds("tool_use", "tool_result", "thinking", "image"):
			return wire.Anthropic
		}
	}
	return wire.Chat
}

// readMessages reads a list of messages, in which each run of the model's is a request.
func readMessages(c *Conversation, f file) {
	head := lax[preamble](f.head)
	c.Dialect, c.Next.Model = dialectOf(f), string(head.Model)
	c.setPreamble(head)
	var replying *Request
	each(c, f, func(m *plainMessage, r record) {
		raws := [][]byte{r.raw}
		switch {
		case m.Role == "exit":
		case m.Object == "response":
			raws = nil
			for _, item := range c.Dialect.Reply(r.raw) {
				raws = append(raws, c.Dialect.Encode(item)...)
			}
			fallthrough
		case m.Role == "assistant" || m.Role == "model" || m.Type == "reasoning" || strings.HasSuffix(m.Type, "_call"):
			from := m.response
			if m.Extra.Response.Kind() == '{' {
				from = lax[response](m.Extra.Response)
			}
			if replying == nil || from.Usage != nil {
				replying = c.ask(cmp.Or(from.Created, m.Extra.Time, m.Time), from.Model)
				replying.Usage = from.usage()
			}
			for _, raw := range raws {
				replying.Reply = append(replying.Reply, c.addRaw(Spoken, raw))
			}
		case m.Role == "" && m.Type == "":
			c.skip(r, "not a message")
		case c.Format == miniFormat && m.Role == "user" && len(c.Requests) > 0:
			replying = nil
			c.addRaw(Output, r.raw)
		default:
			replying = nil
			c.addRaw(Spoken, r.raw)
		}
	})
}
