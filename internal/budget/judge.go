package budget

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/weir/weir/internal/term"
)

// judge fills in the findings.
func (p *Project) judge(r *Report) {
	r.Violations = slices.Concat(p.overHot(r), overTiers(r), p.fileFaults(r), p.coldLoads(r), p.indexFaults(r), distinct(slices.Clone(p.refusals)))
	r.Warnings = slices.Concat(cutWarnings(r), distinct(slices.Clone(p.warnings)))
	if p.Settings.Strict {
		r.Violations, r.Warnings = append(r.Violations, r.Warnings...), nil
	}
}

// distinct sorts findings, which several agents may have made.
func distinct(findings []Finding) []Finding {
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line, strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(findings)
}

func excess(rule, subject string, g *Group) Finding {
	return Finding{Rule: rule, Tokens: g.Tokens, Budget: *g.Budget, Message: fmt.Sprintf("%s %s tokens, %s over the budget of %s.",
		subject, term.Number(g.Tokens), term.Number(g.Over()), term.Number(*g.Budget))}
}

// enough lists the fewest of n things, heaviest first, that weigh as much as over, or else the first three.
func enough(over, n int, item func(i int) (string, int)) string {
	var lines strings.Builder
	for i := 0; i < min(n, 3) && over > 0; i++ {
		name, size := item(i)
		fmt.Fprintf(&lines, "\n%s (%s)", name, term.Tokens(size))
		over -= size
	}
	return lines.String()
}

func (p *Project) overHot(r *Report) (found []Finding) {
	for _, name := range r.AgentNames() {
		a := r.Agents[name]
		if a.Hot.Over() == 0 {
			continue
		}
		files := slices.SortedFunc(slices.Values(a.Hot.Files), heavier)
		f := excess("hot", a.Title+" starts with", &a.Hot)
		f.Agent, f.Path = name, files[0].Path
		if f.Fix = p.sectionsToMove(files[0], a.Hot.Over()); f.Fix == "" {
			f.Fix = "Shorten these, or make them warm (a link for an import, paths for a rule):" + enough(a.Hot.Over(), len(files), func(i int) (string, int) {
				return files[i].Path + ", " + files[i].doc.Why, files[i].Tokens
			})
		}
		found = append(found, f)
	}
	return found
}

// sectionsToMove advises on a file that can shed the excess by itself, or returns "".
func (p *Project) sectionsToMove(f *File, over int) string {
	sections := p.heaviestSections([]*File{f})
	if len(sections) == 0 || f.Tokens < over {
		return ""
	}
	return "Move sections to files of their own, and link to those:" + enough(over, len(sections), func(i int) (string, int) {
		return fmt.Sprintf("%s:%d %s", f.Path, sections[i].Line, sections[i].Title), sections[i].Tokens
	})
}

func overTiers(r *Report) (found []Finding) {
	t := &r.Tiers
	if t.Warm.Over() > 0 {
		f := excess("warm", "The warm documents hold", &t.Warm)
		f.Fix = "Run `weir budget archive` on what is finished. The heaviest:" + heaviestPlaces(t.Warm.Over(), t.Warm.Files)
		found = append(found, f)
	}
	if t.Total.Over() > 0 {
		f := excess("total", "All the documents hold", &t.Total)
		f.Fix = "The archive counts too, so delete or shorten what is finished; Git keeps it. The heaviest:" +
			heaviestPlaces(t.Total.Over(), slices.Concat(t.Cold.Files, t.Warm.Files, t.Hot.Files))
		found = append(found, f)
	}
	return found
}

// heaviestPlaces takes a phase's files together, since they come and go together.
func heaviestPlaces(over int, files []*File) string {
	sizes := map[string]int{}
	for _, f := range files {
		sizes[cmp.Or(phaseOf(f.Path), f.Path)] += f.Tokens
	}
	places := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], strings.Compare(a, b)) })
	return enough(over, len(places), func(i int) (string, int) { return places[i], sizes[places[i]] })
}

