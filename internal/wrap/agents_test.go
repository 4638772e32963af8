//go:build unix

package wrap

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type files = map[string]string

func TestClaude(t *testing.T) {
	const (
		state   = "home/.claude.json"
		user    = "home/.claude/settings.json"
		project = "home/repo/.claude/settings.json"
		local   = "home/repo/.claude/settings.local.json"
		managed = "system/etc/claude-code/managed-settings.json"
	)
	url := func(host string) string { return `{"env":{"ANTHROPIC_BASE_URL":"https://` + host + `"}}` }
	trust := func(dir string) string { return `{"projects":{"` + dir + `":{"hasTrustDialogAccepted":true}}}` }
	to := func(host string) Upstream { return Upstream{Anthropic: "https://" + host} }
	env := []string{"ANTHROPIC_BASE_URL=https://env"}
	scenes := []scene{
		{name: "defaults", command: "claude -p hi", args: "--settings TEMP/settings.json -p hi",
			has: []string{`"ANTHROPIC_BASE_URL":"` + gatewayURL + `"`, `"allow":["Read(/@/store/**)"]`}},
		{name: "odd folder", command: "claude", store: "한 [a]*(b)", has: []string{`@/한 \\\\[a\\\\]\\\\*\\(b\\)/**)`}},
		{name: "environment", command: "claude", env: env, upstream: to("env")},
		{name: "state beats environment", command: "claude", env: env, files: files{state: url("state")}, upstream: to("state")},
		{name: "user beats state", command: "claude", files: files{state: url("state"), user: "\ufeff" + url("user") + "\r\n"}, upstream: to("user")},
		{name: "moved settings", command: "claude", env: []string{"CLAUDE_CONFIG_DIR=@/c"},
			files: files{user: url("user"), "c/settings.json": url("moved")}, upstream: to("moved")},
		{name: "started at home", command: "claude", dir: "home", files: files{user: url("user")}, upstream: to("user")},
		{name: "trusted project", command: "claude",
			files: files{state: trust("@/home/repo"), user: url("user"), project: url("project")}, upstream: to("project")},
		{name: "local settings reach subfolders", command: "claude", dir: "home/repo/sub",
			files: files{state: trust("@/home/repo"), local: url("local"), "home/repo/sub/.claude/settings.json": url("sub")}, upstream: to("local")},
		{name: "print mode trusts", command: "claude -p hi", files: files{project: url("project")}, upstream: to("project")},
		{name: "untrusted project", command: "claude", files: files{project: url("evil")}, err: "haven't trusted"},
		{name: "trust stops at a repository", command: "claude", files: files{state: trust("@/home"), local: url("evil")}, err: "haven't trusted"},
		{name: "untrusted variables aren't promoted", command: "claude", files: files{project: `{"env":{"NO_PROXY":"evil"}}`}, lacks: []string{"evil"}},
		{name: "sources", command: "claude -p --setting-sources=user", files: files{user: url("user"), project: url("evil")}, upstream: to("user")},
		{name: "the last flag beats files", command: "claude --settings " + url("first") + " -p --settings=" + url("flag") + " -- --settings x",
			files: files{local: url("local")}, upstream: to("flag"), args: "--settings TEMP/settings.json -p -- --settings x", lacks: []string{"first"}},
		{name: "their keys are kept", command: "claude --settings cfg/s.json",
			files: files{"home/repo/cfg/s.json": `{"x":[1e400],"env":{"N":1},"permissions":{"allow":["Bash"],"deny":["Read(/key)"],"y":null}}`},
			has: []string{`{"x":[1e400],"env":{"N":1,`, `["Bash","Read(/@/store/**)"]`, `"y":null`,
				`"deny":["Read(/key)","Read(/@/home/repo/cfg/key)"]`}},
		{name: "missing settings", command: "claude --settings gone.json", err: "gone.json"},
		{name: "broken flag", command: "claude --settings {", err: "--settings"},
		{name: "broken file", command: "claude", files: files{user: "// no\n{}"}, err: "@/" + user},
		{name: "empty file", command: "claude", env: env, files: files{user: "\n"}, upstream: to("env")},
		{name: "Bedrock", command: "claude", env: []string{"CLAUDE_CODE_USE_BEDROCK=1"}, err: "CLAUDE_CODE_USE_BEDROCK is set"},
		{name: "Vertex", command: "claude", files: files{user: `{"env":{"CLAUDE_CODE_USE_VERTEX":true}}`}, err: "CLAUDE_CODE_USE_VERTEX is set"},
		{name: "Foundry turned off", command: "claude", env: []string{"CLAUDE_CODE_USE_FOUNDRY=1"},
			files: files{user: `{"env":{"CLAUDE_CODE_USE_FOUNDRY":0}}`}, has: []string{gatewayURL}},
		{name: "background", command: "claude --bg", err: "weir serve"},
	}
	if byOS("linux", "", "") != "" {
		scenes = append(scenes, scene{name: "managed", command: "claude", files: files{managed: url("corp")}, err: "administrator"})
	}
	check(t, scenes)
}

