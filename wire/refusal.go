package wire

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Refusal is a provider's error that a different history could avoid.
type Refusal struct {
	// TooLong is set when the prompt exceeds the window.
	TooLong bool
	// Window is the limit in tokens, if the error gave it.
	Window int
	// Bound is set when reasoning follows a prefix other than its own.
	Bound bool
}

// The providers have no code for these errors, so they are known by wording.
var (
	tooLong = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)prompt is too long|context_length_exceeded|exceeds? the (available )?context|` +
			`maximum context length|exceeds the maximum number of tokens|exceed_context_size|exceed context limit`)
	})
	windowSize = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:tokens (?:>|\\u003e) |"n_ctx": ?|context length is |context size \(|tokens allowed \(?)(\d{3,8})`)
	})
)

// ReadRefusal classifies the body of a 400. Other errors give the zero Refusal.
func ReadRefusal(body []byte) Refusal {
	r := Refusal{
		TooLong: tooLong().Match(body),
		Bound:   strings.Contains(string(body), "bound to a different conversation"),
	}
	if m := windowSize().FindSubmatch(body); r.TooLong && m != nil {
		r.Window, _ = strconv.Atoi(string(m[1]))
	}
	return r
}
