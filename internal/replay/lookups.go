package replay

import (
	"slices"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/models"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// A Lookup is a request whose calls used what had left Weir's view.
type Lookup struct {
	Request int `json:"request"`
	// Needs are names, and the files whose lines were edited.
	Needs []string `json:"needs"`
}

// lookupPrice is that of one more request, whose result is carried by the requests left, or until a cut.
func lookupPrice(m models.Model, u wire.Usage, left int) float64 {
	const result, call, untilCut = 1000, 100, 30
	carried := m.Bill(wire.Usage{Input: result, CacheRead: result}).Total() * float64(min(left, untilCut))
	extra := wire.Usage{Input: u.Input + result, Output: call}
	if u.CacheRead+u.CacheWrite > 0 {
		extra.CacheRead, extra.CacheWrite = u.Input, result
	}
	return m.Bill(extra).Total() + carried
}

// known is what some messages show.
type known struct {
	names map[string]bool
	texts []string
}

func (k *known) add(text string) {
	k.texts = append(k.texts, text)
	for name := range view.NamesIn(text) {
		k.names[name] = true
	}
}

func (k *known) read(m wire.Message) {
	for _, b := range m.Blocks {
		if b.Kind == wire.Call {
			b.Text = view.InputText(b.Text)
		}
		k.add(b.Text)
	}
}

func (k *known) shows(line string) bool {
	return slices.ContainsFunc(k.texts, func(text string) bool { return strings.Contains(text, line) })
}

// A sight compares what the model saw with what it would see through Weir.
type sight struct {
	dialect    *wire.Dialect
	was, would known
	viewed     int
}

func newSight(d *wire.Dialect) *sight {
	return &sight{dialect: d, was: known{names: map[string]bool{}}, would: known{names: map[string]bool{}}}
}

func (s *sight) update(added []wire.Message, v *weir.View) {
	for _, m := range added {
		s.was.read(m)
	}
	if v.Cut != view.NoCut {
		s.would, s.viewed = known{names: map[string]bool{}}, 0
	}
	for _, raw := range v.Messages[min(s.viewed, len(v.Messages)):] {
		s.would.read(s.dialect.Decode(raw))
	}
	s.viewed = len(v.Messages)
}

// needs returns what a reply's calls took from the history that the view lacks.
func (s *sight) needs(reply []wire.Message) (needs []string) {
	for _, m := range reply {
		for _, b := range m.Blocks {
			if b.Kind == wire.Call {
				needs = append(needs, s.missing(b)...)
			}
		}
	}
	return needs
}

func (s *sight) missing(call wire.Block) (needs []string) {
	for _, change := range view.ActOf(call).Changes {
		longest := slices.MaxFunc(strings.Split(change.Old, "\n"), func(a, b string) int { return len(a) - len(b) })
		if longest = strings.TrimSpace(longest); longest != "" && !s.would.shows(longest) && s.was.shows(longest) {
			needs = append(needs, "lines of "+inspect.Short(change.Path))
			s.would.add(change.Old)
		}
	}
	for name := range view.NamesIn(view.InputText(call.Text)) {
		if s.was.names[name] && !s.would.names[name] && !s.would.shows(name) {
			needs = append(needs, name)
			s.would.add(name)
		}
	}
	return needs
}
