package coder

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/tools/files"
	"github.com/weir/weir/store"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

// A desk is a project, a session in it, and a model that makes the calls it is given.
type desk struct {
	*testing.T
	*Session
	o        Options
	provider *weirtest.Provider
	calls    chan string
}

func newDesk(t *testing.T, namesAndTexts ...string) *desk {
	t.Parallel()
	d := &desk{T: t, calls: make(chan string, 100)}
	d.provider = &weirtest.Provider{Record: true, Script: func(*weirtest.Request) weirtest.Reply {
		if len(d.calls) == 0 {
			return weirtest.Reply{Text: "Done."}
		}
		name, input, _ := strings.Cut(<-d.calls, " ")
		return weirtest.Reply{Thinking: "Hm.", Calls: []weirtest.Call{{Name: name, Input: input}}}
	}}
	server := httptest.NewServer(d.provider)
	t.Cleanup(server.Close)
	d.o = Options{
		Dir: t.TempDir(), NoSandbox: true, Engine: weir.Options{Store: store.Folder(t.TempDir())},
		Model: agent.Model{Dialect: wire.Anthropic, Name: "claude-opus-5-5", BaseURL: server.URL},
	}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		d.put(pair[0], pair[1])
	}
	var err error
	d.Session, err = Open(t.Context(), d.o)
	d.must(err)
	t.Cleanup(func() { d.must(d.Close()) })
	return d
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) put(name, text string) { d.must(files.Put(d.o.Dir, name, []byte(text), 0o700)) }

// ask runs a prompt, and returns the last request.
func (d *desk) ask(prompt string, calls ...string) *weirtest.Request {
	d.Helper()
	for _, call := range calls {
		d.calls <- call
	}
	for e := range d.Session.Run(d.Context(), prompt) {
		if e.Err != nil || e.Type == agent.Warning || e.Result != nil && e.Result.Failed {
			d.Fatalf("%+v %+v", e, e.Result)
		}
	}
	all := d.provider.Requests()
	return all[len(all)-1]
}

func (d *desk) restart() {
	d.Helper()
	d.must(d.Close())
	o := d.o
	o.Model = agent.Model{}
	resumed, err := Resume(d.Context(), o, d.ID()[:6])
	d.must(err)
	d.Session = resumed
}

// holds checks every file in the project, as NAME=TEXT.
func (d *desk) holds(want string) {
	d.Helper()
	entries, err := os.ReadDir(d.o.Dir)
	d.must(err)
	var got []string
	for _, e := range entries {
		text, _ := os.ReadFile(filepath.Join(d.o.Dir, e.Name()))
		got = append(got, fmt.Sprintf("%s=%.20s", e.Name(), strings.TrimSpace(string(text))))
	}
	if strings.Join(got, " ") != want {
		d.Errorf("the project holds %s, want %s", got, want)
	}
}

func edit(path, old, text string) string {
	return fmt.Sprintf(`edit {"path":%q,"old_string":%q,"new_string":%q}`, path, old, text)
}

func TestPreambleIsSmallAndFixed(t *testing.T) {
	d := newDesk(t)
	first := d.ask("One.")
	size, preamble := 0, 0
	for _, b := range first.Blocks {
		if b.Role == weirtest.System {
			size, preamble = size+b.Tokens, preamble+1
		}
	}
	if t.Log(len(first.Tools), "tools and the system prompt take", size, "tokens"); size > 2500 || len(first.Tools) >= 20 {
		t.Error("that is too much")
	}
	d.o.Dir, d.o.Search, d.o.Interactive = t.TempDir(), d.o.Model.BaseURL, true
	d.must(d.Close())
	other, err := Open(t.Context(), d.o)
	d.must(err)
	d.Session = other
	second := d.ask("Two.")
	if !slices.EqualFunc(first.Blocks[:preamble], second.Blocks[:preamble], func(a, b weirtest.Block) bool { return a.Text == b.Text }) {
		t.Error("they vary with the folder or the settings")
	}
	if d.restart(); !d.ask("Three.").Extends(second) {
		t.Error("resuming lost the cache")
	}
}

func TestRewind(t *testing.T) {
	d := newDesk(t, "a", "a0", "b", "b0", "c", "c0")
	d.ask("First.", edit("a", "0", "1"))
	d.ask("Second.", edit("a", "1", "2"), edit("b", "0", "2"), edit("c", "0", "2"), `write {"path":"new","content":"n2"}`)
	d.put("b", "b2, the user's")
	d.put("c", "c2, the user's")
	d.ask("Third.", `read {"path":"c"}`, edit("c", "2", "3"), edit("a", "2", "3"))
	d.restart()
	if got := fmt.Sprint(d.Prompts()); got != "[{First. [a b c new]} {Second. [a b c new]} {Third. [a c]}]" {
		t.Error(got)
	}
	restored, err := d.Rewind(t.Context(), 1)
	if kept := (*KeptError)(nil); !errors.As(err, &kept) || len(kept.Files) != 2 || !slices.Equal(restored, []string{"a", "new"}) {
		t.Fatal(restored, err)
	}
	d.holds("a=a1 b=b2, the user's c=c3, the user's")
	d.restart()
	if text := d.ask("Fourth.", edit("a", "1", "4")).Text(); strings.Contains(text, "Second.") || !strings.Contains(text, "First.") {
		t.Error(text)
	}
	_, err = d.Rewind(t.Context(), 0)
	d.must(err)
	d.holds("a=a0 b=b2, the user's c=c3, the user's")
	if text := d.ask("Fifth.").Text(); strings.Contains(text, "First.") || !strings.Contains(text, "# Environment") || len(d.Prompts()) != 1 {
		t.Error(text)
	}
}

