package budget

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestRealProjects(t *testing.T) {
	for _, c := range []struct {
		project, from string
		cut           int
	}{{"docs-jint", ".", 126_123 - 32_768}, {"docs-open-mercato", ".", 0}, {"docs-open-mercato", "packages/ai-assistant", 101_559}} {
		archive, dir := "../../../shared/projects/"+c.project+".tar.xz", t.TempDir()
		if _, err := os.Stat(archive); err != nil {
			t.Skip("the shared projects are absent:", err)
		}
		if output, err := exec.Command("tar", "-xf", archive, "-C", dir).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		p, err := Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		r, err := p.Check(Options{From: c.from})
		if err != nil {
			t.Fatal(err)
		}
		if cut, imported := r.Agents["codex"].Hot.CutBytes, r.Agents["claude"].Hot.Files[1].Path; cut != c.cut || imported != "AGENTS.md" {
			t.Errorf("%+v: Codex cuts %d bytes, and Claude Code imports %s", c, cut, imported)
		}
	}
}

func FuzzParsers(f *testing.F) {
	f.Add("# T\n\nStatus: shipped\n\nSee @a.md, **@b\\ c.md** and `@d.md`.\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range append(claudeMentions(text), geminiMentions(text)...) {
			if !strings.HasPrefix(text[m.offset-1:], "@"+m.written) {
				t.Errorf("%+v is misplaced", m)
			}
		}
		if _, line := statusOf(text); line > strings.Count(text, "\n")+1 {
			t.Errorf("there is no line %d", line)
		}
		x := index{dir: "old"}
		if got := x.parse(x.line("old/a (1).md", text)); len(got) != 1 || got[0].path != "old/a (1).md" {
			t.Errorf("%q lists %v", x.line("old/a (1).md", text), got)
		}
	})
}
