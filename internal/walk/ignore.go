package walk

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A rule is a line of a .gitignore.
type rule struct {
	dir, glob string // dir is "" or ends in a slash
	// head and tail are the glob's literal ends, which rule out most names cheaply.
	head, tail                 string
	negated, anchored, folders bool
}

type rules []rule

// with returns rs and the rules of dir's .gitignore. It leaves rs to its other users.
func (rs rules) with(dir, text string) rules {
	rs = slices.Clip(rs)
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if line == "" || line[0] == '#' {
			continue
		}
		var r rule
		if dir != "." {
			r.dir = dir + "/"
		}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.folders = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		// Git has no braces, and its a/** doesn't match a itself.
		r.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		if strings.HasSuffix(r.glob, "/**") {
			r.glob += "/*"
		}
		r.head = r.glob[:strings.IndexAny(r.glob+"*", `*?[\`)]
		r.tail = r.glob[strings.LastIndexAny(r.glob, `*?]\/`)+1:]
		rs = append(rs, r)
	}
	return rs
}

// match reports whether name is ignored. The last rule that matches decides.
func (rs rules) match(name string, folder bool) bool {
	base := path.Base(name)
	for i := range slices.Backward(rs) {
		r, subject := &rs[i], base
		if r.anchored {
			subject = name[len(r.dir):]
		}
		if (folder || !r.folders) && strings.HasPrefix(subject, r.head) && strings.HasSuffix(subject, r.tail) && doublestar.MatchUnvalidated(r.glob, subject) {
			return !r.negated
		}
	}
	return false
}
