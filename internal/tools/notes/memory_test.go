package notes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/tools/notes"
)

func TestMemoryIsCappedAndSelected(t *testing.T) {
	path := filepath.Join(t.TempDir(), "memory.md")
	const byHand = "# Mine\n\n* Deploying needs the blue key.\n수문은 밤에만 연다\n"
	if err := os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(byHand, "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	m := notes.Memory(path)
	remember := func(note, replaces string) error {
		_, err := m.Tool().Run(t.Context(), fmt.Appendf(nil, `{"note":%q,"replaces":%q}`, note, replaces))
		return err
	}
	n, err := 0, error(nil)
	for ; err == nil; n++ {
		err = remember(fmt.Sprintf("Part %d of the mill %s.", n, strings.Repeat("turns and ", 20)), "")
	}
	if !strings.Contains(err.Error(), "full") {
		t.Fatal(err)
	}
	if remember("x", "Part") == nil || remember("x", "absent") == nil || remember(strings.Repeat("long ", 200), "Part 0 ") == nil {
		t.Error("a bad note was taken")
	}
	if err := remember("The newest.", "Part 0 "); err != nil {
		t.Error(err)
	}
	if text, _ := os.ReadFile(path); !strings.HasPrefix(string(text), byHand+"- Part 1 ") {
		t.Errorf("the file starts %.100q", text)
	}
	chosen, left, err := m.Select("Deploy the 수문을")
	if err != nil || !slices.Equal(chosen[:2], strings.Split(byHand, "\n")[2:4]) || chosen[len(chosen)-1] != "- The newest." || left < n/2 {
		t.Error(chosen, left, err)
	}
}
