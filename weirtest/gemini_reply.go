package weirtest

import (
	"cmp"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
)

type geminiResponse struct {
	Candidates []geminiCandidate `json:"candidates"`
	Usage      geminiUsage       `json:"usageMetadata"`
	Model      string            `json:"modelVersion"`
	ID         string            `json:"responseId"`
}

type geminiCandidate struct {
	Content geminiContent `json:"content"`
	Finish  string        `json:"finishReason,omitzero"`
	Index   int           `json:"index"`
}

type geminiUsage struct {
	Prompt     int `json:"promptTokenCount"`
	Cached     int `json:"cachedContentTokenCount,omitzero"`
	Candidates int `json:"candidatesTokenCount,omitzero"`
	Thoughts   int `json:"thoughtsTokenCount,omitzero"`
	Total      int `json:"totalTokenCount"`
}

type geminiFailure struct {
	Error geminiError `json:"error"`
}

type geminiError struct {
	Code    int            `json:"code"`
	Message string         `json:"message"`
	Status  string         `json:"status"`
	Details jsontext.Value `json:"details,omitzero"`
}

func (f *gemini) render(r *Request, a *answer) (any, []event) {
	u := r.Usage
	response := func(last bool, parts ...geminiPart) geminiResponse {
		candidate := geminiCandidate{Content: geminiContent{"model", parts}}
		usage := geminiUsage{Prompt: u.Prompt(), Total: u.Prompt()}
		if last {
			candidate.Finish = a.stop("STOP", "STOP", "MAX_TOKENS")
			usage = geminiUsage{u.Prompt(), u.CacheRead, u.Output - a.thinking, a.thinking, u.Prompt() + u.Output}
		}
		return geminiResponse{[]geminiCandidate{candidate}, usage, r.Model, a.id}
	}
	var (
		parts  []geminiPart
		frames [][]geminiPart
	)
	say := func(text string, thought bool) {
		if text != "" {
			parts = append(parts, geminiPart{Text: &text, Thought: thought})
		}
		for _, chunk := range chunks(text) {
			frames = append(frames, []geminiPart{{Text: &chunk, Thought: thought}})
		}
	}
	say(a.Thinking, true)
	say(a.Text, false)
	if len(a.Calls) > 0 {
		calls := make([]geminiPart, len(a.Calls))
		for i, call := range a.Calls {
			calls[i].Call = &geminiFunction{ID: call.ID, Name: call.Name, Args: jsontext.Value(call.Input)}
		}
		calls[0].Signature = binding{}.sign(a.id)
		parts, frames = append(parts, calls...), append(frames, calls)
	}
	events := make([]event, len(frames))
	for i, frame := range frames {
		events[i].data = response(i == len(frames)-1, frame...)
	}
	if f.array {
		return []geminiResponse{response(true, parts...)}, events
	}
	return response(true, parts...), events
}

func (*gemini) counted(tokens int) any {
	return struct {
		Tokens int `json:"totalTokens"`
	}{tokens}
}

func (*gemini) failure(e *Error) any {
	usual := map[int]string{
		http.StatusUnauthorized:       "UNAUTHENTICATED",
		http.StatusForbidden:          "PERMISSION_DENIED",
		http.StatusNotFound:           "NOT_FOUND",
		http.StatusTooManyRequests:    "RESOURCE_EXHAUSTED",
		http.StatusServiceUnavailable: "UNAVAILABLE",
		http.StatusGatewayTimeout:     "DEADLINE_EXCEEDED",
	}
	status := cmp.Or(e.Type, usual[e.status()], e.blame("INVALID_ARGUMENT", "INTERNAL"))
	return geminiFailure{geminiError{e.status(), e.message(), status, e.details()}}
}

func (f *gemini) interruption(e *Error, _ int) event { return event{data: f.failure(e)} }
