// Package notes gives an agent its plan, and a memory that outlasts a conversation.
package notes

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/weir/weir/agent"
)

//go:embed plan.md
var planDescription string

type planInput struct {
	Steps []struct {
		Step   string `json:"step"`
		Status string `json:"status" jsonschema:"pending, in_progress or completed"`
	} `json:"steps"`
}

// Plan returns the plan tool. It keeps nothing: the engine carries the latest
// call's steps through every cut.
func Plan() agent.Tool {
	return agent.NewTool("plan", planDescription, func(_ context.Context, in planInput) (agent.Result, error) {
		done := 0
		for _, s := range in.Steps {
			switch s.Status {
			case "completed":
				done++
			case "pending", "in_progress":
			default:
				return agent.Result{}, fmt.Errorf("the status %q is not pending, in_progress or completed", s.Status)
			}
		}
		return agent.Result{Text: fmt.Sprintf("%d of %d steps completed.", done, len(in.Steps))}, nil
	})
}
