package budget

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/weir/weir/internal/markdown"
)

// everyAgent finds what any of the agents would, and cuts nothing off.
var everyAgent = agent{"", "Weir", func(l *loader) {
	for _, a := range agents {
		a.look(l)
	}
}}

// A Context hands one conversation its documents: each once, and never a cold one.
type Context struct {
	loader *loader
	given  map[string]bool
	// shelved says that the warm documents that no agent finds are in the loader.
	shelved bool
}

// Start returns the context of an agent that starts in a folder. An agent of ""
// gets the documents of all five.
func (p *Project) Start(agentName, from string) (c *Context, err error) {
	a := everyAgent
	if agentName != "" {
		if a, err = agentNamed(agentName); err != nil {
			return nil, err
		}
	}
	if from, err = p.startingFolder(from); err != nil {
		return nil, err
	}
	return &Context{loader: p.launch(a, from), given: map[string]bool{}}, nil
}

func (p *Project) startingFolder(from string) (string, error) {
	target, kind, err := p.resolve(path.Clean(from))
	if err != nil || !kind.IsDir() {
		return "", fmt.Errorf("an agent can't start in %s: the project has no such folder", from)
	}
	return target, nil
}

// Hot returns what is loaded at launch, skills' descriptions included. It walks
// the project only if weir.toml declares hot files by a wildcard or a folder.
func (c *Context) Hot() []Doc { return c.give(c.loader.hot()) }

// Touch returns the warm documents that apply to a path, which need not exist
// yet. The first call walks the project.
func (c *Context) Touch(name string) []Doc {
	l := c.shelve()
	if name = path.Clean(name); path.IsAbs(name) || within(name, "..") {
		return nil
	}
	for _, dir := range lineage(name) {
		l.visit(dir)
	}
	return c.give(slices.DeleteFunc(slices.Clone(l.docs), func(d *Doc) bool {
		return d.Tier != Warm || d.Path != name && !d.appliesTo(name)
	}))
}

// maxRelated is the most documents that a task's words can select.
const maxRelated = 5

// Task returns the warm documents for the paths that a task names, and then the
// ones whose names, titles or descriptions best match its other words.
// A part that is a file's whole path may hold spaces.
func (c *Context) Task(parts ...string) (docs []Doc) {
	l := c.shelve()
	var words, prose []string
	for _, part := range parts {
		if name, err := l.Locate(part); err == nil && l.has(name) {
			docs = append(docs, c.Touch(name)...)
		} else {
			words = append(words, strings.Fields(part)...)
		}
	}
	for _, word := range words {
		word, _, _ = strings.Cut(strings.TrimLeft(word, "`'\"(@"), ":")
		word = strings.TrimRight(word, "`'\".,;!?)")
		name, err := l.Locate(word)
		looksLikePath := strings.Contains(word, "/") || path.Ext(word) != ""
		if word != "" && err == nil && (looksLikePath || l.has(name)) {
			docs = append(docs, c.Touch(name)...)
		}
		if !looksLikePath {
			prose = append(prose, word)
		}
	}
	if len(prose) > 0 {
		l.visitAll()
	}
	return append(docs, c.give(related(l.docs, keywords(strings.Join(prose, " "))))...)
}

// shelve adds the specs and other warm documents that no agent finds by itself.
func (c *Context) shelve() *loader {
	l := c.loader
	if c.shelved {
		return l
	}
	c.shelved = true
	for _, f := range l.shelf() {
		if f.Tier != Warm || l.isCold(f.Path) {
			continue
		}
		text, err := l.text(f.Path)
		if err != nil {
			continue // the gate names it
		}
		d := &Doc{Path: f.Path, Tier: Warm, Why: f.why, Text: text, target: f.Path, dir: "."}
		if !within(f.Path, planning) {
			fields := l.front(f.Path, text)
			d.globs, d.about = globsOf(fields["paths"]), fields.Get("description")
		} else if phase := phaseOf(f.Path); slices.Contains(planningState, f.Path) {
			d.globs = []string{planning + "/**"}
		} else if phase != "" && strings.HasSuffix(f.Path, "CONTEXT.md") {
			d.dir, d.globs = phase, []string{"**"}
		}
		l.add(d)
	}
	return l
}

// give drops the cold documents, and those whose file or text was given before.
func (c *Context) give(docs []*Doc) (fresh []Doc) {
	for _, d := range docs {
		file := string(d.Part) + "\x00" + d.target
		if !c.given[file] && !c.given[d.Text] && strings.TrimSpace(d.Text) != "" && !c.loader.isCold(d.target) {
			c.given[file], c.given[d.Text] = true, true
			fresh = append(fresh, *d)
		}
	}
	return fresh
}

// related ranks warm documents by the words they share with a task. A word of
// the name is enough, and two of the description; words that many share count for less.
func related(docs []*Doc, task []string) (best []*Doc) {
	shared, holders := map[*Doc][]string{}, map[string]int{}
	for _, d := range docs {
		if d.Tier != Warm {
			continue
		}
		name := keywords(strings.NewReplacer("SKILL", "", "AGENTS", "", "CLAUDE", "").Replace(stem(d.Path) + " " + path.Base(path.Dir(d.Path))))
		for _, word := range slices.Concat(name, name, keywords(d.about+" "+markdown.Title(d.Text))) {
			if slices.Contains(task, word) {
				shared[d] = append(shared[d], word)
				holders[word]++
			}
		}
		if len(shared[d]) >= 2 {
			best = append(best, d)
		}
	}
	score := map[*Doc]float64{}
	for d, words := range shared {
		for _, word := range words {
			score[d] += 1 / float64(holders[word])
		}
	}
	slices.SortStableFunc(best, func(a, b *Doc) int { return cmp.Compare(score[b], score[a]) })
	best = slices.DeleteFunc(slices.Clone(best), func(d *Doc) bool { return score[d] < score[best[0]]/2 })
	return best[:min(len(best), maxRelated)]
}

const commonWords = " add all and any are but can doc fix for from has how into its make new not our rule should skill spec that the their then this use when which will with you your "

// keywords returns the distinct words of text that could tell documents apart, less a plural's s.
func keywords(text string) (words []string) {
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		singular := strings.TrimSuffix(word, "s")
		if len(word) > 2 && !strings.Contains(commonWords, " "+word+" ") && !strings.Contains(commonWords, " "+singular+" ") {
			words = append(words, singular)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// Render writes documents for a model: each under its path, and the descriptions in one list.
func Render(docs []Doc) string {
	var whole, offers strings.Builder
	for _, d := range docs {
		if d.Part == Description {
			fmt.Fprintf(&offers, "%s (%s)\n", strings.Join(strings.Fields(d.Text), " "), d.Path)
		} else {
			fmt.Fprintf(&whole, "<document path=%q>\n%s\n</document>\n\n", d.Path, strings.ReplaceAll(strings.TrimSpace(d.Text), "</document>", `<\/document>`))
		}
	}
	if offers.Len() > 0 {
		whole.WriteString("Read one of these when its description fits the task:\n" + offers.String() + "\n")
	}
	return strings.TrimSuffix(whole.String(), "\n")
}
