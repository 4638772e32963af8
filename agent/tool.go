package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weir/weir/wire"
)

// A Tool is a function that the model may call.
type Tool struct {
	wire.Tool
	// ReadOnly calls that the model makes together run together.
	ReadOnly bool
	// Run does the work. An error is a result for the model, not the end of the run.
	Run func(ctx context.Context, input jsontext.Value) (Result, error)
}

// A Result separates what the model reads from what a screen shows.
type Result struct {
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitzero"`
	// Images are Media blocks for the model.
	Images []wire.Block `json:"-"`
	// Instructions follow the result as the program's own, and outlive every cut.
	Instructions []string `json:"-"`
	// Diff, in unified format, is for the screen only.
	Diff string `json:"diff,omitzero"`
}

// NewTool makes a tool of a function. Its schema comes from the struct In: a
// field's jsonschema tag describes it, and omitzero makes it optional. Input
// that doesn't fit goes back to the model. It panics if In has no schema.
func NewTool[In any](name, description string, run func(context.Context, In) (Result, error)) Tool {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err)
	}
	raw, err := json.Marshal(schema, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	resolved := sync.OnceValues(func() (*jsonschema.Resolved, error) { return schema.Resolve(nil) })
	return Tool{
		Tool: wire.Tool{Name: name, Description: strings.TrimSpace(description), Schema: raw},
		Run: func(ctx context.Context, input jsontext.Value) (Result, error) {
			var in In
			var loose any
			validator, err := resolved()
			if err = errors.Join(err, json.Unmarshal(input, &loose, wire.Lenient)); err == nil {
				err = validator.Validate(loose)
			}
			if err == nil {
				err = json.Unmarshal(input, &in, wire.Lenient)
			}
			if err != nil {
				return Result{}, fmt.Errorf("the arguments don't fit the tool's schema: %w", err)
			}
			return run(ctx, in)
		},
	}
}

// A Scene is where in the conversation a tool is running.
type Scene struct {
	// Step is that of the call, and Hidden the last step that the model can't see.
	Step, Hidden int

	run  *run
	call *Call
}

type sceneKey struct{}

// SceneOf returns the scene of a tool's context. Outside a run it is the zero Scene.
func SceneOf(ctx context.Context) Scene {
	s, _ := ctx.Value(sceneKey{}).(Scene)
	return s
}

// Approve asks the user, through an [Approving] event, and waits for the answer.
// It may be called only while the tool's Run is. Outside a run the answer is no.
func Approve(ctx context.Context, question string) bool {
	s := SceneOf(ctx)
	if s.run == nil || ctx.Err() != nil {
		return false
	}
	answer := make(chan bool, 1)
	s.run.emit(Event{Type: Approving, Text: question, Call: s.call, answer: answer})
	select {
	case yes := <-answer:
		return yes
	case <-ctx.Done():
		return false
	}
}
