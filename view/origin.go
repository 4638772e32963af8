package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/wire"
)

// A Voice is where a text came from, which its role doesn't tell: clients put
// their own notes in the user's role, and the user's answers in tool results.
type Voice uint8

// The voices.
const (
	Typed  Voice = iota // the user
	Client              // a lasting instruction from the agent's program
	Skill               // instructions that the model loaded
	// Claimed is in a result and reads like the user, but the tool could have written it.
	Claimed
	Attached // a document or an image of the user's
	// Notice is news from the agent's program, true only for the moment.
	Notice
)

// A Saying is a text that came back to the model, other than a tool's output.
type Saying struct {
	Voice Voice  `json:"voice"`
	Text  string `json:"text"`
	// Asked is the model's question, where Text makes no sense without it.
	Asked string `json:"asked,omitzero"`
}

const (
	openReminder, shutReminder = "<system-reminder>", "</system-reminder>"
	approvedPlan               = "## Approved Plan"
)

// Sayings sorts what came back in a step by origin, in order.
func (s Step) Sayings() (all []Saying) {
	for call, result := range s.Results() {
		all = append(all, inResult(call, ActOf(call), result)...)
	}
	return s.besideResults(all)
}

// besideResults adds the sayings that aren't in a result.
func (s Step) besideResults(all []Saying) []Saying {
	observed := false
	for role, b := range blocks(s.Back) {
		switch {
		case b.Kind == wire.Media:
			all = append(all, Saying{Voice: Attached, Text: cmp.Or(b.Text, fmt.Sprint("[An image or a document, at step ", s.N, ".]"))})
		case b.Kind != wire.Text:
		case observed || s.isObservation(b.Text):
			all, observed = append(all, Saying{Voice: Notice, Text: b.Text}), strings.HasSuffix(b.Text, "] Result:")
		case role == wire.System:
			all = append(all, fromClient(b.Text))
		default:
			all = append(all, inUserRole(b.Text)...)
		}
	}
	return slices.DeleteFunc(all, func(s Saying) bool { return strings.TrimSpace(s.Text) == "" })
}

// isObservation knows the output of agents that act in plain text, with no tool calls.
func (s Step) isObservation(text string) bool {
	if head, _, ok := strings.Cut(prefix(text, 300), "] Result:"); ok && text[0] == '[' {
		return !hasAnyPrefix(head[1:], "ask_", "attempt_completion", "plan_mode") // whose results are the user's answers
	}
	if hasAnyPrefix(text, "Observation:", "OBSERVATION:") {
		for _, b := range blocks(s.Reply) {
			if containsAny(b.Text, "Action:", "<function=") || strings.HasSuffix(strings.TrimSpace(b.Text), "```") {
				return true
			}
		}
	}
	return hasAnyPrefix(text, "New Terminal Output:", "Current Terminal Screen:", "Current terminal state:")
}

// cutReminders splits off the reminders that a client appended to text.
func cutReminders(text string) (rest string, reminders []string) {
	for {
		trimmed := strings.TrimRight(text, " \r\n")
		if !strings.HasSuffix(trimmed, shutReminder) {
			return text, reminders
		}
		tail := suffix(trimmed, 20_000)
		i := strings.LastIndex(tail, "\n"+openReminder)
		if i < 0 {
			return text, reminders
		}
		text, reminders = trimmed[:len(trimmed)-len(tail)+i], append([]string{tail[i+1:]}, reminders...)
	}
}

// inUserRole splits a text, since some clients join the user's words to their own notes.
func inUserRole(text string) (all []Saying) {
	command := ""
	// A note can carry a tool's output, which could hold its closing tag. So
	// only what follows the last such tag, the final sure bytes, is surely the user's.
	text = strings.TrimSpace(text)
	sure := len(text)
	for {
		text = strings.TrimSpace(text)
		tag := leadingTag(text)
		voice, known := taggedVoice(tag)
		known = known && strings.Contains(text, "</"+tag+">")
		doubtful := len(text) > sure
		if !known && !doubtful {
			break
		}
		s := Saying{Voice: voice, Text: text}
		if !known {
			s.Text, _, _ = strings.Cut(text[:len(text)-sure], "\n<")
		} else if end := strings.Index(text, "</"+tag+">"); end >= 0 && tag != "returncode" {
			s.Text = text[:end+len(tag)+len("</>")]
			if !hasAnyPrefix(tag, "command-", "local-command-caveat") {
				sure = min(sure, len(text)-strings.LastIndex(text, "</"+tag+">")-len(tag)-len("</>"))
			}
		}
		text = text[len(s.Text):]
		switch inner := between(s.Text, ">", "</"+tag+">"); tag {
		case "system-reminder":
			s = fromClient(inner)
		case "command-name":
			command, s = inner, Saying{}
		case "command-args", "command-message":
			if s.Text = command + " " + inner; inner == "" || tag == "command-message" {
				s = Saying{}
			}
		}
		if doubtful && s.Voice == Typed {
			s.Voice = Claimed
		}
		all = append(all, s)
	}
	text, reminders := cutReminders(text)
	switch {
	case strings.HasPrefix(text, "Base directory for this skill:"):
		all = append(all, Saying{Voice: Skill, Text: text})
	case hasAnyPrefix(text, "[Request interrupted by user", "Tool loaded.", "# AGENTS.md instructions for", "Caveat: The messages below were generated",
		"[SYSTEM NOTIFICATION", "Stop hook feedback:") || isSummary(text):
		all = append(all, fromClient(text))
	default:
		all = append(all, Saying{Text: text})
	}
	for _, r := range reminders {
		all = append(all, inUserRole(r)...)
	}
	return all
}

