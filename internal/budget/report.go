package budget

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/markdown"
	"github.com/weir/weir/tokens"
)

// A Report is the gate's answer. Its counts are o200k tokens.
type Report struct {
	OK     bool              `json:"ok"`
	From   string            `json:"from"`
	Agents map[string]*Agent `json:"agents"`
	Tiers  Tiers             `json:"tiers"`
	// Violations fail the gate.
	Violations []Finding `json:"violations"`
	Warnings   []Finding `json:"warnings"`
	// Cuts are Codex's, from wherever it may start.
	Cuts     []Cut     `json:"codex_cuts"`
	Sections []Section `json:"sections"`
	Base     *Base     `json:"base,omitempty"`
	Model    *Model    `json:"model,omitempty"`

	// docs are all that each agent finds, and files each document by its path.
	docs  map[string][]*Doc
	files map[string]*File
}

// An Agent is what one agent loads at launch.
type Agent struct {
	Title string `json:"title"`
	Hot   Group  `json:"hot"`
}

// Tiers hold each file once, and add up to the total. Hot is what any agent
// loads at launch; the rest of a file that is hot in part is warm.
type Tiers struct {
	Hot   Group `json:"hot"`
	Warm  Group `json:"warm"`
	Cold  Group `json:"cold"`
	Total Group `json:"total"`
}

// A Group is a sum of files. A nil Budget is no limit.
type Group struct {
	Tokens int  `json:"tokens"`
	Budget *int `json:"budget,omitempty"`
	// Change is the growth since the base, and Estimate the size in the model's own tokens.
	Change   *int    `json:"change,omitempty"`
	Estimate int     `json:"estimate,omitzero"`
	CutBytes int     `json:"cut_bytes,omitzero"`
	Files    []*File `json:"files,omitzero"`
}

// Over returns how far the group is over its budget.
func (g *Group) Over() int {
	if g.Budget == nil {
		return 0
	}
	return max(g.Tokens-*g.Budget, 0)
}

func (g *Group) add(f *File) {
	g.Tokens += f.Tokens
	g.CutBytes += f.CutBytes
	g.Files = append(g.Files, f)
}

// A File is a document, or the part of one that is in a group.
type File struct {
	Path     string `json:"path"`
	Tokens   int    `json:"tokens"`
	Tier     Tier   `json:"tier"`
	Part     Part   `json:"part,omitempty"`
	CutBytes int    `json:"cut_bytes,omitzero"`

	doc         *Doc // in an agent's group
	why, status string
	statusLine  int
	hot         int // the most tokens of it that an agent loads at launch
}

// A Section is one of the heaviest under a heading of a hot file.
type Section struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Title  string `json:"title"`
	Tokens int    `json:"tokens"`
}

// A Cut is the end of a file that Codex drops when it starts in From.
type Cut struct {
	From  string `json:"from"`
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Bytes int    `json:"bytes"`
}

