package weir

import (
	"github.com/weir/weir/models"
	"github.com/weir/weir/store"
	"github.com/weir/weir/tokens"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// limits are what the model and the last request say about the next.
type limits struct {
	model models.Model
	scale tokens.Scale
	// last is nil if no request on this history has been answered.
	last *store.Request
	// ceiling is in o200k tokens.
	ceiling int
}

func (c *Conversation) limits() limits {
	head := c.turns.head()
	l := limits{model: c.model(c.body.Model), last: head.lastRequest()}
	if head != nil && head.cut != nil && head.cut.Window > 0 && head.cut.Model == c.body.Model && c.Window == 0 {
		l.model.Window = head.cut.Window
	}
	if c.window > 0 {
		l.model.Window = c.window
	}
	l.scale = c.calibrate(tokens.Scale{Ratio: l.model.Scale}, head)
	// Leave room for the reply, and for the error of an estimate.
	window := l.model.Window
	ceiling := min(c.Ceiling, window-window/10-min(c.body.MaxTokens, window/4))
	if step := l.model.Step; step > 0 {
		ceiling = min(ceiling, step-step/20)
	}
	l.ceiling = l.scale.Down(ceiling)
	return l
}

// calibrate scales by the lower of the last two reports, since a provider that
// runs its own tools reports the prompt once for each of their rounds.
func (c *Conversation) calibrate(usual tokens.Scale, head *node) tokens.Scale {
	scale, reports := usual, 0
	var later *store.Request
	for n := head; n != nil && reports < 2; n = n.parent {
		r := n.answered
		if r == nil || r == later {
			continue
		}
		later = r
		if r.Model != c.body.Model {
			break
		}
		counted := r.View
		if c.Shadow {
			counted = r.Whole
		}
		// Two reports that roughly agree are the same scale, and the later is the more exact.
		if s := usual.Calibrate(counted, r.Usage.Input); reports == 0 || scale.Up(counted) > s.Up(counted)*3/2 {
			scale = s
		}
		reports++
	}
	return scale
}

// cold reports whether the cache is known to hold nothing of this history.
func (c *Conversation) cold(l limits, marks wire.MarkCount) bool {
	return l.last != nil && (l.last.Model != c.body.Model || c.Now().Sub(l.last.Time) > l.model.Lifetime(marks.Longest))
}

// load describes the view for the policy, with a guess at what a cut would leave.
func (c *Conversation) load(l limits, r rendering) view.Load {
	stable := 0
	if cut := c.turns.head().cut; cut != nil {
		if cut.stableTokens == 0 {
			cut.stableTokens = cut.digest().StableTokens()
		}
		stable = cut.stableTokens
	}
	return view.Load{
		Sizes: r.sizes, Fixed: r.fixed, Ceiling: l.ceiling,
		After: r.fixed + view.Guess(stable, l.ceiling-r.fixed), Reused: r.fixed + stable,
		Cold: c.cold(l, r.marks), Uncached: c.body.Dialect.ExplicitCache && r.marks.Count == 0,
	}
}
