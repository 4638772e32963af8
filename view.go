package weir

import (
	"time"

	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// A View is one request, ready to send.
type View struct {
	// Body is the whole request.
	Body []byte
	// Messages is its history.
	Messages [][]byte
	// Tokens estimates its size in the model's tokens.
	Tokens int
	// Ceiling is the size at which it would be cut, in the same tokens.
	Ceiling int
	// Step is how many replies the history holds, and Hidden the last step that is out of view.
	Step, Hidden int
	// Cut is the reason, if a cut was made for it.
	Cut view.Reason
	// Trouble is what kept Weir from logging or cutting. The view is then the
	// last committed one plus the new messages, and is still valid.
	Trouble error

	body    *wire.Body
	changed bool
	head    *node
	time    time.Time
	limits  limits
	// size, whole and fixed are the o200k sizes of the view, the history and the preamble.
	size, whole, fixed int
	cold               bool
}

func (c *Conversation) finish(r rendering) *View {
	v := &View{Step: len(c.turns) / 2, body: c.body, Messages: r.messages, changed: r.changed, time: c.Now(), limits: c.limits(), size: r.size(), fixed: r.fixed}
	v.Tokens, v.cold, v.whole = v.limits.scale.Up(v.size), c.cold(v.limits, r.marks), r.fixed+c.turns[1:].tokens()
	if v.head = c.turns[len(c.turns)-1].node; v.head != nil && v.head.cut != nil && v.head.cut.at == v.head &&
		(v.head.answered == nil || v.head.answered.Time.Before(v.head.cut.Time)) {
		v.Cut = view.Reason(v.head.cut.Reason)
	}
	if head := c.turns.head(); head != nil {
		v.Hidden = head.cut.digest().Hidden
	}
	v.Ceiling = v.limits.scale.Up(v.limits.ceiling)
	if r.changed || !c.borrowed {
		v.Body = c.body.Append(nil, r.messages)
	}
	if v.Cut != view.NoCut && !c.borrowed {
		c.turns.release(0, v.head.cut)
		c.recorded = len(c.turns)
	}
	return v
}

// Extend returns the request with messages after its history, for a question
// on the side that reads the same cache. Nothing is logged.
func (v *View) Extend(messages ...wire.Message) []byte {
	d, last := v.body.Dialect, len(v.Messages)-1
	all := v.Messages[:last:last]
	for _, m := range d.Join(append([]wire.Message{d.Decode(v.Messages[last])}, messages...)) {
		all = append(all, d.Encode(m)...)
	}
	return v.body.Append(nil, all)
}
