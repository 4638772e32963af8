package about

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/wire"
)

// An Endpoint embeds text.
type Endpoint struct {
	url        *url.URL
	model, key string
}

// NewEndpoint takes a server's address, with or without /v1 or /v1/embeddings. model and key may be "".
func NewEndpoint(base, model, key string) (Endpoint, error) {
	u, err := url.Parse(base)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Endpoint{}, fmt.Errorf("%q is not a URL such as http://127.0.0.1:8080", base)
	}
	if u.Path = strings.TrimSuffix(u.Path, "/"); u.Path == "" {
		u.Path = "/v1"
	}
	u.Path = strings.TrimSuffix(u.Path, "/embeddings") + "/embeddings"
	return Endpoint{u, model, key}, nil
}

// embed returns a vector of length 1 for each text.
func (e Endpoint) embed(ctx context.Context, texts []string) ([][]float32, error) {
	body, err := e.post(ctx, texts)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Data []struct {
			Index     int       `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
	}
	vectors := make([][]float32, len(texts))
	ok := json.Unmarshal(body, &answer) == nil && len(answer.Data) == len(texts)
	for _, d := range answer.Data {
		if ok = ok && d.Index >= 0 && d.Index < len(texts) && vectors[d.Index] == nil && len(d.Embedding) > 0; ok {
			vectors[d.Index] = unit(d.Embedding)
		}
	}
	if !ok {
		return nil, fmt.Errorf("%s didn't answer with a vector for each text: %s", e.url.Redacted(), term.Line(string(body), 200))
	}
	return vectors, nil
}

func (e Endpoint) post(ctx context.Context, texts []string) ([]byte, error) {
	body, err := json.Marshal(struct {
		Model string   `json:"model,omitzero"`
		Input []string `json:"input"`
	}{e.model, texts}, wire.Lenient)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	client := http.Client{
		Timeout: 5 * time.Minute,
		// The text goes only where the user said.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("the embeddings endpoint can't be reached: %w", err)
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, 64<<20)); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s: %s", e.url.Redacted(), response.Status, term.Line(string(body), 300))
	}
	return body, err
}

func unit(v []float32) []float32 {
	if length := float32(math.Sqrt(float64(dot(v, v)))); length > 0 {
		for i := range v {
			v[i] /= length
		}
	}
	return v
}
