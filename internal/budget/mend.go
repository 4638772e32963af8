package budget

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/weir/weir/internal/markdown"
)

// wasImport ends a link that stands for an import of an archived file, so that restoring can undo it.
const wasImport = ` "archived import")`

// linkTarget returns the file that a link in a folder leads to, unless it leads to an anchor or out of the project.
func linkTarget(dir, link string) (name string, ok bool) {
	link = link[:strings.IndexAny(link+"#", "#?")]
	if scheme, _, found := strings.Cut(link, ":"); link == "" || found && !strings.Contains(scheme, "/") || strings.HasPrefix(link, "//") {
		return "", false
	}
	if unescaped, err := url.PathUnescape(link); err == nil {
		link = unescaped
	}
	if path.IsAbs(link) {
		dir = "."
	}
	name = path.Join(dir, link)
	return name, !within(name, "..")
}

// escapePath escapes what would end or change a link's destination.
func escapePath(name string) string {
	var b strings.Builder
	for _, r := range name {
		switch {
		case r <= ' ' || strings.ContainsRune("%#?()<>\"`\\", r):
			b.WriteString(url.PathEscape(string(r)))
		case r == ':':
			b.WriteString("%3A")
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// A mender rewrites the links and imports of one file, for moves that may include its own.
type mender struct {
	*Project
	// moves maps old paths to new. A file that changes tier in place maps to itself.
	moves     map[string]string
	restoring bool
	from, to  string // the file's folder, before and after
	// loaded says that an agent follows the file's imports.
	loaded bool
}

type splice struct {
	from, to int
	text     string
}

// mend returns text as it must be after the moves, and the number of changes.
func (m mender) mend(text string) (string, int) {
	splices := slices.Concat(m.links(text), m.imports(text))
	slices.SortFunc(splices, func(a, b splice) int { return a.from - b.from })
	var mended strings.Builder
	done, count := 0, 0
	for _, s := range splices {
		if s.from >= done && text[s.from:s.to] != s.text {
			mended.WriteString(text[done:s.from] + s.text)
			done, count = s.to, count+1
		}
	}
	return mended.String() + text[done:], count
}

// way returns the path to name's new place, in the style of the one that was written.
func (m mender) way(written, name string) string {
	name = cmp.Or(m.moves[name], name)
	way := relative(m.to, name)
	if path.IsAbs(written) {
		way = "/" + name
	} else if strings.HasPrefix(written, "./") {
		way = "./" + way
	}
	if strings.HasSuffix(written, "/") {
		way += "/"
	}
	return way
}

func (m mender) links(text string) (splices []splice) {
	for _, link := range markdown.Links(text) {
		name, ok := linkTarget(m.from, link.Target)
		if !ok || m.moves[name] == "" && (m.from == m.to || path.IsAbs(link.Target) || !m.has(name) && name != ".") {
			continue
		}
		written := link.Target[:strings.IndexAny(link.Target+"#", "#?")]
		way, end := m.way(written, name), link.Offset+len(link.Target)
		if label := strings.LastIndexByte(text[:link.Offset], '['); m.restoring && m.moves[name] != "" && label >= 0 && strings.HasPrefix(text[end:], wasImport) {
			splices = append(splices, splice{label, end + len(wasImport), "@" + strings.ReplaceAll(way, " ", `\ `) + link.Target[len(written):]})
			continue
		}
		if !link.Enclosed || strings.Contains(written, "%") {
			way = escapePath(way)
		}
		splices = append(splices, splice{link.Offset, link.Offset + len(written), way})
	}
	return splices
}

func (m mender) imports(text string) (splices []splice) {
	for _, at := range claudeMentions(text) {
		at = m.unpunctuated(m.from, at)
		name, end := path.Join(m.from, at.path()), at.offset+len(at.written)
		if _, kind, err := m.resolve(name); err != nil || kind.IsDir() || path.IsAbs(at.written) || m.moves[name] == "" && m.from == m.to {
			continue
		}
		way := m.way(at.written, name)
		if m.loaded && !m.restoring && m.moves[name] != "" {
			splices = append(splices, splice{at.offset - 1, end, "[" + at.path() + "](" + escapePath(way) + wasImport})
		} else {
			splices = append(splices, splice{at.offset, end, strings.ReplaceAll(way, " ", `\ `)})
		}
	}
	return splices
}
