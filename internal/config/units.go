package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Tokens is a count that may be written 40000, 40_000, 40,000, 40k, 40K or 0.04M.
type Tokens int

// Set implements [pflag.Value].
func (t *Tokens) Set(text string) error {
	// A point needs a unit, since 40.000 is forty to some and forty thousand to others.
	m := regexp.MustCompile(`^(\d{1,3}(?:[,_ ]\d{3}){1,2}|\d{1,9})(?:(\.\d{1,2})? ?([km]))?$`).FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return fmt.Errorf("%q is not a number of tokens: write it like 40k or 40,000", text)
	}
	n, err := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "", " ", "").Replace(m[1])+m[2], 64)
	if n *= map[string]float64{"": 1, "k": 1e3, "m": 1e6}[m[3]]; n > 1e9 {
		return fmt.Errorf("%q is above the limit of a billion tokens", text)
	}
	*t = Tokens(n + 0.5)
	return err
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Tokens) UnmarshalText(text []byte) error { return t.Set(string(text)) }

func (t *Tokens) String() string { return strconv.Itoa(int(*t)) }

// Type implements [pflag.Value].
func (*Tokens) Type() string { return "tokens" }

// ParseAge reads a length of time such as 30d, 2w or 12h.
func ParseAge(text string) (time.Duration, error) {
	unit, spelled := time.Duration(1), strings.ToLower(strings.TrimSpace(text))
	for suffix, hours := range map[string]time.Duration{"d": 24, "w": 7 * 24} {
		if n, ok := strings.CutSuffix(spelled, suffix); ok {
			unit, spelled = hours, n+"h"
		}
	}
	age, err := time.ParseDuration(spelled)
	if err != nil || age < 0 || age > 100*365*24*time.Hour/unit {
		return 0, fmt.Errorf("%q is not an age: write it like 30d, 2w or 12h", text)
	}
	return age * unit, nil
}
