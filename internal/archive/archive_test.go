package archive_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/archive"
)

func FuzzHandle(f *testing.F) {
	for _, seed := range []string{"0123456789ab", "0123@abcdef:7.2", "0123:0", "../0123", "0123:1.0"} {
		f.Add(seed, "2:3")
	}
	f.Fuzz(func(t *testing.T, text, span string) {
		if h, err := archive.ParseHandle(text); err == nil {
			if again, err := archive.ParseHandle(h.String()); again != h || err != nil || strings.ContainsAny(h.ID+h.Turn, `/\.`) {
				t.Fatalf("%q became %+v, then %+v", text, h, again)
			}
		}
		if lines, err := archive.Lines(text, span); err == nil && !strings.Contains(text, lines) {
			t.Fatalf("%q is not in %q", lines, text)
		}
	})
}
