// Package mcp has Weir's own agent use the reference MCP servers from its sandboxed shell.
package mcp

import (
	"fmt"
	"testing"

	"github.com/weir/weir/interop/rig"
	"github.com/weir/weir/weirtest"
)

func TestMain(m *testing.M) { rig.Main(m, rig.Offline...) }

func TestReferenceServers(t *testing.T) {
	u, model := rig.NewUser(t), rig.NewModel(t)
	everything := rig.Installed(t, "mcp", "node_modules/.bin/mcp-server-everything")
	u.Env = append(u.Env, "PORT=3001") // the namespace has no other user of it
	u.Background(`listening on port (\d+)`, everything, "streamableHttp")
	u.Write(".mcp.json", fmt.Sprintf(`{"mcpServers": {
		"near": {"command": %q},
		"far": {"type": "http", "url": "http://127.0.0.1:3001/mcp"},
		"files": {"command": %q, "args": ["."]}
	}}`, everything, rig.Installed(t, "mcp", "node_modules/.bin/mcp-server-filesystem")))
	_, err := u.Weir("mcp", "trust")()
	rig.Must(t, err)

	model.Start(u.Weir("run", "--model", "anthropic/claude-opus-5-5", "--base-url", model.URL, "Try the servers."))
	shell := func(command string) string {
		return model.Use(weirtest.Use("shell", map[string]string{"command": command}))
	}
	rig.Want(t, shell("weir mcp list"), "far/echo", "files/read_text_file", "near/echo")
	rig.Want(t, shell("weir mcp help files/read_text_file"), `"path"`)
	rig.Want(t, shell(`weir mcp call read_text_file '{"path": "README.md"}'`), "A project for tests.")
	rig.Want(t, shell(`weir mcp call echo '{"message": "x"}'`), "could be far/echo or near/echo")
	for _, server := range []string{"near", "far"} {
		rig.Want(t, shell("weir mcp call "+server+`/echo '{"message": "수문"}'`), "Echo: 수문")
		// The second call finds what the first began.
		rig.Want(t, shell("weir mcp call "+server+"/toggle-simulated-logging"), "Started")
		rig.Want(t, shell("weir mcp call "+server+"/toggle-simulated-logging"), "Stopped")
	}
	picture := rig.Find(t, shell("weir mcp call near/get-tiny-image"), `saved as (\S+)\]`)
	rig.Want(t, shell("head -c 4 "+picture+" | tail -c 3"), "PNG")
	model.Finish("They work.")
}
