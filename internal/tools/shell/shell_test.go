//go:build unix

package shell

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/weir/weir/internal/sandbox"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open returns a shell whose scratch folder is inside its hidden store.
func open(t *testing.T, top string, confined bool) *Shell {
	t.Helper()
	p := sandbox.Policy{Workspace: top + "/work", Scratch: top + "/store/scratch", Hidden: []string{top + "/store"}}
	must(t, os.MkdirAll(p.Workspace, 0o700))
	must(t, os.MkdirAll(p.Scratch, 0o700))
	o := Options{Policy: p, Unsandboxed: !confined, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + top, "OPENAI_API_KEY=dummy"}}
	if confined {
		var err error
		if o.Sandbox, err = sandbox.Find(p); err != nil {
			t.Skip(err)
		}
	}
	s := New(o)
	t.Cleanup(s.Close)
	return s
}

func sees(t *testing.T, s *Shell, in input, want string) {
	t.Helper()
	raw, err := json.Marshal(in)
	must(t, err)
	result, err := s.Tool().Run(context.Background(), raw)
	if err != nil {
		result.Text = err.Error()
	}
	if !strings.Contains(result.Text, want) {
		t.Errorf("%s gave %.500q, want %q", raw, result.Text, want)
	}
}

func bothWays(t *testing.T, test func(t *testing.T, confined bool)) {
	t.Run("confined", func(t *testing.T) { test(t, true) })
	t.Run("waived", func(t *testing.T) { test(t, false) })
}

func TestCommandsAndJobs(t *testing.T) {
	bothWays(t, func(t *testing.T, confined bool) {
		s := open(t, t.TempDir(), confined)
		sees(t, s, input{Command: "echo 수문; printf err >&2; exit 3"}, "수문\nerr\n[exit status 3]")
		sees(t, s, input{Command: `cat; sleep 999 & echo "key=$OPENAI_API_KEY"`}, "key=\n[exit status 0]")
		sees(t, s, input{Command: "sleep 999", Timeout: 0.05}, "killed after 50ms")
		sees(t, s, input{Command: "head -c 9000000 /dev/zero"}, "611392 bytes dropped")
		sees(t, s, input{Command: "until [ -e go ]; do sleep 0.01; done; echo went", Background: true, Timeout: 0.01}, "[job 1 is running]")
		sees(t, s, input{Command: "touch go"}, "[exit status 0]")
		sees(t, s, input{Job: 1, Timeout: 60}, "went\n[exit status 0]")
		sees(t, s, input{Command: "sleep 999", Background: true, Timeout: 0.01}, "[job 2 is running]")
		sees(t, s, input{Job: 2, Stop: true}, "[job 2 stopped]")
		sees(t, s, input{Job: 2}, "there is no job 2")
		sees(t, s, input{}, "give either a command")
	})
}

func TestLeavingNeedsApproval(t *testing.T) {
	sees(t, New(Options{}), input{Command: "true"}, "not run")
	sees(t, open(t, t.TempDir(), true), input{Command: "true", Unsandboxed: true}, "not run")
}

func TestConfinement(t *testing.T) {
	top := t.TempDir()
	s := open(t, top, true)
	must(t, os.WriteFile(top+"/store/theirs", nil, 0o600))
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer tcp.Close()
	socket, err := net.Listen("unix", top+"/work/s")
	must(t, err)
	defer socket.Close()

	sees(t, s, input{Command: "git init -q && git config user.name A && git config user.email a@example.com && mkdir sub && git init -q sub"}, "[exit status 0]")
	sees(t, s, input{Command: "echo a > a && git add a && git commit -qm A && touch $TMPDIR/b"}, "[exit status 0]")
	for _, command := range []string{
		"cat ../store/theirs", "touch .git/hooks/pre-commit", "git config core.pager x", "mv .git old", "mv sub old",
		"test -S s", "echo > /dev/tcp/" + strings.Replace(tcp.Addr().String(), ":", "/", 1),
	} {
		sees(t, s, input{Command: "(" + command + ") || echo was refused"}, "was refused")
	}
	sees(t, s, input{Command: "touch ../outside weir.toml .mcp.json; echo . > .git/commondir; git init -q new; git -C new config core.pager x"}, "weir.toml is protected")
	for _, path := range []string{"../outside", "weir.toml", ".mcp.json", ".git/commondir", "new/.git/config"} {
		if _, err := os.Lstat(filepath.Join(top, "work", path)); err == nil {
			t.Errorf("%s was left", path)
		}
	}
}

// The command holds a named pipe open, so the pipe's end is the command's.
func TestCommandsDieWithWeir(t *testing.T) {
	bothWays(t, func(t *testing.T, confined bool) {
		if top := os.Getenv("DOOMED"); top != "" {
			sees(t, open(t, top, confined), input{Command: "(echo up; sleep 999) > pipe"}, "never returns")
			return
		}
		top := t.TempDir()
		open(t, top, confined)
		must(t, syscall.Mkfifo(top+"/work/pipe", 0o600))
		weir := exec.Command(os.Args[0], "-test.run="+t.Name())
		weir.Env = append(os.Environ(), "DOOMED="+top)
		must(t, weir.Start())
		pipe, err := os.Open(top + "/work/pipe")
		must(t, err)
		defer pipe.Close()
		_, err = bufio.NewReader(pipe).ReadString('\n')
		must(t, err)
		must(t, weir.Process.Kill())
		_ = weir.Wait()
		if _, err := pipe.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("got %v, want the pipe's end", err)
		}
	})
}
