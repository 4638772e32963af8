// Package weir keeps an LLM agent's context small and its prompt cache warm,
// and loses nothing.
//
// The log is what happened, and the view is what the model gets. The view is
// computed from the log, and whatever it leaves out can be read back exactly.
//
// Hand a [Transport] to any SDK's HTTP client, or build on a [Conversation].
// Both keep eight promises, each with a TestPromise of its name:
//
//   - Untouched: until the first admit or cut, the body is the client's, byte for byte.
//   - AppendOnly: between cuts, each request extends the last.
//   - Valid: no call loses its result, and no reasoning follows a prefix but its own.
//   - NothingLost: what leaves the view is on disk before the request goes out.
//   - Voice: the user's words survive every cut, and no tool's text passes for them.
//   - OutOfTheWay: replies stream, and Weir's own failure doesn't fail a request.
//   - Private: credentials are never kept, and no view holds another conversation.
//   - Honest: spending is as reported, and savings are estimates net of cache writes.
package weir

import (
	"cmp"
	"fmt"
	"log/slog"
	"time"

	"github.com/weir/weir/models"
	"github.com/weir/weir/store"
)

// Recall is how the agent can read back what leaves the view. Weir can't see
// what a client may do, so it promises only the way that it is told of.
type Recall string

// The ways back.
const (
	// RecallNone admits nothing, and has the model run a tool again.
	RecallNone Recall = "none"
	// RecallFiles points to plain files, for the agent's own read and grep tools.
	RecallFiles Recall = "files"
	// RecallMCP points to the tools of `weir mcp serve`.
	RecallMCP Recall = "mcp"
)

// DefaultCeiling is the size past which models are known to get worse.
const DefaultCeiling = 128_000

// Options configure the engine. The zero value is ready to use.
type Options struct {
	// Store defaults to the folder of [store.Default].
	Store store.Store
	// Project scopes conversations: one never continues, or points into, another's.
	Project string
	// Recall defaults to RecallNone.
	Recall Recall
	// Ceiling is the view's limit in the model's tokens, lowered to fit its
	// window and to stay under a price step. It defaults to DefaultCeiling.
	Ceiling int
	// Window overrides every model's, as for a local server.
	Window int
	// KeepHalf keeps the newest half of the view at a cut, not just the last steps.
	KeepHalf bool
	// Shadow records and estimates, but changes no request.
	Shadow bool
	// Models overrides built-in windows and prices.
	Models models.Table

	// Logger is told of cuts and of trouble, never of content or credentials.
	// It defaults to [slog.Default].
	Logger *slog.Logger
	// OnRequest, if set, gets the account of each answered request. Calls may overlap.
	OnRequest func(Account)
	// Now defaults to [time.Now].
	Now func() time.Time
}

func (o Options) withDefaults() (Options, error) {
	o.Recall, o.Ceiling, o.Logger = cmp.Or(o.Recall, RecallNone), cmp.Or(o.Ceiling, DefaultCeiling), cmp.Or(o.Logger, slog.Default())
	if o.Now == nil {
		o.Now = time.Now
	}
	switch {
	case o.Recall != RecallNone && o.Recall != RecallFiles && o.Recall != RecallMCP:
		return o, fmt.Errorf("recall is %q: use files, mcp or none", o.Recall)
	case o.Ceiling < 0 || o.Window < 0:
		return o, fmt.Errorf("the ceiling (%d) and the window (%d) can't be negative", o.Ceiling, o.Window)
	case o.Store == nil:
		folder, err := store.Default()
		if err != nil {
			return o, err
		}
		o.Store = folder
	}
	return o, o.Models.Check()
}
