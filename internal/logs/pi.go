package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

type piLine struct {
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	Parent    jsontext.Value `json:"parentId"`
	Time      stamp          `json:"timestamp"`
	Message   piMessage      `json:"message"`
	Content   loose          `json:"content"`
	Summary   string         `json:"summary"`
	KeptID    string         `json:"firstKeptEntryId"`
	KeptIndex int            `json:"firstKeptEntryIndex"`
	Usage     piUsage        `json:"usage"`
}

type piMessage struct {
	Role       string         `json:"role"`
	Model      string         `json:"model"`
	ResponseID string         `json:"responseId"`
	Content    jsontext.Value `json:"content"`
	Usage      piUsage        `json:"usage"`
	CallID     string         `json:"toolCallId"`
	IsError    bool           `json:"isError"`
	Command    string         `json:"command"`
	Output     string         `json:"output"`
	Excluded   bool           `json:"excludeFromContext"`
	Sections   jsontext.Value `json:"sections"`
	Tools      jsontext.Value `json:"toolsAdded"`
}

type piUsage struct {
	Input     int `json:"input"`
	Output    int `json:"output"`
	Read      int `json:"cacheRead"`
	Write     int `json:"cacheWrite"`
	LongWrite int `json:"cacheWrite1h"`
}

func (u piUsage) usage() wire.Usage {
	return wire.Usage{Input: u.Input + u.Read + u.Write, CacheRead: u.Read, CacheWrite: u.Write, LongWrite: u.LongWrite, Output: u.Output}
}

func readPi(c *Conversation, f file) {
	after := map[string]*Window{"null": nil}
	// An entry is known by its id, or before version 2 by its place in the file.
	byID, byIndex := map[string]int{}, map[int]int{}
	each(c, f, func(l *piLine, r record) {
		if w, known := after[strings.Trim(string(l.Parent), `"`)]; known && w != c.Next.Window {
			c.moveTo(w)
		}
		byID[l.ID], byIndex[r.line-f.records[0].line] = len(c.Messages), len(c.Messages)
		switch l.Type {
		case "message":
			c.addPi(l)
		case "custom_message":
			c.addText(Note, string(l.Content))
		case "branch_summary":
			c.addText(Summary, l.Summary)
		case "compaction":
			first, known := byIndex[l.KeptIndex]
			if l.KeptID != "" {
				first, known = byID[l.KeptID]
			}
			if !known {
				first = len(c.Messages)
			}
			c.compactPi(l, c.Messages[first:])
		default:
			c.passOver(r, l.Type, "session session_info custom label model_change thinking_level_change")
		}
		after[l.ID] = c.Next.Window
		delete(after, "")
	})
}

func (c *Conversation) compactPi(l *piLine, recent []*Message) {
	held := c.cut(Compaction)
	c.addText(Summary, l.Summary)
	for _, m := range held {
		if m.Origin == Instructions || m.Origin != Summary && slices.Contains(recent, m) {
			c.keep(m)
		}
	}
	if u := l.Usage.usage(); u.Input > 0 {
		c.Aside = append(c.Aside, &Request{Model: c.Next.Model, Usage: u})
	}
}

func (c *Conversation) addPi(l *piLine) {
	switch m := l.Message; m.Role {
	case "assistant":
		decode := func() wire.Message { return wire.Message{Role: wire.Assistant, Blocks: piBlocks(m.Content)} }
		if m.Usage.usage().Input == 0 && len(decode().Blocks) == 0 { // aborted before it began
			return
		}
		request := c.ask(l.Time, m.Model)
		request.ID, request.Usage, request.Reply = m.ResponseID, m.Usage.usage(), []*Message{c.add(Spoken, decode)}
	case "toolResult":
		c.add(Spoken, func() wire.Message {
			media := slices.DeleteFunc(piBlocks(m.Content), func(b wire.Block) bool { return b.Kind != wire.Media })
			result := wire.Block{Kind: wire.Result, CallID: m.CallID, IsError: m.IsError, Text: string(lax[loose](m.Content)), Parts: media}
			return wire.Message{Role: wire.User, Blocks: []wire.Block{result}}
		})
	case "user":
		c.add(Spoken, func() wire.Message { return wire.Message{Role: wire.User, Blocks: piBlocks(m.Content)} })
	case "bashExecution":
		if !m.Excluded {
			c.addText(Output, "Ran `"+m.Command+"`\n"+m.Output)
		}
	case "system":
		parts := []string{string(lax[loose](m.Content))}
		for _, section := range wire.Args(string(m.Sections)) {
			if section.Name == "project_context" {
				c.add(Instructions, said(wire.User, wire.Block{Name: "project context", Text: section.Value}))
			} else {
				parts = append(parts, section.Value)
			}
		}
		prompt := strings.TrimSpace(strings.Join(parts, "\n"))
		if c.Next.Prompt != nil { // a later one holds only what changed
			c.addText(Note, prompt)
			return
		}
		c.setPrompt(prompt)
		c.setTools(m.Tools)
	default:
		c.addText(Note, string(lax[loose](m.Content)))
	}
}

func piBlocks(content jsontext.Value) (blocks []wire.Block) {
	if content.Kind() == '"' {
		return spoken("", lax[string](content))
	}
	for _, p := range lax[[]struct {
		Type      string         `json:"type"`
		Text      string         `json:"text"`
		Thinking  string         `json:"thinking"`
		Signature string         `json:"thinkingSignature"`
		ID        string         `json:"id"`
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
		MIME      string         `json:"mimeType"`
	}](content) {
		switch {
		case p.Type == "toolCall":
			blocks = append(blocks, call(p.ID, p.Name, p.Arguments))
		case p.Type == "image":
			blocks = append(blocks, wire.Block{Kind: wire.Media, MIME: p.MIME})
		case cmp.Or(p.Thinking, p.Signature) != "":
			blocks = append(blocks, thinking(p.Thinking, p.Signature))
		case p.Text != "":
			blocks = append(blocks, wire.Block{Text: p.Text})
		}
	}
	return blocks
}
