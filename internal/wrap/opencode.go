package wrap

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func opencode() agent {
	return agent{
		name: "opencode",
		npm:  "opencode-ai",
		direct: "agent attach auth completion db debug export import mcp models plug plugin providers " +
			"session stats uninstall upgrade",
		prepare: prepareOpencode,
		setup: func(g Gateway) string {
			config := opencodeOverrides(g, map[string]string{"anthropic": g.URL + "/v1", "openai": g.URL + "/v1", "google": g.URL + "/v1beta"})
			config.Permission = opencodeGrant(g, opencodePermission{})
			return fmt.Sprintf("Merge this into ~/.config/opencode/opencode.json, keeping only the providers that you use:\n\n%s\n", encode(config))
		},
	}
}

type opencodeConfig struct {
	Model      string                      `json:"model,omitempty"`
	Provider   map[string]opencodeProvider `json:"provider,omitempty"`
	Permission opencodePermission          `json:"permission,omitzero"`
	MCP        map[string]jsontext.Value   `json:"mcp,omitempty"`
}

type opencodeServer struct {
	Type    string   `json:"type"`
	Command []string `json:"command"`
	Enabled bool     `json:"enabled"`
}

type opencodeProvider struct {
	NPM     string `json:"npm,omitempty"`
	API     string `json:"api,omitempty"`
	Options struct {
		BaseURL string `json:"baseURL"`
	} `json:"options"`
	Models map[string]struct {
		Provider jsontext.Value `json:"provider"`
	} `json:"models,omitempty"`
}

type opencodePermission struct {
	// Outside is one action for all paths, or an object of actions by pattern.
	Outside jsontext.Value `json:"external_directory,omitempty"`
	// Tools is the action for the tools of Weir's MCP server.
	Tools jsontext.Value `json:"weir_*,omitempty"`
}

func prepareOpencode(l *Launch) error {
	config, err := l.opencodeConfig()
	if err != nil {
		return err
	}
	selected, _, _ := strings.Cut(cmp.Or(l.lastFlag("-m", "--model"), config.Model), "/")
	providers, err := l.opencodeProviders(config, selected)
	if err != nil {
		return err
	}
	// These two variables are applied after the user's and the project's files.
	for name, ours := range map[string]jsontext.Value{
		"OPENCODE_CONFIG_CONTENT": encode(opencodeOverrides(l.gateway, l.redirectProviders(providers, selected))),
		"OPENCODE_PERMISSION":     encode(opencodeGrant(l.gateway, config.Permission)),
	} {
		var theirs jsontext.Value
		if err := decodeJSONC([]byte(cmp.Or(l.getenv(name), "{}")), &theirs); err != nil {
			return fmt.Errorf("can't read %s: %w", name, err)
		}
		l.setenv(vars{name: string(merge(theirs, ours))})
	}
	return nil
}

// opencodeConfig asks opencode for its settings. That takes a second, but they
// come from many files, from substitutions, plugins and an organisation's server.
func (l *Launch) opencodeConfig() (config opencodeConfig, err error) {
	cmd := l.command(l.opencodeProject(), "debug", "config")
	if l.has("--pure") {
		cmd.Args = append(cmd.Args, "--pure")
	}
	// Into a pipe, opencode exits before it has written all of a long answer.
	answer, err := l.createTemp("config.json")
	if err != nil {
		return config, err
	}
	defer answer.Close()
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = answer, &stderr
	if err = cmd.Run(); err == nil {
		err = load(func(out []byte, v any) error {
			// Plugins may print lines of their own first.
			return decodeJSON(out[bytes.LastIndex(out, []byte("\n{\n"))+1:], v)
		}, &config, answer.Name())
	}
	if err != nil {
		return config, fmt.Errorf("`opencode debug config` failed: %w\n%s", err, &stderr)
	}
	return config, nil
}

