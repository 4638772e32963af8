package main

import (
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// progress prints a headless run.
type progress struct {
	out, log io.Writer
	asJSON   bool
	id       string
	// said is the model's text in this step, which is its answer if no call follows.
	said strings.Builder
}

// follow prints a run's events, and returns the error that gives its exit status.
func (p *progress) follow(events iter.Seq[agent.Event]) error {
	var last agent.Event
	for last = range events {
		if !p.asJSON {
			p.show(last)
			continue
		}
		line := struct {
			agent.Event
			Conversation string `json:"conversation,omitzero"`
		}{Event: last}
		if last.Type == agent.Asking || last.Type == agent.Stopped {
			line.Conversation = p.id
		}
		text, err := json.Marshal(line, wire.Lenient)
		if err == nil {
			_, err = p.out.Write(append(text, '\n'))
		}
		if err != nil {
			return err
		}
	}
	if answer := strings.TrimSpace(p.said.String()); answer != "" && last.Stop != agent.Failed && last.Stop != agent.Interrupted {
		// A pipe may end in a terminal too.
		if _, err := fmt.Fprintln(p.out, term.Safe(answer)); err != nil {
			return err
		}
	}
	return p.end(last)
}

func (p *progress) note(look term.Look, text string) {
	fmt.Fprintln(p.log, term.StyleOf(p.log).In(look, term.Safe(text)))
}

func (p *progress) show(e agent.Event) {
	switch e.Type {
	case agent.Asking:
		p.said.Reset()
	case agent.Text:
		p.said.WriteString(e.Text)
	case agent.Retrying:
		p.said.Reset()
		p.note(term.Yellow, fmt.Sprintf("retrying in %.1f s: %s", e.Wait, e.Text))
	case agent.Calling:
		if remark := strings.TrimSpace(p.said.String()); remark != "" {
			fmt.Fprintln(p.log, term.Safe(remark))
		}
		p.said.Reset()
		act := view.ActOf(wire.Block{Kind: wire.Call, Name: e.Call.Name, Text: string(e.Call.Input)})
		p.note(term.Dim, term.Line("> "+act.Summary, term.Columns(p.log)))
	case agent.Called:
		if e.Result.Failed {
			p.note(term.Red, "  "+term.Line(e.Call.Name+": "+e.Result.Text, 2*term.Columns(p.log)))
		}
	case agent.Approving:
		p.note(term.Yellow, "denied, with no one to ask: "+e.Text)
	case agent.Cut:
		p.note(term.Dim, fmt.Sprintf("cut (%s): %s tokens stay in view", e.Text, term.Tokens(e.Context.Tokens)))
	case agent.Warning:
		p.note(term.Yellow, "warning: "+e.Text)
	}
}

// end gives the bill, and says why the run stopped if it isn't done.
func (p *progress) end(e agent.Event) error {
	if b := e.Bill; b.Input > 0 && !p.asJSON {
		bill := fmt.Sprintf("%s: %s, %s tokens in (%d%% from cache), %s out", p.id, term.Count(b.Steps, "step"), term.Tokens(b.Input), b.CacheRead*100/b.Input, term.Tokens(b.Output))
		if b.Dollars > 0 {
			bill += ", " + term.Dollars(b.Dollars)
		}
		p.note(term.Dim, bill)
	}
	why, status := e.Text, exitStatus(1)
	switch e.Stop {
	case agent.Done:
		if e.Bill.Steps == 0 {
			p.note(term.Dim, "that conversation is finished; give it a task to go on")
		}
		return nil
	case agent.Interrupted:
		why, status = "interrupted", 130
	case agent.OutOfSteps:
		why, status = "stopped at the limit on steps (--max-steps)", 3
	case agent.OutOfMoney:
		why, status = "stopped at the limit in dollars (--max-dollars)", 3
	case agent.Truncated:
		why, status = "the answer was cut off at the model's output limit", 3
	case agent.Refused:
		why = "the model declined"
	}
	fmt.Fprintf(p.log, "weir: %s\nTo go on: weir run --resume %s\n", term.Safe(why), p.id)
	return status
}
