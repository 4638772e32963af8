package budget

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weir/weir/internal/markdown"
)

// A Part is the share of a file that an agent loads, if that is not all of it.
type Part string

// The parts.
const (
	Description Part = "description" // a line that offers a skill, a rule or a subagent
	Head        Part = "head"        // what is left after Codex's cut
)

// A Doc is a file as an agent receives it.
type Doc struct {
	Path string `json:"path"`
	Tier Tier   `json:"tier"`
	Part Part   `json:"part,omitempty"`
	// Why is the reason that it is loaded.
	Why  string `json:"why"`
	Text string `json:"text"`

	target   string // Path without symlinks
	importer *Doc
	line     int // of the import
	cut      int // bytes
	// A warm document applies to the paths under dir that match globs, and to tasks like about.
	dir   string
	globs []string
	about string
}

// A loader gathers what one agent finds, folder by folder.
type loader struct {
	*Project
	agent agent
	from  string
	docs  []*Doc
	// dir is the folder in hand.
	dir     string
	visited map[string]bool
	seen    map[sighting]bool
	// imports counts those followed, since Gemini's repeats can multiply without end.
	imports int

	claude claudeSettings
	codex  codexSettings
	gemini []string
}

type sighting struct {
	target, scope string
	tier          Tier
}

// launch finds what an agent loads when it starts in a folder.
func (p *Project) launch(a agent, from string) *loader {
	l := &loader{Project: p, agent: a, from: from, visited: map[string]bool{}, seen: map[sighting]bool{}}
	l.claude, l.codex, l.gemini = p.claudeSettings(from), p.codexSettings(from), p.geminiNames(from)
	for _, dir := range lineage(from) {
		l.visit(dir)
	}
	l.dir = "."
	for _, name := range p.matching(p.Settings.Files.Hot...) {
		l.add(l.open(name, "declared hot in weir.toml"))
	}
	return l
}

func (l *loader) visit(dir string) {
	if !l.visited[dir] && (within(l.from, dir) || !l.index.holds(dir)) {
		l.visited[dir], l.dir = true, dir
		l.agent.look(l)
	}
}

// visitAll visits each folder that holds an instruction file or an agent's own folder.
func (l *loader) visitAll() {
	for _, name := range l.files() {
		dir, base := path.Split(name)
		if slices.Contains(instructionFiles, base) || slices.Contains(l.gemini, base) || slices.Contains(l.codex.Fallbacks, base) {
			l.visit(path.Clean(dir))
		}
		for _, own := range agentFolders {
			if i := strings.Index("/"+name+"/", own); i >= 0 {
				l.visit(path.Clean(name[:i]))
			}
		}
	}
}

func (l *loader) hot() []*Doc {
	return slices.DeleteFunc(slices.Clone(l.docs), func(d *Doc) bool { return d.Tier != Hot })
}

// open reads a file of the folder in hand, or returns nil. It is hot if the
// agent starts in or below that folder, and else applies to all that is under it.
func (l *loader) open(name, why string) *Doc {
	name = path.Join(l.dir, name)
	if !l.has(name) || covers(l.Settings.Files.Ignore, name) {
		return nil
	}
	target, text, err := l.read(name)
	if err != nil {
		l.skip(name, err)
		return nil
	}
	d := &Doc{Path: name, Tier: Hot, Why: why, Text: text, target: target, dir: l.dir}
	if !within(l.from, l.dir) {
		d.Tier, d.globs, d.Why = Warm, []string{"**"}, why+" for work in "+l.dir
	}
	return d
}

// add records d, unless it is nil or the agent has it already.
func (l *loader) add(d *Doc) bool {
	if d == nil || !l.first(d) {
		return false
	}
	l.docs = append(l.docs, d)
	return true
}

func (l *loader) first(d *Doc) bool {
	s := sighting{d.target, string(d.Part), d.Tier}
	if d.Tier == Warm {
		s.scope = fmt.Sprint(d.dir, d.globs)
	}
	if l.seen[s] || l.seen[sighting{d.target, "", Hot}] {
		return false
	}
	l.seen[s] = true
	return true
}

// narrow makes d warm: for the paths that match globs, or on request if there are none.
func (d *Doc) narrow(globs []string) {
	d.Tier, d.globs = Warm, globs
	if len(globs) > 0 {
		d.Why = "a rule for " + strings.Join(globs, ", ")
	}
}

// offer adds d as a warm document. If it has a listing and would have been hot, the listing is hot.
func (l *loader) offer(d *Doc, name, listing string) {
	if d.about = name + " " + listing; listing != "" && d.Tier == Hot {
		l.add(&Doc{Path: d.Path, Tier: Hot, Part: Description, Why: "the description of " + d.Why, Text: "- " + name + ": " + listing + "\n", target: d.target})
	}
	d.narrow(nil)
	l.add(d)
}

// under opens the files with an ending that are at most depth levels below a
// folder of the one in hand. It follows symlinks, to each folder once.
func (l *loader) under(dir, ending string, depth int, why string) (docs []*Doc) {
	entered := map[string]bool{}
	var descend func(name string, depth int)
	descend = func(name string, depth int) {
		target, kind, err := l.resolve(path.Join(l.dir, name))
		switch {
		case kind.IsDir() && depth > 0 && !entered[target] && path.Base(name) != "node_modules":
			entered[target] = true
			for _, e := range l.list(target) {
				if e.Type()&(fs.ModeDir|fs.ModeSymlink) != 0 || strings.HasSuffix("/"+e.Name(), ending) {
					descend(name+"/"+e.Name(), depth-1)
				}
			}
		case !kind.IsDir() && strings.HasSuffix(name, ending) || errors.Is(err, errOutside):
			if d := l.open(name, why); d != nil {
				docs = append(docs, d)
			}
		}
	}
	descend(dir, depth)
	return docs
}

// anyDepth is deeper than people nest their rules.
const anyDepth = 32

// skills offers the skills in folders, by the listing that describe returns for each.
func (l *loader) skills(depth int, describe func(*Doc, markdown.Fields) string, folders ...string) {
	for _, dir := range folders {
		for _, d := range l.under(dir+"/skills", "/SKILL.md", depth, "a skill") {
			fields := l.front(d.Path, d.Text)
			l.offer(d, cmp.Or(fields.Get("name"), path.Base(path.Dir(d.Path))), describe(d, fields))
		}
	}
}

// globsOf reads a list of globs, or a string of them with commas between.
func globsOf(values []string) (globs []string) {
	for _, value := range values {
		braces := 0
		for _, glob := range strings.FieldsFunc(value, func(r rune) bool {
			braces += strings.Count("{", string(r)) - strings.Count("}", string(r))
			return r == ',' && braces == 0
		}) {
			if glob = strings.Trim(glob, ` "'`); glob != "" {
				globs = append(globs, glob)
			}
		}
	}
	return globs
}

// appliesTo matches as .gitignore does: a glob without a slash matches at any depth, and a folder covers its files.
func (d *Doc) appliesTo(name string) bool {
	return within(name, d.dir) && slices.ContainsFunc(d.globs, func(glob string) bool {
		if glob = strings.TrimSuffix(glob, "/"); !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		return doublestar.MatchUnvalidated(path.Join(".", glob)+"{,/**}", relative(d.dir, name))
	})
}
