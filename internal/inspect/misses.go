package inspect

import (
	"fmt"
	"strings"
	"time"

	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/wire"
)

// A Cause is why the cache missed.
type Cause string

// The causes.
const (
	AfterCut      Cause = "cut"
	ModelChanged  Cause = "model"
	Expired       Cause = "expired"
	ToolsChanged  Cause = "tools"
	PromptChanged Cause = "system"
	Rewritten     Cause = "history"
	NewTurn       Cause = "turn"
	Unexplained   Cause = "unknown"
)

// A Miss is a request that paid again for what the last had sent.
type Miss struct {
	Request int `json:"request"`
	// Tokens is reported: what the last request sent and this one didn't read from the cache.
	Tokens int `json:"tokens"`
	// Dollars is what a hit would have saved.
	Dollars float64 `json:"dollars"`
	// Cause and Why are inferred.
	Cause Cause  `json:"cause"`
	Why   string `json:"why"`
}

// leastMiss is more than providers lose by caching in whole blocks.
const leastMiss = 2048

// Misses returns the cache misses, or none if the conversation used no cache.
func (a *Analysis) Misses() (misses []Miss) {
	last, cached, mark := -1, false, wire.FiveMinutes
	for i, f := range a.Frames {
		if !f.Reported() {
			continue
		}
		u := f.Usage
		if cached = cached || u.CacheRead+u.CacheWrite > 0; last >= 0 {
			before := a.Frames[last].Usage
			held := before.Input
			if before.CacheWrite > 0 { // the cache is explicit, and holds only what was marked
				held = before.CacheRead + before.CacheWrite
			}
			if lost := min(held, u.Input) - u.CacheRead; lost >= max(leastMiss, held/10) {
				m := Miss{Request: i + 1, Tokens: lost, Dollars: a.priceOfMiss(f.Request, lost)}
				m.Cause, m.Why = a.cause(a.Frames[last:i+1], mark)
				misses = append(misses, m)
			}
		}
		if last = i; u.LongWrite > 0 {
			mark = wire.OneHour
		} else if u.CacheWrite > 0 {
			mark = wire.FiveMinutes
		}
	}
	if !cached {
		return nil
	}
	return misses
}

func (a *Analysis) priceOfMiss(r *logs.Request, lost int) float64 {
	hit, m := r.Usage, a.Prices(r.Model)
	hit.CacheRead, hit.CacheWrite, hit.LongWrite = hit.CacheRead+lost, max(0, hit.CacheWrite-lost), max(0, hit.LongWrite-lost)
	return m.Bill(r.Usage).Total() - m.Bill(hit).Total()
}

// cause explains a miss in the last of the frames, given that the first was the last to be billed.
func (a *Analysis) cause(frames []Frame, mark wire.Mark) (Cause, string) {
	before, f := frames[0], frames[len(frames)-1]
	for _, since := range frames[1:] {
		if since.Cut != "" {
			return AfterCut, "history changed by " + Article(since.Cut)
		}
	}
	idle, lifetime := f.Time.Sub(before.Time), a.Prices(f.Model).Lifetime(mark)
	if before.Time.IsZero() {
		idle = 0
	}
	switch {
	case f.Model != before.Model:
		return ModelChanged, "the model changed to " + f.Model
	case idle > lifetime:
		return Expired, fmt.Sprintf("idle for %s; the cache lasts %s", duration(idle), duration(lifetime))
	case f.Tools != before.Tools:
		return ToolsChanged, "the tools changed"
	case f.Prompt != before.Prompt:
		return PromptChanged, "the system prompt changed"
	case !f.Extends:
		return Rewritten, "earlier messages changed"
	case idle > 5*time.Minute && mark != wire.OneHour:
		return Expired, fmt.Sprintf("idle for %s; the cache may last only 5 min", duration(idle))
	case f.Turn > before.Turn && f.Usage.Input < before.Usage.Input:
		return NewTurn, "a new turn, and the prompt shrank: earlier thinking was dropped"
	case f.Turn > before.Turn:
		return NewTurn, "a new turn; the log doesn't show what changed"
	}
	return Unexplained, "not in the log: a changed prefix, or an eviction"
}

// Article returns the name of a cut as it goes in a sentence.
func Article(cut string) string {
	if strings.HasPrefix(cut, logs.WeirCut) {
		return cut
	}
	return "the " + cut
}

func duration(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return fmt.Sprintf("%.0f days", d.Hours()/24)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	case d < 10*time.Minute && d%time.Minute != 0:
		return fmt.Sprintf("%.1f min", d.Minutes())
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}
