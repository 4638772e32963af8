package gateway

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/weir/weir/wire"
)

// Upstreams are the base URLs to forward to. An empty one is the provider's own.
type Upstreams struct{ Anthropic, OpenAI, Gemini string }

// Everywhere sends every dialect to one base URL.
func Everywhere(base string) Upstreams { return Upstreams{base, base, base} }

// chatGPT serves the Responses API to a ChatGPT login, with no version in its paths.
const chatGPT = "https://chatgpt.com/backend-api/codex"

func (up Upstreams) check() error {
	for _, base := range []string{up.Anthropic, up.OpenAI, up.Gemini} {
		u, err := url.Parse(base)
		if base != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
			// Not quoted, since it could hold a password.
			return errors.New("the upstream must be a URL that starts with http:// or https://")
		}
	}
	return nil
}

// dialectOf tells whose API a request is for: by its credentials, which must
// reach no other provider, and else by its path. sure is false for a guess.
func dialectOf(r *http.Request) (d *wire.Dialect, sure bool) {
	endpoint, known := wire.Route(r.URL.Path)
	switch h := r.Header; {
	case known:
		return endpoint.Dialect, true
	case h.Get("Anthropic-Version") != "" || h.Get("Anthropic-Beta") != "" || h.Get("X-Api-Key") != "" || strings.HasPrefix(r.UserAgent(), "claude-"):
		return wire.Anthropic, true
	case h.Get("X-Goog-Api-Key") != "" || r.URL.Query().Has("key") || strings.Contains(r.URL.Path, "/v1beta/"):
		return wire.Gemini, true
	case h.Get("Authorization") != "":
		return wire.Responses, false
	}
	return wire.Anthropic, false
}

// target returns where a request goes.
func (up Upstreams) target(r *http.Request) *url.URL {
	d, sure := dialectOf(r)
	// Anthropic and Google serve OpenAI's dialects too, and their keys show it.
	if key := r.Header.Get("Authorization"); up.OpenAI == "" && strings.HasPrefix(key, "Bearer sk-ant-") {
		d = wire.Anthropic
	} else if up.OpenAI == "" && strings.HasPrefix(r.URL.Path, "/v1beta/") {
		d = wire.Gemini
	}
	base, path := up.OpenAI, r.URL.EscapedPath()
	switch given := slices.DeleteFunc([]string{up.Anthropic, up.OpenAI, up.Gemini}, func(s string) bool { return s == "" }); {
	case !sure && len(given) == 1:
		base = given[0]
	case d == wire.Anthropic:
		base = up.Anthropic
	case d == wire.Gemini:
		base = up.Gemini
	case base == "" && r.Header.Get("Chatgpt-Account-Id") != "":
		base, path = chatGPT, strings.TrimPrefix(path, "/v1")
	}
	u, _ := url.Parse(cmp.Or(base, d.Origin())) // checked at the start
	u.RawPath = wire.JoinPath(u.EscapedPath(), path)
	u.Path, _ = url.PathUnescape(u.RawPath) // both parts were escaped
	u.RawQuery = strings.Trim(u.RawQuery+"&"+r.URL.RawQuery, "&")
	return u
}
