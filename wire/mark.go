package wire

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxMarks is how many cache breakpoints a request may carry.
const MaxMarks = 4

// A Mark is a cache breakpoint, by lifetime.
type Mark uint8

// The marks. A longer lifetime may not follow a shorter one in a request.
const (
	NoMark Mark = iota
	FiveMinutes
	OneHour
)

func (m Mark) json() jsontext.Value {
	switch m {
	case FiveMinutes:
		return jsontext.Value(`{"type":"ephemeral"}`)
	case OneHour:
		return jsontext.Value(`{"type":"ephemeral","ttl":"1h"}`)
	}
	return nil
}

// MarkCount sums up the breakpoints in a part of a request.
type MarkCount struct {
	Count   int
	Longest Mark
}

// Add returns the sum for two parts.
func (c MarkCount) Add(o MarkCount) MarkCount {
	return MarkCount{c.Count + o.Count, max(c.Longest, o.Longest)}
}

// Marks counts the breakpoints at any depth of raw. Text can't be mistaken for
// one, since a quote inside a JSON string is escaped.
func Marks(raw []byte) (c MarkCount) {
	for {
		_, rest, ok := bytes.Cut(raw, []byte(`"cache_control"`))
		if !ok {
			return c
		}
		raw = bytes.TrimLeft(rest, ": \t\r\n")
		c = c.Add(markOf(raw))
	}
}

func markOf(value []byte) MarkCount {
	switch o := parse(value); {
	case o.str("type") != "ephemeral":
		return MarkCount{}
	case o.str("ttl") == "1h":
		return MarkCount{1, OneHour}
	}
	return MarkCount{1, FiveMinutes}
}
