package clients

import (
	"testing"

	"github.com/weir/weir/interop/rig"
	"github.com/weir/weir/weirtest"
)

var gemini = agent{
	command: []string{
		"gemini", "--skip-trust", "-m", "gemini-3-pro-preview", "--approval-mode", "auto_edit", "--allowed-tools", "run_shell_command(sh)", "-p",
	},
	files: map[string]string{".gemini/settings.json": geminiSettings},
	read: func(path string, from, lines int) weirtest.Call {
		return call("read_file", `{"file_path":%q,"start_line":%d,"end_line":%d}`, path, from, from+lines-1)
	},
	edit: func(path, old, text string) weirtest.Call {
		return call("replace", `{"file_path":%q,"instruction":"Raise it","old_string":%q,"new_string":%q}`, path, old, text)
	},
	shell: func(command string) weirtest.Call { return call("run_shell_command", `{"command":%q}`, command) },
	search: func(dir, pattern string) weirtest.Call {
		return call("grep_search", `{"dir_path":%q,"pattern":%q}`, dir, pattern)
	},
	mcp: mcpNamed("mcp_weir_"),
}

const geminiSettings = `{"security":{"auth":{"selectedType":"gemini-api-key"}},
	"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false}}`

func TestGeminiCLI(t *testing.T) {
	// A shadow run changes nothing, and so shows where the client rewrites its own history.
	shadow := newTask(t, gemini)
	shadow.wrap([]string{"--shadow"}, order)
	for len(shadow.Breaks) < 3 {
		shadow.work()
	}
	shadow.Finish("Done.")
	t.Logf("left alone, it had rewritten its history %d times by request %d", len(shadow.Breaks), shadow.Requests)

	k := newTask(t, gemini)
	k.wrap(nil, order)
	for k.done < shadow.done+10 || k.Cuts < 3 {
		k.work()
	}
	excerpt, _ := k.flood()
	rig.Want(t, excerpt, "<untrusted_context>", "</untrusted_context>")
	rig.Want(t, k.Digest, "<untrusted_context>", "</untrusted_context>")
	k.readBack()
	k.finish(3)
	if k.Cuts > k.done/4 {
		t.Errorf("%d cuts for %d parts: the client's edits seem to cause them", k.Cuts, k.done)
	}
}
