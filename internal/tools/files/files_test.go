package files

import (
	"bytes"
	"fmt"
	"go/build"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/sandbox"
)

type memory struct{ seen sync.Map }

func (m *memory) Seen(path string) string {
	version, _ := m.seen.Load(path)
	text, _ := version.(string)
	return text
}

func (m *memory) Saw(path, version string) []string { m.seen.Store(path, version); return nil }

func (*memory) Changing(string, []byte, []byte) error { return nil }

type workspace struct {
	testing.TB
	dir   string
	tools []agent.Tool
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newWorkspace takes names and contents in turn.
func newWorkspace(t testing.TB, files ...string) workspace {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	set := &Set{Policy: sandbox.Policy{Workspace: dir, Hidden: []string{"hidden"}}, Keeper: new(memory)}
	for pair := range slices.Chunk(files, 2) {
		must(t, Put(dir, pair[0], []byte(pair[1]), 0o600))
	}
	return workspace{t, dir, set.Tools()}
}

// call checks a tool's result, or its error, against a pattern.
func (w workspace) call(name, input, want string) agent.Result {
	w.Helper()
	tool := w.tools[slices.IndexFunc(w.tools, func(t agent.Tool) bool { return t.Name == name })]
	result, err := tool.Run(w.Context(), []byte(input))
	if err != nil {
		result.Text = "Error: " + err.Error()
	}
	if tool.Description == "" || !regexp.MustCompile(want).MatchString(result.Text) {
		w.Errorf("%s %s gave %.2000q, want %s", name, input, result.Text, want)
	}
	return result
}

func (w workspace) holds(name, want string) {
	w.Helper()
	if got, err := os.ReadFile(filepath.Join(w.dir, name)); string(got) != want {
		w.Errorf("%s holds %q, want %q: %v", name, got, want, err)
	}
}

func TestRead(t *testing.T) {
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	w := newWorkspace(t, "dos", bomUTF8+"a\r\n수문\r\nc", "wide", bomLittle+"h\x00i\x00", "latin", "caf\xe9", "empty", "", "binary", "a\x00b",
		"long", strings.Repeat("x\n", 2500), "line", strings.Repeat("y", 5000), "p.png", picture.String(), "bad.png", picture.String()[:12], "hidden/key", "k")
	w.call("read", `{"path":"dos"}`, `^1\ta\n2\t수문\n3\tc\n$`)
	w.call("read", `{"path":"dos","offset":2,"limit":1}`, `^2\t수문\n\n\[Showing lines 2-2 of 3. Use offset=3 to continue.\]$`)
	w.call("read", `{"path":"dos","offset":2,"limit":1000000}`, `3\tc\n$`)
	w.call("read", `{"path":"dos","offset":9}`, `has only 3 lines`)
	w.call("read", `{"path":"wide"}`, `^1\thi\n$`)
	w.call("read", `{"path":"latin"}`, "^1\tcaf\ufffd\n$")
	w.call("read", `{"path":"empty"}`, `empty file`)
	w.call("read", `{"path":"binary"}`, `not text`)
	w.call("read", `{"path":"long"}`, `lines 1-2000 of 2500`)
	w.call("read", `{"path":"line"}`, `y\[… 3000 more bytes\]`)
	w.call("read", `{"path":"line","limit":1}`, `y\n$`)
	w.call("read", `{"path":"."}`, `is a folder`)
	w.call("read", `{"path":"none"}`, `there is no file`)
	w.call("read", `{"path":"hidden/key"}`, `closed to the agent`)
	w.call("read", `{"path":"bad.png"}`, `damaged image`)
	if r := w.call("read", `{"path":"p.png"}`, `image/png`); len(r.Images) != 1 {
		t.Error("the model gets no image")
	}
}

func TestEditKeepsHowAFileWasSaved(t *testing.T) {
	for name, c := range map[string][2]string{
		"unix":       {"a\nb\nc\n", "a\nB\nB\nc\n"},
		"no newline": {"a\nb\nc", "a\nB\nB\nc"},
		"dos":        {bomUTF8 + "a\r\nb\r\nc\r\n", bomUTF8 + "a\r\nB\r\nB\r\nc\r\n"},
		"mixed":      {"\n\r\n\na\r\nb\nc\r\n\n", "\n\r\n\na\nB\nB\nc\r\n\n"},
		"latin":      {"\xe9a\nb\n", "\xe9a\nB\nB\n"},
		"wide":       {bomBig + "\x00a\x00\n\x00b", bomBig + "\x00a\x00\n\x00B\x00\n\x00B"},
	} {
		w := newWorkspace(t, name, c[0])
		r := w.call("edit", fmt.Sprintf(`{"path":%q,"old_string":"a\nb","new_string":"a\nB\nB"}`, name), `^Replaced at line`)
		if w.holds(name, c[1]); !strings.Contains(r.Diff, "\n-b\n") || !strings.Contains(r.Diff, "\n+B\n") {
			t.Errorf("%s: the diff is %q", name, r.Diff)
		}
	}
}

func TestChangesAreRefused(t *testing.T) {
	w := newWorkspace(t, "f", "\tone\r\ntwo two\r\n", ".git/HEAD", "x", "latin", "caf\xe9")
	w.call("edit", `{"path":"latin","old_string":"caf","new_string":"수문"}`, `not UTF-8`)
	w.call("write", `{"path":"f","content":"new"}`, `read it before`)
	w.call("edit", `{"path":"f","old_string":"two","new_string":"2"}`, `2 times, at lines \[2 2\]`)
	w.call("edit", `{"path":"f","old_string":"  one","new_string":"1"}`, `line 1 differs from it only in spaces`)
	w.call("edit", `{"path":"f","old_string":"","new_string":"1"}`, `must not be empty`)
	w.call("edit", `{"path":"f","old_string":"two","new_string":"2","replace_all":true}`, `Replaced 2 times`)
	w.call("write", `{"path":"f","content":"a\nb\n"}`, `Wrote 2 lines`)
	w.holds("f", "a\r\nb\r\n")
	must(t, Put(w.dir, "f", []byte("a, said the user"), 0))
	w.call("edit", `{"path":"f","old_string":"a,","new_string":"b,"}`, `changed since you read it`)
	w.call("write", `{"path":"f","content":""}`, `changed since you read it`)
	w.holds("f", "a, said the user")
	w.call("write", `{"path":"../out","content":""}`, `outside the workspace`)
	w.call("write", `{"path":".git/hooks/pre-commit","content":""}`, `protected`)
	w.call("write", `{"path":"new/deep/empty","content":""}`, `Wrote 0 lines`)
	w.call("read", `{"path":"new/deep/empty"}`, `empty file`)
}

func TestModesAndSymlinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has neither")
	}
	w := newWorkspace(t, "bin/run", "old", "locked", "old")
	in := func(name string) string { return filepath.Join(w.dir, name) }
	must(t, os.Chmod(in("bin/run"), 0o751))
	must(t, os.Chmod(in("locked"), 0o444))
	must(t, os.Symlink("bin/run", in("link")))
	must(t, os.Symlink("bin", in("sbin")))
	must(t, os.Symlink(t.TempDir(), in("away")))
	w.call("edit", `{"path":"link","old_string":"old","new_string":"new"}`, `^Replaced`)
	w.holds("bin/run", "new")
	if info, err := os.Stat(in("bin/run")); err != nil || info.Mode() != 0o751 {
		t.Error(info, err)
	}
	w.call("edit", `{"path":"locked","old_string":"old","new_string":"new"}`, `read-only`)
	w.call("write", `{"path":"away/f","content":""}`, `outside the workspace`)
	w.call("read", `{"path":"/dev/zero"}`, `not a regular file`)
	if err := Put(w.dir, "sbin/run", []byte("planted"), 0); err == nil {
		t.Error("Put followed a symlink")
	}
}

