//go:build unix

package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/weirtest"
)

// A pane is a shell in its own tmux server, 80 by 24, with a cleared
// environment and the offline provider.
type pane struct {
	t         *testing.T
	home, dir string
	provider  *weirtest.Provider
}

const (
	shellPrompt = `(?m)^sh>\s*\z`
	idle        = `Say what to do`
)

func newPane(t *testing.T, replies ...weirtest.Reply) *pane {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("the screen's tests need tmux")
	}
	t.Parallel()
	home, err := os.MkdirTemp("", "pane") // t.TempDir is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	p := &pane{t, home, filepath.Join(home, "work"), &weirtest.Provider{Script: weirtest.Sequence(replies...), Record: true}}
	server := httptest.NewServer(p.provider)
	t.Cleanup(func() {
		p.tmux("kill-server")
		server.Close()
		_ = os.RemoveAll(home)
		if totals := p.provider.Totals(); totals.Rejected > 0 {
			t.Errorf("the provider refused: %q", totals.Rejections)
		}
	})
	if err := os.Mkdir(p.dir, 0o700); err != nil {
		t.Fatal(err)
	}
	p.tmux("-f", os.DevNull, "new-session", "-d", "-x", "80", "-y", "24", "-c", p.dir,
		"env", "PS1=sh> ", "ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL="+server.URL, "sh")
	p.await(shellPrompt)
	return p
}

func (p *pane) tmux(args ...string) string {
	p.t.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-S", filepath.Join(p.home, "tmux")}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "TMPDIR=" + p.home, "LANG=C.UTF-8"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

// open starts the agent, with no sandbox so that it behaves alike everywhere.
func (p *pane) open(flags string) *pane {
	p.t.Helper()
	p.say("clear; weir --no-sandbox " + flags)
	p.await(idle)
	return p
}

func (p *pane) press(keys ...string) { p.tmux(append([]string{"send-keys"}, keys...)...) }
func (p *pane) write(text string)    { p.press("-l", "--", text) }

func (p *pane) say(text string) {
	p.write(text)
	p.press("Enter")
}

// text returns the scrollback and the screen.
func (p *pane) text() string { return p.tmux("capture-pane", "-p", "-S", "-") }

// await waits until the text matches some patterns in order, and returns it.
func (p *pane) await(patterns ...string) string {
	p.t.Helper()
	return p.until(p.text, "(?s)"+strings.Join(patterns, ".*"))
}

// awaitFormat waits until one of tmux's formats has a value.
func (p *pane) awaitFormat(format, want string) {
	p.t.Helper()
	p.until(func() string { return p.tmux("display-message", "-p", format) }, "^"+want+"\n")
}

func (p *pane) until(look func() string, pattern string) string {
	p.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(25 * time.Millisecond) {
		got := look()
		if wanted.MatchString(got) {
			return got
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("never saw %q, only:\n%s", pattern, got)
		}
	}
}

// count checks how often some words are in the scrollback and on the screen.
func (p *pane) count(words string, want int) {
	p.t.Helper()
	if text := p.text(); strings.Count(text, words) != want {
		p.t.Errorf("want %q %d times in:\n%s", words, want, text)
	}
}

// asked returns the provider's latest request.
func (p *pane) asked() *weirtest.Request {
	all := p.provider.Requests()
	return all[len(all)-1]
}

func numbered(format string, n int) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}
