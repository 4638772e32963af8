// Package budget finds the documents that coding agents load from a project,
// counts them, judges them against budgets, and archives them.
//
// Paths are slash-separated and start at the project's root. Nothing outside
// that root is ever read.
package budget

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/markdown"
	"github.com/weir/weir/internal/walk"
)

// A Tier says when a document is loaded.
type Tier string

// The tiers.
const (
	Hot  Tier = "hot"  // at launch
	Warm Tier = "warm" // for a task
	Cold Tier = "cold" // never
)

// A Project reads each folder and instruction file once: open it again to see
// changes. It is not safe for concurrent use.
type Project struct {
	// Settings are the project's own, never the user's, so that every machine agrees.
	Settings config.Budget

	*tree
	texts    map[string]string
	walked   []string // nil until needed
	index    index
	warnings []Finding
	refusals []Finding
}

// Open reads the settings and the archive's index of the project in a folder.
func Open(root string) (*Project, error) {
	root, err := filepath.Abs(root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err == nil {
		_, err = walk.Dir(root).ReadDir(".")
	}
	if err != nil {
		return nil, err
	}
	p := newProject(root, folder{walk.Dir(root)})
	s := config.Settings{Budget: config.Budget{Hot: 40_000, Total: 400_000}}
	if _, text, err := p.read(config.FileName); err == nil {
		if err := s.Parse(config.FileName, []byte(text)); err != nil {
			return nil, err
		}
	} else if p.has(config.FileName) {
		return nil, fmt.Errorf("%s %w", config.FileName, err)
	}
	return p, p.configure(s.Budget)
}

func newProject(root string, s source) *Project {
	return &Project{tree: &tree{s, root, map[string][]fs.DirEntry{}}, texts: map[string]string{}}
}

func (p *Project) configure(settings config.Budget) error {
	p.Settings = settings
	for _, glob := range p.globs() {
		if !doublestar.ValidatePattern(glob) || !filepath.IsLocal(strings.TrimPrefix(glob, "/")) {
			return fmt.Errorf("%s: %q is not a glob inside the project", config.FileName, glob)
		}
	}
	dir := path.Clean(cmp.Or(settings.Archive, "docs/archive"))
	if !filepath.IsLocal(dir) || dir == "." {
		return fmt.Errorf("%s: budget.archive: %q is not a folder inside the project", config.FileName, settings.Archive)
	}
	p.index.dir = dir
	p.readIndex()
	return nil
}

// Root returns the project's folder.
func (p *Project) Root() string { return p.root }

// Problems returns what was wrong with the documents that were read so far.
func (p *Project) Problems() []Finding { return distinct(slices.Concat(p.refusals, p.warnings)) }

// globs returns every glob of the settings.
func (p *Project) globs() []string {
	f := p.Settings.Files
	return slices.Concat(f.Hot, f.Warm, f.Cold, f.Ignore, slices.Sorted(maps.Keys(p.Settings.Limits)))
}

// Locate returns the project's name for a path that a user gave, which starts
// at the working folder or else at the root, and need not exist.
func (p *Project) Locate(given string) (string, error) {
	abs, err := filepath.Abs(given)
	if err != nil {
		return "", err
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(abs)); err == nil {
		abs = filepath.Join(dir, filepath.Base(abs))
	}
	name, asGiven := relative(p.root, abs), path.Clean(filepath.ToSlash(given))
	switch inside := filepath.IsLocal(name); {
	case inside && (name == "." || p.has(name) || !p.has(asGiven)):
		return name, nil
	case filepath.IsLocal(asGiven):
		return asGiven, nil
	}
	return "", fmt.Errorf("%s is outside the project in %s", given, p.root)
}

// read returns the resolved path and the text of a file.
func (p *Project) read(name string) (target, text string, err error) {
	target, kind, err := p.resolve(name)
	if err == nil && !kind.IsRegular() {
		err = errNotFile
	}
	text, known := p.texts[target]
	if err == nil && !known {
		if text, err = p.text(target); err == nil {
			p.texts[target] = text
		}
	}
	return target, text, err
}

// files returns the project's Markdown, its symlinks, and whatever the settings name.
func (p *Project) files() []string {
	if p.walked != nil {
		return p.walked
	}
	globs := p.globs()
	found, err := walk.Files(p.source, func(dir string, e fs.DirEntry) bool {
		return markdown.Is(e.Name()) || e.Name() == ".cursorrules" || e.Type() == fs.ModeSymlink ||
			len(globs) > 0 && covers(globs, path.Join(dir, e.Name()))
	})
	if err != nil {
		p.warn("unreadable", "", 0, "Some folders were skipped: %s", strings.ReplaceAll(err.Error(), p.root+string(filepath.Separator), ""))
	}
	p.walked = append([]string{}, found...)
	return p.walked
}

// matching returns the files that the settings' globs name. Only a wildcard or a folder costs a walk.
func (p *Project) matching(globs ...string) (names []string) {
	for _, glob := range globs {
		if _, kind, err := p.resolve(path.Join(".", glob)); err == nil && !kind.IsDir() {
			names = append(names, path.Join(".", glob))
			continue
		}
		for _, name := range p.files() {
			if covers([]string{glob}, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// covers reports whether one of globs matches name or names a folder above it.
func covers(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.Trim(strings.TrimPrefix(glob, "./"), "/")
		return within(name, glob) || doublestar.MatchUnvalidated(glob, name)
	})
}

func (p *Project) warn(rule, name string, line int, format string, args ...any) {
	if !covers(p.Settings.Files.Ignore, name) {
		p.warnings = append(p.warnings, Finding{Rule: rule, Path: name, Line: line, Message: fmt.Sprintf(format, args...)})
	}
}

// skip reports a document that gave no text. One that is text all the same fails the gate, since its size is unknown.
func (p *Project) skip(name string, err error) {
	for _, harmless := range []error{errMissing, errOutside, errLoop, errNotFile, errBinary} {
		if errors.Is(err, harmless) {
			p.warn("skipped", name, 0, "%s %v, so it is not counted.", name, err)
			return
		}
	}
	p.refusals = append(p.refusals, Finding{Rule: "unreadable", Path: name, Message: fmt.Sprintf("%s %v.", name, err)})
}

// front returns a document's front matter, or nothing and a warning.
func (p *Project) front(name, text string) markdown.Fields {
	fields, err := markdown.Front(text)
	if err != nil {
		p.warn("front-matter", name, 1, "%s has broken front matter (%v), so it counts as having none.", name, err)
	}
	return fields
}
