package clients

import (
	"testing"

	"github.com/weir/weir/weirtest"
)

var pi = agent{
	command: []string{"pi", "--model", "anthropic/claude-opus-5-5", "-p"},
	env:     []string{"PI_OFFLINE=1", "PI_TELEMETRY=0"},
	read: func(path string, from, lines int) weirtest.Call {
		return call("read", `{"path":%q,"offset":%d,"limit":%d}`, path, from, lines)
	},
	edit: func(path, old, text string) weirtest.Call {
		return call("edit", `{"path":%q,"edits":[{"oldText":%q,"newText":%q}]}`, path, old, text)
	},
	shell:  bash,
	search: grepWith(bash),
	mcp:    mcpNamed("mcp__weir__"),
}

func TestPi(t *testing.T) { newTask(t, pi).run() }
