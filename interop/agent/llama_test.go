// Package agent runs Weir's own agent on a real llama-server, with a small model.
package agent

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/interop/rig"
)

func TestMain(m *testing.M) { rig.Main(m, rig.Offline...) }

const window = 6144

// An event is a line of `weir run --json`.
type event struct {
	Type string `json:"type"`
	Text string `json:"text"`
	Bill struct {
		Input  int `json:"input"`
		Cached int `json:"cache_read"`
	} `json:"bill"`
	Call struct {
		Name  string         `json:"name"`
		Input jsontext.Value `json:"input"`
	} `json:"call"`
	Result struct {
		Text string `json:"text"`
	} `json:"result"`
}

// One conversation, resumed for each prompt, until it has been cut twice.
func TestLlamaServer(t *testing.T) {
	u := rig.NewUser(t)
	template, err := filepath.Abs("tools.jinja")
	rig.Must(t, err)
	server := u.Background(`server is listening on (\S+)`, rig.Installed(t, "llama", "env/bin/llama-server"), "--model", rig.Installed(t, "llama", "model.gguf"),
		"--jinja", "--chat-template-file", template, "--ctx-size", fmt.Sprint(window), "--temp", "0", "--predict", "48", "--port", "0", "--parallel", "1", "--threads", "1")

	flags := []string{"--model", "openai-chat/smollm2", "--base-url", server + "/v1"}
	var requests, read, cuts, peak, input, cached int
	for day := 1; cuts < 2; day++ {
		if day > 12 {
			t.Fatalf("%d cuts in %d days", cuts, day)
		}
		name := fmt.Sprintf("day%d.txt", day)
		u.Write(name, strings.Repeat(fmt.Sprintf("On day %d the river stood at %d inches.\n", day, 40+day), 30))
		output, _ := u.Weir(append([]string{"run", "--json", "--max-steps", "2", "--window", fmt.Sprint(window), "Read " + name}, flags...)...)()
		flags = []string{"--continue"}
		for line := range strings.Lines(output) {
			var e event
			if line[0] == '{' { // the rest says which limit a run met
				rig.Must(t, json.Unmarshal([]byte(line), &e))
			}
			switch e.Type {
			case "billed":
				requests, peak, input, cached = requests+1, max(peak, e.Bill.Input), input+e.Bill.Input, cached+e.Bill.Cached
			case "called":
				if t.Logf("%s %s: %.60q", e.Call.Name, e.Call.Input, e.Result.Text); strings.Contains(e.Result.Text, "inches") {
					read++
				}
			case "cut":
				cuts++
			case "warning", "stopped":
				if e.Text != "" {
					t.Fatal(line)
				}
			}
		}
	}
	t.Logf("%d requests, %d files read, %d cuts, peak %d of %d tokens; the server reused %d of %d", requests, read, cuts, peak, window, cached, input)
	if logged := u.Conversations(); read == 0 || cached*2 < input || len(logged) != 1 || logged[0].Cuts != cuts {
		t.Errorf("Weir logged %+v", logged)
	}
}
