package budget

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weir/weir/internal/markdown"
)

const indexHeader = "# Archive\n\nThese documents are cold: they record finished work, and may be out of date.\n\n"

// An index is the archive's list of cold documents: each bullet's first link.
// The archive mirrors the project's folders, so a path says where its file came
// from. A document that is listed outside the archive is cold in place.
type index struct {
	dir string
	// active is false for a folder that merely has the default name.
	active  bool
	entries []indexEntry
	// lines has the first line that lists each path.
	lines map[string]int
}

type indexEntry struct {
	path string
	line int
}

func (x index) path() string           { return x.dir + "/INDEX.md" }
func (x index) paths() []string        { return slices.Collect(maps.Keys(x.lines)) }
func (x index) lists(name string) bool { return x.lines[name] > 0 }
func (x index) holds(name string) bool { return x.active && within(name, x.dir) }

func (x index) origin(name string) string { return strings.TrimPrefix(name, x.dir+"/") }

func (p *Project) readIndex() {
	x := &p.index
	_, text, _ := p.read(x.path()) // the gate names an index that can't be read
	x.active, x.entries, x.lines = p.has(x.path()) || p.Settings.Archive != "", x.parse(text), map[string]int{}
	for _, e := range slices.Backward(x.entries) {
		x.lines[e.path] = e.line
	}
}

func (x index) parse(text string) (entries []indexEntry) {
	lines, last := strings.Split(text, "\n"), 0
	for _, link := range markdown.Links(text) {
		line := lines[link.Line-1]
		if name, ok := linkTarget(x.dir, link.Target); ok && link.Line > last && (strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ")) {
			entries = append(entries, indexEntry{name, link.Line})
		}
		last = link.Line
	}
	return entries
}

// edit returns the index's text with only the entries that keep accepts, and more lines at its end.
func (x index) edit(text string, keep func(name string) bool, more []string) string {
	lines, seen := strings.SplitAfter(text, "\n"), map[string]bool{}
	for _, e := range x.parse(text) {
		if !keep(e.path) || seen[e.path] {
			lines[e.line-1] = ""
		}
		seen[e.path] = true
	}
	ending := "\n"
	if strings.Contains(text, "\r\n") {
		ending = "\r\n"
	}
	text = strings.Join(lines, "")
	for _, line := range more {
		if !strings.HasSuffix(text, "\n") {
			text += ending
		}
		text += line + ending
	}
	return text
}

// line describes a document by its title, and its description or first sentence.
func (x index) line(name, text string) string {
	fields, _ := markdown.Front(text) // without it, the body describes the document
	line := fmt.Sprintf("- [%s](%s)", markdown.Escape(clip(cmp.Or(fields.Get("title"), markdown.Title(text), path.Base(name)), 80)), escapePath(relative(x.dir, name)))
	if summary := cmp.Or(fields.Get("description"), fields.Get("summary"), firstSentence(text)); summary != "" {
		line += ": " + markdown.Escape(clip(summary, 120))
	}
	return line
}

var inlineLink = lazyRegexp(`!?\[([^\]]*)\]\([^)]*\)|\*\*|` + "`")

// firstSentence is that of the first paragraph that is no list, table or `Label: value`.
func firstSentence(text string) string {
	var paragraph []string
	for line := range markdown.Lines(text) {
		words := strings.Fields(inlineLink().ReplaceAllString(line.Text, "$1"))
		if line.Kind == markdown.Prose && len(words) > 0 && !strings.ContainsAny(words[0][:1], "#|-*<>@=") && !strings.HasSuffix(words[0], ":") {
			paragraph = append(paragraph, words...)
		} else if len(paragraph) > 0 {
			break
		}
	}
	if end := slices.IndexFunc(paragraph, func(word string) bool { return strings.HasSuffix(word, ".") }); end >= 0 {
		paragraph = paragraph[:end+1]
	}
	return strings.Join(paragraph, " ")
}
