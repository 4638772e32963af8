package budget

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/walk"
)

// A Base is the revision that a report is compared with.
type Base struct {
	Ref string `json:"ref"`
	// Files are those that changed in size or tier, the largest change first.
	Files []FileChange `json:"files"`
	// Tolerated are the violations that the ratchet lets pass.
	Tolerated []Finding `json:"tolerated"`
}

// A FileChange has no tier on the side where the file is absent.
type FileChange struct {
	Path   string `json:"path"`
	Change int    `json:"change"`
	Was    Tier   `json:"was,omitempty"`
	Tier   Tier   `json:"tier,omitempty"`
}

// compare measures the base with today's settings, so that a change of settings alone is no growth.
func (p *Project) compare(r *Report, o Options) error {
	c, err := openCommit(folder{walk.Dir(p.root)}, o.Base)
	if err != nil {
		return err
	}
	past := newProject(p.root, c)
	past.Settings, past.index = p.Settings, index{dir: p.index.dir}
	past.readIndex()
	was := past.measure(r.From)

	r.Base = &Base{Ref: o.Base, Files: fileChanges(was.files, r.files)}
	before := was.groups()
	for i, g := range r.groups() {
		g.Change = new(g.Tokens - before[i].Tokens)
	}
	if o.Ratchet {
		r.ratchet(was.Violations)
	}
	return c.close()
}

func fileChanges(was, now map[string]*File) (changes []FileChange) {
	all := maps.Clone(was)
	maps.Copy(all, now)
	for name := range all {
		a, b := cmp.Or(was[name], &File{}), cmp.Or(now[name], &File{})
		if a.Tokens != b.Tokens || a.Tier != b.Tier {
			changes = append(changes, FileChange{name, b.Tokens - a.Tokens, a.Tier, b.Tier})
		}
	}
	slices.SortFunc(changes, func(a, b FileChange) int {
		return cmp.Or(max(b.Change, -b.Change)-max(a.Change, -a.Change), strings.Compare(a.Path, b.Path))
	})
	return changes
}

// ratchet tolerates the violations that the base had, unless they grew.
func (r *Report) ratchet(was []Finding) {
	sizes := map[string]int{}
	for _, f := range was {
		sizes[f.identity()] = f.Tokens
	}
	// Archiving adds index lines and lengthens links, which must not count against it.
	allowance := map[string]int{"total": max(-*r.Tiers.Hot.Change-*r.Tiers.Warm.Change, 0)}
	r.Violations = slices.DeleteFunc(r.Violations, func(f Finding) bool {
		size, known := sizes[f.identity()]
		tolerated := known && f.Tokens <= size+allowance[f.Rule]
		if tolerated {
			r.Base.Tolerated = append(r.Base.Tolerated, f)
		}
		return tolerated
	})
}

// identity is what a finding keeps when its size or its line changes.
func (f Finding) identity() string {
	switch {
	case f.Agent != "":
		return f.Rule + " " + f.Agent
	case f.Tokens > 0 || f.Rule == "shipped":
		return f.Rule + " " + f.Path
	}
	return strings.Replace(f.Message, ":"+strconv.Itoa(f.Line), "", 1)
}
