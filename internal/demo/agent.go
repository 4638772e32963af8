package demo

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/weir/weir/internal/scripted"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

const (
	model = "claude-opus-5-5"
	task  = "Read through this project and tell me how it fits together."
	// rule is said early, to show that it outlives every cut.
	rule     = "One more thing: never change a file without asking me first."
	ruleStep = 5
)

// script is the model: it reads each page in turn, and starts over in a small project.
func (p *project) script(last **weirtest.Request) func(*weirtest.Request) weirtest.Reply {
	step, size := 0, 0
	return func(r *weirtest.Request) weirtest.Reply {
		*last = r
		next := p.pages[step%len(p.pages)]
		if step, size = step+1, size+len(p.text[next]); size > enough || step > 400 {
			return weirtest.Reply{Text: "I have read it all."}
		}
		return weirtest.Reply{
			Thinking: "The next page may explain more.",
			Text:     fmt.Sprintf("Reading %s from line %d.", next.Path, next.Offset),
			Calls:    []weirtest.Call{weirtest.Use("read", next)},
		}
	}
}

// work runs the agent against url to its end, and returns each request's usage.
func (p *project) work(ctx context.Context, url string) (usages []wire.Usage, err error) {
	agent := &scripted.Client{URL: url, Dialect: wire.Anthropic, Request: wire.Request{
		Model:  model,
		System: "You are a careful engineer. " + strings.Repeat("Read before you judge. ", 200),
		Tools:  []wire.Tool{{Name: "read", Description: "Read lines of a file.", Schema: []byte(`{"type":"object"}`)}},
	}}
	agent.Add(wire.Say(wire.User, task))
	for {
		calls, u, err := agent.Ask(ctx)
		if usages = append(usages, u); err != nil || calls == nil {
			return usages, err
		}
		agent.Answer(calls, func(call wire.Block) string {
			var asked page
			if err := json.Unmarshal([]byte(call.Text), &asked); err != nil {
				return err.Error()
			}
			return p.text[asked]
		})
		if len(usages) == ruleStep {
			agent.Add(wire.Say(wire.User, rule))
		}
	}
}
