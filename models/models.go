// Package models knows models' windows and prices.
package models

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/weir/weir/wire"
)

// A Model is what Weir needs to know about one. In a [Table], zero fields are
// inherited.
type Model struct {
	// Window is the most input that the model takes, in its own tokens.
	Window int `toml:"window"`
	// Input and Output are dollars per million tokens; zero means unknown.
	Input  float64 `toml:"input"`
	Output float64 `toml:"output"`
	// Read, Write and LongWrite are cache prices, as multiples of Input.
	Read      float64 `toml:"read"`
	Write     float64 `toml:"write"`
	LongWrite float64 `toml:"long_write"`
	// Above Step input tokens, a whole request's prices are multiplied.
	Step       int     `toml:"step"`
	StepInput  float64 `toml:"step_input"`
	StepOutput float64 `toml:"step_output"`
	// Scale is the model's tokens per o200k token.
	Scale float64 `toml:"scale"`
	// CacheMinutes is how long the cache outlives a request.
	CacheMinutes int `toml:"cache_minutes"`
	// BindsReasoning says whether reasoning is valid only after its own prefix.
	BindsReasoning *bool `toml:"binds_reasoning"`

	// Guessed is set when the prices are those of the model's nearest relative.
	Guessed bool `toml:"-"`
}

// A Table overrides the built-in one. Its keys are prefixes of model names.
type Table map[string]Model

//go:embed models.toml
var builtinTOML []byte

var builtin = sync.OnceValue(func() (t Table) {
	if err := toml.Unmarshal(builtinTOML, &t); err != nil {
		panic(err)
	}
	return t
})

// Lookup returns what t and the built-in table know of a model. An unknown one
// gets its family's cautious defaults.
func (t Table) Lookup(name string) Model {
	name = normal(name)
	m := t.inherit(name, builtin().inherit(name, Model{}, true), false)
	if m.Input == 0 {
		if kin := relative(name); kin != "" {
			k := builtin().inherit(kin, Model{}, true)
			m.Input, m.Output, m.Read, m.Guessed = k.Input, k.Output, k.Read, true
		}
	}
	return m
}

// normal drops a router's prefix and spells versions one way.
func normal(name string) string {
	name = strings.ToLower(name[strings.LastIndexByte(name, '/')+1:])
	if i := strings.Index(name, ".claude-"); i >= 0 {
		name = name[i+1:]
	}
	return strings.ReplaceAll(name, ".", "-")
}

func (t Table) inherit(name string, m Model, builtIn bool) Model {
	var prefixes []string
	for prefix := range t {
		if strings.HasPrefix(name, normal(prefix)) {
			prefixes = append(prefixes, prefix)
		}
	}
	slices.SortFunc(prefixes, func(a, b string) int { return cmp.Or(len(normal(a))-len(normal(b)), strings.Compare(a, b)) })
	for _, prefix := range prefixes {
		o := t[prefix]
		// A number after a version is a later version, unless it is as long as a date.
		next, _, _ := strings.Cut(strings.TrimPrefix(name[len(normal(prefix)):], "-"), "-")
		if n, err := strconv.Atoi(next); builtIn && err == nil && n < 100 {
			o.Input, o.Output = 0, 0
		}
		m = Model{
			Window: cmp.Or(o.Window, m.Window), Scale: cmp.Or(o.Scale, m.Scale),
			Input: cmp.Or(o.Input, m.Input), Output: cmp.Or(o.Output, m.Output),
			Read: cmp.Or(o.Read, m.Read), Write: cmp.Or(o.Write, m.Write), LongWrite: cmp.Or(o.LongWrite, m.LongWrite),
			Step: cmp.Or(o.Step, m.Step), StepInput: cmp.Or(o.StepInput, m.StepInput), StepOutput: cmp.Or(o.StepOutput, m.StepOutput),
			CacheMinutes: cmp.Or(o.CacheMinutes, m.CacheMinutes), BindsReasoning: cmp.Or(o.BindsReasoning, m.BindsReasoning),
		}
	}
	return m
}

// relative returns the newest priced model with the same words in its name,
// such as claude-opus-5-5 for claude-opus-6.
func relative(name string) string {
	words := func(name string) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
	}
	for _, kin := range slices.Backward(slices.Sorted(maps.Keys(builtin()))) {
		if builtin()[kin].Input > 0 && slices.Equal(words(kin), words(name)) {
			return kin
		}
	}
	return ""
}

// Check reports the first entry that makes no sense.
func (t Table) Check() error {
	for name, m := range t {
		if min(m.Input, m.Output, m.Read, m.Write, m.LongWrite, m.StepInput, m.StepOutput, m.Scale) < 0 ||
			min(m.Window, m.Step, m.CacheMinutes) < 0 {
			return fmt.Errorf("model %q has a negative size or price", name)
		}
	}
	return nil
}

// Binds reports whether a change of history invalidates later reasoning.
func (m Model) Binds() bool { return m.BindsReasoning != nil && *m.BindsReasoning }

// Lifetime is how long the cache outlives a request with this mark.
func (m Model) Lifetime(mark wire.Mark) time.Duration {
	if mark == wire.OneHour {
		return time.Hour
	}
	return time.Duration(m.CacheMinutes) * time.Minute
}

// A Bill is in dollars.
type Bill struct {
	Input      float64 `json:"input"` // neither read from the cache nor written to it
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
	Output     float64 `json:"output"`
}

// Total sums the bill.
func (b Bill) Total() float64 { return b.Input + b.CacheRead + b.CacheWrite + b.Output }

// Bill prices one request. It is zero if the model's prices are unknown.
func (m Model) Bill(u wire.Usage) Bill {
	in, out := m.Input/1e6, m.Output/1e6
	if m.Step > 0 && u.Input > m.Step {
		in, out = in*cmp.Or(m.StepInput, 1), out*cmp.Or(m.StepOutput, 1)
	}
	return Bill{
		Input:      in * float64(u.Input-u.CacheRead-u.CacheWrite),
		CacheRead:  in * m.Read * float64(u.CacheRead),
		CacheWrite: in * (m.Write*float64(u.CacheWrite-u.LongWrite) + m.LongWrite*float64(u.LongWrite)),
		Output:     out * float64(u.Output),
	}
}
