package wire

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
)

// Action is what an endpoint does with a history.
type Action uint8

// The actions.
const (
	Generate Action = iota
	Count
	Compact
)

// An Endpoint is a path that takes a history.
type Endpoint struct {
	Dialect *Dialect
	Action  Action
	Model   string // where the path names it
}

// Route recognises an endpoint by the end of its path, whatever the prefix.
func Route(path string) (Endpoint, bool) {
	for _, r := range []struct {
		suffix string
		Endpoint
	}{
		{"/messages", Endpoint{Dialect: Anthropic}},
		{"/messages/count_tokens", Endpoint{Dialect: Anthropic, Action: Count}},
		{"/responses", Endpoint{Dialect: Responses}},
		{"/responses/input_tokens", Endpoint{Dialect: Responses, Action: Count}},
		{"/responses/compact", Endpoint{Dialect: Responses, Action: Compact}},
		{"/chat/completions", Endpoint{Dialect: Chat}},
		{":generateContent", Endpoint{Dialect: Gemini}},
		{":streamGenerateContent", Endpoint{Dialect: Gemini}},
		{":countTokens", Endpoint{Dialect: Gemini, Action: Count}},
	} {
		if rest, ok := strings.CutSuffix(path, r.suffix); ok && !strings.Contains(rest, "/threads/") {
			if r.Dialect == Gemini {
				r.Model = rest[strings.LastIndexByte(rest, '/')+1:]
			}
			return r.Endpoint, true
		}
	}
	return Endpoint{}, false
}

// Origin returns the address of the dialect's own provider.
func (d *Dialect) Origin() string {
	switch d {
	case Anthropic:
		return "https://api.anthropic.com"
	case Gemini:
		return "https://generativelanguage.googleapis.com"
	}
	return "https://api.openai.com"
}

// JoinPath returns path under base. Some SDKs' base URLs end with the API's
// version and some don't, so one that both have is given once.
func JoinPath(base, path string) string {
	base = strings.TrimRight(base, "/")
	for _, version := range []string{"/v1", "/v1beta"} {
		if strings.HasPrefix(path, version+"/") {
			base = strings.TrimSuffix(base, version)
		}
	}
	return base + path
}

// Post returns the HTTP request that sends body for r. An empty base means the
// dialect's own provider.
func (d *Dialect) Post(ctx context.Context, base, key string, r Request, body []byte) (*http.Request, error) {
	path, header := "/v1/chat/completions", http.Header{"Authorization": {"Bearer " + key}}
	switch d {
	case Anthropic:
		path, header = "/v1/messages", http.Header{"X-Api-Key": {key}, "Anthropic-Version": {"2023-06-01"}}
	case Responses:
		path = "/v1/responses"
	case Gemini:
		method := ":generateContent"
		if r.Stream {
			method = ":streamGenerateContent?alt=sse"
		}
		path, header = "/v1beta/models/"+url.PathEscape(r.Model)+method, http.Header{"X-Goog-Api-Key": {key}}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, JoinPath(cmp.Or(base, d.Origin()), path), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	header.Set("Content-Type", "application/json")
	return request, nil
}
