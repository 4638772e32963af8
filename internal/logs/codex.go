package logs

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

type codexLine struct {
	Type    string         `json:"type"`
	Time    stamp          `json:"timestamp"`
	Payload jsontext.Value `json:"payload"`
}

// codexPayload holds what is read of any line's payload.
type codexPayload struct {
	Type         string         `json:"type"`
	Role         string         `json:"role"`
	ID           loose          `json:"id"`
	ForkedFrom   string         `json:"forked_from_id"`
	Model        loose          `json:"model"`
	Instructions loose          `json:"base_instructions"`
	Tools        jsontext.Value `json:"tools"`
	Info         struct {
		Total jsontext.Value `json:"total_token_usage"`
		Last  codexUsage     `json:"last_token_usage"`
	} `json:"info"`
	Turns       int              `json:"num_turns"`
	Message     jsontext.Value   `json:"message"`
	Replacement []jsontext.Value `json:"replacement_history"`
}

type codexUsage struct {
	Input  int `json:"input_tokens"`
	Read   int `json:"cached_input_tokens"`
	Write  int `json:"cache_write_input_tokens"`
	Output int `json:"output_tokens"`
}

type codexReader struct {
	*Conversation
	session, total string
	// replying is the request whose items are still coming.
	replying *Request
	// turns are the windows before each turn, for a rollback.
	turns []*Window
}

func readCodex(c *Conversation, f file) {
	c.Dialect = wire.Responses
	r := codexReader{Conversation: c}
	each(c, f, r.line)
}

func (c *codexReader) line(l *codexLine, r record) {
	var p codexPayload
	switch l.Type {
	case "session_meta", "turn_context", "response_item", "compacted":
		if !c.decode(r, l.Payload, &p) {
			return
		}
	case "event_msg": // events' members vary with their type
		if p = lax[codexPayload](l.Payload); p.Type == "token_count" && !c.decode(r, l.Payload, &p) {
			return
		}
	default:
		c.passOver(r, l.Type, "token_usage_record world_state inter_agent_communication inter_agent_communication_metadata")
	}
	switch l.Type {
	case "session_meta":
		c.session = cmp.Or(c.session, p.ForkedFrom, string(p.ID))
		c.setPrompt(string(p.Instructions))
	case "turn_context":
		c.Next.Model = cmp.Or(string(p.Model), c.Next.Model)
	case "response_item":
		c.item(l, p)
	case "compacted":
		c.compact(p)
	case "event_msg":
		c.event(l, p)
	}
}

func (c *codexReader) item(l *codexLine, p codexPayload) {
	switch {
	case p.Type == "additional_tools":
		c.setTools(p.Tools)
	case p.Type == "ghost_snapshot":
	case p.Type == "agent_message": // a subagent's, which can land amid a response
		c.addText(Note, string(lax[plainMessage](l.Payload).text()))
	case p.Role == "assistant" || p.Type == "reasoning" || strings.HasSuffix(p.Type, "_call"):
		if c.replying == nil {
			c.replying = c.ask(l.Time, "")
		}
		c.replying.Reply = append(c.replying.Reply, c.addRaw(Spoken, l.Payload))
	default:
		c.replying = nil
		m := c.addRaw(Spoken, l.Payload)
		if prompt := c.Next.Prompt; prompt != nil && p.Role == "developer" && len(c.Requests) == 0 &&
			string(lax[plainMessage](l.Payload).text()) == prompt.Decode().Blocks[0].Text {
			// New versions send the base instructions as a message.
			c.Messages, c.Next.Window = c.Messages[:len(c.Messages)-1], c.Next.Window.Rest
		} else if p.Type == "compaction" {
			m.Origin = Summary
		}
	}
}

func (c *codexReader) event(l *codexLine, p codexPayload) {
	switch p.Type {
	case "task_started":
		c.turns = append(c.turns, c.Next.Window)
	case "thread_rolled_back":
		if kept := len(c.turns) - p.Turns; kept >= 0 && p.Turns > 0 {
			c.moveTo(c.turns[kept])
			c.turns, c.replying = c.turns[:kept], nil
		}
	case "token_count":
		// It is repeated with news of rate limits, and after a compaction.
		if total := string(p.Info.Total); total != "" && total != c.total {
			c.total = total
			c.count(l.Time, p.Info.Last)
		}
	}
}

// count gives usage to the last request, whose results may already have come.
func (c *codexReader) count(at stamp, u codexUsage) {
	if u.Input == 0 {
		return
	}
	c.replying = nil
	request := &Request{Time: time.Time(at), Model: c.Next.Model}
	if n := len(c.Requests); n > 0 && c.Requests[n-1].Usage.Input == 0 {
		request = c.Requests[n-1]
	} else {
		c.Aside = append(c.Aside, request)
	}
	request.ID = c.session + c.total
	request.Usage = wire.Usage{Input: u.Input, CacheRead: u.Read, CacheWrite: u.Write, Output: u.Output}
}

func (c *codexReader) compact(p codexPayload) {
	held := c.cut(Compaction)
	c.replying, c.turns = nil, nil
	for _, raw := range p.Replacement {
		origin := Spoken
		if m := lax[plainMessage](raw); m.Type == "compaction" || strings.HasPrefix(string(m.text()), "Another language model started") {
			origin = Summary
		}
		c.addRaw(origin, raw).Copy = true
	}
	if p.Replacement != nil {
		return
	}
	for _, m := range held { // early versions keep the user's messages, and log only the summary
		if said := m.Decode(); said.Role == wire.User && m.Origin == Spoken && len(said.Blocks) > 0 && said.Blocks[0].Kind == wire.Text {
			c.keep(m)
		}
	}
	c.addText(Summary, string(lax[loose](p.Message)))
}
