// Package replay estimates what Weir would have done to a logged conversation,
// by running the engine over it in shadow.
package replay

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/models"
	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// A Side is the conversations as they went, or as they would have gone.
type Side struct {
	Dollars float64 `json:"dollars"`
	Input   int     `json:"input_tokens"`
	Peak    int     `json:"peak_tokens"`
	// Over counts the requests past the point where models get worse.
	Over int `json:"requests_over_128k"`
	Cuts int `json:"cuts"`
	// Growth is each request's input, and is left out of sums.
	Growth []int `json:"growth,omitempty"`
}

func (s *Side) add(o Side) {
	s.Dollars, s.Input, s.Peak, s.Over, s.Cuts = s.Dollars+o.Dollars, s.Input+o.Input, max(s.Peak, o.Peak), s.Over+o.Over, s.Cuts+o.Cuts
}

func (s *Side) request(m models.Model, u wire.Usage, cut bool) {
	s.add(Side{Dollars: m.Bill(u).Total(), Input: u.Input, Peak: u.Input})
	s.Growth = append(s.Growth, u.Input)
	if u.Input > weir.DefaultCeiling {
		s.Over++
	}
	if cut {
		s.Cuts++
	}
}

// A Result compares one conversation with and without Weir.
type Result struct {
	Source   string `json:"source"`
	Requests int    `json:"requests"`
	Without  Side   `json:"without_weir"`
	// With includes the price of the look-ups.
	With    Side     `json:"with_weir"`
	Cuts    []Cut    `json:"cuts"`
	Lookups []Lookup `json:"lookups"`
	// Managed is set if the conversation did run through Weir: With is then as reported, and Without the estimate.
	Managed bool `json:"ran_through_weir"`
	// Logged is the conversation as `weir inspect` sums it up.
	Logged inspect.Overview `json:"logged"`
}

// A Cut is one that Weir would have made.
type Cut struct {
	Request int         `json:"request"`
	Reason  view.Reason `json:"reason"`
}

// Run replays a conversation. model, if not "", stands in for the log's own.
// Of o it takes the options that shape the view.
func Run(ctx context.Context, c *logs.Conversation, o weir.Options, model string) (Result, error) {
	if model != "" {
		for _, r := range append(slices.Clip(c.Requests), &c.Next) {
			r.Model = model
		}
	}
	a := inspect.Analyse(c, o.Models)
	result := Result{Source: c.Name, Requests: len(c.Requests), Logged: inspect.Survey(c, a.Prices)}
	if result.Managed = slices.ContainsFunc(c.Requests, func(r *logs.Request) bool { return r.Otherwise.Input > r.Usage.Input }); result.Managed {
		for _, r := range c.Requests {
			cut := strings.HasPrefix(r.Cut, logs.WeirCut)
			result.Without.request(a.Prices(r.Model), r.Otherwise, false)
			result.With.request(a.Prices(r.Model), r.Usage, cut)
		}
		return result, nil
	}
	// The client's own compactions and rewinds are taken as given, so each starts a new history.
	for frames := a.Frames[:len(c.Requests)]; len(frames) > 0; {
		n := 1
		for n < len(frames) && frames[n].Extends {
			n++
		}
		if err := result.stretch(ctx, a, frames[:n], o); err != nil {
			return result, err
		}
		frames = frames[n:]
	}
	return result, nil
}

// open starts a conversation like the one in frames, with filler for what precedes its history.
func open(a *inspect.Analysis, frames []inspect.Frame, o weir.Options) (*weir.Conversation, error) {
	first := frames[0]
	fixed := int(float64(first.Parts[inspect.Unlogged]) / a.Ratio)
	for _, m := range []*logs.Message{first.Tools, first.Prompt} {
		if m != nil {
			fixed += view.Tokens(m.Decode())
		}
	}
	model := frames[len(frames)/2].Model
	known := a.Prices(model)
	for _, f := range frames {
		if f.Usage.LongWrite > 0 {
			known.CacheMinutes = max(known.CacheMinutes, 60)
		}
		if f.Input > known.Window { // the log knows better than the table
			known.Window = max(known.Window, f.Input, 200_000)
		}
	}
	table := models.Table{}
	maps.Copy(table, o.Models)
	table[model], o.Models = known, table
	o.Recall, o.Shadow, o.Logger = weir.RecallFiles, true, slog.New(slog.DiscardHandler)
	return weir.Open(o, a.Dialect, wire.Request{Model: model, System: strings.Repeat(" a", fixed)})
}

