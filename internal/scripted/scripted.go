// Package scripted is a plain agent client for demos, tests and benchmarks.
// Like a real one, it resends its whole history with every request.
package scripted

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/weir/weir/wire"
)

// A Client is one conversation.
type Client struct {
	// HTTP defaults to [http.DefaultClient].
	HTTP    *http.Client
	URL     string
	Dialect *wire.Dialect
	Request wire.Request
	Header  http.Header
	// History is what it sends after the system prompt.
	History [][]byte
}

// A Refusal is any status but 200.
type Refusal struct {
	Status int
	Body   string
}

func (r *Refusal) Error() string { return fmt.Sprintf("status %d: %s", r.Status, r.Body) }

// Fork returns a client with a copy of the history.
func (c *Client) Fork() *Client {
	fork := *c
	fork.History = slices.Clone(c.History)
	return &fork
}

// Add appends messages to the history.
func (c *Client) Add(messages ...wire.Message) {
	for _, m := range messages {
		c.History = append(c.History, c.Dialect.Encode(m)...)
	}
}

// Body returns the next request's body.
func (c *Client) Body() ([]byte, error) {
	body, err := c.Dialect.NewBody(c.Request)
	if err != nil {
		return nil, err
	}
	return body.Append(nil, slices.Concat(body.Messages, c.History)), nil
}

// Post sends a body with a dummy key.
func (c *Client) Post(ctx context.Context, body []byte) (*http.Response, error) {
	request, err := c.Dialect.Post(ctx, c.URL, "dummy", c.Request, body)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, c.Header)
	return cmp.Or(c.HTTP, http.DefaultClient).Do(request)
}

// Ask sends the history, adds the reply to it, and returns the reply's calls.
func (c *Client) Ask(ctx context.Context) (calls []wire.Block, u wire.Usage, err error) {
	body, err := c.Body()
	if err != nil {
		return nil, u, err
	}
	response, err := c.Post(ctx, body)
	if err != nil {
		return nil, u, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return nil, u, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, u, &Refusal{response.StatusCode, string(body)}
	}
	for _, m := range c.Dialect.Reply(body) {
		c.Add(m)
		for _, b := range m.Blocks {
			if b.Kind == wire.Call {
				calls = append(calls, b)
			}
		}
	}
	return calls, c.Dialect.Usage(body), nil
}

// Answer adds the result that tool gives for each call.
func (c *Client) Answer(calls []wire.Block, tool func(call wire.Block) string) {
	m := wire.Message{Role: wire.User}
	for _, call := range calls {
		m.Blocks = append(m.Blocks, wire.Answer(call, tool(call)))
	}
	c.Add(m)
}
