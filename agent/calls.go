package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// answer runs a reply's calls in order, neighbours that only read at once, and
// returns a result for every one, even after an interrupt.
func (a *Agent) answer(ctx context.Context, v *weir.View, reply wire.Reply) []wire.Block {
	calls := reply.Calls()
	results := make([]Result, len(calls))
	var readers sync.WaitGroup
	for i, call := range calls {
		tool := a.tool(call.Name, reply, i)
		scene := Scene{v.Step + 1, v.Hidden, a.run, &Call{fmt.Sprintf("%d.%d", v.Step+1, i+1), call.Name, []byte(call.Text)}}
		if tool.ReadOnly {
			readers.Go(func() { results[i] = scene.use(ctx, tool) })
			continue
		}
		readers.Wait()
		results[i] = scene.use(ctx, tool)
	}
	readers.Wait()

	var back, instructions []wire.Block
	for i, r := range results {
		b := wire.Answer(calls[i], cmp.Or(r.Text, "(no output)"))
		b.IsError, b.Parts = r.Failed, r.Images
		back = append(back, b)
		for _, text := range r.Instructions {
			instructions = append(instructions, Instruction(text))
		}
	}
	return append(back, instructions...)
}

// Instruction returns text as the program's own, for a prompt. The engine keeps
// it through cuts, and never takes it for the user's.
func Instruction(text string) wire.Block { return wire.Block{Text: view.Reminder(text)} }

// tool returns what runs the reply's ith call: the tool, or one that says what is wrong.
func (a *Agent) tool(name string, reply wire.Reply, i int) Tool {
	at := slices.IndexFunc(a.config.Tools, func(t Tool) bool { return t.Name == name })
	input, malformed := reply.Malformed[i]
	switch {
	case at < 0:
		var names []string
		for _, t := range a.config.Tools {
			names = append(names, t.Name)
		}
		return failing(fmt.Errorf("there is no tool %q; there are %s", name, strings.Join(names, ", ")))
	case malformed && reply.End == wire.Truncated:
		return failing(fmt.Errorf("the call was cut off at the output limit after %d bytes, and did not run; do it in smaller parts", len(input)))
	case malformed:
		return failing(fmt.Errorf("the arguments are not a JSON object, so the call did not run: %.300s", input))
	}
	return a.config.Tools[at]
}

func (s Scene) use(ctx context.Context, tool Tool) (result Result) {
	s.run.emit(Event{Type: Calling, Call: s.call})
	defer func() {
		if p := recover(); p != nil {
			result = Result{Text: fmt.Sprint("Error: the tool crashed: ", p), Failed: true}
		}
		s.run.emit(Event{Type: Called, Call: s.call, Result: new(result)})
	}()
	if ctx.Err() != nil {
		return Result{Text: "Error: the user interrupted before this call ran.", Failed: true}
	}
	result, err := tool.Run(context.WithValue(ctx, sceneKey{}, s), s.call.Input)
	if err != nil { // in words too, since some dialects have no flag
		result.Text, result.Failed = strings.TrimSpace("Error: "+err.Error()+"\n"+result.Text), true
	}
	return result
}

// unanswered returns results for the calls that a crash left open.
func (a *Agent) unanswered() (back []wire.Block) {
	for _, call := range (wire.Reply{Messages: a.conversation.Last()}).Calls() {
		b := wire.Answer(call, "Error: the program stopped during this step. The call may or may not have run: check before repeating it.")
		b.IsError = true
		back = append(back, b)
	}
	return back
}

func failing(err error) Tool {
	return Tool{Run: func(context.Context, jsontext.Value) (Result, error) { return Result{}, err }}
}
