package wrap

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

func codex() agent {
	return agent{
		name: "codex",
		npm:  "@openai/codex",
		direct: "agents archive completion debug delete doctor exec-server features help login logout mcp " +
			"migrate-nfs-db migrate-rollouts plugin queue remote-control sandbox unarchive update",
		prepare: prepareCodex,
		setup: func(g Gateway) string {
			settings := fmt.Sprintf(`openai_base_url = "%s/v1"`, g.URL)
			if g.MCP != nil {
				settings += "\n" + codexMCP(g)
			}
			return fmt.Sprintf(`Put this at the top of ~/.codex/config.toml, which Codex and its editor extension share:

%s

If you use a model_provider of your own, make that its base_url instead, and give the old one to weir serve --upstream.
`, settings)
		},
	}
}

type codexConfig struct {
	BaseURL   string `toml:"openai_base_url"`
	Provider  string `toml:"model_provider"`
	Providers map[string]struct {
		BaseURL string `toml:"base_url"`
	} `toml:"model_providers"`
}

// prepareCodex overrides the base URL of the provider in use. Switching to a
// provider of Weir's own would lose web search and server-side compaction.
// Codex's sandbox lets it read any file, so there is nothing to grant.
func prepareCodex(l *Launch) error {
	config, err := l.codexConfig()
	if err != nil {
		return err
	}
	name := cmp.Or(config.Provider, "openai")
	if l.has("--oss") {
		name = "--oss"
	}
	own, defined := config.Providers[name]
	openai := api{&l.Upstream.OpenAI, "/v1"}

	// No double quotes: they don't survive npm's launcher on Windows.
	var override string
	switch {
	case name == "openai":
		override = "openai_base_url=" + l.redirect(openai, config.BaseURL)
	case !defined || name == "amazon-bedrock":
		return fmt.Errorf("the provider that Codex is set to use (%s) can't be redirected; if it speaks the Responses API, "+
			"add [model_providers.NAME] with its name and base_url to config.toml and select it with model_provider", name)
	case strings.Contains(name, "."): // -c splits its key at every dot
		override = fmt.Sprintf("model_providers={'%s'={base_url='%s'}}", name, l.redirect(openai, own.BaseURL))
	default:
		override = fmt.Sprintf("model_providers.%s.base_url=%s", name, l.redirect(openai, own.BaseURL))
	}
	l.Args = slices.Insert(l.Args, len(l.options()), "-c", override) // the last -c wins
	if l.gateway.MCP != nil {
		l.Args = slices.Insert(l.Args, len(l.options()), "-c", codexMCP(l.gateway))
	}
	return nil
}

// codexMCP returns the setting that adds g's server. Codex waits for a required
// server before its first request, and runs read-only tools without asking.
func codexMCP(g Gateway) string {
	words := make([]string, len(g.MCP))
	for i, word := range g.MCP {
		if words[i] = "'" + word + "'"; strings.ContainsAny(word, "'\n") {
			words[i] = string(encode(word))
		}
	}
	return fmt.Sprintf("mcp_servers.%s={command=%s,args=[%s],required=true,omit_tools_from=['deferred']}",
		mcpName, words[0], strings.Join(words[1:], ","))
}

// codexConfig reads Codex's layers of settings. A project's .codex folder is
// not among them: Codex never lets it choose a provider or a URL.
func (l *Launch) codexConfig() (config codexConfig, err error) {
	home := l.abs(cmp.Or(l.getenv("CODEX_HOME"), l.home(".codex")))
	files := []string{systemRoot + byOS("/etc/codex/config.toml", "/etc/codex/config.toml", `C:\ProgramData\OpenAI\Codex\config.toml`)}
	if !l.has("--ignore-user-config") {
		files = append(files, filepath.Join(home, "config.toml"))
	}
	if profile := l.lastFlag("-p", "--profile"); profile != "" {
		files = append(files, filepath.Join(home, profile+".config.toml"))
	}
	if err := load(toml.Unmarshal, &config, files...); err != nil {
		return config, err
	}
	overrides, _ := l.flag("-c", "--config")
	for _, override := range overrides {
		// A value that isn't TOML is a string. Codex reports any other fault.
		if toml.Unmarshal([]byte(override), &config) != nil {
			key, value, _ := strings.Cut(override, "=")
			_ = toml.Unmarshal(fmt.Appendf(nil, "%s=%q", key, strings.TrimSpace(value)), &config)
		}
	}
	return config, nil
}
