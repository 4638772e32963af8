package wrap

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// systemRoot goes before the paths of machine-wide settings. Tests move it.
var systemRoot string

func byOS(linux, darwin, windows string) string {
	switch runtime.GOOS {
	case "darwin":
		return darwin
	case "windows":
		return windows
	}
	return linux
}

// realPath resolves links, or returns path as it is if that fails.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// ancestors returns dir and the folders above it, nearest first.
func ancestors(dir string) []string {
	if parent := filepath.Dir(dir); parent != dir {
		return append([]string{dir}, ancestors(parent)...)
	}
	return []string{dir}
}

// load decodes the settings files that exist into v, later over earlier. A file
// that can't be understood is an error, since it may name the upstream.
func load(decode func([]byte, any) error, v any, paths ...string) error {
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			continue
		} else if err != nil {
			return err
		}
		if data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))); len(data) == 0 {
			continue
		}
		if err := decode(data, v); err != nil {
			return fmt.Errorf("can't read %s: %w", path, err)
		}
	}
	return nil
}

// lenient accepts what JavaScript's JSON.parse does.
func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func decodeJSON(data []byte, v any) error {
	return json.Unmarshal(data, v, lenient())
}

// decodeJSONC also accepts comments and trailing commas.
func decodeJSONC(data []byte, v any) error {
	// Matching strings as well keeps the patterns from looking inside them.
	const quoted = `("(?:\\.|[^"\\])*")`
	data = regexp.MustCompile(quoted+`|//.*|/\*(?s:.*?)\*/`).ReplaceAll(data, []byte("$1"))
	data = regexp.MustCompile(quoted+`|,(\s*[]}])`).ReplaceAll(data, []byte("$1$2"))
	return decodeJSON(data, v)
}

// encode returns v, a type of this package, as indented JSON.
func encode(v any) jsontext.Value {
	data, err := json.Marshal(v, lenient(), json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		panic(err) // strings, and maps and slices of them, always encode
	}
	return data
}

// An object is a JSON object that keeps its members in order, which matters in
// opencode's permissions.
type object []member

type member struct {
	name  string
	value jsontext.Value
}

func (o *object) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if tok, err := dec.ReadToken(); err != nil {
		return err
	} else if tok.Kind() != '{' {
		return errors.New("expected a JSON object")
	}
	for dec.PeekKind() != '}' {
		var m member
		if err := json.UnmarshalDecode(dec, &m.name); err != nil {
			return err
		}
		if err := json.UnmarshalDecode(dec, &m.value); err != nil {
			return err
		}
		*o = append(*o, m)
	}
	_, err := dec.ReadToken()
	return err
}

func (o object) MarshalJSONTo(enc *jsontext.Encoder) error {
	err := enc.WriteToken(jsontext.BeginObject)
	for _, m := range o {
		err = errors.Join(err, enc.WriteToken(jsontext.String(m.name)), enc.WriteValue(m.value))
	}
	return errors.Join(err, enc.WriteToken(jsontext.EndObject))
}

// merge lays ours over theirs. Objects are merged and arrays joined; where the
// two are anything else, ours wins.
func merge(theirs, ours jsontext.Value) jsontext.Value {
	var head, tail []jsontext.Value
	if ours.Kind() == '[' && decodeJSON(theirs, &head) == nil && decodeJSON(ours, &tail) == nil {
		return encode(append(head, tail...))
	}
	var merged, added object
	if decodeJSON(theirs, &merged) != nil || decodeJSON(ours, &added) != nil {
		return ours
	}
	for _, m := range added {
		found := false
		for i, old := range merged {
			if old.name == m.name {
				merged[i].value, found = merge(old.value, m.value), true
			}
		}
		if !found {
			merged = append(merged, m)
		}
	}
	return encode(merged)
}
