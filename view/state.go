package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/wire"
)

// A dated text belongs to a step.
type dated struct {
	step int
	text string
}

// state is where the work stands.
type state struct {
	plan  dated
	todos []todo
	// remarks are the model's latest words, and reports the latest that ended a turn.
	remarks, reports []dated
	// findings are subagents' reports, which would be dear to get again.
	findings []dated
	failures []failure
}

type todo struct{ id, status, text string }

type failure struct {
	dated
	key, call string
}

// remembered is enough to reach back past any tail.
const remembered = 64

func remember(list []dated, d dated) []dated {
	return append(list[max(0, len(list)-remembered):], d)
}

func (s *state) said(step int, text string, endsTurn bool) {
	switch text = strings.TrimSpace(text); {
	case text == "":
	case endsTurn:
		s.reports = remember(s.reports, dated{step, text})
	default:
		s.remarks = remember(s.remarks, dated{step, text})
	}
}

func (s *state) heard(step int, report string) {
	if report != "" {
		s.findings = append(s.findings[max(0, len(s.findings)-2):], dated{step, strings.Clone(prefix(report, 20_000))})
	}
}

func (s *state) note(step int, call wire.Block, a Act, output string, failed bool) {
	// A later run of the same check settles the earlier one, whatever its flags and filters.
	check, _, _ := strings.Cut(prefix(a.Summary, 300), "|")
	key := strings.Join(slices.DeleteFunc(strings.Fields(check), func(w string) bool { return hasAnyPrefix(w, "-", "2>") }), " ")
	s.failures = slices.DeleteFunc(s.failures, func(f failure) bool { return f.key == key || f.step < step-30 })
	if failed && !a.AsksUser && !isRefusal(output) {
		s.failures = append(s.failures, failure{dated{step, evidence(output, 4)}, key, a.Summary})
	}
	if failed {
		return
	}
	tool := plain(call.Name)
	if (tool == "task" || tool == "agent") && !strings.HasPrefix(output, "Async agent launched") {
		s.heard(step, output)
	}
	if !containsAny(tool, "todo", "plan", "task") {
		return
	}
	in := args(wire.Args(call.Text))
	switch items := wire.Args(in.get("todos", "plan", "items", "steps")); {
	case items != nil:
		s.todos = nil
		for _, item := range items {
			f := args(wire.Args(item.Value))
			s.todos = append(s.todos, todo{status: f.get("status"), text: cmp.Or(f.get("content", "step", "description", "text", "title"), item.Value)})
		}
	case tool == "taskcreate":
		s.todos = append(s.todos, todo{between(output, "#", " "), "pending", in.get("subject")})
	case tool == "taskupdate":
		for i, t := range s.todos {
			if t.id == in.get("taskid") {
				s.todos[i] = todo{t.id, cmp.Or(in.get("status"), t.status), cmp.Or(in.get("subject"), t.text)}
			}
		}
	case a.AsksUser:
		_, approved, _ := strings.Cut(output, approvedPlan)
		if plan := cmp.Or(strings.TrimLeft(approved, ":\n"), in.get("plan")); plan != "" {
			s.plan = dated{step, strings.Clone(plan)}
		}
	}
}

// render writes the plan, the progress and the open failures of the hidden
// steps. share scales their sizes to a small window.
func (s *state) render(b *strings.Builder, hidden int, share float64) {
	scaled := func(n int) int { return int(float64(n) * share) }
	if s.plan.text != "" && s.plan.step <= hidden {
		fmt.Fprintf(b, "## Plan approved at step %d\n%s\n", s.plan.step, clip(s.plan.text, scaled(1200)))
	}
	section(b, "To-do list", clip(s.todoList(), scaled(800)))

	var progress []dated
	for _, list := range [][]dated{s.reports, s.remarks} {
		if i, _ := slices.BinarySearchFunc(list, hidden+1, func(d dated, step int) int { return d.step - step }); i > 0 {
			progress = append(progress, list[i-1])
		}
	}
	if len(progress) == 2 && progress[1].step < progress[0].step {
		progress = progress[:1]
	}
	var lines []string
	for _, d := range progress {
		lines = append(lines, fmt.Sprintf("Step %d: %s", d.step, clip(d.text, scaled(300))))
	}
	section(b, "Your latest progress", strings.Join(lines, "\n"))

	lines = nil
	for _, d := range s.findings {
		if d.step <= hidden && d.step > hidden-60 {
			lines = append(lines, fmt.Sprintf("Step %d: %s", d.step, clip(d.text, scaled(300))))
		}
	}
	section(b, "Subagents' latest reports", strings.Join(lines, "\n"))

	lines = nil
	for _, f := range s.failures {
		if f.step <= hidden {
			lines = append(lines, fmt.Sprintf("Step %d: %s\n%s", f.step, oneLine(f.call, 140), f.text))
		}
	}
	section(b, "Failures not seen fixed", clip(strings.Join(lines[max(0, len(lines)-3):], "\n"), scaled(500)))
}

// todoList gives the open items whole, and the last few done.
func (s *state) todoList() string {
	var lines []string
	done := 0
	for _, t := range slices.Backward(s.todos) {
		if t.status == "completed" || t.status == "deleted" {
			if done++; done > 3 {
				continue
			}
		}
		if t.id != "" {
			t.text = "#" + t.id + " " + t.text
		}
		lines = append(lines, fmt.Sprintf("[%s] %s", t.status, oneLine(t.text, 240)))
	}
	if done > 3 {
		lines = append(lines, fmt.Sprintf("(%d more completed)", done-3))
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

func section(b *strings.Builder, title, body string) {
	if body = strings.TrimRight(body, "\n"); body != "" {
		fmt.Fprintf(b, "## %s\n%s\n", title, body)
	}
}
