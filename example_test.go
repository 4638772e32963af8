package weir_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/store"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

// Any SDK that takes an HTTP client can be given this one.
func ExampleNewTransport() {
	provider := httptest.NewServer(&weirtest.Provider{}) // stands in for the real API
	defer provider.Close()
	dir, _ := os.MkdirTemp("", "weir")
	defer os.RemoveAll(dir)

	transport, err := weir.NewTransport(nil, weir.Options{
		Store:     store.Folder(dir),
		OnRequest: func(a weir.Account) { fmt.Println(a.Model, "used", a.Usage.Input, "tokens") },
	})
	if err != nil {
		panic(err)
	}
	client := &http.Client{Transport: transport}

	request, _ := http.NewRequest(http.MethodPost, provider.URL+"/v1/chat/completions",
		strings.NewReader(`{"model": "gpt-6-luna", "messages": [{"role": "user", "content": "Hello"}]}`))
	request.Header.Set("Authorization", "Bearer dummy")
	response, err := client.Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	// Output: gpt-6-luna used 5 tokens
}

// An agent's loop: append, send the view, report the usage.
func ExampleConversation() {
	provider := httptest.NewServer(&weirtest.Provider{Script: func(*weirtest.Request) weirtest.Reply {
		return weirtest.Reply{Calls: []weirtest.Call{{Name: "next_page"}}}
	}})
	defer provider.Close()
	dir, _ := os.MkdirTemp("", "weir")
	defer os.RemoveAll(dir)
	log.SetOutput(io.Discard) // where cuts are noted by default

	ctx, dialect := context.Background(), wire.Anthropic
	request := wire.Request{Model: "claude-opus-5-5", Tools: []wire.Tool{{Name: "next_page", Schema: []byte(`{"type":"object"}`)}}}
	c, err := weir.Open(weir.Options{Store: store.Folder(dir)}, dialect, request)
	must(err)
	must(c.Append(ctx, wire.Say(wire.User, "Read the book to its end.")))

	largest := 0
	for range 100 {
		view, err := c.View(ctx)
		must(err)
		post, err := dialect.Post(ctx, provider.URL, "dummy", request, view.Body)
		must(err)
		response, err := http.DefaultClient.Do(post)
		must(err)
		body, err := io.ReadAll(response.Body)
		must(err)
		response.Body.Close()
		must(c.Report(ctx, view, dialect.Usage(body)))
		largest = max(largest, dialect.Usage(body).Input)

		reply := dialect.Reply(body)[0]
		page := wire.Answer(reply.Blocks[0], strings.Repeat("word ", 2000))
		must(c.Append(ctx, reply, wire.Message{Role: wire.User, Blocks: []wire.Block{page}}))
	}
	fmt.Println("200,000 tokens read; every request under 40,000:", largest < 40_000)
	// Output: 200,000 tokens read; every request under 40,000: true
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