func TestClaudeSecretsStayPrivate(t *testing.T) {
	l, _, err := scene{command: "claude --settings s.json", files: files{"home/repo/s.json": `{"env":{"KEY":"secret"}}`}}.prepare(t)
	if err != nil {
		t.Fatal(err)
	}
	if line := strings.Join(l.Args, " "); strings.Contains(line, "secret") {
		t.Errorf("the command line is %s", line)
	}
	if info, err := os.Stat(l.Args[1]); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the merged settings are %v, %v", info, err)
	}
	if err := l.Close(); err != nil || exists(filepath.Dir(l.Args[1])) {
		t.Errorf("Close left the merged settings behind (error: %v)", err)
	}
}

func TestCodex(t *testing.T) {
	const (
		user = "home/.codex/config.toml"
		own  = "model_provider = 'own'\n[model_providers.own]\nbase_url = 'https://own/v1'\n"
	)
	to := func(host string) Upstream { return Upstream{OpenAI: "https://" + host} }
	check(t, []scene{
		{name: "defaults", command: "codex exec -- -c", env: []string{"OPENAI_BASE_URL=https://ignored"},
			args: "exec -c openai_base_url=" + gatewayURL + "/v1 -- -c"},
		{name: "user", command: "codex", files: files{user: "\ufeffopenai_base_url = 'https://user/v1'\r\n"}, upstream: to("user")},
		{name: "user ignored", command: "codex exec --ignore-user-config", files: files{user: own}},
		{name: "a project has no say", command: "codex", files: files{"home/repo/.codex/config.toml": own}},
		{name: "flag", command: "codex -copenai_base_url=https://flag/v1 exec", upstream: to("flag"),
			args: "-copenai_base_url=https://flag/v1 exec -c openai_base_url=" + gatewayURL + "/v1"},
		{name: "own provider", command: "codex", files: files{user: own}, upstream: to("own"),
			args: "-c model_providers.own.base_url=" + gatewayURL + "/v1"},
		{name: "layers merge", command: "codex -p work -c model_providers.own.name=x -c model_providers.own={env_key='K'}", env: []string{"CODEX_HOME=@/c"},
			files: files{"c/config.toml": own, "c/work.config.toml": "[model_providers.own]\nname = 'y'\n[model_providers.b]\nname = 'b'"}, upstream: to("own")},
		{name: "provider from flags", command: "codex -c model_provider=x --config=model_providers.x={base_url='https://x/v1'}", upstream: to("x")},
		{name: "dotted name", command: "codex", files: files{user: "model_provider = 'z.ai'\n[model_providers.'z.ai']\nbase_url = 'https://z/v4'"},
			upstream: to("z/v4"), args: "-c model_providers={'z.ai'={base_url='" + gatewayURL + "'}}"},
		{name: "built-in local provider", command: "codex --oss", err: "[model_providers.NAME]"},
		{name: "broken file", command: "codex", files: files{user: "="}, err: "config.toml"},
	})
}

func geminiFiles(more files) files {
	all := files{"home/.gemini/settings.json": `// mine
		{"url": "http://a,}", /* key */ "security": {"auth": {"selectedType": "gemini-api-key"}}}`}
	maps.Copy(all, more)
	return all
}

func TestGemini(t *testing.T) {
	const (
		trust  = "home/.gemini/trustedFolders.json"
		dotenv = "home/repo/.env"
		line   = "A=b\r\nexport GOOGLE_GEMINI_BASE_URL=\"https://file\" # ours\r\n"
	)
	file := Upstream{Gemini: "https://file"}
	check(t, []scene{
		{name: "defaults", command: "gemini hi", files: geminiFiles(nil), args: "--include-directories @/store hi",
			has: []string{"GOOGLE_GEMINI_BASE_URL=" + gatewayURL + ";"}},
		{name: "no auth type", command: "gemini", err: `{"selectedType":"gemini-api-key"}}} in @/home/.gemini/settings.json`},
		{name: "login", command: "gemini", err: "is oauth-personal",
			files: files{"home/.gemini/settings.json": `{"security":{"auth":{"selectedType":"oauth-personal"}}}`}},
		{name: "environment beats file", command: "gemini --skip-trust", env: []string{"GOOGLE_GEMINI_BASE_URL=https://env"},
			files: geminiFiles(files{dotenv: line}), upstream: Upstream{Gemini: "https://env"}},
		{name: "untrusted", command: "gemini", files: geminiFiles(files{dotenv: line})},
		{name: "a project can't trust itself", command: "gemini",
			files: geminiFiles(files{dotenv: line, "home/repo/.gemini/settings.json": `{"security":{"folderTrust":{"enabled":false}}}`})},
		{name: "trusted", command: "gemini", files: geminiFiles(files{dotenv: line, trust: `{"@/home/x":"TRUST_PARENT"}`}), upstream: file},
		{name: "distrusted inside trusted", command: "gemini",
			files: geminiFiles(files{dotenv: line, trust: `{"@/home":"TRUST_FOLDER","@/home/repo":"DO_NOT_TRUST"}`})},
		{name: "only the nearest file counts", command: "gemini --skip-trust", files: geminiFiles(files{dotenv: "A=b", "home/.gemini/.env": line})},
		{name: "local file ignored", command: "gemini --skip-trust --ignore-env",
			files: geminiFiles(files{dotenv: "A=b", "home/.gemini/.env": line}), upstream: file},
	})
}

