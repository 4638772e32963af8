package logs

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// storedReader makes a Conversation of a log in Weir's store.
type storedReader struct {
	*Conversation
	from *weir.Log
	// steps holds the messages of each step that was read, by its turn.
	steps map[string][]*Message
	// copies holds what Weir wrote or changed, so that a retry's view shares it.
	copies map[string]*Message
}

func readStored(log *weir.Log) (*Conversation, error) {
	c := storedReader{&Conversation{Format: "weir", Dialect: log.Dialect()}, log, map[string][]*Message{}, map[string]*Message{}}
	for rest := log.Requests; len(rest) > 0; {
		n, err := c.run(rest)
		if err != nil {
			return nil, err
		}
		rest = rest[n:]
	}
	if len(log.Requests) == 0 {
		err := c.history("", nil)
		c.keep(c.Messages...)
		return c.Conversation, err
	}
	slices.SortStableFunc(c.Messages, func(a, b *Message) int { return a.Before - b.Before })
	return c.Conversation, nil
}

// turns returns the turn that ends each step, up to the given one.
func (c *storedReader) turns(last string) (turns []string, err error) {
	_, err = c.from.Steps(last, func(_ int, turn string) bool {
		turns = append(turns, turn)
		return true
	})
	return turns, err
}

// history logs the new steps up to a turn, each before the first of the coming requests that held it.
func (c *storedReader) history(turn string, coming []weir.Request) error {
	steps, err := c.from.Steps(turn, func(_ int, turn string) bool { return c.steps[turn] != nil })
	for _, step := range steps {
		earlier, _ := slices.BinarySearchFunc(coming, step.N, func(r weir.Request, n int) int { return r.Step - n })
		for _, m := range slices.Concat(step.Reply, step.Back) {
			logged := c.log(Spoken, func() wire.Message { return m })
			logged.Before += earlier
			c.steps[step.Turn] = append(c.steps[step.Turn], logged)
		}
	}
	return err
}

// run reads the leading requests that extend each other, and returns how many.
// Their views are prefixes of the last one's, so only that is rendered.
func (c *storedReader) run(requests []weir.Request) (int, error) {
	n := 1
	for n < len(requests) && requests[n].Cut == view.NoCut && requests[n].Hidden == requests[0].Hidden && requests[n].Step >= requests[n-1].Step {
		n++
	}
	last := requests[n-1]
	turns, err := c.turns(last.Turn)
	if err != nil {
		return 0, err
	}
	if n > 1 && slices.ContainsFunc(requests[:n], func(r weir.Request) bool { return r.Step >= len(turns) || turns[r.Step] != r.Turn }) {
		return c.run(requests[:n/2]) // they are on different branches
	}
	if err := c.history(last.Turn, requests[:n]); err != nil {
		return 0, err
	}
	steps := c.viewed(last, turns)
	old, read := c.Next.Window, 0
	held := old.Messages()
	c.Next.Window = nil
	for _, r := range requests[:n] {
		for ; read < len(steps)-(last.Step-r.Step); read++ {
			for _, m := range steps[read] {
				c.keep(m)
				m.Before = min(m.Before, len(c.Requests)+1)
			}
		}
		if held != nil { // share the old window, if this one extends it
			if now := c.Next.Window.Messages(); len(now) >= len(held) && slices.Equal(now[:len(held)], held) {
				c.Next.Window = old
				c.keep(now[len(held):]...)
			} else if r.Cut == view.NoCut {
				c.Next.Cut = Rewind
			}
			held = nil
		}
		c.request(r, turns)
	}
	return n, nil
}

func (c *storedReader) request(r weir.Request, turns []string) {
	n := len(c.Requests)
	for i, f := range r.Preamble {
		switch {
		case n > 0 && i < len(c.from.Requests[n-1].Preamble) && bytes.Equal(f.Value, c.from.Requests[n-1].Preamble[i].Value):
		case f.Name == "tools" || f.Name == "functions":
			c.setTools(f.Value)
		default:
			c.setPrompt(string(lax[loose](f.Value)))
		}
	}
	if r.Cut != view.NoCut && !c.from.Start.Shadow {
		c.Next.Cut = WeirCut + " (" + string(r.Cut) + ")"
	}
	for _, m := range c.steps[turns[r.Step]] {
		if n > 0 && m.Decode().Role == wire.Assistant && c.from.Requests[n-1].Step == r.Step-1 {
			c.Requests[n-1].Reply = append(c.Requests[n-1].Reply, m)
		}
	}
	request := c.ask(stamp(r.Time), r.Model)
	request.Usage, request.Otherwise = r.Usage, r.Otherwise
}

// viewed returns what the model got in a request, split before each reply.
// What Weir left as it was is the logged message itself.
func (c *storedReader) viewed(r weir.Request, turns []string) (steps [][]*Message) {
	identity := func(m wire.Message) string {
		sum, _ := m.Sum()
		return string(append(sum, byte(len(m.Blocks))))
	}
	logged := map[string][]*Message{}
	for n, turn := range turns {
		if c.from.Start.Shadow {
			steps = append(steps, c.steps[turn])
		} else if n == 0 || n > r.Hidden {
			for _, m := range c.steps[turn] {
				id := identity(m.Decode())
				logged[id] = append(logged[id], m)
			}
		}
	}
	if steps != nil {
		return steps
	}
	steps = [][]*Message{nil}
	replying := false
	for _, m := range c.from.View(r) {
		if m.Role == wire.Assistant && !replying {
			steps = append(steps, nil)
		}
		replying = m.Role == wire.Assistant
		id := identity(m)
		if len(logged[id]) == 0 {
			origin := Spoken
			if len(steps) == 1 && r.Hidden > 0 && m.Role == wire.User {
				origin = Summary
			}
			place := fmt.Sprint(id, r.Hidden, len(steps))
			if c.copies[place] == nil {
				c.copies[place] = c.log(origin, func() wire.Message { return m })
				c.copies[place].Copy, c.copies[place].Before = true, math.MaxInt
			}
			logged[id] = []*Message{c.copies[place]}
		}
		steps[len(steps)-1], logged[id] = append(steps[len(steps)-1], logged[id][0]), logged[id][1:]
	}
	return steps
}
