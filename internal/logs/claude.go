package logs

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

const claudeBookkeeping = "summary progress result stream_event rate_limit_event file-history-snapshot file-history-delta queue-operation " +
	"permission-mode mode ai-title custom-title agent-name agent-color agent-setting tag pr-link last-prompt worktree-state bridge-session " +
	"atis-latch tools-used call-started declined-call cost-state api-request-blob api-request-route"

// claudeLine is a line of Claude Code's log, or of its stream-json output.
type claudeLine struct {
	Type       string         `json:"type"`
	Subtype    string         `json:"subtype"`
	UUID       string         `json:"uuid"`
	Parent     jsontext.Value `json:"parentUuid"`
	Time       stamp          `json:"timestamp"`
	Sidechain  bool           `json:"isSidechain"`
	ParentCall string         `json:"parent_tool_use_id"`
	IsSummary  bool           `json:"isCompactSummary"`
	Message    jsontext.Value `json:"message"`
	Attachment jsontext.Value `json:"attachment"`
	Rendered   jsontext.Value `json:"rendered"`
	ShapeHash  string         `json:"shapeHash"`
	Shape      jsontext.Value `json:"shape"`
	Compact    struct {
		Preserved struct {
			UUIDs []string `json:"uuids"`
		} `json:"preservedMessages"`
	} `json:"compactMetadata"`
	Microcompact struct {
		Calls []string `json:"compactedToolIds"`
	} `json:"microcompactMetadata"`
}

// A claudePlace is where the conversation stood after a line.
type claudePlace struct {
	window *Window
	// turn is the line of the prompt in force. Parallel calls branch the tree
	// too, so only a parent in another turn means a rewind.
	turn int
}

type claudeReader struct {
	*Conversation
	turn     int
	places   map[string]claudePlace
	messages map[string]*Message
	requests map[string]*Request
	shapes   map[string]jsontext.Value
	// preserved follow the summary of the compaction under way.
	preserved []*Message
	// subagent is set if the log is a side chain's own.
	subagent bool
	// usage is the last that was read: most lines repeat it.
	usage jsontext.Value
	// early holds, by their parent, results that were logged just before their call.
	early map[string][]func()
}

func readClaude(c *Conversation, f file) {
	r := claudeReader{
		Conversation: c, places: map[string]claudePlace{}, messages: map[string]*Message{},
		requests: map[string]*Request{}, shapes: map[string]jsontext.Value{}, early: map[string][]func(){},
	}
	each(c, f, func(l *claudeLine, at record) {
		if _, known := r.places[l.parent()]; l.Type == "user" && !known && f.comesSoon(at, `"uuid":`+string(l.Parent)) {
			r.early[l.parent()] = append(r.early[l.parent()], func() { r.line(l, at) })
			return
		}
		r.line(l, at)
		for _, read := range r.early[l.UUID] {
			read()
		}
		delete(r.early, l.UUID)
	})
}

func (l *claudeLine) parent() string { return string(bytes.Trim(l.Parent, `"`)) }

// comesSoon reports whether one of the few records after r is whole and has a member.
func (f file) comesSoon(r record, member string) bool {
	i, _ := slices.BinarySearchFunc(f.records, r.line+1, func(r record, line int) int { return r.line - line })
	return strings.HasSuffix(member, `"`) && slices.ContainsFunc(f.records[i:min(i+8, len(f.records))], func(r record) bool {
		return bytes.Contains(r.raw, []byte(member)) && jsontext.Value(r.raw).IsValid(wire.Lenient)
	})
}

func (c *claudeReader) line(l *claudeLine, r record) {
	if len(c.Messages) == 0 && len(c.Aside) == 0 && l.Message != nil {
		c.subagent = l.Sidechain
	}
	if l.Sidechain && !c.subagent && len(c.Messages) > 0 || l.ParentCall != "" {
		if l.Type == "assistant" {
			c.reply(l, r, true)
		}
		return
	}
	if c.messages[l.UUID] != nil && l.Type != "assistant" { // a resumed session can repeat lines
		return
	}
	c.subagent = c.subagent || l.Sidechain
	c.follow(l)
	logged := len(c.Messages)
	switch l.Type {
	case "assistant":
		c.reply(l, r, false)
	case "user":
		c.user(l, r)
	case "attachment":
		c.attach(l)
	case "system":
		c.system(l, r)
	case "api-request-shape":
		c.shapes[l.ShapeHash] = l.Shape
	case "api-request":
		c.reshape(l, r)
	default:
		c.passOver(r, l.Type, claudeBookkeeping)
	}
	if l.UUID != "" {
		c.places[l.UUID] = claudePlace{c.Next.Window, c.turn}
		if len(c.Messages) > logged {
			c.messages[l.UUID] = c.Messages[logged]
		}
	}
}

// follow moves to a line's parent, if that is on another branch.
func (c *claudeReader) follow(l *claudeLine) {
	place, known := c.places[l.parent()]
	isRoot := string(l.Parent) == "null" && l.Type != "system" && c.Next.Cut != Compaction
	if (known || isRoot) && place.turn != c.turn && l.Type != "progress" {
		c.moveTo(place.window)
		c.turn = place.turn
	}
}

