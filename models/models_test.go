package models_test

import (
	"math"
	"testing"

	"github.com/weir/weir/models"
	"github.com/weir/weir/wire"
)

func TestLookup(t *testing.T) {
	type facts struct {
		window         int
		input, read    float64
		binds, guessed bool
	}
	table := models.Table{"Qwen3.5": {Window: 32_000}, "claude-sonnet-5-5": {Input: 1}}
	for name, want := range map[string]facts{
		"claude-opus-5-5":                 {1_000_000, 4, 0.05, true, false},
		"anthropic/claude-opus-5.5":       {1_000_000, 4, 0.05, true, false},
		"us.anthropic.claude-opus-5-5-v1": {1_000_000, 4, 0.05, true, false},
		"claude-opus-4-5-20251101":        {200_000, 5, 0.1, false, false},
		"claude-opus-5-6":                 {1_000_000, 4, 0.05, true, true},
		"gpt-5-2025-08-07":                {272_000, 1.25, 0.1, false, false},
		"gpt-5.9":                         {272_000, 5, 0.1, false, true},
		"claude-opus-9":                   {200_000, 4, 0.05, true, true},
		"claude-sonnet-5-5":               {1_000_000, 1, 0.05, true, false},
		"gpt-6.3-astra":                   {272_000, 8, 0.05, true, true},
		"qwen3.5:7b":                      {32_000, 0, 0.1, false, false},
		"":                                {128_000, 0, 0.1, false, false},
	} {
		if m := table.Lookup(name); (facts{m.Window, m.Input, m.Read, m.Binds(), m.Guessed}) != want {
			t.Errorf("%s: got %+v", name, m)
		}
	}
}

func TestBill(t *testing.T) {
	for _, c := range []struct {
		model string
		usage wire.Usage
		want  float64
	}{
		{"claude-opus-5-5", wire.Usage{Input: 1_000_000, CacheRead: 600_000, CacheWrite: 300_000, LongWrite: 100_000, Output: 10_000}, 0.4 + 0.12 + 1 + 0.8 + 0.2},
		{"claude-haiku-5-5", wire.Usage{Input: 100_000}, 0.01},
		{"claude-haiku-5-5", wire.Usage{Input: 200_000}, 0.1},
	} {
		if got := (models.Table{}).Lookup(c.model).Bill(c.usage).Total(); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: %v, want %v", c.model, got, c.want)
		}
	}
}
