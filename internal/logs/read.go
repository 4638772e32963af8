package logs

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

// ErrUnknown means that a file is in none of the formats.
var ErrUnknown = errors.New("not a log that Weir knows. It reads the uncompressed logs of Claude Code, Codex, pi, Gemini CLI " +
	"and mini-swe-agent, the output of `opencode export`, ATIF, plain arrays of messages, and its own store by ID")

var errEmpty = errors.New("the log is empty")

// A record is a line of a log, or an element of a document's list.
type record struct {
	line int
	raw  []byte
}

// A file is a log taken apart. head is the rest of a document, and nil for lines.
type file struct {
	head    []byte
	records []record
	// skim is set if only the totals and the opening are wanted.
	skim bool
}

// shape holds the members by which formats are told apart, of a head and a record together.
type shape struct {
	Type, Role                                    loose
	Payload, Message, Info, Parts, Extra, Content jsontext.Value
	Source, UUID, ProjectHash, ParentUUID, Cwd    jsontext.Value
	SchemaVersion, TrajectoryFormat               loose
}

// A format fits a record that no earlier one in the table fits.
type format struct {
	name string
	fits func(shape) bool
	read func(*Conversation, file)
}

func formats() []format {
	return []format{
		{"atif", func(s shape) bool {
			return strings.HasPrefix(string(s.SchemaVersion), "ATIF") || s.Type == "" && s.Source != nil && s.Message != nil
		}, readATIF},
		{"codex", func(s shape) bool { return s.Payload != nil && s.Type != "" }, readCodex},
		{"gemini", func(s shape) bool { return s.ProjectHash != nil || s.Type == "gemini" }, readGemini},
		{"opencode", func(s shape) bool { return s.Info != nil && s.Parts != nil && s.Role == "" }, readOpencode},
		{"pi", func(s shape) bool {
			return s.Type == "session" && s.Cwd != nil || s.Type == "message" && s.Message != nil
		}, readPi},
		{"claude-code", func(s shape) bool {
			return s.ParentUUID != nil || s.Message != nil && (s.Type == "user" || s.Type == "assistant")
		}, readClaude},
		{miniFormat, func(s shape) bool {
			return s.Role != "" && (s.Info != nil || s.TrajectoryFormat != "" || s.Extra != nil)
		}, readMessages},
		{"messages", func(s shape) bool { return s.Role != "" && (s.Content != nil || s.Parts != nil) }, readMessages},
	}
}

// Parse reads a log of any format, recognised by its content. Damage costs
// only the records that it touches. The result refers to text.
func Parse(text []byte) (*Conversation, error) { return parse(text, false) }

func parse(text []byte, skim bool) (*Conversation, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errEmpty
	}
	f, ok := splitDocument(text)
	c := f.read()
	if !ok || c == nil {
		f = splitLines(text)
		f.skim = skim
		c = f.read()
	}
	if c == nil {
		return nil, ErrUnknown
	}
	return c, nil
}

func (f file) read() *Conversation {
	anyCase := json.MatchCaseInsensitiveNames(true)
	var head shape
	_ = json.Unmarshal(f.head, &head, wire.Lenient, anyCase) // a damaged head tells what it can
	known := formats()
	for _, r := range f.records {
		s := head
		if json.Unmarshal(r.raw, &s, wire.Lenient, anyCase) != nil {
			continue
		}
		if i := slices.IndexFunc(known, func(f format) bool { return f.fits(s) }); i >= 0 {
			c := &Conversation{Format: known[i].name, Dialect: wire.Anthropic}
			known[i].read(c, f)
			return c
		}
	}
	return nil
}

func splitLines(text []byte) (f file) {
	n := 0
	for line := range bytes.Lines(text) {
		n++
		// A crash can leave zeros, and joining files a byte order mark, before a good line.
		if line = bytes.TrimLeft(bytes.TrimPrefix(line, []byte("\ufeff")), "\x00 \t\r\n"); len(line) > 0 {
			f.records = append(f.records, record{n, line})
		}
	}
	return f
}

// listStart returns the offset after the bracket that opens a document's list of messages.
func listStart(text []byte) (int, bool) {
	d := jsontext.NewDecoder(bytes.NewBuffer(text), wire.Lenient)
	token, err := d.ReadToken()
	for inObject := token.Kind() == '{'; err == nil && inObject; err = d.SkipValue() {
		if token, err = d.ReadToken(); err != nil || token.Kind() != '"' {
			return 0, false
		}
		if slices.Contains([]string{"messages", "steps", "contents", "input"}, token.String()) && d.PeekKind() == '[' {
			token, err = d.ReadToken()
			break
		}
	}
	return int(d.InputOffset()), err == nil && token.Kind() == '['
}

// splitDocument takes one JSON document apart around its list. After a damaged
// element it goes on at the next that starts in the same way.
func splitDocument(text []byte) (f file, ok bool) {
	start, ok := listStart(text)
	if !ok {
		return f, false
	}
	line, counted, at := 1, 0, start
	for {
		gap := at
		if at = len(text) - len(bytes.TrimLeft(text[at:], ", \t\r\n")); at == len(text) || text[at] == ']' {
			break
		}
		line, counted = line+bytes.Count(text[counted:at], []byte{'\n'}), at
		n, err := wire.Span(text[at:])
		if err != nil {
			opening := text[at:min(at+6, len(text))]
			if i := bytes.LastIndexByte(text[gap:at], '\n'); i >= 0 {
				opening = text[gap+i : at+1]
			}
			if n = bytes.Index(text[at+1:], opening) + 1; n == 0 {
				n = len(text) - at
			}
		}
		f.records = append(f.records, record{line, text[at : at+n]})
		at += n
	}
	if at == len(text) && (len(f.records) == 0 || jsontext.Value(f.records[len(f.records)-1].raw).IsValid(wire.Lenient)) {
		f.records = append(f.records, record{1 + bytes.Count(text, []byte{'\n'}), nil}) // torn between elements
	}
	f.head = slices.Concat(text[:start], text[at:])
	if n, err := wire.Span(f.head); err == nil && len(bytes.TrimSpace(f.head[n:])) > 0 { // more follows the document
		more := len(text) - len(bytes.TrimLeft(f.head[n:], " \t\r\n"))
		f.head, f.records = f.head[:n], append(f.records, record{1 + bytes.Count(text[:more], []byte{'\n'}), nil})
	}
	return f, true
}

// each decodes the records, and notes those that are damaged.
func each[T any](c *Conversation, f file, do func(*T, record)) {
	for _, r := range f.records {
		if v := new(T); c.decode(r, r.raw, v) {
			do(v, r)
		}
	}
}

const torn = "torn or invalid JSON"

// decode reads a part of a record, and notes the record if that fails.
func (c *Conversation) decode(r record, part []byte, v any) bool {
	err := json.Unmarshal(part, v, wire.Lenient)
	if wrong := (*json.SemanticError)(nil); errors.As(err, &wrong) {
		c.skip(r, "a value of the wrong type")
	} else if err != nil {
		c.skip(r, torn)
	}
	return err == nil
}

func (c *Conversation) skip(r record, why string) { c.Skipped = append(c.Skipped, Skip{r.line, why}) }

// passOver notes a record whose type is not among those known to hold nothing for the model.
func (c *Conversation) passOver(r record, kind, known string) {
	if !strings.Contains(" "+known+" ", " "+kind+" ") {
		c.skip(r, fmt.Sprintf("unknown record type %.40q", kind))
	}
}