// A Finding is something wrong, and what to do about it.
type Finding struct {
	Rule    string `json:"rule"`
	Agent   string `json:"agent,omitempty"`
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitzero"`
	Tokens  int    `json:"tokens,omitzero"`
	Budget  int    `json:"budget,omitzero"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Options say how to judge a project.
type Options struct {
	// From is the folder where the agents start; "" is the root.
	From string
	// Base is a Git revision to compare with. With Ratchet, only what is
	// worse than there fails, and the default is HEAD.
	Base    string
	Ratchet bool
}

// Check runs the gate. An error is a mistake in the options or the settings.
func (p *Project) Check(o Options) (*Report, error) {
	from, err := p.startingFolder(o.From)
	if err != nil {
		return nil, err
	}
	for _, name := range p.Settings.Agents {
		if _, err := agentNamed(name); err != nil {
			return nil, err
		}
	}
	for _, glob := range p.globs() {
		if len(p.matching(glob)) == 0 && !slices.ContainsFunc(p.index.paths(), func(name string) bool { return covers([]string{glob}, p.index.origin(name)) }) {
			return nil, fmt.Errorf("%s: %q matches no file (wildcards skip what Git ignores)", config.FileName, glob)
		}
	}
	r := p.measure(from)
	if o.Ratchet && o.Base == "" && !p.unborn() {
		o.Base = "HEAD"
	}
	if o.Base != "" {
		if err := p.compare(r, o); err != nil {
			return nil, err
		}
	}
	r.OK = len(r.Violations) == 0
	return r, nil
}

func (p *Project) measure(from string) *Report {
	r := &Report{From: from, Agents: map[string]*Agent{}, docs: map[string][]*Doc{}, files: map[string]*File{}}
	for _, f := range p.shelf() {
		if known := r.files[f.Path]; known == nil || known.Tier != Cold {
			r.files[f.Path] = f
		}
	}
	counts := map[string]int{}
	for _, a := range agents {
		if len(p.Settings.Agents) > 0 && !slices.Contains(p.Settings.Agents, a.name) {
			continue
		}
		l := p.launch(a, from)
		l.visitAll()
		r.addAgent(l, counts)
	}
	p.weigh(r.files)
	r.sumTiers(p.Settings)
	if r.Agents["codex"] != nil {
		r.Cuts = p.cuts(r.docs["codex"], from)
	}
	r.Sections = p.heaviestSections(r.Tiers.Hot.Files)
	p.judge(r)
	return r
}

// addAgent counts what an agent loads. Agents share texts, so counts remembers them.
func (r *Report) addAgent(l *loader, counts map[string]int) {
	hot := Group{Budget: new(int(l.Settings.Hot)), Files: []*File{}}
	for _, d := range l.docs {
		if r.files[d.target] == nil {
			r.files[d.target] = &File{Path: d.target, Tier: Warm}
		}
		if d.Tier != Hot {
			continue
		}
		if counts[d.Text] == 0 {
			counts[d.Text] = tokens.Count(d.Text)
		}
		hot.add(&File{Path: d.Path, Tokens: counts[d.Text], Tier: Hot, Part: d.Part, CutBytes: d.cut, doc: d})
		if f := r.files[d.target]; counts[d.Text] > f.hot {
			f.hot, f.Part = counts[d.Text], d.Part
		}
	}
	r.Agents[l.agent.name], r.docs[l.agent.name] = &Agent{l.agent.title, hot}, l.docs
}

// weigh counts files on every core, keeping no text, and drops those that can't be read.
func (p *Project) weigh(files map[string]*File) {
	var mu sync.Mutex // for p's findings
	var workers sync.WaitGroup
	all, n := slices.Collect(maps.Values(files)), runtime.GOMAXPROCS(0)
	for worker := range n {
		workers.Go(func() {
			for i := worker; i < len(all); i += n {
				f := all[i]
				text, err := p.text(f.Path)
				f.Tokens = tokens.Count(text)
				f.status, f.statusLine = statusOf(text)
				mu.Lock()
				if err != nil {
					p.skip(f.Path, err)
					delete(files, f.Path)
				} else if f.why != "" && f.Tier == Warm && !within(f.Path, planning) {
					p.front(f.Path, text)
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
}

func (r *Report) sumTiers(settings config.Budget) {
	t := &r.Tiers
	t.Hot.Files, t.Warm.Files, t.Cold.Files = []*File{}, []*File{}, []*File{}
	for _, f := range r.files {
		switch hot := min(f.hot, f.Tokens); {
		case f.Tier == Cold && hot == 0:
			t.Cold.add(f)
		case hot == 0:
			t.Warm.add(f)
		case f.Part == "":
			f.Tier = Hot
			t.Hot.add(f)
		default:
			t.Hot.add(&File{Path: f.Path, Tokens: hot, Tier: Hot, Part: f.Part})
			t.Warm.add(&File{Path: f.Path, Tokens: f.Tokens - hot, Tier: Warm})
		}
	}
	for _, g := range []Group{t.Hot, t.Warm, t.Cold} {
		slices.SortFunc(g.Files, heavier)
		t.Total.Tokens += g.Tokens
	}
	if t.Total.Budget = new(int(settings.Total)); settings.Warm > 0 {
		t.Warm.Budget = new(int(settings.Warm))
	}
}

func heavier(a, b *File) int { return cmp.Or(b.Tokens-a.Tokens, strings.Compare(a.Path, b.Path)) }

// cuts starts Codex in from, and beside each of its other instruction files.
func (p *Project) cuts(docs []*Doc, from string) (cuts []Cut) {
	starts := []string{from}
	for _, d := range docs {
		if d.Tier == Warm && len(d.globs) > 0 {
			starts = append(starts, d.dir)
		}
	}
	codex := agent{name: "codex", look: (*loader).codexInstructions}
	for _, start := range starts {
		for _, d := range p.launch(codex, start).docs {
			if d.cut > 0 && (start == from || d.dir == start) {
				cuts = append(cuts, Cut{start, d.Path, strings.Count(d.Text, "\n") + 1, d.cut})
			}
		}
	}
	return cuts
}

// heaviestSections returns at most ten, from the first ten whole files.
func (p *Project) heaviestSections(files []*File) (sections []Section) {
	for _, f := range files[:min(len(files), 10)] {
		if _, text, err := p.read(f.Path); err == nil && f.Part != Description && markdown.Is(f.Path) {
			for _, s := range markdown.Sections(text) {
				sections = append(sections, Section{f.Path, s.Line, s.Title, tokens.Count(s.Text)})
			}
		}
	}
	slices.SortStableFunc(sections, func(a, b Section) int { return b.Tokens - a.Tokens })
	return sections[:min(len(sections), 10)]
}

// AgentNames returns the keys of Agents in their usual order.
func (r *Report) AgentNames() (names []string) {
	for _, a := range agents {
		if r.Agents[a.name] != nil {
			names = append(names, a.name)
		}
	}
	return names
}

// groups returns the agents' groups in order, then the tiers'.
func (r *Report) groups() (groups []*Group) {
	for _, name := range r.AgentNames() {
		groups = append(groups, &r.Agents[name].Hot)
	}
	return append(groups, &r.Tiers.Hot, &r.Tiers.Warm, &r.Tiers.Cold, &r.Tiers.Total)
}

// A Model is the one whose tokens are estimated.
type Model struct {
	Name string `json:"name"`
	// Scale is its tokens per o200k token.
	Scale  float64 `json:"scale"`
	Window int     `json:"window"`
	// Guessed says that the figures are those of its nearest relative.
	Guessed bool `json:"guessed"`
}

// Estimate adds each group's size in a model's own tokens. Budgets stay in o200k.
func (r *Report) Estimate(m Model) {
	r.Model = &m
	for _, g := range r.groups() {
		g.Estimate = tokens.Scale{Ratio: m.Scale}.Up(g.Tokens)
	}
}
