package weirtest

import (
	"cmp"
	"strconv"
)

type responsesResponse struct {
	ID         string               `json:"id"`
	Object     string               `json:"object"`
	Created    int64                `json:"created_at"`
	Model      string               `json:"model"`
	Status     string               `json:"status"`
	Error      *openaiError         `json:"error"`
	Incomplete *responsesIncomplete `json:"incomplete_details"`
	Output     []responsesItem      `json:"output"`
	Usage      *responsesUsage      `json:"usage"`
	Dropped    []responsesDrop      `json:"input_transformations,omitempty"`
}

type responsesIncomplete struct {
	Reason string `json:"reason"`
}

type responsesItem struct {
	ID        string          `json:"id"`
	Type      string          `json:"type"`
	Status    string          `json:"status,omitzero"`
	Role      Role            `json:"role,omitzero"`
	Content   []responsesPart `json:"content,omitzero"`
	Summary   []responsesPart `json:"summary,omitzero"`
	Encrypted string          `json:"encrypted_content,omitzero"`
	CallID    string          `json:"call_id,omitzero"`
	Name      string          `json:"name,omitzero"`
	Namespace string          `json:"namespace,omitzero"`
	Arguments *string         `json:"arguments,omitzero"`
	Input     *string         `json:"input,omitzero"`
}

type responsesPart struct {
	Type        string     `json:"type"`
	Text        string     `json:"text"`
	Annotations []struct{} `json:"annotations,omitzero"`
}

type responsesUsage struct {
	Input         int                 `json:"input_tokens"`
	InputDetails  openaiInputDetails  `json:"input_tokens_details"`
	Output        int                 `json:"output_tokens"`
	OutputDetails openaiOutputDetails `json:"output_tokens_details"`
	Total         int                 `json:"total_tokens"`
}

type responsesDrop struct {
	Type   string `json:"type"`
	ID     string `json:"id"`
	Action string `json:"action"`
	Reason string `json:"reason"`
}

type responsesEvent struct {
	Type         string             `json:"type"`
	Sequence     int                `json:"sequence_number"`
	Response     *responsesResponse `json:"response,omitzero"`
	OutputIndex  *int               `json:"output_index,omitzero"`
	Item         *responsesItem     `json:"item,omitzero"`
	ItemID       string             `json:"item_id,omitzero"`
	ContentIndex *int               `json:"content_index,omitzero"`
	SummaryIndex *int               `json:"summary_index,omitzero"`
	Part         *responsesPart     `json:"part,omitzero"`
	Delta        string             `json:"delta,omitzero"`
	Text         *string            `json:"text,omitzero"`
	Arguments    *string            `json:"arguments,omitzero"`
	Input        *string            `json:"input,omitzero"`
	Error        *openaiError       `json:"error,omitzero"`
	Code         *string            `json:"code,omitzero"`
	Message      string             `json:"message,omitzero"`
}

// A responsesStream numbers events as it collects them.
type responsesStream []event

func (s *responsesStream) emit(name string, ev responsesEvent) {
	ev.Type, ev.Sequence = "response."+name, len(*s)
	*s = append(*s, event{ev.Type, ev})
}

func (f *responses) render(r *Request, a *answer) (any, []event) {
	response := responsesResponse{ID: "resp_" + a.id, Object: "response", Created: a.created, Model: r.Model, Status: "in_progress"}
	var s responsesStream
	s.emit("created", responsesEvent{Response: new(response)})
	s.emit("in_progress", responsesEvent{Response: new(response)})

	u := r.Usage
	response.Output, response.Dropped = f.output(r, a), f.dropped
	response.Usage = &responsesUsage{u.Prompt(), openaiInputDetails{u.CacheRead, u.CacheWrite}, u.Output, openaiOutputDetails{a.thinking}, u.Prompt() + u.Output}
	response.Status = a.stop("completed", "completed", "incomplete")
	if a.Truncated {
		response.Incomplete = &responsesIncomplete{"max_output_tokens"}
	}
	for i, item := range response.Output {
		s.item(i, item)
	}
	s.emit(response.Status, responsesEvent{Response: &response})
	if f.stores() {
		f.hold(response)
	}
	return response, s
}

