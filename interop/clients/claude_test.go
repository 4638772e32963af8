package clients

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/interop/rig"
	"github.com/weir/weir/weirtest"
)

const skillRule = "Count the ripples twice before you report."

var claude = agent{
	command: []string{"claude", "--allowedTools", "Edit(./**),Bash(sh check.sh:*),Skill", "--permission-mode", "default", "-p"},
	env:     []string{"DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_MAX_RETRIES=0"},
	files: map[string]string{
		".claude/skills/ripples/SKILL.md": "---\nname: ripples\ndescription: How to report on a river\n---\n" + skillRule + "\n",
	},
	read: func(path string, from, lines int) weirtest.Call {
		return call("Read", `{"file_path":%q,"offset":%d,"limit":%d}`, path, from, lines)
	},
	edit: func(path, old, text string) weirtest.Call {
		return call("Edit", `{"file_path":%q,"old_string":%q,"new_string":%q}`, path, old, text)
	},
	shell:  claudeBash,
	search: grepWith(claudeBash),
	mcp:    mcpNamed("mcp__weir__"),
}

func claudeBash(command string) weirtest.Call { return call("Bash", `{"command":%q}`, command) }

// One conversation at default settings: a long task, then --resume, then /compact.
func TestClaudeCode(t *testing.T) {
	const errand, finding = "Check part 2 for me.", "The helper found part 2 in order."
	k := newTask(t, claude)
	k.Provider.Scale = 1.5
	k.Aside = func(r *weirtest.Request) *weirtest.Reply {
		switch {
		case r.Header.Get("X-Claude-Code-Agent-Id") == "":
			return nil
		case len(r.Results()) == 0:
			return &weirtest.Reply{Thinking: "An errand.", Calls: []weirtest.Call{claudeBash("sh check.sh 2")}}
		}
		return &weirtest.Reply{Thinking: "It passed.", Text: finding}
	}

	k.wrap(nil, order)
	k.Use(call("Skill", `{"skill":"ripples"}`))
	k.Use(call("ToolSearch", `{"query":"select:CronList"}`))
	k.workUntil(1)
	rig.Want(t, k.Request.Text(), `"name":"CronList"`)
	rig.Want(t, k.Use(call("CronList", `{}`)), "No scheduled jobs")
	k.Use(call("Agent", `{"description":"Check a part","prompt":%q}`, errand))
	for !strings.Contains(k.Request.Text(), finding) {
		k.work()
	}
	for k.Calls < 160 || k.Cuts < 3 {
		k.work()
	}
	k.readBack()
	rig.Want(t, k.Digest, skillRule)
	k.finish(3)

	const amendment = "From now on, leave the comments as they are."
	cuts := k.Cuts
	k.wrap(nil, "--resume", k.session(), amendment)
	if k.Cuts != cuts {
		t.Error("resuming made a cut")
	}
	k.work()
	k.Finish("Resumed.")
	k.WantSteady(cuts)

	// A shadow run changes nothing, and so shows that the one refusal is the client's doing.
	shadow := newTask(t, claude)
	shadow.wrap([]string{"--shadow"}, order)
	for range 5 {
		shadow.work()
	}
	shadow.Finish("Done.")
	shadow.compact("--shadow")
	shadow.Finish("Checked.")

	cuts = k.Cuts
	k.compact()
	k.wantHidden(amendment)
	for part := 1; k.Cuts == cuts && part <= parts; part++ {
		k.Use(k.shell(fmt.Sprint("sh check.sh ", part)))
	}
	rig.Want(t, k.Digest, order, amendment)
	k.Finish("Checked.")
	k.WantSteady(cuts + 1)
}

func (k *task) session() string { return k.Request.Header.Get("X-Claude-Code-Session-Id") }

// compact runs /compact, and starts the conversation that follows it.
// Claude Code keeps its last reply, whose thinking no longer fits, and so is
// refused once before it drops the thinking.
func (k *task) compact(flags ...string) {
	k.t.Helper()
	session, cuts := k.session(), k.Cuts
	k.wrap(flags, "--resume", session, "/compact")
	rig.Want(k.t, k.Request.Prompt(), "summary of the conversation")
	k.Finish("<summary>Some work was done.</summary>")
	if k.Cuts != cuts {
		k.t.Error("the client's own compaction started a cut")
	}
	k.Forget()
	k.Excused = 1
	k.wrap(flags, "--resume", session, "Run the checks again.")
	rig.Want(k.t, fmt.Sprint(k.Provider.Totals().Rejections), "bound to a different conversation")
}
