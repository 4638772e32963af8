package wrap

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed pi.ts
var piExtension []byte

func pi() agent {
	return agent{
		name:    "pi",
		npm:     "@earendil-works/pi-coding-agent",
		direct:  "auth config install list mcp remove uninstall update",
		prepare: preparePi,
		setup: func(g Gateway) string {
			return fmt.Sprintf("Merge this into ~/.pi/agent/models.json:\n\n%s\n", encode(piModels{map[string]piProvider{
				"anthropic": {BaseURL: g.URL},
				"openai":    {BaseURL: g.URL + "/v1"},
				"google":    {BaseURL: g.URL + "/v1beta"},
			}})) + piMCP(g).setup("~/.pi/agent/mcp.json")
		},
	}
}

// piMCP declares the tools to the model, which by default would have to search for them.
func piMCP(g Gateway) mcpConfig { return g.mcpConfig(mcpServer{Exposure: "direct"}) }

type piModels struct {
	Providers map[string]piProvider `json:"providers"`
}

// A piProvider also describes a model, which may differ from its provider.
type piProvider struct {
	BaseURL string       `json:"baseUrl"`
	API     string       `json:"api,omitempty"`
	Models  []piProvider `json:"models,omitempty"`
}

// preparePi loads an extension, as pi takes a base URL from no flag or variable.
// pi asks before no read, so there is nothing to grant.
func preparePi(l *Launch) error {
	if l.gateway.MCP != nil && l.has("--no-mcp") {
		return errors.New("--no-mcp would turn off Weir's MCP server; drop it, or use --recall files")
	}
	dir := l.abs(cmp.Or(l.lastFlag("--agent-dir"), l.getenv("PI_CODING_AGENT_DIR"), l.home(".pi", "agent")))
	builtin := map[string]string{"anthropic": "anthropic-messages", "openai": "openai-responses", "google": "google-generative-ai"}
	models := piModels{map[string]piProvider{"anthropic": {}, "openai": {}, "google": {}}}
	var settings struct {
		Provider string `json:"defaultProvider"`
	}
	if err := errors.Join(
		load(decodeJSONC, &models, filepath.Join(dir, "models.json")),
		load(decodeJSONC, &settings, filepath.Join(dir, "settings.json")),
	); err != nil {
		return err
	}
	apis := map[string]api{
		"anthropic-messages":   {&l.Upstream.Anthropic, ""},
		"openai-responses":     {&l.Upstream.OpenAI, "/v1"},
		"openai-completions":   {&l.Upstream.OpenAI, "/v1"},
		"google-generative-ai": {&l.Upstream.Gemini, "/v1beta"},
	}
	var providers []provider
	for name, p := range models.Providers {
		kind := cmp.Or(p.API, builtin[name])
		// The new URL applies to all of a provider's models, so they must agree.
		mixed := slices.ContainsFunc(p.Models, func(m piProvider) bool {
			return cmp.Or(m.BaseURL, p.BaseURL) != p.BaseURL || apis[cmp.Or(m.API, kind)] != apis[kind]
		})
		if !mixed && (p.BaseURL != "" || builtin[name] != "") {
			providers = append(providers, provider{name, apis[kind], p.BaseURL})
		}
	}
	if prefix, _, ok := strings.Cut(l.lastFlag("--model"), "/"); ok {
		settings.Provider = prefix
	}
	urls := l.redirectProviders(providers, cmp.Or(l.lastFlag("--provider"), settings.Provider))
	l.setenv(vars{"WEIR_PI_URLS": string(encode(urls)), "WEIR_PI_MCP": string(encode(piMCP(l.gateway).Servers))})

	// Loaded first, it yields to any extension of the user's that sets a URL.
	path, err := l.writeTemp("weir.ts", piExtension)
	l.Args = slices.Insert(l.Args, 0, "--extension", path)
	return err
}
