package wrap

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const claudeURL = "ANTHROPIC_BASE_URL"

func claude() agent {
	return agent{
		name: "claude",
		npm:  "@anthropic-ai/claude-code",
		// Some of these turn into a prompt when a flag comes before them.
		direct: "accept-program agents attach auth auto-mode doctor gateway import install kill logs mcp " +
			"plugin plugins purge respawn rm setup-token stop ultrareview update upgrade",
		prepare: prepareClaude,
		setup: func(g Gateway) string {
			return fmt.Sprintf("Merge this into ~/.claude/settings.json, which Claude Code and its editor extensions share:\n\n%s\n",
				encode(claudeOverrides(g))) + claudeMCP(g).setup("~/.claude.json")
		},
	}
}

type claudeSettings struct {
	Env         map[string]claudeVar `json:"env"`
	Permissions struct {
		Allow []string `json:"allow,omitempty"`
		Ask   []string `json:"ask,omitempty"`
		Deny  []string `json:"deny,omitempty"`
	} `json:"permissions,omitzero"`
}

// A claudeVar is the value of a variable, which settings may also give as a
// number or a boolean.
type claudeVar string

func (v *claudeVar) UnmarshalJSON(data []byte) error {
	if decodeJSON(data, (*string)(v)) != nil {
		*v = claudeVar(data)
	}
	return nil
}

// claudeOverrides returns the settings that send Claude Code to g.
func claudeOverrides(g Gateway) claudeSettings {
	// The hints tell the gateway which requests are the client's own compaction.
	s := claudeSettings{Env: map[string]claudeVar{claudeURL: claudeVar(g.URL), "CLAUDE_CODE_GATEWAY_HINT_HEADERS": "1"}}
	for _, dir := range g.readable() {
		s.Permissions.Allow = append(s.Permissions.Allow, "Read("+claudePattern(dir)+"/**)")
	}
	if g.MCP != nil {
		s.Permissions.Allow = append(s.Permissions.Allow, "mcp__"+mcpName)
	}
	return s
}

// claudeMCP keeps the tools from hiding behind ToolSearch.
func claudeMCP(g Gateway) mcpConfig { return g.mcpConfig(mcpServer{AlwaysLoad: true}) }

// prepareClaude passes everything through --settings, which beats the
// environment and every settings file but an administrator's.
func prepareClaude(l *Launch) error {
	if l.has("--bg", "--background") {
		return errors.New("a background session would outlive its gateway; run `weir serve` and see `weir setup claude`")
	}
	given, root, err := l.claudeFlagSettings()
	if err != nil {
		return err
	}
	var theirs claudeSettings
	if err := decodeJSON(given, &theirs); err != nil {
		return fmt.Errorf("can't read --settings: %w", err)
	}
	getenv, err := l.claudeEnv(theirs)
	if err != nil {
		return err
	}
	for _, cloud := range []string{"BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD"} {
		if name := "CLAUDE_CODE_USE_" + cloud; slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(getenv(name))) {
			return fmt.Errorf("%s is set in your environment or Claude Code's settings, and Weir doesn't carry "+
				"Bedrock, Vertex or Foundry traffic; unset it, or run claude without Weir", name)
		}
	}
	l.setenv(vars{claudeURL: l.redirect(api{&l.Upstream.Anthropic, ""}, getenv(claudeURL))})

	ours := claudeOverrides(l.gateway)
	for name, value := range l.gateway.bypassProxy(getenv) {
		ours.Env[name] = claudeVar(value)
	}
	ours.Permissions.Allow = append(ours.Permissions.Allow, anchorRules(theirs.Permissions.Allow, root)...)
	ours.Permissions.Ask = anchorRules(theirs.Permissions.Ask, root)
	ours.Permissions.Deny = anchorRules(theirs.Permissions.Deny, root)

	// A file, because the user's settings may hold a key and anyone can read a
	// command line. Only the last --settings counts, so theirs is dropped.
	path, err := l.writeTemp("settings.json", merge(given, encode(ours)))
	_, rest := l.flag("--settings")
	l.Args = append([]string{"--settings", path}, rest...)
	if err == nil && l.gateway.MCP != nil {
		// This flag takes every argument up to the next flag, and adds to the user's own.
		path, err = l.writeTemp("mcp.json", encode(claudeMCP(l.gateway)))
		l.Args = slices.Insert(l.Args, 0, "--mcp-config", path)
	}
	return err
}