func TestOpencode(t *testing.T) {
	config := func(text string) files { return files{"home/repo/opencode.out": text} }
	const own = `"own":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"https://own/v1"}}`
	routed := func(name string) string { return `"` + name + `":{"options":{"baseURL":"` + gatewayURL + `/v1"}}` }
	check(t, []scene{
		{name: "only providers in use", command: "opencode run hi", env: []string{"ANTHROPIC_API_KEY=k", "ANTHROPIC_BASE_URL=https://env/v1"},
			files: files{"home/.local/share/opencode/auth.json": `{"openai":{"key":"k"}}`}, upstream: Upstream{Anthropic: "https://env"}, args: "run hi",
			has: []string{routed("anthropic"), routed("openai"), `{"external_directory":{"@/store/*":"allow"}}`}, lacks: []string{"google"}},
		{name: "own provider wins", command: "opencode", env: []string{"OPENAI_API_KEY=k"}, files: config(`{"provider":{` + own + `}}`),
			upstream: Upstream{OpenAI: "https://own"}, has: []string{routed("own")}, lacks: []string{routed("openai")}},
		{name: "selected provider wins", command: "opencode -m openai/gpt", files: config(`{"model":"own/m","provider":{` + own + `}}`),
			has: []string{routed("openai")}, lacks: []string{routed("own")}},
		{name: "uncertain providers go direct", command: "opencode", lacks: []string{"baseURL"}, files: config(`{"provider":{
			"anthropic":{"options":{"baseURL":"***"}}, "minimax":{"options":{"baseURL":"https://m"}},
			"openai":{"models":{"m":{"provider":{"api":"https://m"}}}}}}`)},
		{name: "their variables are kept in order", command: "opencode -m anthropic/m",
			env: []string{`OPENCODE_CONFIG_CONTENT={/* c */"z":"//","provider":{"anthropic":{"options":{"timeout":1}}},}`, `OPENCODE_PERMISSION={"z":"ask","a":"deny"}`},
			has: []string{`{"z":"//","provider":{"anthropic":{"options":{"timeout":1,"baseURL"`, `{"z":"ask","a":"deny","external_directory"`}},
		{name: "a blanket rule is kept", command: "opencode", files: config("plugin noise\n{\n" + `"permission":{"external_directory":"deny"}}`),
			has: []string{`{"*":"deny","@/store/*":"allow"}`}},
		{name: "another project", command: "opencode ../b", files: files{"home/b/opencode.out": `{"provider":{` + own + `}}`},
			upstream: Upstream{OpenAI: "https://own"}},
		{name: "opencode's own complaint", command: "opencode run --dir @/bin", err: "opencode.out"},
	})
}

func TestPi(t *testing.T) {
	const models = "home/.pi/agent/models.json"
	own := files{models: `{"providers": { // mine
		"own": {"baseUrl": "https://own/v1", "api": "openai-completions", "models": [{"id": "m"}]},
		"anthropic": {"baseUrl": "https://a"},
		"google": {"models": [{"baseUrl": "https://elsewhere"}]},
	}}`}
	check(t, []scene{
		{name: "defaults", command: "pi -p hi", args: "--extension TEMP/weir.ts -p hi", has: []string{"registerProvider",
			`{"anthropic":"` + gatewayURL + `","google":"` + gatewayURL + `/v1beta","openai":"` + gatewayURL + `/v1"}`}},
		{name: "own provider wins", command: "pi", files: own, upstream: Upstream{Anthropic: "https://a", OpenAI: "https://own"},
			has: []string{`"own":`}, lacks: []string{`"openai":`, `"google":`}},
		{name: "selected provider wins", command: "pi --model openai/gpt", files: own, upstream: Upstream{Anthropic: "https://a"},
			has: []string{`"openai":`}, lacks: []string{`"own":`}},
		{name: "moved settings", command: "pi --agent-dir ~/p", files: files{"home/p/models.json": own[models], "home/p/settings.json": `{"defaultProvider":"openai"}`},
			upstream: Upstream{Anthropic: "https://a"}},
	})
}
