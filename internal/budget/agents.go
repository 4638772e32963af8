package budget

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"

	"github.com/weir/weir/internal/markdown"
)

// An agent's look finds its documents in the loader's folder.
type agent struct {
	name, title string
	look        func(*loader)
}

var agents = []agent{
	{"claude", "Claude Code", (*loader).lookAsClaude},
	{"codex", "Codex", (*loader).lookAsCodex},
	{"gemini", "Gemini CLI", (*loader).lookAsGemini},
	{"cursor", "Cursor", (*loader).lookAsCursor},
	{"copilot", "Copilot", (*loader).lookAsCopilot},
}

// The names that make a folder worth a look.
var (
	instructionFiles = []string{"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", ".cursorrules"}
	agentFolders     = []string{"/.agents/", "/.claude/", "/.codex/", "/.cursor/", "/.gemini/", "/.github/"}
)

const (
	instructions = "an instruction file"
	aRule        = "a rule"
)

func agentNamed(name string) (agent, error) {
	i := slices.IndexFunc(agents, func(a agent) bool { return a.name == name })
	if i < 0 {
		return agent{}, fmt.Errorf("there is no agent %q: choose from claude, codex, gemini, cursor and copilot", name)
	}
	return agents[i], nil
}

// settingsIn decodes an agent's own settings file, if there is one.
func (p *Project) settingsIn(name string, into any) {
	_, text, err := p.read(name)
	switch {
	case !p.has(name):
		return
	case err == nil && path.Ext(name) == ".toml":
		err = toml.Unmarshal([]byte(text), into)
	case err == nil:
		err = json.Unmarshal([]byte(withoutJSONComments(text)), into)
	}
	if err != nil {
		p.warn("agent-settings", name, 0, "%s is not understood (%v), so the agent's defaults apply.", name, err)
	}
}

func withoutJSONComments(text string) string {
	return stringOrComment().ReplaceAllString(text, "$1")
}

var stringOrComment = lazyRegexp(`("(?:[^"\\]|\\.)*")|//.*|(?s:/\*.*?\*/)`)

type codexSettings struct {
	// Room is how many bytes the instruction files may still take.
	Room      int      `toml:"project_doc_max_bytes"`
	Fallbacks []string `toml:"project_doc_fallback_filenames"`
}

func (p *Project) codexSettings(from string) codexSettings {
	s := codexSettings{Room: 32 << 10}
	for _, dir := range lineage(from) {
		p.settingsIn(path.Join(dir, ".codex/config.toml"), &s)
	}
	s.Room = max(s.Room, 0)
	return s
}

func (l *loader) lookAsCodex() {
	l.codexInstructions()
	l.skills(7, func(d *Doc, fields markdown.Fields) string {
		_, policy, _ := l.read(path.Dir(d.Path) + "/agents/openai.yaml") // few skills have one
		if strings.Contains(policy, "allow_implicit_invocation: false") || fields.Get("description") == "" {
			return ""
		}
		if l.agent.name == "codex" {
			return "(file: " + d.Path + ")" // it lists no descriptions
		}
		return fields.Get("description")
	}, ".agents", ".codex")
}

func (l *loader) codexInstructions() {
	names := append([]string{"AGENTS.override.md", "AGENTS.md"}, l.codex.Fallbacks...)
	i := slices.IndexFunc(names, func(name string) bool { return l.has(path.Join(l.dir, name)) })
	if i < 0 {
		return
	}
	d := l.open(names[i], instructions)
	if d == nil || strings.TrimSpace(d.Text) == "" {
		return
	}
	if d.Tier != Hot || l.agent.name != "codex" {
		l.add(d)
		return
	}
	if d.cut = max(len(d.Text)-l.codex.Room, 0); d.cut > 0 {
		d.Part, d.Text = Head, strings.ToValidUTF8(d.Text[:l.codex.Room], "\ufffd")
	}
	l.codex.Room = max(l.codex.Room-len(d.Text), 0)
	l.first(d)
	l.docs = append(l.docs, d) // even if a symlink repeats it
}

// geminiNames returns the names of Gemini's instruction files. Its setting adds to the default.
func (p *Project) geminiNames(from string) []string {
	var s struct {
		Context struct {
			FileName stringOrList `json:"fileName"`
		} `json:"context"`
	}
	p.settingsIn(path.Join(from, ".gemini/settings.json"), &s)
	return append(s.Context.FileName, "GEMINI.md")
}

type stringOrList []string

func (s *stringOrList) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(s))
}

func (l *loader) lookAsGemini() {
	for _, name := range l.gemini {
		if d := l.open(name, instructions); l.add(d) {
			l.importAsGemini(d)
		}
	}
	if l.dir != l.from {
		return
	}
	l.skills(2, func(_ *Doc, fields markdown.Fields) string {
		if fields.Get("name") == "" {
			return ""
		}
		return fields.Get("description")
	}, ".agents", ".gemini")
}

// importAsGemini follows five levels of imports, and repeats a file each time that it is named.
func (l *loader) importAsGemini(d *Doc) {
	for _, m := range geminiMentions(d.Text) {
		if next := l.follow(d, path.Dir(d.Path), m, 5); next != nil {
			l.first(next)
			l.docs = append(l.docs, next)
			l.importAsGemini(next)
		}
	}
}

func (l *loader) lookAsCursor() {
	l.add(l.open("AGENTS.md", instructions))
	l.add(l.open(".cursorrules", instructions))
	for _, d := range l.under(".cursor/rules", ".mdc", anyDepth, aRule) {
		fields := l.front(d.Path, d.Text)
		_, d.Text = markdown.Split(d.Text)
		switch globs := globsOf(fields["globs"]); {
		case fields.Is("alwaysApply"):
			l.add(d)
		case len(globs) > 0:
			d.narrow(globs)
			l.add(d)
		default:
			l.offer(d, stem(d.Path), fields.Get("description"))
		}
	}
	l.skills(anyDepth, invocable, ".agents", ".cursor", ".claude", ".codex")
}

func (l *loader) lookAsCopilot() {
	for _, name := range []string{".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"} {
		l.add(l.open(name, instructions))
	}
	for _, d := range slices.Concat(l.under(".github/instructions", ".instructions.md", anyDepth, aRule), l.under(".claude/rules", ".md", anyDepth, aRule)) {
		fields := l.front(d.Path, d.Text)
		_, d.Text = markdown.Split(d.Text)
		globs := globsOf(slices.Concat(fields["applyTo"], fields["paths"]))
		everywhere := slices.Contains(globs, "**") || slices.Contains(globs, "**/*") || len(globs) == 0 && strings.Contains(d.Path, ".claude/rules/")
		if d.about = fields.Get("description"); !everywhere {
			d.narrow(globs)
		}
		l.add(d)
	}
	l.skills(2, invocable, ".agents", ".github", ".claude")
}

// invocable describes a skill that the model may choose by itself.
func invocable(_ *Doc, fields markdown.Fields) string {
	if fields.Is("disable-model-invocation") {
		return ""
	}
	return fields.Get("description")
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// clip shortens text to a number of characters.
func clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
