package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weir/weir/bench/internal/report"
	"github.com/weir/weir/weirtest"
)

const errand = "Say whether the river is high."

// A client's args and env have {url} for the provider's. Each is told to skip
// its telemetry and updates, and is started without any npm launcher.
type client struct {
	name, program string
	args, env     []string
	times         []time.Duration
	sizes         []int
}

func (b bench) clients(modules string) ([]*client, error) {
	codex, _ := filepath.Glob(filepath.Join(modules, "@openai/codex-*/vendor/*/*/codex")) // the pattern is valid
	if len(codex) == 0 {
		return nil, fmt.Errorf("there is no Codex in %s", modules)
	}
	return []*client{
		{name: "Weir", program: b.path("weir"), args: []string{"run", "--base-url", "{url}"}},
		{name: "Claude Code", program: filepath.Join(modules, ".bin/claude"), args: []string{"-p"},
			env: []string{"ANTHROPIC_BASE_URL={url}", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}},
		{name: "Codex", program: codex[0], args: []string{
			"exec", "-s", "workspace-write", "-c", `openai_base_url="{url}/v1"`, "-c", "check_for_update_on_startup=false", "-c", "analytics.enabled=false",
		}},
		{name: "opencode", program: filepath.Join(modules, ".bin/opencode"), args: []string{"run", "-m", "anthropic/claude-opus-5-5"}, env: []string{
			`OPENCODE_CONFIG_CONTENT={"snapshot":false,"provider":{"anthropic":{"options":{"baseURL":"{url}/v1"}}}}`, "npm_config_offline=true",
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		}},
	}, nil
}

// launch takes the clients in turn. The first round sets up their homes, and isn't counted.
func (b bench) launch(ctx context.Context, modules string, runs int) error {
	modules, err := filepath.Abs(modules)
	if err != nil {
		return err
	}
	clients, err := b.clients(modules)
	if err != nil {
		return err
	}
	for range runs + 1 {
		for _, c := range clients {
			if err := b.once(ctx, c); err != nil {
				return err
			}
		}
	}
	report.Header("Client", "To first request, median", "Fastest", "Memory by then", "Time / Weir's", "Memory / Weir's")
	for _, c := range clients {
		took, size := report.Median(c.times[1:]), report.Median(c.sizes[1:])
		report.Row(c.name, millis(took), millis(slices.Min(c.times[1:])), megabytes(size),
			fmt.Sprintf("%.1f", float64(took)/float64(report.Median(clients[0].times[1:]))), fmt.Sprintf("%.1f", float64(size)/float64(report.Median(clients[0].sizes[1:]))))
	}
	return nil
}

// once runs a client to its end, and measures it at the first request that holds the task.
func (b bench) once(ctx context.Context, c *client) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var provider weirtest.Provider
	var first sync.Once
	var start time.Time
	pid, before := make(chan int, 1), len(c.times)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the provider refuses a short one
		if arrived := time.Now(); bytes.Contains(body, []byte(errand)) || r.Header.Get("Content-Encoding") != "" {
			first.Do(func() { c.sizes, c.times = append(c.sizes, resident(<-pid, true)), append(c.times, arrived.Sub(start)) })
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		provider.ServeHTTP(w, r)
	}))
	defer server.Close()
	fill := func(words []string) (filled []string) {
		for _, word := range words {
			filled = append(filled, strings.ReplaceAll(word, "{url}", server.URL))
		}
		return filled
	}
	cmd, err := b.command(ctx, c.program, append(fill(c.args), errand)...)
	if err != nil {
		return err
	}
	var output bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, fill(c.env)...), &output, &output
	start = time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	pid <- cmd.Process.Pid
	err = cmd.Wait()
	if first.Do(func() {}); err != nil || len(c.times) == before {
		return fmt.Errorf("%s sent no request, or failed (%w):\n%s", c.name, err, &output)
	}
	return nil
}
