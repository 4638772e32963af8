package logs_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/logs/logstest"
	"github.com/weir/weir/internal/replay"
	"github.com/weir/weir/internal/why"
)

// samples returns logs, each followed by what is read from it.
func samples(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/formats.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func outline(c *logs.Conversation) string {
	var skipped []int
	for _, s := range c.Skipped {
		skipped = append(skipped, s.Line)
	}
	lines := []string{fmt.Sprintf("%s, %d aside, skipped %v", c.Format, len(c.Aside), skipped)}
	for _, r := range c.Requests {
		var texts []string
		for _, m := range append([]*logs.Message{r.Tools, r.Prompt}, r.Window.Messages()...) {
			if m == nil {
				continue
			}
			for _, b := range m.Decode().Blocks {
				if m.Origin == logs.Instructions {
					b.Name = ""
				}
				texts = append(texts, cmp.Or(b.Name, b.Text))
			}
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%d %d %d %s: %s", r.Usage.Input, r.Usage.CacheRead, r.Usage.Output, r.Cut, strings.Join(texts, "|"))))
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestFormats(t *testing.T) {
	files := samples(t)
	for i := 0; i < len(files); i += 2 {
		for _, ending := range []string{"\n", "\r\n"} {
			c, err := logs.Parse(bytes.ReplaceAll(files[i].Data, []byte("\n"), []byte(ending)))
			if err != nil {
				t.Fatalf("%s: %v", files[i].Name, err)
			}
			if got, want := outline(c), string(files[i+1].Data); got != want {
				t.Errorf("%s with %q:\n%swant\n%s", files[i].Name, ending, got, want)
			}
			if _, err := replay.Run(t.Context(), c, weir.Options{}, ""); err != nil {
				t.Errorf("%s: %v", files[i].Name, err)
			}
		}
	}
}

func TestRealTotals(t *testing.T) {
	const shared = "../../../shared/logs"
	table, err := os.ReadFile(filepath.Join(shared, "SOURCES.tsv"))
	if err != nil {
		t.Skip("there is no ../shared/logs beside the repository")
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		want := strings.Split(row, "\t")[:5]
		text, err := exec.Command("xz", "-dc", filepath.Join(shared, want[0])).Output()
		if err != nil {
			t.Fatal(err)
		}
		source := []logs.Source{{Name: filepath.Join(t.TempDir(), "log")}}
		if err := os.WriteFile(source[0].Name, text, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, depth := range []logs.Depth{logs.Whole, logs.Totals} {
			got, err := logs.Scan(t.Context(), source, depth, nil, func(c *logs.Conversation) (string, error) {
				o := inspect.Survey(c, inspect.PricesOf(nil))
				return fmt.Sprintf("%s %s %d %d %d", want[0], o.Format, o.Requests, o.Input, o.CacheRead), nil
			})
			if err != nil || got[0] != strings.Join(want, " ") {
				t.Errorf("got %s, %v; want %s", got, err, want)
			}
		}
	}
}

// Whatever is read as a log can be inspected, and each window's parts add up.
func FuzzParse(f *testing.F) {
	for _, file := range samples(f) {
		f.Add(file.Data)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := logs.Parse(text)
		if err != nil {
			return
		}
		a := inspect.Analyse(c, nil)
		for n := 1; n <= a.Last(); n++ {
			r, sum := a.Report(n), 0
			for _, part := range r.Window.Parts {
				sum += part.Tokens
			}
			if sum != r.Window.Tokens {
				t.Errorf("request %d: the parts of %d add up to %d", n, r.Window.Tokens, sum)
			}
			(&inspect.Screen{Columns: 80}).Report(r)
			if _, err := why.Ask(a, "one", n); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestOddBytesLoseNothingElse(t *testing.T) {
	log := &logstest.Log{}
	log.WriteString("\ufeff")
	log.User(strings.Repeat("long ", 1<<20))
	log.Say("One.")
	log.WriteString("\xff\x00 damage\n\x00\x00")
	log.Say("Two.")
	log.Say("Torn.")
	source := []logs.Source{{Name: filepath.Join(t.TempDir(), "log")}}
	if err := os.WriteFile(source[0].Name, log.Bytes()[:log.Len()-9], 0o600); err != nil {
		t.Fatal(err)
	}
	for _, depth := range []logs.Depth{logs.Whole, logs.Totals} {
		got, err := logs.Scan(t.Context(), source, depth, nil, func(c *logs.Conversation) (string, error) {
			return fmt.Sprint(len(c.Requests), inspect.Skips(c.Skipped)), nil
		})
		if want := "2 [skipped lines 3, 5: torn or invalid JSON]"; err != nil || got[0] != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
