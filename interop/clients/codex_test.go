package clients

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/interop/rig"
	"github.com/weir/weir/weirtest"
)

// Codex's default model has one tool, which runs JavaScript.
var codex = agent{
	command: []string{"codex", "exec", "-s", "workspace-write"},
	env:     []string{"CODEX_API_KEY=dummy"},
	files:   map[string]string{".codex/config.toml": "check_for_update_on_startup = false\nanalytics.enabled = false\n"},
	read: func(path string, from, lines int) weirtest.Call {
		return codexShell(fmt.Sprintf("sed -n %d,%dp %s", from, from+lines-1, path))
	},
	edit: func(path, old, text string) weirtest.Call {
		return script("text(await tools.apply_patch(%q))", patch(path, old, text))
	},
	shell:  codexShell,
	search: grepWith(codexShell),
	mcp: func(tool string, in mcpInput) weirtest.Call {
		return script("text((await tools.mcp__weir__%s(%s)).content[0].text)", tool, weirtest.Use(tool, in).Input)
	},
}

func script(format string, args ...any) weirtest.Call {
	return weirtest.Call{Name: "exec", Input: fmt.Sprintf(format, args...), Custom: true}
}

func codexShell(command string) weirtest.Call {
	return script("text((await tools.exec_command({cmd:%q})).output)", command)
}

func patch(path, old, text string) string {
	return fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch", path, old, text)
}

func TestCodex(t *testing.T) {
	k := newTask(t, codex)
	output := k.run()
	// With any answer but 426 to its WebSocket, Codex reconnects for seconds.
	rig.Want(t, output, "426")
	if strings.Contains(output, "Reconnecting") {
		t.Errorf("Codex retried its connection:\n%.2000s", output)
	}

	// A low limit makes it compact at once, and go on from the provider's item.
	const amendment = "From now on, leave the comments as they are."
	cuts := k.Cuts
	k.wrap(nil, "-c", "model_auto_compact_token_limit=5000", "resume", "--last", amendment)
	rig.Want(t, string(k.Request.Body), `"compaction_trigger"`)
	if k.Cuts != cuts {
		t.Error("the client's own compaction started a cut")
	}
	k.Forget()
	k.Say("")
	rig.Want(t, string(k.Request.Body), `"type":"compaction"`)
	k.Finish("Compacted.")

	k.wrap(nil, "resume", "--last", "Carry on.")
	k.workUntil(cuts + 1)
	rig.Want(t, string(k.Request.Body), `"type":"compaction"`, amendment)
	k.Finish("Done.")
	k.WantSteady(cuts + 1)
}