func TestRewindUndoesCommands(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are a Unix shell's")
	}
	d := newDesk(t, ".gitignore", "secret", "secret", "s0", "a", "a0", "big", strings.Repeat("b", largestCopy+1), "gone", "g0", "theirs", "t0")
	old := time.Now().Add(-time.Hour)
	d.must(os.Chtimes(filepath.Join(d.o.Dir, "secret"), old, old))
	for _, call := range []string{
		`shell {"command":"echo a1 > a; echo b1 > big; echo m1 > made; echo > .gitignore; rm gone"}`,
		edit("a", "1", "2"), edit("made", "1", "2"), `shell {"command":"echo a3 > a"}`,
	} {
		d.calls <- call
	}
	for e := range d.Session.Run(t.Context(), "Work.") {
		if e.Type == agent.Text { // the commands are over
			later := time.Now().Add(time.Second)
			d.put("theirs", "t1")
			d.must(os.Chtimes(filepath.Join(d.o.Dir, "theirs"), later, later))
		}
	}
	d.restart()
	if _, err := d.Rewind(t.Context(), 0); err == nil || err.Error() != "not restored: big (no copy was kept)" {
		t.Error(err)
	}
	d.holds(".gitignore=secret a=a0 big=b1 gone=g0 secret=s0 theirs=t1")
	if info, err := os.Stat(filepath.Join(d.o.Dir, "gone")); err != nil || info.Mode() != 0o700 {
		t.Error(info, err)
	}
}

func TestRewindAcrossAChangeOfModel(t *testing.T) {
	d := newDesk(t, "a", "a0")
	d.ask("First.", edit("a", "0", "1"))
	d.ask("Second.", edit("a", "1", "2"))
	original := d.ID()
	d.must(d.SetModel(t.Context(), agent.Model{Dialect: wire.Chat, Name: "unpriced", BaseURL: d.o.Model.BaseURL}))
	d.ask("Third.", edit("a", "2", "3"))
	d.restart()
	_, err := d.Rewind(t.Context(), 1)
	d.must(err)
	d.holds("a=a1")
	if r := d.ask("Fourth."); r.Model != "unpriced" || !strings.Contains(r.Text(), "First.") || strings.Contains(r.Text(), "Second.") {
		t.Error(r.Model, r.Text())
	}
	if _, err := Resume(t.Context(), d.o, d.ID()); err == nil || !strings.Contains(err.Error(), "open in another weir") {
		t.Error(err)
	}
	if recent, err := Recent(t.Context(), d.o); err != nil || len(recent) != 3 || recent[0].ID != d.ID() {
		t.Error(recent, err)
	}
	d.must(d.Close())
	d.Session, err = Resume(t.Context(), d.o, original)
	d.must(err)
	if !strings.Contains(d.ask("Fifth.").Text(), "Second.") {
		t.Error("the original was rewound too")
	}
}

// The engine must understand these tools, and a file that a cut hid must be read in full again.
func TestACutKeepsTheWork(t *testing.T) {
	const line = "the gate is shut for the night"
	d := newDesk(t, "gate.txt", line+"\nand it stays so until dawn\n", "filler", strings.Repeat("water flows over the weir\n", 400))
	const read = `read {"path":"gate.txt"}`
	d.ask("Hello.")
	d.o.Engine.Ceiling = 12_000
	d.restart()
	d.ask("Mind the gate.", `plan {"steps":[{"step":"Oil the hinge","status":"in_progress"}]}`, read, edit("gate.txt", "dawn", "noon"), read, read,
		`read {"path":"filler"}`, `read {"path":"filler","offset":2}`, `read {"path":"filler","offset":3}`, `read {"path":"filler","offset":4}`)
	digest := d.ask("Go on.").Text()
	for _, want := range []string{"[in_progress] Oil the hinge", "./: gate.txt", line + "\nand it stays so until noon"} {
		if !strings.Contains(digest, want) {
			t.Errorf("the digest lacks %q:\n%.20000s", want, digest)
		}
	}
	_, saved, _ := strings.Cut(digest, "saved whole in ")
	saved, _, _ = strings.Cut(saved, ", in files")
	if got := d.ask("Look.", fmt.Sprintf(`grep {"pattern":"until dawn","path":%q}`, saved)).Results()[0].Text; !strings.Contains(got, "steps-1-") {
		t.Error("the way back gave", got)
	}
	if got := d.ask("Again.", read).Results()[0].Text; !strings.Contains(got, line) {
		t.Error(got)
	}
}

// However a journal is torn, what is left of it reads as its whole lines.
func FuzzJournal(f *testing.F) {
	f.Add([]byte(`{"change":{"path":"a"}}`+"\n"+`{"prompt":{"text":"x"}}`+"\n"+`{"saw":"a","version":"1"}`+"\n"), uint(60))
	f.Fuzz(func(t *testing.T, data []byte, at uint) {
		if _, err := parseJournal(data); err != nil {
			t.Skip()
		}
		torn := data[:at%uint(len(data)+1)]
		if s, err := parseJournal(torn); err != nil || s.size != strings.LastIndexByte(string(torn), '\n')+1 {
			t.Error(s.size, err)
		}
	})
}
