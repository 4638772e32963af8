package wrap

import "fmt"

// mcpName is the server's name in every agent, and the one that digests use.
const mcpName = "weir"

// An mcpServer is an entry of mcpServers, which several agents spell alike.
type mcpServer struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`

	AlwaysLoad bool   `json:"alwaysLoad,omitzero"` // Claude Code
	Trust      bool   `json:"trust,omitzero"`      // Gemini CLI
	Exposure   string `json:"exposure,omitzero"`   // pi
}

type mcpConfig struct {
	Servers map[string]mcpServer `json:"mcpServers,omitempty"`
}

// mcpConfig returns g's server, if any, with an agent's own options.
func (g Gateway) mcpConfig(options mcpServer) mcpConfig {
	if g.MCP == nil {
		return mcpConfig{}
	}
	options.Command, options.Args = g.MCP[0], g.MCP[1:]
	return mcpConfig{map[string]mcpServer{mcpName: options}}
}

// setup returns the end of an agent's settings, for one that keeps its servers in a file apart.
func (c mcpConfig) setup(file string) string {
	if c.Servers == nil {
		return ""
	}
	return fmt.Sprintf("\nMerge this into %s:\n\n%s\n", file, encode(c))
}
