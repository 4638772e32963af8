package clients

import (
	"testing"

	"github.com/weir/weir/weirtest"
)

func opencode(model string) agent {
	return agent{
		command: []string{"opencode", "run", "-m", model},
		env: []string{
			"npm_config_offline=true", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		},
		// --upstream replaces this provider's address.
		files: map[string]string{".config/opencode/opencode.json": `{"snapshot":false,"provider":{"local":{"npm":"@ai-sdk/openai-compatible",
			"options":{"baseURL":"http://127.0.0.1:1/v1","apiKey":"dummy"},"models":{"gpt-4.1":{}}}}}`},
		read: func(path string, from, lines int) weirtest.Call {
			return call("read", `{"filePath":%q,"offset":%d,"limit":%d}`, path, from, lines)
		},
		edit: func(path, old, text string) weirtest.Call {
			return call("edit", `{"filePath":%q,"oldString":%q,"newString":%q}`, path, old, text)
		},
		shell:  bash,
		search: grepWith(bash),
		mcp:    mcpNamed("weir_"),
	}
}

func bash(command string) weirtest.Call { return call("bash", `{"command":%q}`, command) }

func TestOpencode(t *testing.T) {
	for dialect, model := range map[weirtest.Dialect]string{
		weirtest.Anthropic: "anthropic/claude-opus-5-5", weirtest.Responses: "openai/gpt-6-astra", weirtest.Chat: "local/gpt-4.1",
	} {
		t.Run(string(dialect), func(t *testing.T) {
			k := newTask(t, opencode(model))
			if dialect == weirtest.Responses {
				k.edit = func(path, old, text string) weirtest.Call {
					return call("apply_patch", `{"patchText":%q}`, patch(path, old, text))
				}
			}
			k.run()
			if k.Request.Dialect != dialect {
				t.Errorf("it spoke %s", k.Request.Dialect)
			}
		})
	}
}
