package budget

import (
	"cmp"
	"fmt"
	"slices"
)

// An Explanation says why a file is in its tier. A file in none has no reasons.
type Explanation struct {
	Path    string   `json:"path"`
	Tier    Tier     `json:"tier,omitempty"`
	Tokens  int      `json:"tokens"`
	Reasons []Reason `json:"reasons"`
}

// A Reason is one way in which a file is loaded, by an agent or by its place.
type Reason struct {
	Agent string `json:"agent,omitempty"`
	Tier  Tier   `json:"tier"`
	// Why is about the start of the chain, which ends at the file. Each earlier link is PATH:LINE of an import.
	Why      string   `json:"why"`
	Chain    []string `json:"chain"`
	CutBytes int      `json:"cut_bytes,omitzero"`
}

// Why explains a file of a report.
func (p *Project) Why(r *Report, name string) (Explanation, error) {
	target, kind, err := p.resolve(name)
	if kind.IsDir() {
		err = errNotFile
	}
	if err != nil {
		return Explanation{}, fmt.Errorf("%s %w", name, err)
	}
	f := cmp.Or(r.files[target], &File{})
	e := Explanation{Path: name, Tier: f.Tier, Tokens: f.Tokens}
	for _, agent := range r.AgentNames() {
		for _, d := range r.docs[agent] {
			if d.target != target {
				continue
			}
			chain := d.chain()
			reason := Reason{Agent: agent, Tier: d.Tier, Why: chain[0].Why, CutBytes: d.cut}
			for _, link := range chain[1:] {
				reason.Chain = append(reason.Chain, fmt.Sprintf("%s:%d", link.importer.Path, link.line))
			}
			reason.Chain = slices.Compact(append(reason.Chain, d.Path, target))
			e.Reasons = append(e.Reasons, reason)
		}
	}
	if f.why != "" && (len(e.Reasons) == 0 || f.Tier == Cold) {
		e.Reasons = append(e.Reasons, Reason{Tier: f.Tier, Why: f.why, Chain: []string{target}})
	}
	return e, nil
}
