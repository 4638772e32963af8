package sdks

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/weir/weir/interop/rig"
	"github.com/weir/weir/weirtest"
)

const (
	system = "You read files."
	prompt = "Read the notes."
)

// The input of the one tool, in the untyped form that the SDKs take.
var (
	properties = map[string]any{"path": map[string]string{"type": "string"}}
	schema     = map[string]any{"type": "object", "properties": properties}
)

// A goAgent is a tool loop over a Go SDK. Like the programs in the other
// languages, it prints each reply's tokens, or the API error that ends it.
type goAgent struct {
	url, dir string
	http     *http.Client
	stream   bool
	output   strings.Builder
}

func (a *goAgent) client(ctx context.Context, d weirtest.Dialect) rig.Client {
	loops := map[weirtest.Dialect]func(context.Context) error{
		weirtest.Anthropic: a.anthropic, weirtest.Responses: a.responses, weirtest.Chat: a.chat, weirtest.Gemini: a.gemini,
	}
	return func() (string, error) {
		err := loops[d](ctx)
		return a.output.String(), err
	}
}

func (a *goAgent) print(words ...any) { fmt.Fprintln(&a.output, words...) }

// read is the tool, whose input is JSON.
func (a *goAgent) read(input []byte) string {
	var in readInput
	if err := json.Unmarshal(input, &in); err != nil {
		return err.Error()
	}
	text, err := os.ReadFile(filepath.Join(a.dir, in.Path))
	if err != nil {
		return err.Error()
	}
	return string(text)
}

type readInput struct {
	Path string `json:"path"`
}
