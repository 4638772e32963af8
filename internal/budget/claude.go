package budget

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weir/weir/internal/markdown"
)

var claudeFiles = []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"}

// media are endings that Claude Code never imports, whatever the file holds.
var media = []string{".gif", ".jpeg", ".jpg", ".pdf", ".png", ".webp"}

type claudeSettings struct {
	// Excludes are globs over absolute paths.
	Excludes []string `json:"claudeMdExcludes"`
	// files are the names of the instruction files.
	files []string
}

func (p *Project) claudeSettings(from string) (s claudeSettings) {
	p.settingsIn(path.Join(from, ".claude/settings.json"), &s)
	s.files = []string{"AGENTS.md", ".claude/AGENTS.md"}
	for _, dir := range lineage(from) {
		if slices.ContainsFunc(claudeFiles, func(name string) bool { return p.has(path.Join(dir, name)) }) {
			s.files = nil
		}
	}
	s.files = append(s.files, claudeFiles...)
	return s
}

func (l *loader) lookAsClaude() {
	for _, name := range l.claude.files {
		l.addAsClaude(l.open(name, instructions), false)
	}
	for _, d := range l.under(".claude/rules", ".md", anyDepth, aRule) {
		l.addAsClaude(d, true)
	}
	l.skills(2, claudeListing, ".claude")
	for _, d := range l.under(".claude/commands", ".md", anyDepth, "a command") {
		l.offer(d, stem(d.Path), claudeListing(d, l.front(d.Path, d.Text)))
	}
	for _, d := range l.under(".claude/agents", ".md", anyDepth, "a subagent") {
		fields, listing := l.front(d.Path, d.Text), ""
		if fields.Get("name") != "" {
			listing = fields.Get("description")
		}
		l.offer(d, fields.Get("name"), listing)
	}
}

// addAsClaude adds d and four levels of its imports, without front matter or
// comments. Among rules, each file's own paths decide its tier: what a
// conditional rule imports is loaded at launch.
func (l *loader) addAsClaude(d *Doc, rule bool) {
	if d == nil || slices.Contains(media, path.Ext(d.Path)) || slices.ContainsFunc(l.claude.Excludes, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, path.Join(filepath.ToSlash(l.root), d.Path))
	}) {
		return
	}
	if len(d.Text) > 4<<20 {
		l.warn("skipped", d.Path, 0, "%s is over 4 MiB, so Claude Code skips it.", d.Path)
		return
	}
	whole := *d
	globs := globsOf(l.front(d.Path, d.Text)["paths"])
	if rule && slices.ContainsFunc(globs, func(glob string) bool { return glob != "**" }) {
		d.narrow(globs)
	}
	_, body := markdown.Split(d.Text)
	if d.Text = markdown.WithoutComments(body); !l.add(d) {
		return
	}
	for _, m := range claudeMentions(whole.Text) {
		l.addAsClaude(l.follow(&whole, path.Dir(d.target), l.unpunctuated(path.Dir(d.target), m), 4), rule)
	}
}

// claudeListing describes a skill or a command. One without a description gets its first line.
func claudeListing(d *Doc, fields markdown.Fields) string {
	if fields.Is("disable-model-invocation") || len(fields["paths"]) > 0 {
		return ""
	}
	_, body := markdown.Split(d.Text)
	first, _, _ := strings.Cut(strings.TrimLeft(body, "# \n"), "\n")
	listing := cmp.Or(fields.Get("description"), clip(first, 100))
	if when := fields.Get("when_to_use"); when != "" {
		listing += " - " + when
	}
	return clip(listing, 1536)
}
