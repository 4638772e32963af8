package config_test

import (
	"testing"

	"github.com/weir/weir/internal/config"
)

func TestTokens(t *testing.T) {
	for text, want := range map[string]config.Tokens{
		"40k": 40_000, " 40K": 40_000, "40,000": 40_000, "40_000": 40_000, "40 000": 40_000, "40000": 40_000, "0.04M": 40_000, "1.5 k": 1500,
		"40.000": -1, "4,0": -1, "-1": -1, "k": -1, "": -1, "40kb": -1, "9999m": -1,
	} {
		got := config.Tokens(-1)
		if err := got.Set(text); got != want || (err != nil) != (want < 0) {
			t.Errorf("%q: %d, %v", text, got, err)
		}
	}
}

func FuzzUnits(f *testing.F) {
	f.Add("40k")
	f.Add("30d")
	f.Fuzz(func(t *testing.T, text string) {
		var n config.Tokens
		age, _ := config.ParseAge(text)
		if _ = n.Set(text); n < 0 || age < 0 {
			t.Fatalf("%q is %d tokens, or %v", text, n, age)
		}
	})
}
