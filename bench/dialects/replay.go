package main

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/bench/internal/recording"
	"github.com/weir/weir/internal/scripted"
	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
	"github.com/weir/weir/weirtest"
	"github.com/weir/weir/wire"
)

const (
	// model is named in every dialect, so that prices and the window are the same.
	model = "claude-opus-5-5"
	// promptBytes is about what a coding agent's system prompt and tools take.
	promptBytes = 64_000
	// sampleEvery is the number of steps between views that are compared.
	sampleEvery = 10
)

// An outcome is what the provider saw of one recording.
type outcome struct {
	weirtest.Totals
	// digests holds the digest of each cut, by the step that made it.
	digests map[int]string
	// views holds the text of some of the views, by step.
	views map[int]string
	last  string
}

// direct answers in the caller's goroutine: sockets would only add time.
type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	d.ServeHTTP(w, r)
	return w.Result(), nil
}

// replay sends a recording's steps, up to the first that is rejected.
func replay(ctx context.Context, d *wire.Dialect, r recording.Recording, thinking bool) (*outcome, error) {
	dir, err := os.MkdirTemp("", "weir-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	var (
		reply weirtest.Reply
		seen  *weirtest.Request
		cut   bool
	)
	// The clock stands still, so that no cache expires on a slow machine.
	start := time.Now()
	now := func() time.Time { return start }
	provider := &weirtest.Provider{Now: now, Script: func(r *weirtest.Request) weirtest.Reply { seen = r; return reply }}
	transport, err := weir.NewTransport(direct{provider}, weir.Options{
		Store: store.Folder(dir), Recall: weir.RecallFiles, Logger: slog.New(slog.DiscardHandler), Now: now,
		OnRequest: func(a weir.Account) { cut = a.Cut != view.NoCut },
	})
	if err != nil {
		return nil, err
	}
	client := scripted.Client{
		HTTP: &http.Client{Transport: transport}, URL: "http://127.0.0.1", Dialect: d, Request: recording.Request(model, promptBytes, r),
	}

	o := &outcome{digests: map[int]string{}, views: map[int]string{}}
	for n, step := range r {
		client.Add(step.Sent)
		if reply = scriptOf(step.Reply); thinking {
			reply.Thinking = step.Thinking
		}
		if _, _, err := client.Ask(ctx); errors.As(err, new(*scripted.Refusal)) && provider.Totals().Rejected > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		if cut {
			o.digests[n] = storePath.ReplaceAllString(digestOf(seen), "")
		}
		if n%sampleEvery == sampleEvery-1 {
			o.views[n] = storePath.ReplaceAllString(seen.Text(), "")
		}
	}
	if o.Totals = provider.Totals(); seen != nil {
		o.last = seen.Text()
	}
	return o, nil
}

// scriptOf has the provider give a recorded reply.
func scriptOf(m wire.Message) (reply weirtest.Reply) {
	var texts []string
	for _, b := range m.Blocks {
		if b.Kind == wire.Call {
			reply.Calls = append(reply.Calls, weirtest.Call{ID: b.ID, Name: b.Name, Input: b.Text})
		} else {
			texts = append(texts, b.Text)
		}
	}
	reply.Text = strings.Join(texts, "\n\n")
	return reply
}

// digestOf returns the opening message and the digest: all that comes in the
// user's role before the tail.
func digestOf(r *weirtest.Request) string {
	var text strings.Builder
	for _, b := range r.Blocks {
		if b.Role == weirtest.Assistant {
			break
		}
		if b.Role == weirtest.User {
			text.WriteString(b.Text + "\n")
		}
	}
	return text.String()
}
