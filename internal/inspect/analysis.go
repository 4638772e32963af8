// Package inspect says what filled a model's window, what that cost, and what
// in it may have led the model astray.
package inspect

import (
	"fmt"
	"slices"

	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/models"
)

// An Analysis is a conversation taken apart into items.
type Analysis struct {
	*logs.Conversation
	Prices Prices
	// Items are all that were logged, in order, with restated ones given once.
	Items []*Item
	// Frames describe the requests, and last the one that would come next.
	Frames []Frame
	// Ratio is the model's tokens per o200k token.
	Ratio float64

	items map[*logs.Message][]*Item
}

// A Frame is the window of one request.
type Frame struct {
	*logs.Request
	// Input is in the model's tokens: as reported, or else estimated.
	Input int
	// Parts estimates how Input divides.
	Parts [kinds]int
	// Scale is its tokens per o200k token.
	Scale float64
	// Turn counts the times that the user had spoken.
	Turn int
	// Extends is set if the window only adds to the last.
	Extends bool

	// sizes and size are in o200k tokens.
	sizes [kinds]int
	size  int
}

// Reported says whether Input is the provider's own count.
func (f Frame) Reported() bool { return f.Usage.Input > 0 }

// Tokens estimates what an item takes of this window.
func (f Frame) Tokens(it *Item) int { return int(f.Scale*float64(it.Size) + 0.5) }

// Prices looks each model up once. It is not safe for concurrent use.
type Prices func(model string) models.Model

// PricesOf returns the built-in prices with a table's overrides.
func PricesOf(table models.Table) Prices {
	known := map[string]models.Model{}
	return func(name string) models.Model {
		if _, ok := known[name]; !ok {
			known[name] = table.Lookup(name)
		}
		return known[name]
	}
}

// Analyse counts a conversation's tokens, and follows each item in and out of the window.
func Analyse(c *logs.Conversation, table models.Table) *Analysis {
	a := &Analysis{Conversation: c, Prices: PricesOf(table), items: map[*logs.Message][]*Item{}}
	a.split()
	a.addHiddenThinking()
	a.follow()
	a.calibrate()
	return a
}

func (a *Analysis) split() {
	type identity struct {
		kind     Kind
		id, text string
	}
	s, latest := splitter{map[string]*Item{}}, map[identity]*Item{}
	for _, m := range a.Messages {
		for _, it := range s.split(m) {
			if key := (identity{it.Kind, it.id, it.Text}); m.Copy && latest[key] != nil {
				it = latest[key]
			} else if original := latest[identity{User, "", it.Text}]; m.Copy && original != nil {
				it = original // the opening, where the dialect merges it with a digest
			} else {
				latest[key], a.Items = it, append(a.Items, it)
			}
			a.items[m] = append(a.items[m], it)
		}
	}
}

// addHiddenThinking gives reasoning whose text was withheld the output that the rest of its reply doesn't explain.
func (a *Analysis) addHiddenThinking() {
	for _, r := range a.Requests {
		left := int(float64(r.Usage.Output) / a.Prices(r.Model).Scale)
		reply := a.itemsOf(r.Reply...)
		for _, it := range reply {
			left -= it.Size
		}
		if i := slices.IndexFunc(reply, func(it *Item) bool { return it.Kind == Thinking }); i >= 0 && left > 0 {
			reply[i].Size += left
		}
	}
}

func (a *Analysis) itemsOf(messages ...*logs.Message) (items []*Item) {
	for _, m := range messages {
		items = append(items, a.items[m]...)
	}
	return items
}

// Window returns what the model got in request n, in order.
func (a *Analysis) Window(n int) []*Item {
	f := a.Frames[n-1]
	return a.itemsOf(append([]*logs.Message{f.Tools, f.Prompt}, f.Window.Messages()...)...)
}

func (a *Analysis) follow() {
	end := len(a.Requests) + 1
	last := Frame{Request: &logs.Request{}}
	for i, r := range append(slices.Clip(a.Requests), &a.Next) {
		added, extends := r.Window.Since(last.Window)
		f := Frame{Request: r, Turn: last.Turn, Extends: extends, sizes: last.sizes, size: last.size}
		if !extends || r.Tools != last.Tools || r.Prompt != last.Prompt {
			if i > 0 {
				for _, it := range a.Window(i) {
					it.Spans[len(it.Spans)-1][1] = i
				}
			}
			added, f.sizes, f.size = append([]*logs.Message{r.Tools, r.Prompt}, r.Window.Messages()...), [kinds]int{}, 0
		}
		for _, it := range a.itemsOf(added...) {
			if it.Kind == User && it.Spans == nil && it.Label == "" {
				f.Turn = last.Turn + 1
			}
			if n := len(it.Spans); n > 0 && it.Spans[n-1][1] >= i {
				it.Spans[n-1][1] = end
			} else {
				it.Spans = append(it.Spans, [2]int{i + 1, end})
			}
			f.sizes[it.Kind] += it.Size
			f.size += it.Size
		}
		a.Frames, last = append(a.Frames, f), f
	}
}

// calibrate fits the counts to the reported usage. Growth from one request to
// the next gives the ratio, and what that leaves unexplained at the start of a
// window is the part that the log lacks.
func (a *Analysis) calibrate() {
	var counted, reported int
	for i := 1; i < len(a.Frames); i++ {
		f, last := a.Frames[i], a.Frames[i-1]
		grew, billed := f.size-last.size, f.Usage.Input-last.Usage.Input
		if f.Extends && f.Reported() && last.Reported() && billed*2 > grew && billed < grew*3 {
			counted, reported = counted+grew, reported+billed
		}
	}
	if a.Ratio = a.Prices(a.Next.Model).Scale; counted >= 1000 {
		a.Ratio = float64(reported) / float64(counted)
	}
	unlogged, measured := 0, false
	for i := range a.Frames {
		f := &a.Frames[i]
		logged := int(a.Ratio * float64(f.size))
		if measured = measured && f.Extends; f.Reported() && !measured {
			unlogged, measured = max(0, f.Usage.Input-logged), true
		}
		switch f.Input = f.Usage.Input; {
		case f.Reported():
		case i > 0 && f.Extends:
			f.Input = max(0, a.Frames[i-1].Input+int(a.Ratio*float64(f.size-a.Frames[i-1].size)))
		default:
			f.Input = unlogged + logged
		}
		f.share(min(unlogged, max(0, f.Input-logged/2)))
	}
}

// share divides Input among the kinds, so that they add up to it exactly.
func (f *Frame) share(unlogged int) {
	f.Scale = float64(f.Input-unlogged) / float64(max(f.size, 1))
	sum, given := 0, 0
	for k, size := range f.sizes {
		sum += size
		f.Parts[k] = int(f.Scale*float64(sum)+0.5) - given
		given += f.Parts[k]
	}
	f.Parts[Unlogged] = f.Input - given
}

// Last returns the number of the last request, or 1 where none was made yet.
func (a *Analysis) Last() int { return max(len(a.Requests), 1) }

// Check reports whether there is a request n.
func (a *Analysis) Check(n int) error {
	if n < 1 || n > a.Last() {
		return fmt.Errorf("there is no request %d: the conversation has requests 1 to %d", n, a.Last())
	}
	return nil
}
