package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/scripted"
)

// A contestant is a way to the upstream.
type contestant struct {
	name string
	// command has {port} and {upstream} to fill in. It is empty for a direct connection.
	command []string
}

var direct = contestant{name: "direct"}

func (b *bench) bare() contestant {
	return contestant{"bare", []string{filepath.Join(b.dir, "bare"), "127.0.0.1:{port}", "{upstream}"}}
}

func (b *bench) weir() contestant {
	return contestant{"weir", []string{
		filepath.Join(b.dir, "weir"), "serve", "--listen", "127.0.0.1:{port}", "--upstream", "{upstream}", "--recall", "files",
	}}
}

// A proxy is a running contestant, with an upstream of its own.
type proxy struct {
	contestant
	url      string
	upstream *upstream
	client   *http.Client
	// process and its home are unset for a direct connection.
	process *exec.Cmd
	home    string
}

// with runs the contestants, with an empty home and environment, while do uses them.
func (b *bench) with(ctx context.Context, contestants []contestant, do func(...*proxy) error) error {
	var proxies []*proxy
	for _, c := range contestants {
		u := newUpstream()
		p := &proxy{contestant: c, url: u.URL, upstream: u, client: &http.Client{Transport: &http.Transport{}}}
		defer p.stop()
		if c.command != nil {
			if err := p.launch(ctx, b.dir); err != nil {
				return fmt.Errorf("starting %s: %w", c.name, err)
			}
		}
		proxies = append(proxies, p)
	}
	return do(proxies...)
}

// withWeir runs a fresh gateway while do uses it.
func (b *bench) withWeir(ctx context.Context, do func(*proxy) error) error {
	return b.with(ctx, []contestant{b.weir()}, func(p ...*proxy) error { return do(p[0]) })
}

func (p *proxy) launch(ctx context.Context, dir string) (err error) {
	if p.home, err = os.MkdirTemp(dir, "home-"); err != nil {
		return err
	}
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	probe.Close()
	address := probe.Addr().String()
	fill := strings.NewReplacer("{port}", strings.TrimPrefix(address, "127.0.0.1:"), "{upstream}", p.upstream.URL)
	cmd := exec.Command(p.command[0])
	for _, arg := range p.command[1:] {
		cmd.Args = append(cmd.Args, fill.Replace(arg))
	}
	// A file, since a pipe would wake this process while it times the proxy.
	output, err := os.Create(p.home + ".log")
	if err != nil {
		return err
	}
	defer output.Close()
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + p.home, "PATH=" + os.Getenv("PATH")}, output, output
	if err := cmd.Start(); err != nil {
		return err
	}
	p.url, p.process = "http://"+address, cmd
	for end := time.Now().Add(2 * time.Minute); ctx.Err() == nil && time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
	}
	said, _ := os.ReadFile(output.Name()) // only a hint
	return fmt.Errorf("it never listened:\n%s", said)
}

func (p *proxy) stop() {
	p.client.CloseIdleConnections()
	if p.process != nil {
		defer time.AfterFunc(10*time.Second, func() { _ = p.process.Process.Kill() }).Stop()
		_ = p.process.Process.Signal(syscall.SIGTERM) // it may have ended already
		_ = p.process.Wait()                          // a signal's status is no failure
		os.RemoveAll(p.home)
	}
	p.upstream.Close()
}

// A trip is one request's way through a proxy.
type trip struct {
	time time.Duration
	// sent and forwarded are the bytes that went into the proxy and came out.
	sent, forwarded int
	// cut is set if less was forwarded than the time before.
	cut bool
}

// send times the conversation's current request, up to the end of the reply.
func (p *proxy) send(ctx context.Context, c *conversation) (t trip, err error) {
	client := scripted.Client{HTTP: p.client, URL: p.url, Dialect: c.frame.Dialect, Request: c.request}
	body, before := c.body(), p.upstream.received()
	p.upstream.expect(c.reply)

	start := time.Now()
	response, err := client.Post(ctx, body)
	if err != nil {
		return t, fmt.Errorf("%s: %w", p.name, err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	t.time = time.Since(start)

	after := p.upstream.received()
	switch trouble := response.Header.Get(weir.TroubleHeader); {
	case err != nil:
		return t, fmt.Errorf("%s: %w", p.name, err)
	case response.StatusCode != http.StatusOK || trouble != "" || len(after) == len(before):
		return t, fmt.Errorf("%s: status %d after %d upstream requests: %s %.500s", p.name, response.StatusCode, len(after)-len(before), trouble, reply)
	}
	t.sent, t.forwarded = len(body), after[len(after)-1]
	t.cut = len(before) > 0 && t.forwarded < before[len(before)-1]
	return t, nil
}

// grow sends each of the conversation's requests until it has size bytes.
func (p *proxy) grow(ctx context.Context, c *conversation, size int) (all trips, err error) {
	for ; c.size < size; c.advance() {
		t, err := p.send(ctx, c)
		if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	return all, nil
}
