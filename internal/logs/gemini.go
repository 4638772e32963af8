package logs

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/wire"
)

// geminiRecord is a message, a later version of one, or a change to the list of them.
type geminiRecord struct {
	ID       string         `json:"id"`
	Type     string         `json:"type"`
	Time     stamp          `json:"timestamp"`
	Model    string         `json:"model"`
	Content  jsontext.Value `json:"content"`
	Thoughts []struct {
		Subject     string `json:"subject"`
		Description string `json:"description"`
	} `json:"thoughts"`
	Tokens struct {
		Input    int `json:"input"`
		Output   int `json:"output"`
		Cached   int `json:"cached"`
		Thoughts int `json:"thoughts"`
	} `json:"tokens"`
	Calls []struct {
		ID     string         `json:"id"`
		Name   string         `json:"name"`
		Args   jsontext.Value `json:"args"`
		Result jsontext.Value `json:"result"`
		Status string         `json:"status"`
	} `json:"toolCalls"`

	RewindTo string `json:"$rewindTo"`
	Set      struct {
		Messages []*geminiRecord `json:"messages"`
	} `json:"$set"`
	Patch struct {
		Remove []string `json:"removeIds"`
	} `json:"$patch"`
}

// A geminiEntry is the latest version of a message, and what was made of it.
type geminiEntry struct {
	*geminiRecord
	request  *Request
	messages []*Message
}

type geminiReader struct {
	*Conversation
	entries map[string]*geminiEntry
	// live are those in the window.
	live []*geminiEntry
}

func readGemini(c *Conversation, f file) {
	g := geminiReader{Conversation: c, entries: map[string]*geminiEntry{}}
	each(c, f, func(m *geminiRecord, r record) {
		switch {
		case m.RewindTo != "":
			if i := slices.Index(g.live, g.entries[m.RewindTo]); i >= 0 {
				g.relist(Rewind, g.live[:i])
			}
		case m.Patch.Remove != nil:
			g.relist(Compaction, slices.DeleteFunc(g.live, func(e *geminiEntry) bool { return slices.Contains(m.Patch.Remove, e.ID) }))
		case m.Set.Messages != nil:
			g.replace(m.Set.Messages)
		case m.Type == "user" || m.Type == "gemini":
			g.put(m)
		case m.Type != "":
			c.passOver(r, m.Type, "info warning error")
		}
	})
}

func (c *geminiReader) relist(why string, live []*geminiEntry) {
	c.cut(why)
	c.live = live
	for _, e := range live {
		c.keep(e.messages...)
	}
}

// replace takes a new list of all the messages.
func (c *geminiReader) replace(records []*geminiRecord) {
	var live []*geminiEntry
	for _, m := range records {
		if m != nil && (m.Type == "user" || m.Type == "gemini") {
			live = append(live, c.put(m))
		}
	}
	if !slices.Equal(live, c.live) {
		c.relist(Compaction, live)
	}
}

func (c *geminiReader) put(m *geminiRecord) *geminiEntry {
	e := c.entries[m.ID]
	switch {
	case e != nil && m.ID != "":
	case m.Type == "user":
		origin := Spoken
		if strings.HasPrefix(string(lax[loose](m.Content)), "<state_snapshot>") {
			origin = Summary
		}
		e = &geminiEntry{}
		e.messages = []*Message{c.add(origin, e.typed)}
		c.live = append(c.live, e)
	default:
		e = &geminiEntry{request: c.ask(m.Time, m.Model)}
		e.messages = []*Message{c.add(Spoken, e.reply), c.add(Spoken, e.results)}
		e.request.ID, e.request.Reply, c.live = m.ID, e.messages[:1], append(c.live, e)
	}
	e.geminiRecord, c.entries[m.ID] = m, e
	if t := m.Tokens; e.request != nil && t.Input > 0 {
		e.request.Usage = wire.Usage{Input: t.Input, CacheRead: t.Cached, Output: t.Output + t.Thoughts}
	}
	return e
}

func geminiParts(parts jsontext.Value) []wire.Block {
	if parts.Kind() == '{' {
		parts = slices.Concat([]byte("["), parts, []byte("]"))
	}
	return wire.Gemini.Decode(slices.Concat([]byte(`{"parts":`), parts, []byte(`}`))).Blocks
}

// typed leaves out results, which new versions log both here and in their calls.
func (e *geminiEntry) typed() wire.Message {
	m := wire.Message{Role: wire.User}
	for _, b := range geminiParts(e.Content) {
		if b.Kind == wire.Text || b.Kind == wire.Media {
			m.Blocks = append(m.Blocks, wire.Block{Kind: b.Kind, Text: b.Text, MIME: b.MIME})
		}
	}
	return m
}

func (e *geminiEntry) reply() wire.Message {
	var thoughts strings.Builder
	for _, t := range e.Thoughts {
		thoughts.WriteString(t.Subject + ": " + t.Description + "\n")
	}
	m := wire.Message{Role: wire.Assistant, Blocks: spoken(thoughts.String(), string(lax[loose](e.Content)))}
	for _, c := range e.Calls {
		m.Blocks = append(m.Blocks, call(c.ID, c.Name, c.Args))
	}
	return m
}

func (e *geminiEntry) results() wire.Message {
	m := wire.Message{Role: wire.User}
	for _, c := range e.Calls {
		result := wire.Block{Kind: wire.Result, CallID: c.ID, IsError: c.Status == "error"}
		for _, b := range geminiParts(c.Result) {
			result.Text, result.IsError = result.Text+b.Text, result.IsError || b.IsError
		}
		m.Blocks = append(m.Blocks, result)
	}
	return m
}
