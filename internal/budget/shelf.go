package budget

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/weir/weir/internal/markdown"
)

const (
	planning = ".planning"
	// milestones is GSD's own archive, whose index is MILESTONES.md.
	milestones = planning + "/milestones"
)

var (
	// planningState are the documents that every planning task reads.
	planningState = []string{planning + "/PROJECT.md", planning + "/REQUIREMENTS.md", planning + "/ROADMAP.md", planning + "/STATE.md"}
	specFolders   = []string{"specs", "docs/specs", ".ai/specs", ".kiro/specs", "openspec/specs"}
)

// shelf returns the documents that no agent finds by itself, uncounted.
func (p *Project) shelf() (files []*File) {
	declared := p.matching(slices.Concat(p.Settings.Files.Warm, p.Settings.Files.Cold)...)
	names := slices.Concat(p.files(), declared, p.index.paths())
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		tier, why := p.shelfOf(name)
		if why == "" || covers(p.Settings.Files.Ignore, name) {
			continue
		}
		if target, kind, err := p.resolve(name); err == nil && kind.IsRegular() {
			files = append(files, &File{Path: target, Tier: tier, why: why})
		} else if err != nil && p.has(name) {
			p.skip(name, err)
		}
	}
	return files
}

// shelfOf returns the tier that a file has by its place, and why, or "" if it is no document.
func (p *Project) shelfOf(name string) (Tier, string) {
	switch isMarkdown := markdown.Is(name); {
	case name == p.index.path():
		return Warm, "the archive's index"
	case p.index.lists(name):
		return Cold, "listed in " + p.index.path()
	case covers(p.Settings.Files.Cold, name):
		return Cold, "declared cold in weir.toml"
	case isMarkdown && p.index.holds(name):
		return Cold, "in the archive"
	case isMarkdown && isMilestone(name):
		return Cold, "part of a finished milestone"
	case covers(p.Settings.Files.Warm, name):
		return Warm, "declared warm in weir.toml"
	case isMarkdown && within(name, planning):
		return Warm, "a planning document"
	case isMarkdown && covers(specFolders, name):
		return Warm, "a spec"
	case isMarkdown && strings.Contains(name, "skills/") && p.inSkill(name):
		return Warm, "part of a skill"
	}
	return "", ""
}

func (p *Project) isCold(name string) bool {
	tier, _ := p.shelfOf(name)
	return tier == Cold
}

func isMilestone(name string) bool {
	return covers([]string{milestones, planning + "/workstreams/*/milestones/**"}, name)
}

// inSkill reports whether name is in a skill's folder, wherever that is: many are installed from another place.
func (p *Project) inSkill(name string) bool {
	return slices.ContainsFunc(lineage(path.Dir(name)), func(dir string) bool { return p.has(dir + "/SKILL.md") })
}

// phaseOf returns the folder of the phase that holds name, or "".
func phaseOf(name string) string {
	rest, inside := strings.CutPrefix(name, planning+"/phases/")
	if phase, _, deeper := strings.Cut(rest, "/"); inside && deeper {
		return planning + "/phases/" + phase
	}
	return ""
}

// statusOf returns the words of the status that a document declares in its
// front matter or its first 20 lines, and the line. It reads `status: shipped`,
// `**Status:** ✅ Shipped in May`, `| Status | Shipped |` and a Status heading.
func statusOf(text string) (status string, number int) {
	left, underHeading := 20, false
	for line := range markdown.Lines(text) {
		if line.Kind != markdown.FrontMatter {
			left--
		}
		label, value, labelled := strings.Cut(strings.ReplaceAll(strings.TrimLeft(line.Text[:min(len(line.Text), 200)], "| "), "|", ":"), ":")
		named := strings.EqualFold(strings.Trim(label, "#*_->\"' \n"), "status")
		switch {
		case left < 0:
			return "", 0
		case line.Kind == markdown.Code || line.Kind == markdown.FrontMatter && line.Text[0] == ' ':
		case underHeading && wordsOf(line.Text) != "":
			return wordsOf(line.Text), line.Number
		case named && labelled:
			return wordsOf(value), line.Number
		case named:
			underHeading = true
		}
	}
	return "", 0
}

func wordsOf(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }), " ")
}

// isShipped reports whether a file is a spec whose status starts with one of the settings' words.
func (p *Project) isShipped(f *File) bool {
	words := p.Settings.Shipped
	if words == nil {
		words = []string{"shipped"}
	}
	// The state of a project or a workstream may say shipped, but is no spec.
	state := within(f.Path, planning) && (slices.Contains(planningState, planning+"/"+path.Base(f.Path)) || path.Base(f.Path) == "MILESTONES.md")
	return f.status != "" && !state &&
		slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(f.status+" ", wordsOf(word)+" ") })
}
