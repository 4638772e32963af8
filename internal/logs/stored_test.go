package logs_test

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/why"
	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/wire"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func texts(messages []wire.Message) (all []string) {
	for _, m := range messages {
		for _, b := range m.Blocks {
			all = append(all, b.Text)
		}
	}
	return all
}

// record runs a conversation through the engine, with an oversized result and some retries, and returns each view's texts.
func record(t *testing.T, kept store.Store, d *wire.Dialect, steps int) (views [][]string) {
	ctx := t.Context()
	o := weir.Options{Store: kept, Recall: weir.RecallFiles, Logger: slog.New(slog.DiscardHandler)}
	c := must(weir.Open(o, d, wire.Request{Model: "claude-opus-5-5", System: "Be careful."}))
	next := []wire.Message{wire.Say(wire.User, "Mend the weir.")}
	for n := range steps {
		if err := c.Append(ctx, next...); err != nil {
			t.Fatal(err)
		}
		v := must(c.View(ctx))
		var sent []wire.Message
		for _, raw := range v.Messages {
			sent = append(sent, d.Decode(raw))
		}
		if err := c.Report(ctx, v, wire.Usage{Input: view.Tokens(sent...)}); err != nil {
			t.Fatal(err)
		}
		views = append(views, texts(sent))
		output := strings.Repeat("all is well here\n", 500)
		if n == 3 {
			output = strings.Repeat(output, 5) + "the middle of it\n" + strings.Repeat(output, 5)
		}
		call := wire.Block{Kind: wire.Call, ID: fmt.Sprint("c", n), Name: "Bash", Text: `{"command":"make"}`}
		next = []wire.Message{{Role: wire.Assistant, Blocks: []wire.Block{call}}, {Role: wire.User, Blocks: []wire.Block{wire.Answer(call, output)}}}
		if n%7 == 6 {
			next = nil
		}
	}
	return views
}

func TestStoredWindowsAreTheViews(t *testing.T) {
	for _, d := range []*wire.Dialect{wire.Anthropic, wire.Responses, wire.Chat, wire.Gemini} {
		kept := &store.Memory{}
		views := record(t, kept, d, 90)
		t.Setenv("HOME", t.TempDir())
		c := must(must(logs.Finder{Store: kept, Project: t.TempDir()}.List(t.Context()))[0].Read(t.Context()))
		if len(c.Requests) != len(views) {
			t.Fatalf("%s: read %d requests of %d", d.Name, len(c.Requests), len(views))
		}
		for i, r := range c.Requests {
			var window []wire.Message
			for _, m := range r.Window.Messages() {
				window = append(window, m.Decode())
			}
			if !slices.Equal(texts(window), views[i]) || r.Cut == logs.Rewind {
				t.Fatalf("%s: request %d, after %q, holds\n%.40q\nand was sent as\n%.40q", d.Name, i+1, r.Cut, texts(window), views[i])
			}
		}
		a := inspect.Analyse(c, nil)
		if r := a.Report(90); r.Cuts < 3 || r.Turns != 1 || !slices.ContainsFunc(r.Window.Parts, func(p inspect.Share) bool { return p.Name == "summary" }) {
			t.Errorf("%s: %d cuts, %d turns, and %+v", d.Name, r.Cuts, r.Turns, r.Window.Parts)
		}
		if answer := must(why.Ask(a, "the middle of it", 6)); answer.DroppedBy != "excerpt of a large result" {
			t.Errorf("%s: %+v", d.Name, answer)
		}
	}
}
