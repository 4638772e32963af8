package inspect

import (
	"cmp"
	"strings"

	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

// A Kind is a part of the window.
type Kind uint8

// The kinds, roughly in the order of a window.
const (
	Unlogged Kind = iota // what the provider counted and the log lacks
	Tools
	Prompt
	Instructions
	Summary
	User
	Notes
	Replies
	Thinking
	Calls
	Results
	kinds
)

func (k Kind) String() string {
	return [kinds]string{
		"not in the log", "tools", "system prompt", "instruction files", "summary", "user", "client's notes",
		"replies", "thinking", "tool calls", "tool results",
	}[k]
}

// MarshalText gives the kind's name.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// An Item is a text that has one origin.
type Item struct {
	Kind Kind
	// Label is a tool's name, a file's path, or a call in a few words.
	Label string
	Text  string
	// Size is in o200k tokens.
	Size int
	// Before is the first request made after it was logged, from 1.
	Before int
	// Spans are the runs of requests whose window held it, each as first and last.
	Spans [][2]int

	// Tool and Act describe the call that this is, or answers.
	Tool string
	Act  view.Act
	// Call is what a result answers, if that was logged.
	Call   *Item
	Failed bool

	id string
}

// In reports whether the model got the item in request n.
func (it *Item) In(n int) bool {
	for _, span := range it.Spans {
		if span[0] <= n && n <= span[1] {
			return true
		}
	}
	return false
}

// Name returns the item's label, or else the start of its text.
func (it *Item) Name() string {
	name := cmp.Or(it.Label, it.Text, "(no text in the log)")
	if tool, file, _ := strings.Cut(name, " "); it.Act.Command == "" && (it.Act.Reads != nil || it.Act.Changes != nil) {
		name = tool + " " + Short(file)
	}
	return term.Line(name, 140)
}

// Readable returns the item's text, with a call's arguments unescaped.
func (it *Item) Readable() string {
	if it.Kind != Calls {
		return it.Text
	}
	return view.Step{Reply: []wire.Message{{Blocks: []wire.Block{{Kind: wire.Call, Text: it.Text}}}}}.Sections()[0].Text
}

// File returns the file whose text a result holds, or "".
func (it *Item) File() string {
	if it.Kind != Results || it.Failed || len(it.Act.Reads) != 1 {
		return ""
	}
	return it.Act.Reads[0]
}

// A splitter turns messages into items, in the order of the log.
type splitter struct {
	calls map[string]*Item
}

func (s splitter) split(m *logs.Message) (items []*Item) {
	message := m.Decode()
	for _, b := range message.Blocks {
		it := &Item{Kind: kindOf(m.Origin, message.Role, b), Text: b.Text, Size: view.BlockTokens(b), Before: m.Before, id: b.ID + b.CallID}
		switch {
		case b.Kind == wire.Call:
			it.Tool, it.Act, s.calls[b.ID] = b.Name, view.ActOf(b), it
			it.Label = it.Act.Summary
		case it.Kind == Results:
			it.Tool, it.Failed = cmp.Or(b.Name, "command"), view.Failed(b)
			if it.Call = s.calls[b.CallID]; it.Call != nil {
				it.Tool, it.Act = it.Call.Tool, it.Call.Act
			}
			it.Label = cmp.Or(it.Act.Summary, it.Tool)
			items = append(append(items, it), s.said(it, b)...)
			continue
		case b.Kind == wire.Media:
			it.Label = cmp.Or(b.MIME, "attachment")
		case b.Kind == wire.Text && (it.Kind == User || it.Kind == Prompt && m.Origin == logs.Spoken):
			items = append(items, byVoice(it, message.Role)...)
			continue
		default:
			it.Label = b.Name
		}
		if it.Kind == Notes && holdsInstructions(b.Text) {
			it.Kind = Instructions
		}
		items = append(items, it)
	}
	return items
}

func kindOf(origin logs.Origin, role wire.Role, b wire.Block) Kind {
	switch {
	case b.Kind == wire.Result:
		return Results
	case origin != logs.Spoken:
		return [...]Kind{logs.Tools: Tools, logs.Prompt: Prompt, logs.Instructions: Instructions, logs.Note: Notes, logs.Summary: Summary, logs.Output: Results}[origin]
	case b.Kind == wire.Thinking:
		return Thinking
	case b.Kind == wire.Call:
		return Calls
	case role == wire.Assistant:
		return Replies
	case b.Name == "additional_tools":
		return Tools
	case b.Name == "compaction":
		return Summary
	case b.Kind == wire.Standing || b.Kind == wire.Other:
		return Notes
	case role == wire.System:
		return Prompt
	}
	return User
}

// said returns the user's words within a result, such as an answer or a refusal.
func (s splitter) said(result *Item, b wire.Block) (items []*Item) {
	if result.Call == nil || !result.Act.AsksUser && !b.IsError {
		return nil
	}
	call := wire.Block{Kind: wire.Call, ID: b.CallID, Name: result.Tool, Text: result.Call.Text}
	step := view.Step{Reply: []wire.Message{{Blocks: []wire.Block{call}}}, Back: []wire.Message{{Blocks: []wire.Block{b}}}}
	for _, saying := range step.Sayings() {
		if saying.Voice == view.Typed {
			size := min(result.Size, view.BlockTokens(wire.Block{Text: saying.Text}))
			result.Size -= size
			items = append(items, &Item{Kind: User, Label: "in answer to " + result.Tool, Text: saying.Text, Size: size, Before: result.Before})
		}
	}
	return items
}

// byVoice splits a text by who wrote each part, and shares out its size.
func byVoice(whole *Item, role wire.Role) (items []*Item) {
	sayings := view.Step{Back: []wire.Message{wire.Say(role, whole.Text)}}.Sayings()
	length := 0
	for _, s := range sayings {
		length += len(s.Text)
	}
	for _, s := range sayings {
		it := &Item{Kind: Notes, Text: s.Text, Size: int(int64(whole.Size) * int64(len(s.Text)) / int64(length)), Before: whole.Before}
		switch {
		case s.Voice == view.Skill || s.Voice == view.Client && holdsInstructions(s.Text):
			it.Kind = Instructions
		case strings.HasPrefix(s.Text, "This session is being continued"), strings.HasPrefix(s.Text, "<state_snapshot>"),
			strings.HasPrefix(s.Text, "The conversation history before this point was compacted"):
			it.Kind = Summary
		case s.Voice == view.Typed:
			it.Kind = User
		case role == wire.System && whole.Before == 1:
			it.Kind = Prompt
		}
		items = append(items, it)
	}
	return items
}

// holdsInstructions reports whether a client's note carries files such as AGENTS.md.
func holdsInstructions(text string) bool {
	for _, mark := range []string{"# AGENTS.md instructions", "<user_instructions>", "Codebase and user instructions", "<loaded_context>"} {
		if strings.Contains(text, mark) {
			return true
		}
	}
	return false
}
