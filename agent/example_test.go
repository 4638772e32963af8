package agent_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"

	"github.com/weir/weir"
	"github.com/weir/weir/agent"
	"github.com/weir/weir/store"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

func Example() {
	provider := httptest.NewServer(&weirtest.Provider{Script: weirtest.Sequence( // stands in for the real API
		weirtest.Reply{Calls: []weirtest.Call{{Name: "level", Input: `{"river": "Han"}`}}},
		weirtest.Reply{Text: "The Han stands at 4 m."},
	)})
	defer provider.Close()
	dir, _ := os.MkdirTemp("", "weir")
	defer os.RemoveAll(dir)

	type args struct {
		River string `json:"river" jsonschema:"the river's name"`
	}
	level := agent.NewTool("level", "Read a river's level.", func(_ context.Context, in args) (agent.Result, error) {
		return agent.Result{Text: in.River + ": 4 m"}, nil
	})
	a, err := agent.New(agent.Config{
		Model:  agent.Model{Dialect: wire.Anthropic, Name: "claude-opus-5-5", BaseURL: provider.URL, Key: "dummy"},
		Tools:  []agent.Tool{level},
		Engine: weir.Options{Store: store.Folder(dir)},
	})
	if err != nil {
		panic(err)
	}
	for e := range a.Run(context.Background(), wire.Block{Text: "How high is the Han?"}) {
		switch e.Type {
		case agent.Called:
			fmt.Println(e.Call.Name, "→", e.Result.Text)
		case agent.Text:
			fmt.Print(e.Text)
		}
	}
	// Output:
	// level → Han: 4 m
	// The Han stands at 4 m.
}
