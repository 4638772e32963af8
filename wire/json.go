package wire

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient accepts the JSON that clients really send, such as half a surrogate
// pair left by truncating a string, and leaves raw strings as they are.
var Lenient = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true))

var errSyntax = errors.New("malformed JSON")

type scanner struct {
	in  bytes.Buffer // jsontext reads one in place, without copying
	dec jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// Span returns the length of the valid JSON value that b starts with.
func Span(b []byte) (int, error) {
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	s.in = *bytes.NewBuffer(b)
	s.dec.Reset(&s.in, Lenient)
	_, err := s.dec.ReadValue()
	return int(s.dec.InputOffset()), err
}

func skipSpace(b []byte, i int) int {
	for i < len(b) && (b[i] == ' ' || b[i] == '\n' || b[i] == '\t' || b[i] == '\r') {
		i++
	}
	return i
}

// walk visits each value of the object or array that b starts with, and
// returns the container's length. visit gets the member's name and the rest of
// b, and returns the value's length; unlike a decoder, it may know that
// without reading the value.
func walk(b []byte, open byte, visit func(name string, rest []byte) (int, error)) (int, error) {
	at := func(i int, c byte) bool { return i < len(b) && b[i] == c }
	closer := open + 2 // as in ASCII for both kinds of bracket
	i := skipSpace(b, 0)
	if !at(i, open) {
		return 0, errSyntax
	}
	if i = skipSpace(b, i+1); at(i, closer) {
		return i + 1, nil
	}
	for {
		name := ""
		if open == '{' {
			n, err := Span(b[i:])
			if err != nil || !at(i, '"') || !at(skipSpace(b, i+n), ':') {
				return 0, errSyntax
			}
			name, i = unquote(b[i:i+n]), skipSpace(b, skipSpace(b, i+n)+1)
		}
		n, err := visit(name, b[i:])
		if err != nil {
			return 0, err
		}
		if i = skipSpace(b, i+n); at(i, closer) {
			return i + 1, nil
		}
		if !at(i, ',') {
			return 0, errSyntax
		}
		i = skipSpace(b, i+1)
	}
}

// A member's value is a span of the JSON that it was read from.
type member struct {
	name  string
	value []byte
}

// An object keeps its members' order and bytes. Its accessors give zero values
// for what is absent or of another type: judging a request is the provider's job.
type object []member

func members(raw []byte, open byte) (o object) {
	_, err := walk(raw, open, func(name string, rest []byte) (int, error) {
		n, err := Span(rest)
		o = append(o, member{name, rest[:n:n]})
		return n, err
	})
	if err != nil {
		return nil
	}
	return o
}

func parse(raw []byte) object { return members(raw, '{') }

func elements(raw []byte) (values [][]byte) {
	for _, m := range members(raw, '[') {
		values = append(values, m.value)
	}
	return values
}

func (o object) get(name string) []byte {
	for _, m := range o {
		if m.name == name && string(m.value) != "null" {
			return m.value
		}
	}
	return nil
}

func (o object) str(name string) string { return unquote(o.get(name)) }
func (o object) obj(name string) object { return parse(o.get(name)) }
func (o object) is(name string) bool    { return string(o.get(name)) == "true" }

func (o object) num(name string) int {
	n, _ := strconv.Atoi(string(o.get(name)))
	return n
}

// with returns a copy of o in which name has the value.
func (o object) with(name string, value []byte) object {
	o = slices.Clone(o)
	if i := slices.IndexFunc(o, func(m member) bool { return m.name == name }); i >= 0 {
		o[i].value = value
		return o
	}
	return append(o, member{name, value})
}

func (o object) without(names ...string) object {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool { return slices.Contains(names, m.name) })
}

func (o object) bytes() []byte {
	b := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(append(append(b, marshal(m.name)...), ':'), m.value...)
	}
	return append(b, '}')
}

func array(values [][]byte) []byte {
	return slices.Concat([]byte{'['}, bytes.Join(values, []byte{','}), []byte{']'})
}

func isString(raw []byte) bool { return len(raw) > 0 && raw[0] == '"' }

func unquote(raw []byte) string {
	if !isString(raw) {
		return ""
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw[1 : len(raw)-1])
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw) // its error only reports U+FFFD put in
	return string(text)
}

// marshal encodes one of this package's own types, which cannot fail.
func marshal(v any) []byte {
	b, _ := json.Marshal(v, Lenient)
	return b
}

// objectOrEmpty returns text if it is a JSON object, as a call's input must be.
func objectOrEmpty(text string) jsontext.Value {
	if v := jsontext.Value(text); v.Kind() == '{' && v.IsValid(Lenient) {
		return v
	}
	return jsontext.Value("{}")
}

// An Arg is one named part of a call's input.
type Arg struct {
	Name string
	// Value is a string's own text, and the JSON of anything else.
	Value string
}

// Args splits a JSON object or array into its parts, in order. It returns nil
// for anything else.
func Args(input string) (args []Arg) {
	raw := []byte(input)
	for _, m := range append(parse(raw), members(raw, '[')...) {
		if isString(m.value) {
			args = append(args, Arg{m.name, unquote(m.value)})
		} else {
			args = append(args, Arg{m.name, string(m.value)})
		}
	}
	return args
}
