// Package budget compares what `weir budget` discovers with the first requests of real agents.
package budget

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/interop/rig"
)

func TestMain(m *testing.M) { rig.Main(m, rig.Offline...) }

// commands take the prompt as one more argument.
var commands = [][]string{
	{"claude", "-p"},
	{"codex", "exec"},
	{"gemini", "--skip-trust", "-m", "gemini-3-pro-preview", "-p"},
}

// home holds the clients' settings, by their paths from the project.
var home = map[string]string{
	"../.codex/config.toml": "check_for_update_on_startup = false\nanalytics.enabled = false\n",
	"../.gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"},"folderTrust":{"enabled":false}},
		"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false}}`,
}

// A mark is a word in a project that shows whether its passage was loaded.
var mark = regexp.MustCompile(`zz[a-z0-9]+`)

func marks(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(mark.FindAllString(text, -1))))
}

func skill(name, more string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: About zz%[1]sabout\n%s---\nzz%[1]sbody\n", name, more)
}

func everything() map[string]string {
	const imports = "\n@docs/1.md\n\n`@docs/span.md`\n\n```\n@docs/fence.md\n```\n\n<!-- zzcomment -->\n"
	files := map[string]string{
		"CLAUDE.md": "zzclaude" + imports, "AGENTS.md": "zzagents" + imports, "GEMINI.md": "zzgemini" + imports,
		"CLAUDE.local.md": "zzlocal", ".claude/CLAUDE.md": "zzdotclaude",
		"docs/span.md": "zzspan", "docs/fence.md": "zzfence",
		"sub/CLAUDE.md": "zzsubclaude", "sub/GEMINI.md": "zzsubgemini", "sub/AGENTS.md": "zzhidden",
		"sub/AGENTS.override.md":       "zzoverride\n" + strings.Repeat("Filler.\n", 4000) + "zzkept\n" + strings.Repeat("Filler.\n", 100) + "zzcut\n",
		"sub/deep/AGENTS.md":           "zzdeep",
		".claude/rules/a/always.md":    "zzalways",
		".claude/rules/go.md":          "---\npaths: [\"**/*.go\"]\n---\nzzconditional\n",
		".claude/commands/ship.md":     "---\ndescription: About zzcommand\n---\nzzcommandbody\n",
		".claude/agents/critic.md":     skill("critic", ""),
		".claude/skills/one/SKILL.md":  skill("one", "when_to_use: At zzwhen\n"),
		".claude/skills/two/SKILL.md":  skill("two", "disable-model-invocation: true\n"),
		".agents/skills/zz3/SKILL.md":  skill("zz3", ""),
		".gemini/skills/four/SKILL.md": skill("four", ""),
	}
	for level := 1; level <= 7; level++ {
		files[fmt.Sprintf("docs/%d.md", level)] = fmt.Sprintf("zzlevel%d @%d.md\n", level, level+1)
	}
	return files
}

func TestFirstRequest(t *testing.T) {
	// Claude Code asks approval for an import from outside its starting folder, which Weir assumes is given.
	unimported := everything()
	delete(unimported, "docs/1.md")
	for _, project := range []struct {
		name, from string
		files      map[string]string
	}{
		{"root", ".", everything()},
		{"folder", "sub", unimported},
		{"only AGENTS.md", ".", map[string]string{"AGENTS.md": "zzagents @a.md\n", "a.md": "zzimport", ".agents/skills/zz1/SKILL.md": skill("zz1", "")}},
	} {
		for _, command := range commands {
			t.Run(project.name+"/"+command[0], func(t *testing.T) {
				u := newUser(t, command[0], project.files)
				u.Project = filepath.Join(u.Project, project.from)
				found, err := u.Weir("budget", "load", "--agent", command[0], "--from", ".", "--json")()
				rig.Must(t, err)

				m := rig.NewModel(t)
				m.Start(u.Weir(slices.Concat([]string{"wrap", "--shadow", "--upstream", m.URL}, command, []string{"Hello."})...))
				if got, want := marks(found), marks(m.Request.Text()); !slices.Equal(got, want) || len(want) == 0 {
					t.Errorf("Weir finds %v\nthe client sends %v", got, want)
				}
				m.Finish("Hello.")
			})
		}
	}
}

func newUser(t *testing.T, client string, files map[string]string) *rig.User {
	bin := filepath.Dir(rig.Installed(t, "clients", "node_modules/.bin/"+client))
	u := rig.NewUser(t)
	u.Env = append(u.Env, "PATH="+bin+":"+os.Getenv("PATH"), "CODEX_API_KEY=dummy", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1")
	for _, files := range []map[string]string{home, files} {
		for name, text := range files {
			u.Write(name, text)
		}
	}
	rig.Must(t, u.Command("git", "init", "-q").Run())
	return u
}