func (f *responses) output(r *Request, a *answer) []responsesItem {
	if f.compacting {
		return []responsesItem{{ID: "cmp_" + a.id, Type: "compaction", Encrypted: r.binding.sign("")}}
	}
	var items []responsesItem
	stem := a.id
	if a.Thinking != "" {
		stem += reasoned
		summary := []responsesPart{{Type: "summary_text", Text: a.Thinking}}
		items = append(items, responsesItem{ID: "rs_" + a.id, Type: "reasoning", Summary: summary, Encrypted: r.binding.sign("")})
	}
	if a.Text != "" {
		text := []responsesPart{{"output_text", a.Text, []struct{}{}}}
		items = append(items, responsesItem{ID: "msg_" + stem, Type: "message", Status: "completed", Role: Assistant, Content: text})
	}
	for i, call := range a.Calls {
		item := responsesItem{Status: "completed", CallID: call.ID, Name: call.Name, Namespace: call.Namespace}
		if stem := stem + strconv.Itoa(i); call.Custom {
			item.ID, item.Type, item.Input = "ctc_"+stem, "custom_tool_call", &call.Input
		} else {
			item.ID, item.Type, item.Arguments = "fc_"+stem, "function_call", &call.Input
		}
		items = append(items, item)
	}
	return items
}

// hold stores the conversation up to the end of response, reading the output as
// it would read the same items from a client.
func (f *responses) hold(response responsesResponse) {
	held := Request{Blocks: f.history}
	for i, item := range response.Output {
		raw, _ := encode(item)           // it holds only strings
		_, _ = f.readItem(&held, i, raw) // at worst a script's own id is too long
	}
	f.held.Add(response.ID, held.Blocks)
}

// item streams the index'th item of the output.
func (s *responsesStream) item(index int, item responsesItem) {
	start := item
	if start.Status != "" {
		start.Status = "in_progress"
	}
	s.emit("output_item.added", responsesEvent{OutputIndex: &index, Item: &start})
	at := responsesEvent{OutputIndex: &index, ItemID: item.ID}
	done := at
	switch item.Type {
	case "reasoning":
		start.Summary, start.Encrypted, at.SummaryIndex = []responsesPart{}, "", new(0)
		s.part("reasoning_summary_part", "reasoning_summary_text", item.Summary[0], at)
	case "message":
		start.Content, at.ContentIndex = []responsesPart{}, new(0)
		s.part("content_part", "output_text", item.Content[0], at)
	case "function_call":
		start.Arguments, done.Arguments = new(""), item.Arguments
		s.text("function_call_arguments", *item.Arguments, at, done)
	case "custom_tool_call":
		start.Input, done.Input = new(""), item.Input
		s.text("custom_tool_call_input", *item.Input, at, done)
	}
	s.emit("output_item.done", responsesEvent{OutputIndex: &index, Item: &item})
}

func (s *responsesStream) part(name, textName string, part responsesPart, at responsesEvent) {
	edge, done := at, at
	edge.Part, done.Text = &responsesPart{part.Type, "", part.Annotations}, &part.Text
	s.emit(name+".added", edge)
	s.text(textName, part.Text, at, done)
	edge.Part = &part
	s.emit(name+".done", edge)
}

func (s *responsesStream) text(name, text string, at, done responsesEvent) {
	for _, at.Delta = range chunks(text) {
		s.emit(name+".delta", at)
	}
	s.emit(name+".done", done)
}

// interruption gives the error both flat, as documented, and nested, which is
// the form on which the SDKs raise it.
func (*responses) interruption(e *Error, sent int) event {
	nested := e.openai()
	nested.Code = cmp.Or(nested.Code, &nested.Type)
	return event{"error", responsesEvent{Type: "error", Sequence: sent, Error: &nested, Code: nested.Code, Message: nested.Message}}
}
