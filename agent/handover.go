package agent

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/weir/weir"
	"github.com/weir/weir/wire"
)

//go:embed handover.md
var handoverPrompt string

type note struct {
	Goal     string   `json:"goal"`
	Files    []string `json:"files_changed"`
	Progress string   `json:"progress"`
	Next     []string `json:"next_steps"`
}

// handover asks for the note in words, since a schema or a forced tool would
// change the request and lose the cache. The cut needs no note, so there is one try.
func (a *Agent) handover(ctx context.Context, ending *weir.View) string {
	model := a.config.Model
	model.Retry.Attempts = 1
	reply, err := model.Ask(ctx, ending.Extend(wire.Message{Role: wire.User, Blocks: []wire.Block{Instruction(handoverPrompt)}}), func(Event) {})
	a.run.spend(a.config, reply.Usage)

	var said strings.Builder
	for _, m := range reply.Messages {
		for _, b := range m.Blocks {
			if b.Kind == wire.Text {
				said.WriteString(b.Text)
			}
		}
	}
	text, n := said.String(), note{}
	from, to := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}')
	if err != nil || from < 0 || to < from || json.Unmarshal([]byte(text[from:to+1]), &n, wire.Lenient) != nil || n.Goal == "" {
		return ""
	}
	return fmt.Sprintf("Goal: %s\nFiles changed: %s\nProgress: %s\nNext steps:\n- %s", n.Goal, strings.Join(n.Files, ", "), n.Progress, strings.Join(n.Next, "\n- "))
}