// fileFaults finds the files over their own limits, and the shipped specs that are not cold.
func (p *Project) fileFaults(r *Report) (found []Finding) {
	limits := map[string]int{}
	for glob, limit := range p.Settings.Limits {
		for _, name := range p.matching(glob) {
			target, _, _ := p.resolve(name) // a broken symlink has no size
			if least, ok := limits[target]; !ok || int(limit) < least {
				limits[target] = int(limit)
			}
			if r.files[target] == nil && target != "" {
				p.warn("limit", name, 0, "%s has a limit but is in no tier; add it to budget.files.warm.", name)
			}
		}
	}
	for name, file := range r.files {
		if limit, ok := limits[name]; ok && file.Tokens > limit {
			f := excess("limit", name+" holds", &Group{Tokens: file.Tokens, Budget: &limit})
			f.Path, f.Fix = name, p.sectionsToMove(file, file.Tokens-limit)
			found = append(found, f)
		}
		if file.Tier != Cold && p.isShipped(file) {
			found = append(found, Finding{
				Rule: "shipped", Path: name, Line: file.statusLine, Message: fmt.Sprintf("%s is marked shipped but is still %s.", name, file.Tier),
				Fix: "Archive it in the change that ships it:\nweir budget archive " + argument(name),
			})
		}
	}
	return distinct(found)
}

// argument quotes a path for a shell.
func argument(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	quoted, _ := syntax.Quote(name, syntax.LangBash) // it refuses only NUL, which no path has
	return quoted
}

func (p *Project) coldLoads(r *Report) (found []Finding) {
	for _, docs := range r.docs {
		for _, d := range docs {
			if !p.isCold(d.target) || d.importer != nil && p.isCold(d.importer.target) {
				continue
			}
			f := Finding{
				Rule: "cold-loaded", Path: d.Path, Message: d.Path + " is cold, but agents load it all the same.",
				Fix: "Move it out of their way, or:\nweir budget restore " + argument(d.target),
			}
			if d.importer != nil {
				f.Rule, f.Path, f.Line = "cold-import", d.importer.Path, d.line
				f.Message = fmt.Sprintf("%s:%d imports %s, which is cold.", f.Path, f.Line, d.Path)
				f.Fix = "Link to it without the @, or:\nweir budget restore " + argument(d.target)
			}
			found = append(found, f)
		}
	}
	return distinct(found)
}

func (p *Project) indexFaults(r *Report) (found []Finding) {
	x := p.index
	fault := func(name string, line int, format string, args ...any) {
		found = append(found, Finding{Rule: "index", Path: name, Line: line, Message: fmt.Sprintf(format, args...), Fix: "Mend the index with:\nweir budget index"})
	}
	for _, e := range x.entries {
		if !p.has(e.path) {
			fault(x.path(), e.line, "%s:%d lists %s, which does not exist.", x.path(), e.line, e.path)
		} else if x.lines[e.path] != e.line {
			fault(x.path(), e.line, "%s:%d lists %s again.", x.path(), e.line, e.path)
		}
	}
	for _, f := range r.Tiers.Cold.Files {
		if !x.lists(f.Path) && !isMilestone(f.Path) {
			fault(f.Path, 0, "%s is cold, but %s has no line for it.", f.Path, x.path())
		}
	}
	return distinct(found)
}

// cutWarnings names each cut from the starting folder, and the worst of the others.
func cutWarnings(r *Report) (found []Finding) {
	var deeper []Cut
	for _, c := range r.Cuts {
		if c.From != r.From {
			deeper = append(deeper, c)
			continue
		}
		found = append(found, Finding{
			Rule: "codex-cut", Agent: "codex", Path: c.Path, Line: c.Line,
			Message: fmt.Sprintf("Codex silently cuts off the last %s bytes of %s, from line %d.", term.Number(c.Bytes), c.Path, c.Line),
			Fix:     "Shorten it, or raise project_doc_max_bytes in .codex/config.toml.",
		})
	}
	if len(deeper) > 0 {
		worst := slices.MaxFunc(deeper, func(a, b Cut) int { return a.Bytes - b.Bytes })
		found = append(found, Finding{
			Rule: "codex-cut-nested", Agent: "codex", Path: worst.Path, Line: worst.Line,
			Message: fmt.Sprintf("Codex cuts off %s when it starts beside one; the worst is %s, by %s bytes.",
				term.Count(len(deeper), "nested file"), worst.Path, term.Number(worst.Bytes)),
			Fix: "A file shares Codex's cap with those above it. See:\nweir budget --from " + argument(path.Dir(worst.Path)),
		})
	}
	return found
}
