package logs

import (
	"bytes"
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
	// lastID and lastUsage are what skim last read: most lines repeat them.
	lastID    string
	lastUsage []byte
	// early holds, by their parent, results that were logged just before their call.
	early map[string][]func()
}

func readClaude(c *Conversation, f file) {
	r := claudeReader{
		Conversation: c, places: map[string]claudePlace{}, messages: map[string]*Message{},
		requests: map[string]*Request{}, shapes: map[string]jsontext.Value{}, early: map[string][]func(){},
	}
	r.subagent = !slices.ContainsFunc(f.records, func(at record) bool {
		l := lax[claudeLine](at.raw)
		return l.Message != nil && !l.Sidechain
	})
	for _, at := range f.records {
		if f.skim && len(c.Requests) > 0 {
			r.skim(at)
		} else if l := new(claudeLine); c.decode(at, at.raw, l) {
			r.inOrder(f, l, at)
		}
	}
}

func (c *claudeReader) inOrder(f file, l *claudeLine, r record) {
	if _, known := c.places[l.parent()]; l.Type == "user" && !known && f.comesSoon(r, `"uuid":`+string(l.Parent)) {
		c.early[l.parent()] = append(c.early[l.parent()], func() { c.line(l, r) })
		return
	}
	c.line(l, r)
	for _, read := range c.early[l.UUID] {
		read()
	}
	delete(c.early, l.UUID)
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
	if l.Sidechain && !c.subagent || l.ParentCall != "" {
		if l.Type == "assistant" {
			c.reply(l, r, true)
		}
		return
	}
	if c.messages[l.UUID] != nil && l.Type != "assistant" { // a resumed session can repeat lines
		return
	}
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
	if c.addRaw(Spoken, l.Message); l.UUID != "" && !bytes.Contains(l.Message, []byte(`"tool_use_id"`)) {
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

func (c *claudeReader) reply(l *claudeLine, r record, aside bool) {
	var m claudeResponse
	if !c.decode(r, l.Message, &m) {
		return
	}
	if request := c.bill(m, l.Time, aside); request != nil && !aside && c.messages[l.UUID] == nil {
		request.Reply = append(request.Reply, c.addRaw(Spoken, l.Message))
	}
}

// A claudeResponse is what each line of a response repeats, with the output so far.
type claudeResponse struct {
	ID    string `json:"id"`
	Model string `json:"model"`
	// Usage is read here, since wire's walk over it would double the time of totals.
	Usage struct {
		Input  int `json:"input_tokens"`
		Read   int `json:"cache_read_input_tokens"`
		Write  int `json:"cache_creation_input_tokens"`
		Output int `json:"output_tokens"`
		Writes struct {
			Long int `json:"ephemeral_1h_input_tokens"`
		} `json:"cache_creation"`
	} `json:"usage"`
}

// bill returns the request that a response answers, or nil if the client wrote it.
func (c *claudeReader) bill(m claudeResponse, at stamp, aside bool) *Request {
	request := c.requests[m.ID]
	switch {
	case m.Model == "<synthetic>":
		return nil
	case request != nil && m.ID != "":
	case aside:
		request = &Request{Time: time.Time(at), Model: m.Model}
		c.Aside = append(c.Aside, request)
	default:
		request = c.ask(at, m.Model)
	}
	request.ID, c.requests[m.ID] = m.ID, request
	u, output := m.Usage, max(m.Usage.Output, request.Usage.Output)
	if input := u.Input + u.Read + u.Write; input >= request.Usage.Input {
		request.Usage = wire.Usage{Input: input, CacheRead: u.Read, CacheWrite: u.Write, LongWrite: u.Writes.Long}
	}
	request.Usage.Output = output
	return request
}
