package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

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
	files := slices.Concat(a.Files, a.Skills)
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
