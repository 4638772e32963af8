package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weir/weir/internal/sandbox"
	"github.com/weir/weir/weirtest"
)

// A puppet is a model that gives the replies which a script has queued.
type puppet struct {
	mu      sync.Mutex
	replies []string
	// asked is what it could read in the latest request, and results all since the replies were queued.
	asked, results string
}

// reply reads one line: say TEXT, refuse TEXT, or TOOL JSON.
func (p *puppet) reply(r *weirtest.Request) weirtest.Reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asked = fmt.Sprintf("model: %s %s\n%s", r.Dialect, r.Model, r.Text())
	for _, result := range r.Results() {
		p.results += result.Text + "\n"
	}
	if len(p.replies) == 0 {
		return weirtest.Reply{Text: "Done."}
	}
	verb, rest, _ := strings.Cut(p.replies[0], " ")
	switch p.replies = p.replies[1:]; verb {
	case "say":
		return weirtest.Reply{Text: strings.ReplaceAll(rest, `\e`, "\x1b")}
	case "refuse":
		return weirtest.Reply{Error: &weirtest.Error{Status: http.StatusUnauthorized, Message: rest}}
	}
	return weirtest.Reply{Thinking: "Hm.", Calls: []weirtest.Call{{Name: verb, Input: rest}}}
}

// In these scripts, `model LINE...` queues replies, and `model asked` and `model results` print what it got.
func TestRunScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/run", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			p := new(puppet)
			provider := httptest.NewServer(&weirtest.Provider{Script: p.reply})
			env.Defer(provider.Close)
			env.Values["puppet"], env.Cd = p, filepath.Join(env.WorkDir, "project")
			env.Setenv("PROVIDER", provider.URL)
			env.Setenv("HOME", env.WorkDir+"/home")
			env.Setenv("TMPDIR", os.TempDir()) // a socket's path must be short
			return os.MkdirAll(env.Cd, 0o700)
		},
		Condition: func(string) (bool, error) {
			_, err := sandbox.Find(sandbox.Policy{Workspace: t.TempDir(), Scratch: t.TempDir()})
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "field": field, "model": func(ts *testscript.TestScript, _ bool, args []string) {
			p := ts.Value("puppet").(*puppet)
			p.mu.Lock()
			defer p.mu.Unlock()
			switch args[0] {
			case "asked":
				fmt.Fprint(ts.Stdout(), p.asked)
			case "results":
				fmt.Fprint(ts.Stdout(), p.results)
			default:
				p.replies, p.results = args, ""
			}
		}},
	})
}

// agentIn returns `weir run` in a folder that is also the home.
func agentIn(t *testing.T, dir, url string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "weir", append([]string{"run", "--no-sandbox", "--base-url", url}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir, "PATH=" + os.Getenv("PATH")}
	return cmd
}

// shortDir has room for the path of a socket in it.
func shortDir(t *testing.T) string {
	if runtime.GOOS == "windows" {
		t.Skip("this test needs signals")
	}
	dir, err := os.MkdirTemp("", "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func TestRunKilledAtAnyPoint(t *testing.T) {
	t.Parallel()
	for i, model := range []string{"anthropic/claude-opus-5-5", "openai/gpt-6.2-sol", "openai-chat/local", "gemini/gemini-4-neon"} {
		t.Run(model, func(t *testing.T) { t.Parallel(); killAndResume(t, model, rand.New(rand.NewPCG(1, uint64(i)))) })
	}
}

func killAndResume(t *testing.T, model string, random *rand.Rand) {
	const task = "Mend the weir, and leave the sluice shut."
	dir, requests, last, calls := shortDir(t), make(chan bool, 1000), make(chan bool), 0
	provider := &weirtest.Provider{Script: func(r *weirtest.Request) weirtest.Reply {
		if !strings.Contains(r.Text(), task) {
			t.Error("the task was lost")
		}
		select {
		case <-last:
			return weirtest.Reply{Text: "Mended."}
		default:
			requests <- true
		}
		calls++
		return weirtest.Reply{Thinking: "Hm.", Calls: []weirtest.Call{
			weirtest.Use("write", map[string]string{"path": fmt.Sprint("part", calls), "content": output(calls)}),
			weirtest.Use("shell", map[string]string{"command": fmt.Sprintf("echo %d >> ran", calls)}),
		}}
	}}
	server := httptest.NewServer(provider)
	defer server.Close()
	args := []string{"--model", model, task}
	for kill := range 12 {
		var stderr bytes.Buffer
		cmd := agentIn(t, dir, server.URL, append(args, "--ceiling", "12k")...)
		cmd.Stderr = &stderr
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for range []int{1, 2, 0}[kill%3] { // with none, the kill falls while it resumes
			select {
			case <-requests:
			case err := <-ended:
				t.Fatalf("it ended by itself: %v\n%s", err, &stderr)
			}
		}
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		_ = cmd.Process.Kill() // the wait below would hang if it had failed
		<-ended
		for args = []string{"--continue"}; len(requests) > 0; {
			<-requests
		}
	}
	close(last)
	if said, err := agentIn(t, dir, server.URL, "--continue").Output(); err != nil || string(said) != "Mended.\n" {
		t.Fatalf("it said %q: %v", said, err)
	}
	for _, why := range provider.Totals().Rejections {
		if !regexp.MustCompile(`(?i)EOF|body`).MatchString(why) { // a request that a kill cut short
			t.Error(why)
		}
	}
	ran, err := os.ReadFile(filepath.Join(dir, "ran"))
	seen := map[string]bool{}
	for n := range strings.FieldsSeq(string(ran)) {
		var step int
		_, unread := fmt.Sscan(n, &step)
		text, missing := os.ReadFile(filepath.Join(dir, "part"+n))
		if err = errors.Join(err, unread, missing); seen[n] || string(text) != output(step) {
			t.Errorf("call %s ran twice, or wrote a part of its file", n)
		}
		seen[n] = true
	}
	if err != nil {
		t.Error(err)
	}
}

func TestRunInterrupted(t *testing.T) {
	t.Parallel()
	p := &puppet{replies: []string{`shell {"command":"sleep 60"}`}}
	server := httptest.NewServer(&weirtest.Provider{Script: p.reply})
	defer server.Close()
	dir := shortDir(t)
	cmd := agentIn(t, dir, server.URL, "--model", "anthropic", "Wait.")
	stderr, err := cmd.StderrPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	_, err = stderr.Read(make([]byte, 1)) // it has begun the call
	err = errors.Join(err, cmd.Process.Signal(os.Interrupt))
	said, _ := io.ReadAll(stderr)
	if _ = cmd.Wait(); err != nil || cmd.ProcessState.ExitCode() != 130 || !strings.Contains(string(said), "weir run --resume") {
		t.Fatal(err, cmd.ProcessState, string(said))
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "weir-*")); left != nil {
		t.Error("it left", left)
	}
	if said, err := agentIn(t, dir, server.URL, "-c").Output(); string(said) != "Done.\n" {
		t.Errorf("it resumed with %q: %v", said, err)
	}
}
