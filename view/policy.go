package view

import (
	"github.com/weir/weir/models"
)

// A Reason says why a cut was made.
type Reason string

// The reasons.
const (
	NoCut     Reason = ""
	Cost      Reason = "cost"    // carrying the history had come to cost more than cutting it
	ColdCache Reason = "cold"    // the cache had expired, so the cut was free
	Ceiling   Reason = "ceiling" // the view had reached its limit
	Requested Reason = "requested"
	TooLong   Reason = "too long" // the provider refused the view for its size
	// Rebound is no cut of history: the provider refused the reasoning so far.
	Rebound Reason = "reasoning refused"
)

const (
	// shortHistory is never touched unless the ceiling demands it.
	shortHistory = 26_000
	// leastGain is the least that a cut below the ceiling must remove.
	leastGain = 18_000
	// upheaval is what a cut costs besides the cache, in input tokens: look-ups
	// of what it hid, and reasoning done again.
	upheaval = 7500
)

// A Load is what the model is about to be sent, and what a cut would leave.
type Load struct {
	// Sizes are those of the view at each step since the last cut, and now.
	Sizes []int
	// Fixed is the part that no cut changes: system prompt, tools and opening.
	Fixed int
	// After is the view's size after a cut, and Reused the part of it that
	// would still be read from the cache.
	After, Reused int
	Ceiling       int
	// Cold is set when the cache has expired, Uncached when the client uses none.
	Cold, Uncached bool
}

// Due returns the reason to cut now, if there is one.
//
// Below the ceiling it is the rent-or-buy rule: cut once the rent paid on what a
// cut would remove equals the cut's price. For a steadily growing history that
// interval is the cheapest.
func (l Load) Due(m models.Model) Reason {
	size := l.Sizes[len(l.Sizes)-1]
	gain := size - l.After
	switch {
	case size > l.Ceiling && gain >= min(l.Ceiling/5, leastGain) && gain >= (size-l.Fixed)/8:
		return Ceiling
	case size-l.Fixed < shortHistory || gain < leastGain || gain < (size-l.Fixed)/3:
		return NoCut
	case l.Cold && !l.Uncached:
		return ColdCache
	}
	read, write := m.Read, m.Write
	if l.Uncached {
		read, write = 1, 1
	}
	rent := 0.0
	for _, s := range l.Sizes {
		rent += read * float64(max(0, s-l.After))
	}
	if rent >= (write-read)*float64(l.After-l.Reused)+upheaval {
		return Cost
	}
	return NoCut
}
