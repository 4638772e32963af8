package logs

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

type atifStep struct {
	Source    string `json:"source"`
	Time      stamp  `json:"timestamp"`
	Model     string `json:"model_name"`
	Message   loose  `json:"message"`
	Reasoning loose  `json:"reasoning_content"`
	Calls     []struct {
		ID        string         `json:"tool_call_id"`
		Name      string         `json:"function_name"`
		Arguments jsontext.Value `json:"arguments"`
	} `json:"tool_calls"`
	Observation struct {
		Results []struct {
			CallID  string `json:"source_call_id"`
			Content loose  `json:"content"`
		} `json:"results"`
	} `json:"observation"`
	Metrics struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
		Read   int `json:"cached_tokens"`
		Extra  struct {
			Write int `json:"cache_creation_input_tokens"`
		} `json:"extra"`
	} `json:"metrics"`
	Extra struct {
		Sidechain bool `json:"is_sidechain"`
	} `json:"extra"`
}

func readATIF(c *Conversation, f file) {
	agent := lax[struct {
		Agent struct {
			Model string         `json:"model_name"`
			Tools jsontext.Value `json:"tool_definitions"`
		} `json:"agent"`
	}](f.head).Agent
	c.setTools(agent.Tools)
	each(c, f, func(s *atifStep, r record) {
		model, m := cmp.Or(s.Model, agent.Model), s.Metrics
		// Some converters leave cache writes out of the prompt's count.
		usage := wire.Usage{Input: m.Input, CacheRead: m.Read, CacheWrite: max(0, min(m.Extra.Write, m.Input-m.Read)), Output: m.Output}
		switch {
		case s.Extra.Sidechain:
			if s.Source == "agent" {
				c.Aside = append(c.Aside, &Request{Time: time.Time(s.Time), Model: model, Usage: usage})
			}
			return
		case s.Source == "agent":
			blocks := spoken(string(s.Reasoning), string(s.Message))
			for _, t := range s.Calls {
				blocks = append(blocks, call(t.ID, t.Name, t.Arguments))
			}
			request := c.ask(s.Time, model)
			request.Usage, request.Reply = usage, []*Message{c.add(Spoken, said(wire.Assistant, blocks...))}
		case s.Source == "user":
			c.addText(Spoken, string(s.Message))
		case s.Source != "system":
			c.passOver(r, s.Source, "system")
		case c.Next.Prompt == nil && len(c.Requests) == 0:
			c.setPrompt(string(s.Message))
		default:
			c.addText(Note, string(s.Message))
		}
		c.observe(s)
	})
}

// observe adds a step's results. One that names no call answers the call in its place.
func (c *Conversation) observe(s *atifStep) {
	var results []wire.Block
	for i, r := range s.Observation.Results {
		if r.CallID == "" && i < len(s.Calls) {
			r.CallID = s.Calls[i].ID
		}
		results = append(results, wire.Block{Kind: wire.Result, CallID: r.CallID, Text: string(r.Content)})
	}
	for _, t := range s.Calls { // a terminal's agent gets one screen for several calls
		if !slices.ContainsFunc(results, func(b wire.Block) bool { return b.CallID == t.ID }) {
			results = append(results, wire.Block{Kind: wire.Result, CallID: t.ID})
		}
	}
	c.add(Spoken, said(wire.User, results...))
}
