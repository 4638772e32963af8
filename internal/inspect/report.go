package inspect

import (
	"slices"
)

// A Report is all that `weir inspect` says of a conversation. Its totals cover
// the whole of it, and Window and Findings describe one request.
type Report struct {
	Overview
	// Turns counts the times that the user spoke.
	Turns       int         `json:"turns"`
	LongestTurn LongestTurn `json:"longest_turn"`
	Window      Window      `json:"window"`
	// Growth is each request's input in tokens.
	Growth   []int     `json:"growth"`
	CutList  []Cut     `json:"cut_list"`
	Misses   []Miss    `json:"cache_misses"`
	Findings []Finding `json:"findings"`
	// Estimated names the members that aren't the provider's own counts.
	Estimated []string `json:"estimated"`
}

// LongestTurn is the turn that took the most requests.
type LongestTurn struct {
	From     int `json:"from_request"`
	Requests int `json:"requests"`
}

// A Cut is a request before which history left the window.
type Cut struct {
	Request int    `json:"request"`
	Kind    string `json:"kind"`
	From    int    `json:"from_tokens"`
	To      int    `json:"to_tokens"`
}

// A Window is what filled one request.
type Window struct {
	Request  int  `json:"request"`
	Tokens   int  `json:"tokens"`
	Reported bool `json:"reported"`
	// Parts add up to Tokens. The other lists hold the largest first.
	Parts    []Share `json:"parts"`
	ByTool   []Share `json:"results_by_tool"`
	ByFile   []Share `json:"results_by_file"`
	Heaviest []Heavy `json:"heaviest"`
}

// A Share is what a group of items takes.
type Share struct {
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
	Items  int    `json:"items,omitzero"`
}

// Heavy is one large item.
type Heavy struct {
	Kind   Kind   `json:"kind"`
	Label  string `json:"label"`
	Tokens int    `json:"tokens"`
	Since  int    `json:"since_request"`
}

// Report describes the conversation, and the window of request at.
func (a *Analysis) Report(at int) Report {
	r := Report{
		Overview: Survey(a.Conversation, a.Prices), Window: a.window(at), Misses: a.Misses(), Turns: a.Frames[len(a.Frames)-1].Turn,
		Estimated: []string{"window.parts", "window.results_by_tool", "window.results_by_file", "window.heaviest", "findings"},
	}
	r.Findings = a.findings(at, r.Misses)
	turn := LongestTurn{From: 1}
	for i, f := range a.Frames[:len(a.Requests)] {
		if i > 0 && f.Turn != a.Frames[i-1].Turn {
			turn = LongestTurn{From: i + 1}
		}
		if turn.Requests++; turn.Requests > r.LongestTurn.Requests {
			r.LongestTurn = turn
		}
		if r.Growth = append(r.Growth, f.Input); f.Cut != "" && i > 0 {
			r.CutList = append(r.CutList, Cut{i + 1, f.Cut, a.Frames[i-1].Input, f.Input})
		}
	}
	if r.Unreported > 0 {
		r.Estimated = append(r.Estimated, "growth, for requests without usage")
	}
	return r
}

func (a *Analysis) window(at int) Window {
	f, items := a.Frames[at-1], a.Window(at)
	w := Window{Request: at, Tokens: f.Input, Reported: f.Reported()}
	for k, tokens := range f.Parts {
		if tokens > 0 {
			w.Parts = append(w.Parts, Share{Name: Kind(k).String(), Tokens: tokens})
		}
	}
	results := slices.DeleteFunc(slices.Clone(items), func(it *Item) bool { return it.Kind != Results })
	w.ByTool, w.ByFile = f.shares(results, func(it *Item) string { return it.Tool }), f.shares(results, (*Item).File)
	slices.SortStableFunc(items, func(a, b *Item) int { return b.Size - a.Size })
	for _, it := range items[:min(len(items), 10)] {
		w.Heaviest = append(w.Heaviest, Heavy{it.Kind, it.Name(), f.Tokens(it), it.Before})
	}
	return w
}

// shares sums items by a name, leaving out those that have none.
func (f Frame) shares(items []*Item, nameOf func(*Item) string) (shares []Share) {
	index := map[string]int{}
	for _, it := range items {
		name := nameOf(it)
		if name == "" {
			continue
		}
		if _, ok := index[name]; !ok {
			index[name], shares = len(shares), append(shares, Share{Name: name})
		}
		shares[index[name]].Tokens += f.Tokens(it)
		shares[index[name]].Items++
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return b.Tokens - a.Tokens })
	return shares
}
