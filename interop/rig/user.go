package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

// A User has an empty home folder, a project in it, and dummy keys.
type User struct {
	t             *testing.T
	Home, Project string
	// Env is the whole environment of the user's commands. Later entries win.
	Env []string
}

// NewUser returns a user who lasts as long as the test.
func NewUser(t *testing.T) *User {
	home := t.TempDir()
	u := &User{t: t, Home: home, Project: filepath.Join(home, "project"), Env: []string{
		"HOME=" + home, "TMPDIR=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8",
		"ANTHROPIC_API_KEY=dummy", "OPENAI_API_KEY=dummy", "GEMINI_API_KEY=dummy",
	}}
	u.Write("README.md", "A project for tests.\n")
	return u
}

// Write creates a file, by a path relative to the project.
func (u *User) Write(name, text string) {
	u.t.Helper()
	path := filepath.Join(u.Project, name)
	Must(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(u.t, os.WriteFile(path, []byte(text), 0o600))
}

// A Client runs to its end, and returns what it printed.
type Client func() (output string, err error)

// Command returns a command that runs in the project, and no longer than the test.
func (u *User) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = u.Project, u.Env, 5*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// Weir returns a run of the weir command.
func (u *User) Weir(args ...string) Client {
	return func() (string, error) {
		output, err := u.Command(os.Getenv(weirVar), args...).CombinedOutput()
		return string(output), err
	}
}

// Background starts a server that stops with the test. It waits for the server's
// log to match ready, and returns the pattern's first group.
func (u *User) Background(ready, program string, args ...string) string {
	u.t.Helper()
	log, err := os.CreateTemp(u.t.ArtifactDir(), filepath.Base(program)+"-*.log")
	Must(u.t, err)
	defer log.Close()
	cmd := u.Command(program, args...)
	cmd.Stderr = log
	Must(u.t, cmd.Start())
	u.t.Cleanup(func() { _ = cmd.Wait() }) // it was told to stop
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		text, err := os.ReadFile(log.Name())
		Must(u.t, err)
		if regexp.MustCompile(ready).Match(text) || time.Now().After(deadline) {
			return Find(u.t, string(text), ready)
		}
	}
}

// Serve starts `weir serve`, and returns its URL.
func (u *User) Serve(flags ...string) string {
	u.t.Helper()
	return u.Background(`listening on (\S+),`, os.Getenv(weirVar), append([]string{"serve", "--listen", "0"}, flags...)...)
}

// A Conversation is a row of `weir list`.
type Conversation struct {
	Requests int `json:"requests"`
	Cuts     int `json:"cuts"`
	Peak     int `json:"peak"`
}

// Conversations returns what the user's store holds.
func (u *User) Conversations() (all []Conversation) {
	u.t.Helper()
	output, err := u.Weir("list", "--json")()
	Must(u.t, err)
	Must(u.t, json.Unmarshal([]byte(output), &all))
	return all
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
