package tui

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/weir/weir/agent"
)

var (
	plain    = page{width: 32, height: 10}
	coloured = page{Style: true, width: 32, height: 10}
)

func render(p page, pieces ...string) (rows []string) {
	var m prose
	for _, piece := range pieces {
		rows = append(rows, m.write(p, piece)...)
		m.preview(p)
	}
	return append(rows, m.rest(p)...)
}

func check(t *testing.T, rows []string, want string) {
	t.Helper()
	if got := strings.Join(rows, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s\n(%q)", got, want, got)
	}
}

var markdownCases = []struct{ name, text, want string }{
	{"gaps", "\n\n# One\n\n\n\ntwo\n\n", "  One\n\n  two"},
	{"spans", "*a* **b** `c*d*` \\* <T> [e](f)", "  a b c*d* * <T> e (f)"},
	{"lists", "- one two three four five six seven\n  10. eight", "  • one two three four five six\n    seven\n    10. eight"},
	{"quote", "> - a\n***", "  │ • a\n  " + strings.Repeat("─", 29)},
	{"code", "````go\n```\n\t# x\n````\ny", "    ```\n        # x\n  y"},
	{"code in a list", "1. a\n   ```\n   b\n   ```", "  1. a\n       b"},
	{"table", "| a | 수 |\n|---|--:|\n| `x\\|y` | 1 |\nz", "   a   │ 수\n  ─────┼────\n   x|y │  1\n  z"},
	{"no table", "| a |\nb", "  | a |\n  b"},
	{"wide", strings.Repeat("수문", 10), "  " + strings.Repeat("수문", 7) + "\n  " + strings.Repeat("수문", 3)},
	{"escapes", "a\x1b[2J\r\u009bb\u202e", `  a\x1b[2J\r\u009bb\u202e`},
}

func TestMarkdown(t *testing.T) {
	for _, c := range markdownCases {
		t.Run(c.name, func(t *testing.T) {
			check(t, []string{ansi.Strip(strings.Join(render(coloured, c.text), "\n"))}, c.want)
		})
	}
}

func TestLooksNestAndGiveWayToMarks(t *testing.T) {
	check(t, render(coloured, "**a `b`**"), "  \x1b[1ma \x1b[0m\x1b[1;36mb\x1b[0m")
	check(t, render(plain, "## a `b`"), "  ## a `b`")
}

// What is redrawn stays small, however long the reply or any block of it.
func TestStreamingKeepsLittle(t *testing.T) {
	for _, c := range [][2]string{{"", "word\n"}, {"```\n", "code\n"}, {"", "- item\n"}, {"|a|\n|-|\n", "|cell|\n"}, {"", "word "}} {
		out := &transcript{page: &plain}
		out.see(agent.Event{Type: agent.Text, Text: c[0]})
		for range 2000 {
			out.see(agent.Event{Type: agent.Text, Text: c[1]})
		}
		if n := len(out.live()); n > 200 {
			t.Errorf("%q keeps %d rows", c, n)
		}
		out.endReply()
		if n := strings.Count(strings.Join(out.rows, "\n"), strings.Trim(c[1], "-| \n")); n != 2000 {
			t.Errorf("%q was shown %d times", c, n)
		}
	}
}

func TestRetryVoidsTheReply(t *testing.T) {
	for text, want := range map[string]string{
		"short\n":                "! Trying again in 0.5 s: lost",
		strings.Repeat("a\n", 6): "a ! The reply above broke off, and is void. Trying again in 0.5 s: lost",
	} {
		out := &transcript{page: &plain}
		out.see(agent.Event{Type: agent.Text, Text: text})
		out.see(agent.Event{Type: agent.Retrying, Text: "lost", Wait: 0.5})
		check(t, []string{strings.Join(strings.Fields(strings.Join(slices.Concat(out.rows, out.live()), " ")), " ")}, want)
	}
}

const sampleDiff = "--- a\n+++ a\n@@ -1,2 +1,2 @@\n--- x\n+y\n z\n@@ -9 +9 @@\n+w\n\\ No newline at end of file\n"

func TestResults(t *testing.T) {
	call := &agent.Call{Name: "edit", Input: []byte(`{"path":"a"}`)}
	check(t, resultRows(plain, call, &agent.Result{Diff: sampleDiff}),
		"✓ edit a  +2 -1\n        - -- x\n      1 + y\n      2   z\n      ⋮\n      9 + w")
	check(t, resultRows(plain, call, &agent.Result{Text: "a\nb\n"}), "✓ edit a  2 lines")
	check(t, resultRows(plain, call, &agent.Result{Text: "Error: no", Failed: true}), "✗ edit a\n    Error: no")
	check(t, resultRows(plain, &agent.Call{Name: "shell", Input: []byte(`{"job":1}`)}, &agent.Result{}), "✓ shell job: 1")
	plan := &agent.Call{Name: "plan", Input: []byte(`{"steps":[{"step":"a","status":"completed"},{"step":"b","status":"pending"}]}`)}
	check(t, resultRows(plain, plan, &agent.Result{}), "✓ plan\n    [x] a\n    [ ] b")
}

func TestApprovalTakesNoAnswerUntilSettled(t *testing.T) {
	a := approvals{out: &transcript{page: &plain}}
	for _, id := range []string{"1", "2", "3"} {
		a.see(agent.Event{Type: agent.Approving, Text: "May I?", Call: &agent.Call{ID: id}})
	}
	a.answer(true)
	a.open = a.asked
	a.answer(true)
	a.answer(true)
	a.see(agent.Event{Type: agent.Called, Call: &agent.Call{ID: "2"}})
	check(t, a.out.rows, "\n┃ May I?\n┃ Allowed\n\n┃ May I?\n\n┃ May I?")
	if len(a.waiting) != 1 || a.waiting[0].Call.ID != "3" {
		t.Errorf("still waiting: %v", a.waiting)
	}
}

func inert(t *testing.T, rows []string) {
	t.Helper()
	for _, row := range rows {
		if strings.ContainsFunc(row, unicode.IsControl) {
			t.Errorf("a terminal would obey %q", row)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	for _, c := range markdownCases {
		f.Add(c.text, uint(3))
	}
	f.Fuzz(func(t *testing.T, text string, at uint) {
		at %= uint(len(text) + 1)
		inert(t, render(plain, text))
		check(t, render(coloured, text[:at], text[at:]), strings.Join(render(coloured, text), "\n"))
	})
}

func FuzzResult(f *testing.F) {
	f.Add("edit\x1b", `{"path":"\u001b"}`, "\x07", sampleDiff, false)
	f.Fuzz(func(t *testing.T, name, input, text, diff string, failed bool) {
		inert(t, resultRows(plain, &agent.Call{Name: name, Input: []byte(input)}, &agent.Result{Text: text, Diff: diff, Failed: failed}))
	})
}
