package budget

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weir/weir/internal/markdown"
)

// Archive plans to make files, or the Markdown in folders, cold: to move them,
// list them in the index, and mend the links to and from them. An import of one
// becomes a link. They stay in place if inPlace is set, and always under
// .planning, where GSD counts them.
func (p *Project) Archive(names []string, inPlace bool) (*Change, error) {
	names, err := p.expand(names)
	if err != nil {
		return nil, err
	}
	moves := map[string]string{}
	for _, name := range names {
		switch {
		case name == p.index.path() || p.index.lists(name):
		case inPlace || within(name, planning) || within(name, p.index.dir):
			moves[name] = name
		default:
			moves[name] = path.Join(p.index.dir, name)
		}
	}
	return p.plan(moves, false)
}

// Restore plans to undo Archive. A name may be a file's old path or its new one, or a folder's.
func (p *Project) Restore(names []string) (*Change, error) {
	moves := map[string]string{}
	for _, name := range names {
		found := false
		for _, cold := range p.index.paths() {
			if origin := p.index.origin(cold); p.has(cold) && (within(cold, name) || within(origin, name)) {
				moves[cold], found = origin, true
			}
		}
		if !found {
			return nil, fmt.Errorf("%s is not in the archive, whose index is %s", name, p.index.path())
		}
	}
	return p.plan(moves, true)
}

// Reindex plans to give each cold document one line, and to drop the lines of those that are gone.
func (p *Project) Reindex() (*Change, error) { return p.plan(nil, false) }

// expand replaces folders by their Markdown files.
func (p *Project) expand(names []string) (files []string, err error) {
	for _, name := range names {
		_, kind, err := p.resolve(name)
		switch before := len(files); {
		case err != nil && p.index.lists(path.Join(p.index.dir, name)):
		case err != nil:
			return nil, fmt.Errorf("%s %w", name, err)
		case !kind.IsDir():
			files = append(files, name)
		default:
			for _, file := range p.files() {
				if within(file, name) && markdown.Is(file) {
					files = append(files, file)
				}
			}
			if len(files) == before {
				return nil, fmt.Errorf("%s holds no Markdown", name)
			}
		}
	}
	return files, nil
}

// checkMoves refuses what would lose a file, break a symlink, or leave the gate failing.
func (p *Project) checkMoves(moves map[string]string, found map[string]bool) error {
	for _, from := range slices.Sorted(maps.Keys(moves)) {
		switch target, _, err := p.read(from); {
		case err != nil:
			return fmt.Errorf("%s %w", from, err)
		case target != from:
			return fmt.Errorf("%s is a symlink to %s: name that file instead", from, target)
		case moves[from] != from && p.has(moves[from]):
			return fmt.Errorf("%s can't move to %s, which exists", from, moves[from])
		case moves[from] == from && found[from]:
			return fmt.Errorf("%s can't be cold in place, since agents find it there", from)
		}
	}
	for _, name := range p.files() {
		if target, _, err := p.resolve(name); err == nil && target != name && cmp.Or(moves[target], target) != target {
			return fmt.Errorf("moving %s would break the symlink %s: remove that first", target, name)
		}
	}
	return nil
}

func (p *Project) plan(moves map[string]string, restoring bool) (*Change, error) {
	l := p.launch(everyAgent, ".")
	l.visitAll()
	loaded, found := map[string]bool{}, map[string]bool{}
	for _, d := range l.docs {
		loaded[d.target] = true
		found[d.target] = found[d.target] || d.importer == nil && !restoring
	}
	if err := p.checkMoves(moves, found); err != nil {
		return nil, err
	}
	c := &Change{root: p.root}
	names := slices.Concat(p.files(), slices.Collect(maps.Keys(moves)), slices.Collect(maps.Keys(loaded)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if target, kind, _ := p.resolve(name); len(moves) == 0 || target != name || !kind.IsRegular() || name == p.index.path() || !markdown.Is(name) && moves[name] == "" {
			continue
		}
		old, err := p.readSmall(name)
		if err != nil {
			return nil, fmt.Errorf("can't mend the links of %s: %w", name, err)
		}
		e := Edit{From: name, To: cmp.Or(moves[name], name), old: string(old), text: string(old)}
		if markdown.Is(name) {
			e.text, e.Links = mender{p, moves, restoring, path.Dir(name), path.Dir(e.To), loaded[name] && moves[name] == ""}.mend(e.old)
		}
		if e.To != name || e.Links > 0 {
			c.Edits = append(c.Edits, e)
		}
	}
	return c, p.planIndex(c, moves, restoring)
}

// planIndex adds the edit that makes the index agree with the archive after the moves.
func (p *Project) planIndex(c *Change, moves map[string]string, restoring bool) error {
	x := p.index
	e := Edit{To: x.path(), text: indexHeader}
	if p.has(x.path()) {
		target, _, err := p.read(x.path())
		if err != nil || target != x.path() {
			return fmt.Errorf("%s %w", x.path(), cmp.Or(err, errors.New("is behind a symlink")))
		}
		old, err := p.readSmall(target)
		if err != nil || strings.Contains(string(old), "\x00") {
			return fmt.Errorf("%s: %w", x.path(), cmp.Or(err, errors.New("save it as UTF-8 first")))
		}
		e.From, e.old, e.text = x.path(), string(old), string(old)
	}

	sources := map[string]string{} // of the files that need a line
	for from, to := range moves {
		if !restoring {
			sources[to] = from
		}
	}
	p.index.active = true // editing the archive adopts a folder that had only its name
	for _, f := range p.shelf() {
		if f.Tier == Cold && !x.lists(f.Path) && !isMilestone(f.Path) && moves[f.Path] == "" {
			sources[f.Path] = f.Path
		}
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if _, text, err := p.read(sources[name]); err == nil {
			lines, c.Listed = append(lines, x.line(name, text)), append(c.Listed, name)
		}
	}
	e.text = x.edit(e.text, func(name string) bool {
		keep := p.has(name) && (!restoring || moves[name] == "")
		if !keep {
			c.Unlisted = append(c.Unlisted, name)
		}
		return keep
	}, lines)
	if strings.ReplaceAll(e.text, "\r", "") == indexHeader {
		e.To, e.text = "", ""
	}
	if e.text != e.old {
		c.Edits = append(c.Edits, e)
	}
	return nil
}
