package wrap

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// Upstream holds the base URLs that the user had configured, each "" if none.
// A request that reaches the gateway with the path P belongs at the URL plus P.
//
// P has the usual version segment unless the user's own URL lacked it: for
// https://host/api/paas/v4 the program asks for /chat/completions.
type Upstream struct {
	Anthropic, OpenAI, Gemini string
}

// An api is a family of endpoints, as one client addresses it.
type api struct {
	upstream *string
	// version is what the client expects at the end of the provider's base URL,
	// because it doesn't add that to its paths itself.
	version string
}

// redirect makes base the upstream of a, and returns the URL that the client
// should use in its place. An empty base stands for the provider's own.
func (l *Launch) redirect(a api, base string) string {
	root, versioned := strings.CutSuffix(strings.TrimRight(base, "/"), a.version)
	*a.upstream = root
	if versioned || base == "" {
		return l.gateway.URL + a.version
	}
	return l.gateway.URL
}

// A provider is one of the several that an agent such as opencode can talk to.
type provider struct {
	name string
	api  api
	base string
}

// redirectProviders returns new base URLs by provider name. The gateway has one
// upstream for each API, so providers compete for it: the selected one wins,
// then one with a URL of the user's own, then the first by name. The losers are
// left as they are, since their keys must not go to the winner's server.
func (l *Launch) redirectProviders(providers []provider, selected string) map[string]string {
	rank := func(p provider) int {
		return slices.Index([]bool{p.name == selected, p.base != "", true}, true)
	}
	slices.SortFunc(providers, func(a, b provider) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a.name, b.name))
	})
	urls, taken := map[string]string{}, map[*string]string{}
	for _, p := range providers {
		if base, ok := taken[p.api.upstream]; p.api.upstream != nil && (!ok || base == p.base) {
			taken[p.api.upstream] = p.base
			urls[p.name] = l.redirect(p.api, p.base)
		}
	}
	return urls
}

// outerVar describes a wrap to any wrap that is started inside it.
const outerVar = "WEIR_OUTER_WRAP"

type outerWrap struct {
	URL      string
	Upstream Upstream
}

// settleUpstream checks the URLs that a recipe found. One that names an outer
// wrap's gateway gives way to that gateway's own upstream, so that no
// conversation is cut, stored and counted twice.
func (l *Launch) settleUpstream() error {
	var outer outerWrap
	_ = json.Unmarshal([]byte(l.getenv(outerVar)), &outer) // unset outside a wrap
	for base, beyond := range map[*string]string{
		&l.Upstream.Anthropic: outer.Upstream.Anthropic,
		&l.Upstream.OpenAI:    outer.Upstream.OpenAI,
		&l.Upstream.Gemini:    outer.Upstream.Gemini,
	} {
		if *base == "" {
			continue
		}
		if u, err := url.Parse(*base); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			// The URL may hold a password, so it is not repeated.
			return errors.New("the base URL that the program is set to use is not an http:// or https:// URL; correct it or unset it")
		}
		if *base == outer.URL {
			*base = beyond
		}
	}
	return nil
}
