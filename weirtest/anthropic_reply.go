package weirtest

import (
	"cmp"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
)

type anthropicMessage struct {
	ID           string           `json:"id"`
	Type         string           `json:"type"`
	Role         Role             `json:"role"`
	Model        string           `json:"model"`
	Content      []anthropicBlock `json:"content"`
	StopReason   *string          `json:"stop_reason"`
	StopSequence *string          `json:"stop_sequence"`
	Usage        anthropicUsage   `json:"usage"`
	Dropped      []anthropicDrop  `json:"input_transformations,omitempty"`
}

// An anthropicBlock is a block of a reply, or a delta to one or to the message.
type anthropicBlock struct {
	Type        string         `json:"type,omitzero"`
	Text        *string        `json:"text,omitzero"`
	Thinking    *string        `json:"thinking,omitzero"`
	Signature   *string        `json:"signature,omitzero"`
	Data        string         `json:"data,omitzero"`
	ID          string         `json:"id,omitzero"`
	Name        string         `json:"name,omitzero"`
	Input       jsontext.Value `json:"input,omitzero"`
	PartialJSON string         `json:"partial_json,omitzero"`
	StopReason  *string        `json:"stop_reason,omitzero"`
}

type anthropicUsage struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Lifetimes  struct {
		Short int `json:"ephemeral_5m_input_tokens"`
		Long  int `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	Output int `json:"output_tokens"`
}

type anthropicDrop struct {
	Type   string `json:"type"`
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

type anthropicEvent struct {
	Type    string            `json:"type"`
	Message *anthropicMessage `json:"message,omitzero"`
	Index   *int              `json:"index,omitzero"`
	Block   *anthropicBlock   `json:"content_block,omitzero"`
	Delta   *anthropicBlock   `json:"delta,omitzero"`
	Usage   *anthropicUsage   `json:"usage,omitzero"`
	Error   *anthropicError   `json:"error,omitzero"`
}

type anthropicError struct {
	Type    string         `json:"type"`
	Message string         `json:"message"`
	Details jsontext.Value `json:"details,omitzero"`
}

func (f *anthropic) render(r *Request, a *answer) (any, []event) {
	u := r.Usage
	usage := anthropicUsage{Input: u.Input, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Output: 1}
	usage.Lifetimes.Short, usage.Lifetimes.Long = u.CacheWrite-u.CacheWrite1h, u.CacheWrite1h
	message := anthropicMessage{ID: "msg_" + a.id, Type: "message", Role: Assistant, Model: r.Model, Usage: usage, Dropped: f.dropped}

	var events []event
	emit := func(ev anthropicEvent) { events = append(events, event{ev.Type, ev}) }
	emit(anthropicEvent{Type: "message_start", Message: new(message)})
	emit(anthropicEvent{Type: "ping"})
	message.Content = f.replyBlocks(r, a)
	for i, block := range message.Content {
		start, deltas := block.split()
		emit(anthropicEvent{Type: "content_block_start", Index: &i, Block: &start})
		for _, delta := range deltas {
			emit(anthropicEvent{Type: "content_block_delta", Index: &i, Delta: &delta})
		}
		emit(anthropicEvent{Type: "content_block_stop", Index: &i})
	}
	message.StopReason, message.Usage.Output = new(a.stop("end_turn", "tool_use", "max_tokens")), u.Output
	emit(anthropicEvent{Type: "message_delta", Delta: &anthropicBlock{StopReason: message.StopReason}, Usage: &message.Usage})
	emit(anthropicEvent{Type: "message_stop"})
	return message, events
}

func (f *anthropic) replyBlocks(r *Request, a *answer) []anthropicBlock {
	var blocks []anthropicBlock
	if a.Redacted {
		blocks = append(blocks, anthropicBlock{Type: "redacted_thinking", Data: r.binding.sign("")})
	} else if a.Thinking != "" || (f.noBinding && f.thinks()) {
		shown := a.Thinking
		if f.body.Thinking.Display == "omitted" {
			shown = ""
		}
		blocks = append(blocks, anthropicBlock{Type: "thinking", Thinking: &shown, Signature: new(r.binding.sign(shown))})
	}
	if a.Text != "" {
		blocks = append(blocks, anthropicBlock{Type: "text", Text: &a.Text})
	}
	for _, call := range a.Calls {
		blocks = append(blocks, anthropicBlock{Type: "tool_use", ID: call.ID, Name: call.Name, Input: jsontext.Value(call.Input)})
	}
	return blocks
}

// split returns b as a stream opens it, and the deltas that complete it.
func (b anthropicBlock) split() (start anthropicBlock, deltas []anthropicBlock) {
	start = b
	switch b.Type {
	case "text":
		start.Text = new("")
		for _, chunk := range chunks(*b.Text) {
			deltas = append(deltas, anthropicBlock{Type: "text_delta", Text: &chunk})
		}
	case "thinking":
		start.Thinking, start.Signature = new(""), new("")
		for _, chunk := range chunks(*b.Thinking) {
			deltas = append(deltas, anthropicBlock{Type: "thinking_delta", Thinking: &chunk})
		}
		deltas = append(deltas, anthropicBlock{Type: "signature_delta", Signature: b.Signature})
	case "tool_use":
		start.Input = jsontext.Value("{}")
		for _, chunk := range chunks(string(b.Input)) {
			deltas = append(deltas, anthropicBlock{Type: "input_json_delta", PartialJSON: chunk})
		}
	}
	return start, deltas
}

func (*anthropic) counted(tokens int) any {
	return struct {
		Tokens int `json:"input_tokens"`
	}{tokens}
}

func (*anthropic) failure(e *Error) any {
	usual := map[int]string{
		http.StatusUnauthorized:          "authentication_error",
		http.StatusPaymentRequired:       "billing_error",
		http.StatusForbidden:             "permission_error",
		http.StatusNotFound:              "not_found_error",
		http.StatusRequestEntityTooLarge: "request_too_large",
		http.StatusTooManyRequests:       "rate_limit_error",
		http.StatusGatewayTimeout:        "timeout_error",
		529:                              "overloaded_error",
	}
	typ := cmp.Or(e.Type, usual[e.status()], e.blame("invalid_request_error", "api_error"))
	return anthropicEvent{Type: "error", Error: &anthropicError{typ, e.message(), e.details()}}
}

func (f *anthropic) interruption(e *Error, _ int) event { return event{"error", f.failure(e)} }
