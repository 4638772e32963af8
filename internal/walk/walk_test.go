package walk

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"
)

// Whatever comes before them, the last rules decide.
func FuzzIgnore(f *testing.F) {
	f.Add("*.md\r\n/a/**\n[")
	f.Fuzz(func(t *testing.T, before string) {
		got, err := Files(fstest.MapFS{
			".gitignore": {Data: []byte(before + "\n!*\n*.log\n!keep.log\n/out/\n")},
			"a/x.log":    {}, "a/keep.log": {}, "a/out/y": {}, "out/y": {}, "other/.git": {}, "other/z": {},
		}, func(string, fs.DirEntry) bool { return true })
		if want := []string{".gitignore", "a/keep.log", "a/out/y"}; err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
