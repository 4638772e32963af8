package view

import (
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
	for role, b := range blocks(s.Back) {
		switch {
		case b.Kind == wire.Media:
			all = append(all, Saying{Voice: Client, Text: "[The user attached an image or a document.]"})
		case b.Kind != wire.Text:
		case role == wire.System:
			all = append(all, fromClient(b.Text))
		default:
			all = append(all, inUserRole(b.Text)...)
		}
	}
	return slices.DeleteFunc(all, func(s Saying) bool { return strings.TrimSpace(s.Text) == "" })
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
		doubtful := len(text) > sure
		if !known && !doubtful {
			break
		}
		s := Saying{Voice: voice, Text: text}
		if !known {
			s.Text, _, _ = strings.Cut(text[:len(text)-sure], "\n<")
		} else if end := strings.Index(text, "</"+tag+">"); end >= 0 && tag != "returncode" {
			s.Text = text[:end+len(tag)+len("</>")]
			if !strings.Contains(tag, "command-") {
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
		"This session is being continued from a previous conversation", "[SYSTEM NOTIFICATION", "Stop hook feedback:"):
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
	case hasAnyPrefix(refusal, "The user doesn't want to", "The user rejected permission", "Permission for this tool use was denied",
		"[Operation Cancelled]", "exec command rejected by user", "patch rejected by user", "rejected by user"):
		// Only a client marks a call as failed with no word of its exit status.
		_, ran := statusOf(text)
		switch {
		case a.AsksUser || result.IsError && !ran && !strings.HasPrefix(call.Name, "mcp"):
			all = append(all, refused(refusal, a.Summary))
		case a.Reads == nil && !ran:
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

// AsksForSummary reports whether a step ends in the client's own request to
// compact the conversation.
func (s Step) AsksForSummary() bool {
	for _, b := range blocks(s.Back) {
		if b.Name == wire.CompactionTrigger || b.Kind == wire.Text && containsAny(b.Text,
			"Your task is to create a detailed summary of", "CONTEXT CHECKPOINT COMPACTION", "generate the updated <state_snapshot>",
			"generate the <state_snapshot>", "Critically evaluate the <state_snapshot>") {
			return true
		}
	}
	return false
}

// Continues reports whether an opening takes over from a conversation that its
// client compacted.
func (s Step) Continues() bool {
	for role, b := range blocks(s.Back) {
		lead := strings.ToLower(prefix(b.Text, 300))
		if role == wire.User && (b.Kind == wire.Standing || b.Kind == wire.Text && containsAny(lead,
			"continued from a previous conversation", "compacted", "summary:", "summary of the", "<summary>", "<state_snapshot>",
			"another language model started", "what did we do so far?")) {
			return true
		}
	}
	return false
}
