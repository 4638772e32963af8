package store

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

// An Entry is one record of a log. Exactly one of its logged fields is set.
type Entry struct {
	Start    *Start    `json:"start,omitzero"`
	Preamble *Preamble `json:"preamble,omitzero"`
	Turn     *Turn     `json:"turn,omitzero"`
	Admit    *Admit    `json:"admit,omitzero"`
	Cut      *Cut      `json:"cut,omitzero"`
	Request  *Request  `json:"request,omitzero"`
	// Rewind is the turn at which the conversation now stands.
	Rewind string `json:"rewind,omitzero"`

	// At and End are the cursors before and after it.
	At  Cursor `json:"-"`
	End Cursor `json:"-"`
}

// Start is a log's first entry.
type Start struct {
	Version int `json:"version"`
	// Epoch is random, and the same as in the log's cursors.
	Epoch   string    `json:"epoch"`
	Time    time.Time `json:"time"`
	Project string    `json:"project"`
	Dialect string    `json:"dialect"`
	// Shadow is set if the views were only estimated, never sent.
	Shadow bool `json:"shadow,omitzero"`
	// After is the conversation that the client compacted into this one, and
	// Carried the user's words from it.
	After   string   `json:"after,omitzero"`
	Carried []Saying `json:"carried,omitempty"`
}

// A Saying is something that the user said.
type Saying struct {
	Text  string `json:"text"`
	Asked string `json:"asked,omitzero"`
}

// A Preamble is a field that precedes the history, such as the tools. It holds
// until the next of the same name.
type Preamble struct {
	Name  string         `json:"name"`
	Value jsontext.Value `json:"value"`
}

// A Turn is a run of the model's messages, or of all others. Turns form a
// tree: a retry with a change, a rewind or a fork gives one a second child.
type Turn struct {
	// ID hashes Parent and what the messages say.
	ID     string `json:"id"`
	Parent string `json:"parent,omitzero"`
	// Shape hashes the messages less the contents of their results.
	Shape string `json:"shape"`
	// Results hashes the results alone. A turn inherits the excerpts of a sibling with the same.
	Results  string           `json:"results,omitzero"`
	Time     time.Time        `json:"time"`
	Messages []jsontext.Value `json:"messages"`
}

// An Admit replaces a turn's oversized results in every view.
type Admit struct {
	Turn string `json:"turn"`
	// Excerpts are keyed by the result's position in the turn, from 1.
	Excerpts map[int]string `json:"excerpts"`
}

// A Cut sets the view of a turn, and of the turns logged later under it or its parent.
type Cut struct {
	Turn   string    `json:"turn"`
	Time   time.Time `json:"time"`
	Reason string    `json:"reason"`
	// Forgets is set if reasoning up to Turn is removed.
	Forgets bool `json:"forgets,omitzero"`
	// Window is the limit that the provider's error revealed for Model.
	Window int    `json:"window,omitzero"`
	Model  string `json:"model,omitzero"`
	// Line is the folder, within the conversation's, that holds the hidden steps.
	Line string `json:"line,omitzero"`
	// Reuses counts the leading blocks of Stable that are the previous cut's,
	// and so left out.
	Reuses int `json:"reuses,omitzero"`
	Digest
}

// A Digest is the text that stands in for hidden steps; see view.Digest.
type Digest struct {
	Hidden int      `json:"hidden"`
	Pinned []int    `json:"pinned,omitempty"`
	Opens  int      `json:"opens,omitzero"`
	Stable []string `json:"stable,omitempty"`
	Fresh  string   `json:"fresh,omitzero"`
}

// A Request is one that the provider answered.
type Request struct {
	Turn  string     `json:"turn"`
	Time  time.Time  `json:"time"`
	Model string     `json:"model"`
	Usage wire.Usage `json:"usage"`
	// View and Whole are the o200k sizes of the view and of the client's request.
	View  int `json:"view"`
	Whole int `json:"whole"`
	// Otherwise estimates the usage of the one of those two that wasn't sent.
	Otherwise wire.Usage `json:"otherwise"`
}

// Decode returns the turn's messages.
func (t *Turn) Decode(d *wire.Dialect) []wire.Message {
	messages := make([]wire.Message, len(t.Messages))
	for i, raw := range t.Messages {
		messages[i] = d.Decode(raw)
	}
	return messages
}
