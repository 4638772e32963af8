package clients

import (
	"testing"

	"github.com/weir/weir/interop/rig"
)

func TestRecallOverMCP(t *testing.T) {
	flags := []string{"--recall", "mcp", "--ceiling", "40k"}
	for _, a := range []agent{claude, codex, gemini, opencode("anthropic/claude-opus-5-5"), pi} {
		t.Run(a.command[0], func(t *testing.T) {
			k := newTask(t, a)
			if a.command[0] == "gemini" { // it needs settings, which Weir spells out
				advice, err := k.user.Weir("wrap", "--recall", "mcp", "gemini")()
				if err == nil {
					t.Fatalf("it ran without the server:\n%s", advice)
				}
				members := rig.Find(t, advice, `(?s)\n\{(.*)\}`)
				k.user.Write("../.gemini/settings.json", "{"+members+","+geminiSettings[1:])
			}
			k.wrap(flags, order)
			rig.Want(t, k.Request.Text(), "Read back, exactly") // offered from the start
			k.workUntil(1)

			_, where := k.flood()
			rig.Want(t, k.Use(k.mcp("recall", mcpInput{Handle: rig.Find(t, where, `handle (\S+)`), Lines: "250:290"})), sunk)

			k.wantHidden(buried)
			hits := k.Use(k.mcp("grep", mcpInput{Handle: rig.Find(t, k.Digest, `grep tool in ([\w@]+)`), Pattern: "ferry leaves"}))
			step := rig.Find(t, hits, `([\w@]+:\d+)\S* line \d+`)
			rig.Want(t, k.Use(k.mcp("recall", mcpInput{Handle: step})), buried, "--- PASS")
			rig.Want(t, k.Use(k.mcp("recall", mcpInput{Handle: rig.Find(t, k.Digest, `handle such as ([\w@:]+)`)})), "=== step")
			k.finish(1)
		})
	}
}
