package inspect

import (
	"cmp"
	"slices"
	"time"

	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/models"
)

// Totals are the provider's own counts, at list prices.
type Totals struct {
	Requests int `json:"requests"`
	// Unreported counts the requests that came without usage, and add nothing here.
	Unreported int `json:"requests_without_usage"`
	// Input includes what was read from the cache or written to it.
	Input      int         `json:"input_tokens"`
	CacheRead  int         `json:"cache_read_tokens"`
	CacheWrite int         `json:"cache_write_tokens"`
	Output     int         `json:"output_tokens"`
	Peak       int         `json:"peak_tokens"`
	Bill       models.Bill `json:"bill"`
	Dollars    float64     `json:"dollars"`
	// Unpriced models are left out of the bill, and Guessed ones priced as their nearest relative.
	Unpriced []string `json:"unpriced_models,omitempty"`
	Guessed  []string `json:"guessed_prices,omitempty"`
}

// Add counts requests.
func (t *Totals) Add(prices Prices, requests ...*logs.Request) {
	for _, r := range requests {
		u, m := r.Usage, prices(r.Model)
		b := m.Bill(u)
		t.Requests, t.Input, t.Output, t.Peak = t.Requests+1, t.Input+u.Input, t.Output+u.Output, max(t.Peak, u.Input)
		t.CacheRead, t.CacheWrite = t.CacheRead+u.CacheRead, t.CacheWrite+u.CacheWrite
		t.Bill = models.Bill{
			Input: t.Bill.Input + b.Input, CacheRead: t.Bill.CacheRead + b.CacheRead,
			CacheWrite: t.Bill.CacheWrite + b.CacheWrite, Output: t.Bill.Output + b.Output,
		}
		switch {
		case u.Input == 0:
			t.Unreported++
		case m.Input == 0:
			t.Unpriced = withOnce(t.Unpriced, cmp.Or(r.Model, "an unnamed model"))
		case m.Guessed:
			t.Guessed = withOnce(t.Guessed, r.Model)
		}
	}
	t.Dollars = t.Bill.Total()
}

func withOnce[T comparable](list []T, v T) []T {
	if slices.Contains(list, v) {
		return list
	}
	return append(list, v)
}

// An Overview is a conversation in one row. It needs no token counted.
type Overview struct {
	Source  string    `json:"source"`
	Format  string    `json:"format"`
	Model   string    `json:"model"`
	Updated time.Time `json:"updated,omitzero"`
	// Title is the user's first words.
	Title string `json:"title"`
	Totals
	Cuts int `json:"cuts"`
	// Aside are the requests of subagents and summarisers that the log holds beside its own.
	Aside   Totals      `json:"side_requests,omitzero"`
	Skipped []logs.Skip `json:"skipped_lines"`

	// billed is kept for Sum, less all that refers to the log's text.
	billed [2][]*logs.Request
}

// Survey sums up a conversation.
func Survey(c *logs.Conversation, prices Prices) Overview {
	o := Overview{Source: c.Name, Format: c.Format, Model: c.Next.Model, Updated: c.Updated, Title: title(c), Skipped: c.Skipped}
	o.Add(prices, c.Requests...)
	o.Aside.Add(prices, c.Aside...)
	for i, requests := range [][]*logs.Request{c.Requests, c.Aside} {
		for _, r := range requests {
			o.billed[i] = append(o.billed[i], &logs.Request{ID: r.ID, Model: r.Model, Usage: r.Usage})
			if r.Cut != "" && r.Cut != logs.Rewind {
				o.Cuts++
			}
		}
	}
	return o
}

func title(c *logs.Conversation) string {
	for _, m := range c.Messages {
		if m.Origin != logs.Spoken {
			continue
		}
		message := m.Decode()
		for _, b := range message.Blocks {
			if kindOf(m.Origin, message.Role, b) != User {
				continue
			}
			for _, it := range byVoice(&Item{Text: b.Text}, message.Role) {
				if it.Kind == User {
					return term.Line(it.Text, 200)
				}
			}
		}
	}
	return ""
}

// A Sum is the totals of several conversations.
type Sum struct {
	Totals
	Aside Totals `json:"side_requests,omitzero"`
	// Repeated counts the requests that a resumed or forked log copied from another. They are summed once.
	Repeated      int        `json:"repeated_requests"`
	Conversations []Overview `json:"conversations"`
}

// SumOf adds conversations up.
func SumOf(all []Overview, prices Prices) Sum {
	s := Sum{Conversations: all}
	seen := map[string]bool{}
	for i, into := range []*Totals{&s.Totals, &s.Aside} {
		for _, o := range all {
			for _, r := range o.billed[i] {
				if seen[r.ID] {
					s.Repeated++
					continue
				}
				seen[r.ID] = r.ID != ""
				into.Add(prices, r)
			}
		}
	}
	return s
}
