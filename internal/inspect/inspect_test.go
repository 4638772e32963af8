package inspect_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/logs/logstest"
)

func report(t *testing.T, text []byte) inspect.Report {
	t.Helper()
	c, err := logs.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	a := inspect.Analyse(c, nil)
	return a.Report(a.Last())
}

// source returns some lines of a made-up file.
func source(from, to int) (text string) {
	for n := from; n <= to; n++ {
		text += fmt.Sprintf("const setting%d = \"the value of setting number %d\"\n", n, n)
	}
	return text
}

func times(n int, do func(i int)) {
	for i := range n {
		do(i)
	}
}

// Each finding comes with the near miss that must not raise it.
func TestFindings(t *testing.T) {
	read := func(l *logstest.Log, text string) { l.Call("Read", text, "file_path", "a.go") }
	edit := func(l *logstest.Log, old, result string) {
		l.Call("Edit", result, "file_path", "a.go", "old_string", old, "new_string", "x")
	}
	for name, c := range map[string]struct {
		write func(*logstest.Log)
		want  string
	}{
		"reread": {func(l *logstest.Log) {
			times(3, func(i int) { read(l, source(1, 200+i)) })
		}, "reread a.go: 2 repeats"},
		"parts of one file": {func(l *logstest.Log) {
			times(6, func(i int) { read(l, source(200*i, 200*i+199)) })
		}, ""},
		"reads after compactions": {func(l *logstest.Log) {
			times(4, func(i int) { read(l, source(1, 200+i)); l.Compact("So far.") })
		}, ""},
		"edit from a stale copy": {func(l *logstest.Log) {
			read(l, source(1, 99))
			edit(l, source(5, 5), "ok")
			edit(l, source(5, 6), "Error: string not found")
		}, "stale a.go: the edit at request 3 failed"},
		"two versions": {func(l *logstest.Log) {
			read(l, source(1, 99))
			edit(l, source(1, 1), "ok")
			read(l, source(2, 99))
		}, "stale a.go: 1 of the 99 lines read at request 1"},
		"a small edit": {func(l *logstest.Log) {
			read(l, source(1, 99))
			edit(l, source(5, 5), "ok")
			edit(l, source(5, 6), "Error: found 2 matches")
		}, ""},
		"loop": {func(l *logstest.Log) {
			times(4, func(int) { l.Call("Bash", "FAIL", "command", "make") })
		}, "loop Bash make: 4 times, at requests 1, 2, 3, 4"},
		"edit and test": {func(l *logstest.Log) {
			times(4, func(i int) { l.Call("Bash", "FAIL", "command", "make"); edit(l, source(i, i), "ok") })
		}, ""},
		"waiting": {func(l *logstest.Log) {
			times(4, func(int) { l.Call("Bash", "pending", "command", "sleep 9; status") })
		}, ""},
		"false premise": {func(l *logstest.Log) {
			for _, tool := range []string{"cat", "wc", "head"} {
				l.Call("Bash", "Exit code 1\n"+tool+": conf/app.ini: No such file or directory", "command", tool+" conf/app.ini")
			}
		}, "false_premise conf/app.ini failed at requests 1, 2, 3"},
		"errors in one file": {func(l *logstest.Log) {
			times(3, func(i int) {
				l.Call("Bash", fmt.Sprint("Exit code 1\ncmd/a.go:3:1: undefined: name", i), "command", "go vet cmd/a.go")
			})
		}, ""},
		"long history": {func(l *logstest.Log) {
			l.Call("Bash", strings.Repeat(" word", 120_000), "command", "dump")
		}, "long_history first at request 2"},
	} {
		log := &logstest.Log{}
		log.User("Begin.")
		c.write(log)
		log.Say("Done.")
		var got []string
		for _, f := range report(t, log.Bytes()).Findings {
			got = append(got, f.Kind+" "+f.Evidence[0].Text)
		}
		if !strings.HasPrefix(strings.Join(got, ""), c.want) || len(got) != min(len(c.want), 1) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestToolsAndPromptThatChange(t *testing.T) {
	var tools []string
	times(20, func(i int) { tools = append(tools, fmt.Sprintf(`{"name":"tool%d"}`, i)) })
	text := ""
	times(5, func(i int) {
		text += fmt.Sprintf(`{"type":"api-request-shape","shapeHash":"h","shape":{"system":"Be good.\nIt is 9:0%d.","tools":[%s]}}
{"type":"api-request","shapeHash":"h"}
{"type":"assistant","message":{"role":"assistant","content":"Hm.","usage":{"cache_creation_input_tokens":9000}}}
`, i, strings.Join(tools, ","))
	})
	r := report(t, []byte(text))
	if len(r.Findings) != 2 || r.Findings[0].Title != "20 of 20 tools were never used" ||
		r.Findings[1].Evidence[0].Text != `request 2: the system prompt changed at "It is 9:01."` {
		t.Errorf("got %+v", r.Findings)
	}
	if len(r.Misses) != 4 || r.Misses[0].Cause != inspect.PromptChanged {
		t.Errorf("got %+v", r.Misses)
	}
}

func TestWindowAndMisses(t *testing.T) {
	log := &logstest.Log{}
	log.User("Begin.")
	log.Call("Read", source(1, 500), "file_path", "a.go")
	log.Call("Bash", "ok", "command", "make")
	log.Idle()
	log.Say("Done.")
	r := report(t, log.Bytes())
	if part := r.Window.Parts[0]; part.Name != "not in the log" || part.Tokens != logstest.Unlogged {
		t.Errorf("the first part is %+v", part)
	}
	if r.Window.ByFile[0].Name != "a.go" || r.Window.Heaviest[0].Label != "Read a.go" || r.Window.ByTool[1].Name != "Bash" {
		t.Errorf("got %+v", r.Window)
	}
	// At $5 a million, writing costs 1.25 times that and reading 0.1.
	want := float64(r.Growth[1]) * 5e-6 * (1.25 - 0.1)
	if len(r.Misses) != 1 || r.Misses[0].Request != 3 || r.Misses[0].Cause != inspect.Expired || math.Abs(r.Misses[0].Dollars-want) > 1e-9 {
		t.Errorf("got %+v, want one of $%f", r.Misses, want)
	}
}