func TestGlobAndGrep(t *testing.T) {
	w := newWorkspace(t, ".git/HEAD", "needle", ".gitignore", "*.log\nbuild/\n", "a.go", "x\r\nNeedle\r\n", "src/b.go", "needle", "src/b.log", "needle",
		"src/deep/c.ts", bomLittle+"p\x00i\x00n\x00", "build/d.go", "needle", "binary", "needle\x00", "hidden/e.go", "needle", "many", strings.Repeat("hay\n", 130))
	w.call("glob", `{"pattern":"*.go"}`, `^a.go\nsrc/b.go\n$`)
	w.call("glob", `{"pattern":"src/*"}`, `^src/b.go\n$`)
	w.call("glob", `{"pattern":"**/*.{ts,log}","path":"src"}`, `^src/deep/c.ts\n$`)
	w.call("glob", fmt.Sprintf(`{"pattern":%q}`, filepath.ToSlash(w.dir)+"/build/*"), `^build/d.go\n$`)
	w.call("glob", `{"pattern":"[a"}`, `not a valid glob`)
	w.call("glob", `{"pattern":"*.rs"}`, `No files`)
	w.call("grep", `{"pattern":"needle"}`, `^src/b.go:1:needle\n$`)
	w.call("grep", `{"pattern":"^needle$|pin","ignore_case":true}`, `^a.go:2:Needle\nsrc/b.go:1:needle\nsrc/deep/c.ts:1:pin\n$`)
	w.call("grep", `{"pattern":"eedle","glob":"a.*"}`, `^a.go:2:Needle\n$`)
	w.call("grep", `{"pattern":"needle","path":"src/b.log"}`, `^src/b.log:1:`)
	w.call("grep", `{"pattern":"hay"}`, `many:100:hay\n\[More in many \(30\)\]`)
	w.call("grep", `{"pattern":"("}`, `missing closing`)
	w.call("grep", `{"pattern":"x","path":"none"}`, `^Error: .*none`)
}