// opencodeProject returns the folder that opencode will work in.
func (l *Launch) opencodeProject() string {
	if l.has("run") {
		return l.abs(l.lastFlag("--dir"))
	}
	for i, arg := range l.options() {
		isValue := i > 0 && slices.Contains([]string{"--agent", "--prompt", "-m", "--model"}, l.Args[i-1])
		if info, err := os.Stat(l.abs(arg)); err == nil && info.IsDir() && !isValue {
			return l.abs(arg)
		}
	}
	return l.Dir
}

// opencodeProviders returns the providers whose API and base URL are certain.
func (l *Launch) opencodeProviders(config opencodeConfig, selected string) ([]provider, error) {
	var logins map[string]struct{} // only the names
	data := cmp.Or(l.getenv("XDG_DATA_HOME"), l.home(".local", "share"))
	if err := load(decodeJSON, &logins, filepath.Join(data, "opencode", "auth.json")); err != nil {
		return nil, err
	}
	builtin := map[string]struct{ key, url string }{
		"anthropic": {l.getenv("ANTHROPIC_API_KEY"), l.getenv("ANTHROPIC_BASE_URL")},
		"openai":    {l.getenv("OPENAI_API_KEY"), l.getenv("OPENAI_BASE_URL")},
		"google":    {key: cmp.Or(l.getenv("GOOGLE_GENERATIVE_AI_API_KEY"), l.getenv("GEMINI_API_KEY"))},
	}
	apis := map[string]api{
		"@ai-sdk/anthropic":           {&l.Upstream.Anthropic, "/v1"},
		"@ai-sdk/openai":              {&l.Upstream.OpenAI, "/v1"},
		"@ai-sdk/openai-compatible":   {&l.Upstream.OpenAI, "/v1"},
		"@openrouter/ai-sdk-provider": {&l.Upstream.OpenAI, "/v1"},
		"@ai-sdk/google":              {&l.Upstream.Gemini, "/v1beta"},
	}

	var providers []provider
	for name, b := range builtin {
		// Naming a provider in the settings turns it on, so unused ones stay out.
		p, configured := config.Provider[name]
		if _, login := logins[name]; configured || login || b.key != "" || name == selected {
			providers = append(providers, provider{name, apis[cmp.Or(p.NPM, "@ai-sdk/"+name)], cmp.Or(p.Options.BaseURL, p.API, b.url)})
		}
	}
	for name, p := range config.Provider {
		if _, ok := builtin[name]; !ok && cmp.Or(p.Options.BaseURL, p.API) != "" {
			providers = append(providers, provider{name, apis[p.NPM], cmp.Or(p.Options.BaseURL, p.API)})
		}
	}
	return slices.DeleteFunc(providers, func(p provider) bool {
		for _, model := range config.Provider[p.name].Models {
			if model.Provider != nil { // this model has an API or a URL of its own
				return true
			}
		}
		return strings.Contains(p.base, "***") // a secret in the URL was masked
	}), nil
}

// opencodeOverrides returns the settings that give providers their URLs and add g's server.
func opencodeOverrides(g Gateway, urls map[string]string) opencodeConfig {
	config := opencodeConfig{Provider: map[string]opencodeProvider{}}
	for name, url := range urls {
		var p opencodeProvider
		p.Options.BaseURL = url
		config.Provider[name] = p
	}
	if g.MCP != nil {
		config.MCP = map[string]jsontext.Value{mcpName: encode(opencodeServer{"local", g.MCP, true})}
	}
	return config
}

// opencodeGrant returns the rules that open g's way back. The last match wins.
func opencodeGrant(g Gateway, theirs opencodePermission) (ours opencodePermission) {
	if g.MCP != nil {
		ours.Tools = encode("allow")
	}
	if g.Files == "" {
		return ours
	}
	var rules object
	if theirs.Outside.Kind() == '"' { // an object would replace this, not extend it
		rules = object{{"*", theirs.Outside}}
	}
	for _, dir := range g.readable() {
		// A star can't be escaped; a question mark at least matches no more than one character.
		rules = append(rules, member{filepath.Join(strings.ReplaceAll(dir, "*", "?"), "*"), encode("allow")})
	}
	ours.Outside = encode(rules)
	return ours
}