func (c *claudeReader) user(l *claudeLine, r record) {
	if l.IsSummary {
		if c.Next.Cut != Compaction { // early versions write no boundary
			c.compact(l, r)
		}
		c.addRaw(Summary, l.Message)
		c.keep(c.preserved...)
		return
	}
	if c.addRaw(Spoken, l.Message); !bytes.Contains(l.Message, []byte(`"tool_use_id"`)) {
		c.turn = r.line
	}
}

func (c *claudeReader) system(l *claudeLine, r record) {
	switch l.Subtype {
	case "compact_boundary":
		c.compact(l, r)
	case "microcompact_boundary":
		c.clear(l.Microcompact.Calls)
	}
}

func (c *claudeReader) compact(l *claudeLine, r record) {
	c.cut(Compaction)
	clear(c.places)
	c.turn, c.preserved = r.line, nil
	for _, id := range l.Compact.Preserved.UUIDs {
		if m := c.messages[id]; m != nil {
			c.preserved = append(c.preserved, m)
		}
	}
}

// reshape takes the system prompt and tools of a request, unless it is one of the client's errands.
func (c *claudeReader) reshape(l *claudeLine, r record) {
	shape := c.shapes[l.ShapeHash]
	if shape == nil || bytes.Contains(r.raw, []byte(`"querySource":"compact"`)) {
		return
	}
	if p := lax[preamble](shape); len(p.Tools) > len("[]") {
		c.setPreamble(p)
	}
}

// reply reads one block of a response. Each repeats the usage, with the output so far.
func (c *claudeReader) reply(l *claudeLine, r record, aside bool) {
	var m struct {
		ID    string         `json:"id"`
		Model string         `json:"model"`
		Usage jsontext.Value `json:"usage"`
	}
	if !c.decode(r, l.Message, &m) || m.Model == "<synthetic>" {
		return
	}
	request := c.requests[m.ID]
	switch {
	case request != nil && m.ID != "":
	case aside:
		request, c.usage = &Request{Time: time.Time(l.Time), Model: m.Model}, nil
		c.Aside = append(c.Aside, request)
	default:
		request, c.usage = c.ask(l.Time, m.Model), nil
	}
	request.ID, c.requests[m.ID] = m.ID, request
	if !bytes.Equal(m.Usage, c.usage) {
		u := usageIn(wire.Anthropic, m.Usage)
		output := max(u.Output, request.Usage.Output)
		if u.Input >= request.Usage.Input {
			request.Usage = u
		}
		request.Usage.Output, c.usage = output, m.Usage
	}
	if !aside && c.messages[l.UUID] == nil {
		request.Reply = append(request.Reply, c.addRaw(Spoken, l.Message))
	}
}

// attach adds what an attachment puts in the prompt. Only new versions log the wording.
func (c *claudeReader) attach(l *claudeLine) {
	type named struct {
		Path    string         `json:"path"`
		Content jsontext.Value `json:"content"`
	}
	a := lax[struct {
		Type     string         `json:"type"`
		Mode     string         `json:"commandMode"`
		Prompt   loose          `json:"prompt"`
		Path     string         `json:"path"`
		Filename string         `json:"filename"`
		Files    []named        `json:"files"`
		Skills   []named        `json:"skills"`
		Content  jsontext.Value `json:"content"`
		Snippet  loose          `json:"snippet"`
		Plan     loose          `json:"planContent"`
		Lines    loose          `json:"addedLines"`
		Blocks   loose          `json:"addedBlocks"`
	}](l.Attachment)
	files := append(a.Files, a.Skills...)
	text := attached(a.Content) + string(a.Snippet+a.Plan+a.Lines+a.Blocks)
	switch a.Type {
	case "queued_command":
		if cmp.Or(a.Mode, "prompt") == "prompt" {
			c.addText(Spoken, string(a.Prompt))
			return
		}
		text = string(a.Prompt)
	case "nested_memory":
		files = []named{{a.Path, a.Content}}
	case "hook_system_message", "already_read_file": // shown to the user alone
		text = ""
	}
	var blocks []wire.Block
	for _, f := range files {
		if text := attached(f.Content); text != "" {
			blocks = append(blocks, wire.Block{Name: f.Path, Text: text})
		}
	}
	if rendered := lax[[]named](l.Rendered); len(rendered) > 0 {
		text = ""
		for _, part := range rendered {
			text += attached(part.Content)
		}
	}
	if blocks != nil {
		c.add(Instructions, said(wire.User, blocks...))
	} else if text != "" {
		c.add(Note, said(wire.User, wire.Block{Name: cmp.Or(a.Filename, a.Type), Text: reminder(text)}))
	}
}

// attached returns the text of an attachment's content, which may wrap a file.
func attached(content jsontext.Value) string {
	if content.Kind() != '{' {
		return string(lax[loose](content))
	}
	wrapped := lax[struct {
		Content loose `json:"content"`
		File    struct {
			Content loose `json:"content"`
		} `json:"file"`
	}](content)
	return string(wrapped.Content + wrapped.File.Content)
}

// reminder wraps a client's note as the client does, so that it never passes for the user's words.
func reminder(text string) string {
	const open = "<system-reminder>"
	if strings.HasPrefix(text, open) {
		return text
	}
	return open + "\n" + text + "\n</system-reminder>"
}