// stretch replays requests that extend each other.
func (r *Result) stretch(ctx context.Context, a *inspect.Analysis, frames []inspect.Frame, o weir.Options) error {
	var now time.Time
	o.Store, o.Now = &store.Memory{}, func() time.Time { return now }
	c, err := open(a, frames, o)
	if err != nil {
		return err
	}
	var sent *logs.Window
	var cursor store.Cursor
	sight, last := newSight(a.Dialect), 0
	for i, f := range frames {
		// The engine tells a new cut from an old by time, so a log's must move.
		if now = now.Add(time.Millisecond); f.Time.After(now) {
			now = f.Time
		}
		added, _ := f.Window.Since(sent)
		messages := inOrder(added)
		without := usageOf(f, last)
		with, cut, model := without, view.NoCut, a.Prices(f.Model)
		if sent, last = f.Window, f.Input; messages != nil {
			v, err := step(ctx, c, messages, without)
			if err != nil {
				return err
			}
			for e, err := range o.Store.Read(ctx, store.Ref{Project: o.Project, ID: c.ID()}, cursor) {
				if err != nil {
					return err
				}
				if cursor = e.End; e.Request != nil {
					with, cut = e.Request.Otherwise, v.Cut
				}
			}
			sight.update(messages, v)
		}
		n := len(r.Without.Growth) + 1
		theirs := f.Cut != "" && f.Cut != logs.Rewind
		r.Without.request(model, without, theirs)
		r.With.request(model, with, theirs || cut != view.NoCut)
		if cut != view.NoCut {
			r.Cuts = append(r.Cuts, Cut{n, cut})
		}
		if needs := sight.needs(inOrder(f.Reply)); needs != nil {
			r.Lookups = append(r.Lookups, Lookup{n, needs})
			r.With.Dollars += lookupPrice(model, with, len(frames)-i)
		}
	}
	return nil
}

func step(ctx context.Context, c *weir.Conversation, messages []wire.Message, u wire.Usage) (*weir.View, error) {
	if err := c.Append(ctx, messages...); err != nil {
		return nil, err
	}
	v, err := c.View(ctx)
	if err != nil {
		return nil, err
	}
	return v, cmp.Or(v.Trouble, c.Report(ctx, v, u))
}

// usageOf returns a request's usage, or where none was reported an estimate with a perfect cache.
func usageOf(f inspect.Frame, last int) wire.Usage {
	if f.Reported() {
		return f.Usage
	}
	read := min(last, f.Input)
	return wire.Usage{Input: f.Input, CacheRead: read, CacheWrite: f.Input - read, Output: view.Tokens(inOrder(f.Reply)...)}
}

// inOrder decodes messages, and joins up a reply whose results were logged amid it.
func inOrder(logged []*logs.Message) (messages []wire.Message) {
	reply, before := -1, 0
	for _, m := range logged {
		switch message := m.Decode(); {
		case len(message.Blocks) == 0:
		case m.Origin == logs.Output || m.Origin == logs.Note || m.Origin == logs.Summary || m.Origin == logs.Instructions:
			messages = append(messages, fromClient(m.Origin, message))
		case message.Role == wire.Assistant && reply >= 0 && m.Before == before && !m.Copy:
			reply++
			messages = slices.Insert(messages, reply, message)
		default:
			if message.Role == wire.Assistant {
				reply, before = len(messages), m.Before
			}
			messages = append(messages, message)
		}
	}
	return messages
}

// fromClient tags a message that a log says isn't the user's, so that the engine doesn't keep it as their words.
func fromClient(origin logs.Origin, m wire.Message) wire.Message {
	var text strings.Builder
	for _, b := range m.Blocks {
		if b.Kind != wire.Text {
			return m
		}
		text.WriteString(b.Text)
	}
	tag := "system-reminder"
	if origin == logs.Output {
		tag = "tool_result"
	}
	return wire.Say(wire.User, "<"+tag+">\n"+text.String()+"\n</"+tag+">")
}