// The needles must never hide a line that the expression matches.
func FuzzMatches(f *testing.F) {
	f.Add(`fo+|b(a|e)r$`, "x\nfoo\r\n\nber", false)
	f.Add(`(?i:kÉ)s\b`, "\u212aéſ\nKÉs", true)
	f.Add(`^$|a*\x{fffd}`, "\n\xff\n", false)
	f.Fuzz(func(t *testing.T, pattern, text string, ignoreCase bool) {
		m, err := compile(pattern, ignoreCase)
		if err != nil {
			t.Skip()
		}
		var got, want []int
		for n := range (&searcher{matcher: m}).matches([]byte(text)) {
			got = append(got, n)
		}
		for i, line := range slices.Collect(strings.Lines(text)) {
			if m.re.MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
				want = append(want, i+1)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("lines %v, want %v; needles %q", got, want, m.needles)
		}
	})
}

// An edit changes no byte outside what it replaces.
func FuzzDocument(f *testing.F) {
	f.Add([]byte(bomUTF8+"a\r\r\nb\n\r"), "\nb")
	f.Add([]byte(bomLittle+"a\x00\r\x00\n\x00"), "a")
	f.Fuzz(func(t *testing.T, data []byte, old string) {
		doc, err := decode(data)
		if err != nil || old == "" {
			t.Skip()
		}
		if !bytes.Equal(doc.encode(doc.text), data) {
			t.Error("the file doesn't survive decoding")
		}
		text, lines := doc.replace(old, "\x00")
		parts := strings.Split(text, "\x00")
		if len(lines) != strings.Count(unix(doc.text), unix(old)) || !strings.HasPrefix(doc.text, parts[0]) || !strings.HasSuffix(doc.text, parts[len(lines)]) {
			t.Errorf("%q became %q", doc.text, text)
		}
	})
}

// BenchmarkGrep searches Go's own source.
func BenchmarkGrep(b *testing.B) {
	w := newWorkspace(b)
	for _, pattern := range []string{`ErrUnexpectedEOF`, `func \w+Handler\(`, `(?i)deadline exceeded|todo\(rsc`, `return`} {
		b.Run(pattern, func(b *testing.B) {
			for b.Loop() {
				w.call("grep", fmt.Sprintf(`{"pattern":%q,"path":%q}`, pattern, filepath.Join(build.Default.GOROOT, "src")), `\.go:\d+:`)
			}
		})
	}
}
