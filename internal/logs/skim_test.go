package logs

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// On a valid object, members agrees with a decoder.
func FuzzMembers(f *testing.F) {
	f.Add([]byte(`{"a": "\\\":,}", "message": {"id": [1, {"id": 2}], "b": "\\"}, "c": {"id": 3}}`))
	f.Add([]byte(`{"type":"assistant","message":{"id":"torn`))
	f.Fuzz(func(t *testing.T, line []byte) {
		got := [3]map[string]string{nil, {}, {}}
		whole := members(line, func(depth int, name, value []byte) { got[depth][string(name)] = string(value) })
		var want [3]map[string]jsontext.Value
		if json.Unmarshal(line, &want[1]) != nil || want[1] == nil {
			return
		}
		if message := want[1]["message"]; message.Kind() == '{' && got[1]["message"] != "" {
			if err := json.Unmarshal(message, &want[2]); err != nil {
				t.Fatal(err)
			}
		}
		for depth, members := range want {
			for name, value := range members {
				if found, ok := got[depth][name]; ok && found != string(value) || len(got[depth]) != len(members) {
					t.Errorf("%q at depth %d is %q, want %q", name, depth, found, value)
				}
			}
		}
		if !whole {
			t.Error("a valid object was taken for a torn one")
		}
	})
}
