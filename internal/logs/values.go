package logs

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

// A stamp is a time in RFC 3339, or in seconds or milliseconds since 1970.
// Anything else is the zero time: a record is of use without one.
type stamp time.Time

func (s *stamp) UnmarshalJSON(raw []byte) error {
	text := strings.Trim(string(raw), `"`)
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		*s = stamp(t)
	} else if t, err := time.Parse("2006-01-02T15:04:05", text); err == nil {
		*s = stamp(t)
	} else if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 && n < 1e14 {
		if n < 1e11 {
			n *= 1000
		}
		*s = stamp(time.UnixMilli(int64(n)).UTC())
	}
	return nil
}

// loose is the text of a value that clients write in several ways: a string, a
// part with a text, or a list of those.
type loose string

func (l *loose) UnmarshalJSON(raw []byte) error {
	var texts []string
	var parts []loose
	var part struct {
		Text  loose `json:"text"`
		Parts loose `json:"parts"`
	}
	switch jsontext.Value(raw).Kind() {
	case '"':
		return json.Unmarshal(raw, (*string)(l), wire.Lenient)
	case '{':
		if parts = []loose{""}; json.Unmarshal(raw, &part, wire.Lenient) == nil {
			parts[0] = part.Text + part.Parts
		}
	case '[':
		if err := json.Unmarshal(raw, &parts, wire.Lenient); err != nil {
			return err
		}
	}
	for _, p := range parts {
		if p != "" {
			texts = append(texts, string(p))
		}
	}
	*l = loose(strings.Join(texts, "\n"))
	return nil
}

// lax decodes as much of raw as fits T, for content that is read on demand.
func lax[T any](raw []byte) (v T) {
	_ = json.Unmarshal(raw, &v, wire.Lenient) // its record was valid, and an odd part costs only itself and what follows
	return v
}

// usageIn reads a usage object of a dialect.
func usageIn(d *wire.Dialect, raw []byte) wire.Usage {
	return d.Usage(slices.Concat([]byte(`{"usage":`), raw, []byte(`}`)))
}

// definitions returns a block for each tool in a list of any dialect, less those that are loaded on demand.
func definitions(list []byte) (tools []wire.Block) {
	for _, raw := range lax[[]jsontext.Value](list) {
		t := lax[struct {
			Name     string `json:"name"`
			Type     string `json:"type"`
			Deferred bool   `json:"defer_loading"`
			Function struct {
				Name string `json:"name"`
			} `json:"function"`
			Tools        jsontext.Value `json:"tools"`
			Declarations jsontext.Value `json:"functionDeclarations"`
		}](raw)
		if inner := slices.Concat(t.Tools, t.Declarations); len(inner) > 0 {
			tools = append(tools, definitions(inner)...)
		} else if !t.Deferred && raw.Compact(wire.Lenient) == nil {
			name := t.Name + t.Function.Name
			if name == "" {
				name = t.Type
			}
			tools = append(tools, wire.Block{Name: name, Text: string(raw)})
		}
	}
	return tools
}

// thinking returns reasoning as a block that Anthropic's dialect can send.
func thinking(text, signature string) wire.Block {
	type part struct {
		Type      string `json:"type"`
		Thinking  string `json:"thinking"`
		Signature string `json:"signature"`
	}
	raw, _ := json.Marshal(map[string][]part{"content": {{"thinking", text, signature}}}, wire.Lenient) // strings always encode
	return wire.Anthropic.Decode(raw).Blocks[0]
}

// spoken returns the blocks of a reply's reasoning and text, where it has them.
func spoken(reasoning, text string) (blocks []wire.Block) {
	if reasoning != "" {
		blocks = append(blocks, thinking(reasoning, ""))
	}
	if text != "" {
		blocks = append(blocks, wire.Block{Text: text})
	}
	return blocks
}

func call(id, name string, input jsontext.Value) wire.Block {
	_ = input.Compact(wire.Lenient) // an absent input stays empty
	return wire.Block{Kind: wire.Call, ID: id, Name: name, Text: string(input)}
}
