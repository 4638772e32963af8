package online

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/wire"
)

//go:embed search.md
var searchDescription string

type hits struct {
	Results []struct {
		Title       string `json:"title"`
		URL         string `json:"url"`
		Content     string `json:"content"`
		Description string `json:"description"`
	} `json:"results"`
}

// Search returns the tool that asks a SearXNG or Brave endpoint. The user named
// it, so it may be private. Only Brave's path is given the key.
func Search(endpoint, braveKey string) agent.Tool {
	type input struct {
		Query string `json:"query"`
	}
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	tool := agent.NewTool("search", searchDescription, func(ctx context.Context, in input) (agent.Result, error) {
		u, err := url.Parse(endpoint)
		if err != nil || u.Host == "" {
			return agent.Result{}, errors.New("searching is not set up: the user can give --search the URL of a SearXNG or Brave endpoint")
		}
		query, header := u.Query(), http.Header{"Accept": {"application/json"}}
		if query.Set("q", in.Query); strings.HasSuffix(u.Path, "/res/v1/web/search") {
			header.Set("X-Subscription-Token", braveKey)
		} else {
			query.Set("format", "json")
			u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/search") + "/search"
		}
		u.RawQuery = query.Encode()
		page, err := get(ctx, client, u.String(), header)
		if failed := (*url.Error)(nil); errors.As(err, &failed) {
			err = failed.Err // the URL could hold a token
		}
		if err != nil {
			return agent.Result{}, err
		}
		return listHits(page.body)
	})
	tool.ReadOnly = true
	return tool
}

func listHits(body []byte) (agent.Result, error) {
	var found struct {
		hits
		Web hits `json:"web"`
	}
	if err := json.Unmarshal(body, &found, wire.Lenient); err != nil {
		return agent.Result{}, errors.New("the endpoint's answer is not JSON; a SearXNG must list json among its formats")
	}
	var b strings.Builder
	for i, r := range append(found.Results, found.Web.Results...) {
		if i < 10 {
			fmt.Fprintf(&b, "%d. %s\n%s\n%.400s\n\n", i+1, r.Title, r.URL, cmp.Or(r.Content, r.Description))
		}
	}
	return agent.Result{Text: cmp.Or(strings.TrimSpace(b.String()), "Nothing was found.")}, nil
}