// claudeFlagSettings returns the user's own --settings and, if they are in a
// file, its folder.
func (l *Launch) claudeFlagSettings() (given jsontext.Value, root string, err error) {
	value := strings.TrimSpace(cmp.Or(l.lastFlag("--settings"), "{}"))
	if strings.HasPrefix(value, "{") {
		return jsontext.Value(value), "", nil
	}
	path := l.abs(value)
	if _, err := os.Stat(path); err != nil {
		return nil, "", fmt.Errorf("can't read --settings: %w", err)
	}
	given = jsontext.Value("{}")
	err = load(decodeJSON, &given, path)
	return given, filepath.Dir(path), err
}

// claudeEnv returns the environment that Claude Code ends up with once it has
// applied its settings.
func (l *Launch) claudeEnv(flag claudeSettings) (getenv func(string) string, err error) {
	var state struct {
		Env      map[string]claudeVar `json:"env"`
		Projects map[string]struct {
			Trusted bool `json:"hasTrustDialogAccepted"`
		} `json:"projects"`
	}
	moved := l.getenv("CLAUDE_CONFIG_DIR")
	userFile := filepath.Join(l.abs(cmp.Or(moved, l.home(".claude"))), "settings.json")
	managedDir := systemRoot + byOS("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`)
	dropIns, _ := filepath.Glob(filepath.Join(managedDir, "managed-settings.d", "*.json"))

	dirs := ancestors(realPath(l.Dir))
	repo := slices.IndexFunc(dirs, func(dir string) bool { return exists(filepath.Join(dir, ".git")) })
	if repo >= 0 {
		dirs = dirs[:repo+1] // trust doesn't reach into a repository from above
	}
	var user, project, managed claudeSettings
	if err := errors.Join(
		load(decodeJSON, &state, filepath.Join(l.abs(cmp.Or(moved, l.home())), ".claude.json")),
		load(decodeJSON, &user, l.claudeSource("user", userFile)...),
		load(decodeJSON, &project, l.claudeSource("project", filepath.Join(dirs[0], ".claude", "settings.json"))...),
		load(decodeJSON, &project, l.claudeSource("local",
			filepath.Join(dirs[0], ".claude", "settings.local.json"),
			filepath.Join(dirs[max(repo, 0)], ".claude", "settings.local.json"))...),
		load(decodeJSON, &managed, append([]string{filepath.Join(managedDir, "managed-settings.json")}, dropIns...)...),
	); err != nil {
		return nil, err
	}
	if managed.Env[claudeURL] != "" {
		return nil, fmt.Errorf("the managed settings in %s fix %s, so only an administrator can put Weir in between", managedDir, claudeURL)
	}

	getenv = func(name string) string {
		for _, layer := range []map[string]claudeVar{managed.Env, flag.Env, project.Env, user.Env, state.Env} {
			if value, ok := layer[name]; ok {
				return string(value)
			}
		}
		return l.getenv(name)
	}

	// Claude Code applies a project's variables only once the folder is trusted,
	// which --print takes for granted. The gateway can't wait for that dialog.
	if l.has("-p", "--print") || slices.ContainsFunc(dirs, func(dir string) bool { return state.Projects[filepath.ToSlash(dir)].Trusted }) {
		return getenv, nil
	}
	wanted := getenv(claudeURL)
	clear(project.Env)
	if getenv(claudeURL) != wanted {
		return nil, fmt.Errorf("this folder's .claude settings change %s, and you haven't trusted the folder; "+
			"run claude once without Weir to decide, or add --setting-sources user to ignore them", claudeURL)
	}
	return getenv, nil
}

// claudeSource returns the files of a source of settings, unless it is turned off.
func (l *Launch) claudeSource(source string, files ...string) []string {
	chosen, _ := l.flag("--setting-sources")
	if l.has("--restricted") || len(chosen) > 0 && !strings.Contains(chosen[len(chosen)-1], source) {
		return nil
	}
	return files
}

// anchorRules returns absolute copies of the rules whose path starts with one
// slash. Such a path is relative to its settings file, which Weir has moved.
func anchorRules(rules []string, root string) (anchored []string) {
	relative := regexp.MustCompile(`^(Read|Edit|Write)\((/[^/].*)`)
	for _, rule := range rules {
		if m := relative.FindStringSubmatch(rule); m != nil && root != "" {
			anchored = append(anchored, m[1]+"("+claudePattern(root)+m[2])
		}
	}
	return anchored
}

// claudePattern spells an absolute path for a permission rule: two slashes,
// then a gitignore pattern, with C:\dir written as c/dir.
func claudePattern(path string) string {
	if len(path) > 1 && path[1] == ':' {
		path = "/" + strings.ToLower(path[:1]) + strings.ReplaceAll(path[2:], `\`, "/")
	}
	pattern := regexp.MustCompile(`[][*\\]`).ReplaceAllString(path, `\$0`)
	return "/" + regexp.MustCompile(`[()\\]`).ReplaceAllString(pattern, `\$0`) // the rule's own escapes
}
