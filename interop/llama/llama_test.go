// Package llama runs a real llama-server, with a small model, behind Weir.
package llama

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/interop/rig"
)

func TestMain(m *testing.M) { rig.Main(m, rig.Offline...) }

const window = 2048

func TestTenWindows(t *testing.T) {
	t.Run("given", func(t *testing.T) { converse(t, 0, "--window", fmt.Sprint(window)) })
	t.Run("learned", func(t *testing.T) { converse(t, 1) })
}

// converse goes on until the history is ten windows long. The server may refuse
// so many requests, but the client must see no error.
func converse(t *testing.T, refusals int64, flags ...string) {
	u := rig.NewUser(t)
	server := u.Background(`server is listening on (\S+)`, rig.Installed(t, "llama", "env/bin/llama-server"),
		"--model", rig.Installed(t, "llama", "model.gguf"), "--ctx-size", fmt.Sprint(window), "--port", "0", "--parallel", "1", "--threads", "1")
	upstream, refused := countRefusals(t, server)
	gateway := u.Serve(append(flags, "--upstream", upstream)...)

	chat := request{Model: "smollm2", MaxTokens: 8, Messages: []message{
		{Role: "system", Content: "You keep a river's log."},
		{Role: "user", Content: "Read each day's page, and say how the river stands."},
	}}
	var history, last, cuts, peak, reused, evaluated int
	for day := 1; ; day++ {
		reply := post[completion](t, gateway+"/v1/chat/completions", chat)
		prompt := reply.Timings.Cached + reply.Timings.Evaluated
		if prompt < last {
			cuts++
		} else {
			reused, evaluated = reused+reply.Timings.Cached, evaluated+reply.Timings.Evaluated
			if reply.Timings.Cached < last {
				t.Errorf("day %d: with no cut, the server reused %d of the last prompt's %d tokens", day, reply.Timings.Cached, last)
			}
		}
		last, peak = prompt, max(peak, prompt)
		if history >= 10*window {
			t.Logf("%d requests, %d tokens of history, %d cuts, peak %d; between cuts %d tokens were reused and %d evaluated; last reply %q",
				day, history, cuts, peak, reused, evaluated, reply.Choices[0].Message.Content)
			break
		}

		// The model is too small to call a tool, so the call is added to its reply.
		said, id := reply.Choices[0].Message, fmt.Sprint("call_", day)
		said.Calls = jsontext.Value(fmt.Sprintf(`[{"id":%q,"type":"function","function":{"name":"page","arguments":"{\"day\":%d}"}}]`, id, day))
		chat.Messages = append(chat.Messages, said, message{Role: "tool", CallID: id, Content: page(day)})
		history += len(post[tokenized](t, server+"/tokenize", message{Content: said.Content + page(day)}).Tokens)
	}
	if got := refused.Load(); got != refusals {
		t.Errorf("the server refused %d requests, want %d", got, refusals)
	}
	if logged := u.Conversations(); len(logged) != 1 || logged[0].Cuts != cuts || logged[0].Peak != peak {
		t.Errorf("Weir logged %+v, and the server's counters show %d cuts and a peak of %d", logged, cuts, peak)
	}
}

func page(day int) string {
	var text strings.Builder
	for hour := 6; hour < 18; hour++ {
		fmt.Fprintf(&text, "On day %d at %d o'clock the river stood at %d inches.\n", day, hour, (day*37+hour*11)%90)
	}
	return text.String()
}

// countRefusals returns the URL of a proxy to server, and its count of failed requests.
func countRefusals(t *testing.T, server string) (string, *atomic.Int64) {
	target, err := url.Parse(server)
	rig.Must(t, err)
	var refused atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.StatusCode != http.StatusOK {
			refused.Add(1)
		}
		return nil
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	return front.URL, &refused
}

type (
	message struct {
		Role    string         `json:"role"`
		Content string         `json:"content"`
		Calls   jsontext.Value `json:"tool_calls,omitzero"`
		CallID  string         `json:"tool_call_id,omitzero"`
	}
	request struct {
		Model       string    `json:"model"`
		MaxTokens   int       `json:"max_tokens"`
		Temperature float64   `json:"temperature"`
		Messages    []message `json:"messages"`
	}
	completion struct {
		Choices []struct {
			Message message `json:"message"`
		} `json:"choices"`
		Timings struct {
			Cached    int `json:"cache_n"`
			Evaluated int `json:"prompt_n"`
		} `json:"timings"`
	}
	tokenized struct {
		Tokens []int `json:"tokens"`
	}
)

func post[Reply any](t *testing.T, url string, in any) (reply Reply) {
	t.Helper()
	body, err := json.Marshal(in)
	rig.Must(t, err)
	response, err := http.Post(url, "application/json", bytes.NewReader(body))
	rig.Must(t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	rig.Must(t, err)
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", response.Status, body)
	}
	rig.Must(t, json.Unmarshal(body, &reply))
	return reply
}
