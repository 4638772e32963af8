package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/go-json-experiment/json"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// The most rows shown of a diff, and of the end of a failure.
const (
	longestDiff    = 60
	longestFailure = 4
)

// callRow draws a call between a mark and its styled outcome.
func callRow(p page, mark string, call *agent.Call, outcome string) string {
	name := mark + " " + p.In(term.Bold, term.Line(call.Name, 24)) + " "
	if outcome != "" {
		outcome = "  " + outcome
	}
	return p.clip(strings.TrimSpace(name+term.Line(subject(call), p.room(name+outcome))) + outcome)
}

// subject returns what a call is about, or failing that its arguments as words.
func subject(call *agent.Call) string {
	input := string(call.Input)
	about := strings.TrimSpace(strings.TrimPrefix(view.ActOf(wire.Block{Name: call.Name, Text: input}).Summary, call.Name))
	if !strings.HasPrefix(input, about) {
		return about
	}
	var words []string
	for _, arg := range wire.Args(input) {
		if !strings.HasPrefix(arg.Value, "[") {
			words = append(words, arg.Name+": "+arg.Value)
		}
	}
	return strings.Join(words, ", ")
}

// planRows draws the steps of a call to the plan tool as a checklist.
func planRows(p page, call *agent.Call) (rows []string) {
	var plan struct {
		Steps []struct {
			Step   string `json:"step"`
			Status string `json:"status"`
		} `json:"steps"`
	}
	_ = json.Unmarshal(call.Input, &plan, wire.Lenient) // the tool took it
	for _, s := range plan.Steps {
		mark, look := "[ ] ", term.Look("")
		switch s.Status {
		case "completed":
			mark, look = "[x] ", term.Dim
		case "in_progress":
			mark, look = "[>] ", term.Bold
		}
		rows = append(rows, p.say(margin+margin+p.In(look, mark), look, s.Step)...)
	}
	return rows
}

// resultRows draws a finished call: one row, and below it a diff, a plan or the end of a failure.
func resultRows(p page, call *agent.Call, result *agent.Result) []string {
	const lead = margin + margin
	text := strings.TrimSpace(result.Text)
	lines := strings.Split(text, "\n")
	done := p.In(term.Green, "✓")
	switch {
	case result.Failed:
		rows := []string{callRow(p, p.In(term.Red, "✗"), call, "")}
		for _, line := range last(lines, longestFailure) {
			rows = append(rows, p.say(lead, term.Dim, term.Line(line, 2*p.room(lead)))...)
		}
		return rows
	case result.Diff != "":
		rows, added, removed := diffRows(p, result.Diff)
		counts := p.In(term.Green, fmt.Sprint("+", added)) + " " + p.In(term.Red, fmt.Sprint("-", removed))
		return append([]string{callRow(p, done, call, counts)}, p.abridge(rows, longestDiff, lead)...)
	case call.Name == "plan":
		return append([]string{callRow(p, done, call, "")}, planRows(p, call)...)
	case len(lines) > 1:
		text = term.Count(len(lines), "line")
	}
	return []string{callRow(p, done, call, p.In(term.Dim, term.Line(text, p.room("")/3)))}
}

// diffRows draws a unified diff, with the line numbers of the new file.
func diffRows(p page, diff string) (rows []string, added, removed int) {
	number, inHunk := 0, false
	for line := range strings.Lines(diff) {
		label, look := "", term.Look("")
		switch line = strings.TrimRight(line, "\r\n"); {
		case strings.HasPrefix(line, "@@"):
			_, after, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(after, "%d", &number) // a bad header only misnumbers
			if inHunk {
				rows = append(rows, p.In(term.Dim, "      ⋮"))
			}
			inHunk = true
			continue
		case !inHunk || line == "" || line[0] == '\\':
			continue
		case line[0] == '-':
			look, removed = term.Red, removed+1
		case line[0] == '+':
			look, added = term.Green, added+1
			fallthrough
		default:
			label, number = fmt.Sprint(number), number+1
		}
		gutter := fmt.Sprintf("%7s ", label)
		for row := range strings.SplitSeq(ansi.Hardwrap(safe(line[1:]), p.room(gutter+"+ "), true), "\n") {
			rows, gutter = append(rows, p.In(term.Dim, gutter)+p.In(look, safe(line[:1])+" "+row)), blank(gutter)
		}
	}
	return rows, added, removed
}
