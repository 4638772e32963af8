package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/wire"
)

// A Model is one that can be asked.
type Model struct {
	Dialect *wire.Dialect
	Name    string
	// BaseURL defaults to the dialect's own provider.
	BaseURL string
	Key     string
	// MaxTokens limits a reply. Zero leaves it to the dialect.
	MaxTokens int
	// HTTP defaults to a client that follows no redirect, which would take the key along.
	HTTP  *http.Client
	Retry Retry
}

type provider struct {
	name    string
	dialect *wire.Dialect
	model   string
	keys    []string
	baseURL string
}

func providers() []provider {
	return []provider{
		{"anthropic", wire.Anthropic, "claude-opus-5-5", []string{"ANTHROPIC_API_KEY"}, "ANTHROPIC_BASE_URL"},
		{"openai", wire.Responses, "gpt-6.2-sol", []string{"OPENAI_API_KEY"}, "OPENAI_BASE_URL"},
		{"openai-chat", wire.Chat, "", []string{"OPENAI_API_KEY"}, "OPENAI_BASE_URL"},
		{"gemini", wire.Gemini, "gemini-4-neon", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, "GOOGLE_GEMINI_BASE_URL"},
	}
}

// ErrNoModel means that no model was named, and no provider's key is set.
var ErrNoModel = errors.New("no model is named and no provider's key is set")

// FindModel returns the model that spec names as PROVIDER/NAME, where PROVIDER
// is anthropic, openai, openai-chat or gemini. An empty spec takes the first
// provider with a key. Keys and base URLs come from the usual variables; a base
// URL needs no key, since a local server has none.
func FindModel(spec, baseURL string, getenv func(string) string) (Model, error) {
	key := func(p provider) (key string) {
		for _, variable := range p.keys {
			key = cmp.Or(key, strings.TrimSpace(getenv(variable)))
		}
		return key
	}
	all := providers()
	named, name, _ := strings.Cut(spec, "/")
	i := slices.IndexFunc(all, func(p provider) bool { return strings.EqualFold(p.name, named) || spec == "" && key(p) != "" })
	switch {
	case i < 0 && spec == "":
		return Model{}, ErrNoModel
	case i < 0 || cmp.Or(name, all[i].model) == "":
		return Model{}, fmt.Errorf("%q is not PROVIDER/NAME, where PROVIDER is anthropic, openai, openai-chat or gemini", spec)
	}
	p := all[i]
	m := Model{Dialect: p.dialect, Name: cmp.Or(name, p.model), BaseURL: cmp.Or(baseURL, getenv(p.baseURL)), Key: key(p)}
	switch u, err := url.Parse(m.BaseURL); {
	case m.BaseURL == "" && m.Key == "":
		return m, fmt.Errorf("%s needs a key in %s, or a base URL for a server that takes none", m, p.keys[0])
	case m.BaseURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https"):
		return m, errors.New("the base URL must start with http:// or https://")
	}
	return m, nil
}

// String returns the model's PROVIDER/NAME.
func (m Model) String() string {
	for _, p := range providers() {
		if p.dialect == m.Dialect {
			return p.name + "/" + m.Name
		}
	}
	return m.Name
}

var noRedirects = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// stall is how long a provider may send nothing. A local model can take minutes over a prompt.
const stall = 10 * time.Minute

// Ask sends a streaming request's body, with retries, and gives emit the reply
// as it arrives. A provider's refusal is a [*wire.Error].
func (m Model) Ask(ctx context.Context, body []byte, emit func(Event)) (wire.Reply, error) {
	for attempt := 1; ; attempt++ {
		reply, err := m.try(ctx, body, emit)
		wait, again := m.Retry.after(attempt, err)
		if !again || ctx.Err() != nil {
			return reply, err
		}
		emit(Event{Type: Retrying, Text: err.Error(), Wait: wait.Seconds(), wasted: reply.Usage})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return wire.Reply{}, ctx.Err()
		}
	}
}

func (m Model) try(ctx context.Context, body []byte, emit func(Event)) (wire.Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stall, func() { cancel(fmt.Errorf("the provider sent nothing for %v", stall)) })
	defer watchdog.Stop()
	request, err := m.Dialect.Post(ctx, m.BaseURL, cmp.Or(m.Key, "none"), wire.Request{Model: m.Name, Stream: true}, body)
	if err != nil {
		return wire.Reply{}, err
	}
	response, err := cmp.Or(m.HTTP, noRedirects).Do(request)
	if err != nil {
		return wire.Reply{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16)) // the status says enough without it
		return wire.Reply{}, wire.ReadError(response.StatusCode, response.Header, text)
	}
	return m.Dialect.ReadStream(response.Body, func(d wire.Delta) {
		watchdog.Reset(stall)
		emit(Event{Type: [...]EventType{wire.Text: Text, wire.Thinking: Thinking, wire.Call: Preparing}[d.Kind], Text: d.Text})
	})
}
