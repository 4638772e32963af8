//go:build unix

package wrap

import (
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestMCP(t *testing.T) {
	server := []string{"/bin/weir", "mcp", "serve"}
	const entry = `"weir":{"command":"/bin/weir","args":["mcp","serve"],`
	configured := func(args string) files {
		return files{"home/.gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}},
			"mcpServers":{"weir":{"command":"weir","args":` + args + `}}}`}
	}
	scenes := []scene{
		{name: "claude", command: "claude hi --mcp-config own.json",
			args: "--mcp-config TEMP/mcp.json --settings TEMP/settings.json hi --mcp-config own.json",
			has:  []string{entry + `"alwaysLoad":true}`, `"allow":["mcp__weir"]`}},
		{name: "codex", command: "codex exec -- hi", has: []string{"-c;mcp_servers.weir={command='/bin/weir',args=['mcp','serve'],", "};--;hi;"}},
		{name: "gemini needs settings", command: "gemini --skip-trust", files: geminiFiles(nil), err: "merge this into @/home/.gemini/settings.json"},
		{name: "gemini with another store", command: "gemini --skip-trust", files: configured(`["mcp","serve","--store","x"]`), err: `"trust": true`},
		{name: "gemini untrusted", command: "gemini", files: configured(`["mcp","serve"]`), err: "haven't trusted"},
		{name: "gemini", command: "gemini --skip-trust", files: configured(`["mcp","serve"]`), args: "--skip-trust"},
		{name: "opencode", command: "opencode", files: files{"home/repo/opencode.out": `{"mcp":{"own":{"command":"***"}}}`},
			has:   []string{`"mcp":{"weir":{"type":"local","command":["/bin/weir","mcp","serve"]`, `={"weir_*":"allow"};`},
			lacks: []string{"own"}},
		{name: "pi", command: "pi", has: []string{entry + `"exposure":"direct"}`, "registerMcpServer"}},
		{name: "pi without MCP", command: "pi --no-mcp", err: "--recall files"},
	}
	for i := range scenes {
		scenes[i].mcp = server
	}
	check(t, scenes)

	for _, name := range Agents() {
		if text, err := Setup(name, Gateway{URL: gatewayURL, MCP: server}); err != nil || !strings.Contains(text, server[0]) {
			t.Errorf("the settings for %s lack the server:\n%s(error: %v)", name, text, err)
		}
		if text, _ := Setup(name, Gateway{URL: gatewayURL}); strings.Contains(text, "mcp") {
			t.Errorf("the settings for %s have a server though there is none:\n%s", name, text)
		}
	}
}

func TestCodexMCPQuoting(t *testing.T) {
	want := []string{`C:\Program Files\weir.exe`, `/home/o'neill/"김"`, "a\nb"}
	var config struct {
		Servers map[string]mcpServer `toml:"mcp_servers"`
	}
	err := toml.Unmarshal([]byte(codexMCP(Gateway{MCP: want})), &config)
	if got := config.Servers[mcpName]; err != nil || got.Command != want[0] || !slices.Equal(got.Args, want[1:]) {
		t.Errorf("Codex would read %+v (error: %v)", got, err)
	}
}