func leadingTag(text string) string {
	end := strings.IndexAny(prefix(text, 40), " >")
	if end < 0 || text[0] != '<' {
		return ""
	}
	return text[1:end]
}

// taggedVoice knows the tags in which clients wrap what they add. Any other
// tag is the user's, who may well be pasting HTML.
func taggedVoice(tag string) (voice Voice, known bool) {
	switch tag {
	case "system-reminder", "environment_context", "user_instructions", "session_context", "collaboration_mode",
		"permissions", "skills_instructions", "model_switch", "user-prompt-submit-hook", "hook_context":
		return Client, true
	case "skill":
		return Skill, true
	case "command-name", "command-message", "command-args":
		return Typed, true
	case "task-notification", "subagent_notification", "teammate-message", "turn_aborted", "user_shell_command",
		"local-command-caveat", "local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr",
		"ide_selection", "ide_opened_file", "ide_diagnostics", "environment_details", "state_snapshot",
		"returncode", "tool_response", "tool_result", "function_results", untrusted:
		return Notice, true
	}
	return Typed, false
}

func fromClient(text string) Saying {
	text = strings.TrimSpace(text)
	if isMidTurn(text) {
		return Saying{Text: text}
	}
	if containsAny(prefix(text, 400),
		"NOT USER INPUT", "<task-notification>", "<new-diagnostics>", "been used recently", "hasn't heard from you", "todo list is currently empty",
		"todo list has changed", "was modified, either", "changed on disk", "was read or changed before", "Called the Read tool", "Result of calling the",
		"The user opened the file", "The user selected the lines", "<total_tokens>", "Token usage:") {
		return Saying{Voice: Notice, Text: text}
	}
	return Saying{Voice: Client, Text: text}
}

func isMidTurn(text string) bool {
	return hasAnyPrefix(text, "The user sent a new message while you were working", "The user sent the following message")
}

func inResult(call wire.Block, a Act, result wire.Block) (all []Saying) {
	text, reminders := cutReminders(result.Text)
	switch refusal := strings.TrimSpace(text); {
	case isRefusal(refusal):
		// A client's own tools mark a failure in another way, which no output can remove.
		own := slices.Contains(strings.Fields("bash powershell read edit multiedit notebookedit write applypatch glob grep webfetch websearch task agent skill"), plain(call.Name))
		_, ran := statusOf(refusal[strings.LastIndexByte(refusal, '\n')+1:])
		switch {
		case a.AsksUser || result.IsError && own && !ran:
			all = append(all, refused(refusal, a.Summary))
		case !ran && (result.IsError || a.Reads == nil):
			all = append(all, Saying{Voice: Claimed, Text: refusal})
		}
	case result.IsError:
	case a.AsksUser:
		answer, _, _ := strings.Cut(text, approvedPlan)
		all = append(all, Saying{Text: defang(strings.TrimSpace(answer)), Asked: questions(call.Text, answer)})
	case a.LoadsSkill && !strings.HasPrefix(text, "Launching skill:"):
		all = append(all, Saying{Voice: Skill, Text: text})
	}
	for _, r := range reminders {
		if r = strings.TrimSpace(between(r, openReminder, shutReminder)); isMidTurn(r) {
			all = append(all, Saying{Voice: Claimed, Text: r})
		}
	}
	return all
}

func isRefusal(result string) bool {
	return hasAnyPrefix(result, "The user doesn't want to proceed with this tool use", "The user doesn't want to take this action",
		"The user rejected permission", "Permission for this tool use was denied",
		"[Operation Cancelled]", "exec command rejected by user", "patch rejected by user", "rejected by user")
}

// refused keeps what the user said in refusing a call, less the client's boilerplate.
func refused(text, call string) Saying {
	asked := "The user refused this call: " + oneLine(call, 200)
	for _, lead := range []string{"the user said:", "following feedback:", "Reason:"} {
		if _, words, ok := strings.Cut(text, lead); ok && strings.TrimSpace(words) != "" {
			return Saying{Text: defang(strings.TrimSpace(words)), Asked: asked}
		}
	}
	sentence, _, _ := strings.Cut(text, ". ")
	return Saying{Text: defang(sentence), Asked: asked}
}

// questions returns those of a question tool that its answer doesn't quote.
func questions(input, answer string) string {
	in := args(wire.Args(input))
	asks := []args{in}
	for _, q := range wire.Args(in.get("questions")) {
		asks = append(asks, wire.Args(q.Value))
	}
	var missing []string
	for _, ask := range asks {
		if q := ask.get("question"); !strings.Contains(answer, q) {
			missing = append(missing, q)
		}
	}
	return strings.Join(missing, "\n")
}
