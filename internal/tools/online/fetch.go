package online

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html/charset"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/wire"
)

//go:embed fetch.md
var fetchDescription string

const (
	largestPage = 5 << 20
	// patience includes the time that the user takes over a question.
	patience = 2 * time.Minute
)

// Fetch returns the tool that reads a page as Markdown.
func (g *Guard) Fetch() agent.Tool {
	type input struct {
		URL string `json:"url"`
	}
	tool := agent.NewTool("fetch", fetchDescription, func(ctx context.Context, in input) (agent.Result, error) {
		var a asker
		defer a.during(ctx)()
		if !strings.Contains(in.URL, "://") {
			in.URL = "https://" + in.URL
		}
		header := http.Header{"Accept": {"text/markdown, text/html, */*;q=0.5"}}
		page, err := get(ctx, &http.Client{Transport: g.transport(a.ask)}, in.URL, header)
		if err != nil {
			return agent.Result{}, err
		}
		return page.result()
	})
	tool.ReadOnly = true
	return tool
}

type page struct {
	url, kind string
	body      []byte
}

func get(ctx context.Context, client *http.Client, url string, header http.Header) (page, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return page{}, err
	}
	request.Header = header
	header.Set("User-Agent", "weir")
	response, err := client.Do(request)
	if err != nil {
		return page{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestPage+1))
	switch {
	case response.StatusCode/100 != 2:
		err = fmt.Errorf("the server answered %s: %.300s", response.Status, bytes.TrimSpace(body))
	case len(body) > largestPage:
		err = fmt.Errorf("the page is above the limit of %d MB", largestPage>>20)
	}
	return page{response.Request.URL.String(), response.Header.Get("Content-Type"), body}, err
}

func (p page) result() (agent.Result, error) {
	sniffed := http.DetectContentType(p.body)
	if slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, sniffed) {
		return picture(p.url, sniffed, p.body), nil
	}
	if !strings.HasPrefix(sniffed, "text/") {
		return agent.Result{}, fmt.Errorf("%s is %s, which is neither text nor an image", p.url, sniffed)
	}
	isHTML := strings.Contains(p.kind, "html")
	// With no charset named, only HTML has a default other than UTF-8.
	encoding, _, certain := charset.DetermineEncoding(p.body, p.kind)
	text := p.body
	if certain || isHTML && bytes.Contains(bytes.ToLower(p.body[:min(len(p.body), 1024)]), []byte("charset")) {
		text, _ = encoding.NewDecoder().Bytes(p.body) // decoders replace what they can't read
	}
	if !isHTML {
		return agent.Result{Text: string(text)}, nil
	}
	md, err := markdown(string(text), p.url)
	return agent.Result{Text: md}, err
}

func markdown(html, url string) (string, error) {
	c := converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin()))
	return c.ConvertString(html, converter.WithDomain(url))
}

func picture(text, mime string, data []byte) agent.Result {
	return agent.Result{Text: text, Images: []wire.Block{wire.Attach(mime, data)}}
}
