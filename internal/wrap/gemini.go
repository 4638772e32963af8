package wrap

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	geminiURL     = "GOOGLE_GEMINI_BASE_URL"
	geminiKeyAuth = "gemini-api-key"
)

func gemini() agent {
	return agent{
		name:    "gemini",
		npm:     "@google/gemini-cli",
		direct:  "extension extensions gemma hook hooks mcp models skill skills",
		prepare: prepareGemini,
		setup: func(g Gateway) string {
			var s geminiSettings
			s.Security.Auth.SelectedType = geminiKeyAuth
			s.Context.IncludeDirectories = g.readable()
			s.Servers = geminiMCP(g).Servers
			return fmt.Sprintf(`Set this in the environment of your shell or editor, along with GEMINI_API_KEY:

%s=%s

Merge this into ~/.gemini/settings.json. A Google login and Vertex don't go through Weir.

%s
`, geminiURL, g.URL, encode(s))
		},
	}
}

// geminiMCP lets the tools run without asking.
func geminiMCP(g Gateway) mcpConfig { return g.mcpConfig(mcpServer{Trust: true}) }

type geminiSettings struct {
	mcpConfig
	Security struct {
		Auth struct {
			SelectedType string `json:"selectedType"`
		} `json:"auth"`
		FolderTrust struct {
			Enabled *bool `json:"enabled,omitzero"`
		} `json:"folderTrust,omitzero"`
	} `json:"security"`
	Context struct {
		IncludeDirectories []string `json:"includeDirectories,omitempty"`
	} `json:"context,omitzero"`
	Advanced struct {
		IgnoreLocalEnv  bool     `json:"ignoreLocalEnv"`
		ExcludedEnvVars []string `json:"excludedEnvVars"`
	} `json:"advanced,omitzero"`
}

func prepareGemini(l *Launch) error {
	home := l.abs(cmp.Or(l.getenv("GEMINI_CLI_HOME"), l.home()))
	user := filepath.Join(home, ".gemini", "settings.json")
	system := cmp.Or(l.getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"),
		filepath.Join(systemRoot+byOS("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`), "settings.json"))
	defaults := cmp.Or(l.getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json"))

	var settings geminiSettings
	if err := load(decodeJSONC, &settings, defaults, user, system); err != nil {
		return err
	}
	trusted, err := l.geminiTrusts(home, settings)
	if trusted {
		err = load(decodeJSONC, &settings, filepath.Join(l.Dir, ".gemini", "settings.json"), system)
	}
	if err != nil {
		return err
	}
	// No flag or variable selects the way to sign in once a base URL is set.
	if auth := settings.Security.Auth.SelectedType; auth != geminiKeyAuth {
		return fmt.Errorf(`only an API key takes Gemini CLI through Weir, not a Google login or Vertex, and its auth type is %s; `+
			`set GEMINI_API_KEY and put {"security":{"auth":{"selectedType":%q}}} in %s`, cmp.Or(auth, "not selected"), geminiKeyAuth, user)
	}

	// No flag or variable adds a server. Weir may be at any path, but the store must be this one.
	if want := l.gateway.MCP; want != nil && !slices.Equal(settings.Servers[mcpName].Args, want[1:]) {
		return fmt.Errorf("only a settings file can give Gemini CLI an MCP server; use --recall files, or merge this into %s:\n\n%s",
			user, encode(geminiMCP(l.gateway)))
	} else if want != nil && !trusted {
		return errors.New("in a folder that you haven't trusted, Gemini CLI starts no MCP server; trust it, or use --recall files")
	}

	base := l.getenv(geminiURL)
	if base == "" && trusted { // elsewhere Gemini CLI takes no URL from a file
		if base, err = l.geminiDotenvURL(home, settings); err != nil {
			return err
		}
	}
	l.setenv(vars{geminiURL: l.redirect(api{&l.Upstream.Gemini, ""}, base)})

	// The flag splits at commas, and the pieces would name other folders.
	if l.ReadsFiles = l.ReadsFiles && !strings.Contains(l.gateway.Files, ","); l.ReadsFiles {
		l.Args = slices.Insert(l.Args, 0, "--include-directories", l.gateway.Files)
	}
	return nil
}

// geminiTrusts reports whether Gemini CLI trusts the working folder.
func (l *Launch) geminiTrusts(home string, settings geminiSettings) (bool, error) {
	forced, enabled := l.getenv("GEMINI_CLI_TRUST_WORKSPACE"), settings.Security.FolderTrust.Enabled
	switch {
	case forced == "false" || l.getenv("GEMINI_RESTRICTED_MODE") == "true":
		return false, nil
	case forced == "true" || l.has("--skip-trust") || enabled != nil && !*enabled:
		return true, nil
	}
	var rules map[string]string
	err := load(decodeJSONC, &rules, cmp.Or(l.getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(home, ".gemini", "trustedFolders.json")))
	dirs, longest := ancestors(realPath(l.Dir)), ""
	for rule, level := range rules {
		dir := rule
		if level == "TRUST_PARENT" {
			dir = filepath.Dir(rule)
		}
		if slices.Contains(dirs, realPath(dir)) && len(rule) > len(longest) {
			longest = rule
		}
	}
	return strings.HasPrefix(rules[longest], "TRUST_"), err
}

// geminiDotenvURL returns the base URL in the one .env file that Gemini CLI
// loads in a trusted folder: the nearest.
func (l *Launch) geminiDotenvURL(home string, settings geminiSettings) (base string, err error) {
	ignoreLocal := settings.Advanced.IgnoreLocalEnv || l.has("--ignore-env")
	for _, dir := range append(ancestors(l.Dir), home) {
		file := filepath.Join(dir, ".gemini", ".env")
		if !exists(file) {
			if file = filepath.Join(dir, ".env"); !exists(file) || ignoreLocal && dir != home {
				continue
			}
			if slices.Contains(settings.Advanced.ExcludedEnvVars, geminiURL) {
				break
			}
		}
		err = load(func(data []byte, _ any) error {
			line := regexp.MustCompile(`(?m)^\s*(?:export\s+)?` + geminiURL + "[ \t]*[=:][ \t]*[\"'`]?([^\\s\"'`#]*)")
			for _, m := range line.FindAllSubmatch(data, -1) {
				base = string(m[1])
			}
			return nil
		}, nil, file)
		break
	}
	return base, err
}
