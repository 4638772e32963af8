package sandbox

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// A Sandbox confines commands to a policy, with no network.
type Sandbox struct {
	policy  Policy
	program string
	// args returns the program's arguments, up to the command.
	args func(p Policy, rs rules, env []string) []string
}

// Find returns this system's sandbox, having run one empty command in it.
// Its error tells the user what to do.
func Find(p Policy) (*Sandbox, error) {
	s, remedy := &Sandbox{policy: p}, "run Weir in WSL 2 or a Linux container"
	switch runtime.GOOS {
	case "linux":
		s.program, s.args, remedy = "bwrap", bubblewrap, "install bubblewrap (apt, dnf or pacman) and allow it user namespaces"
	case "darwin":
		s.program, s.args, remedy = "/usr/bin/sandbox-exec", seatbelt, "run Weir outside any other sandbox"
	}
	if err := s.probe(); err != nil {
		return nil, fmt.Errorf("there is no sandbox for commands (%w): %s, or pass --no-sandbox to run them unconfined", err, remedy)
	}
	return s, nil
}

func (s *Sandbox) probe() (err error) {
	if s.args == nil {
		return errors.New("none is known for " + runtime.GOOS)
	}
	if s.program, err = exec.LookPath(s.program); err != nil {
		return err
	}
	out, err := exec.Command(s.program, append(s.args(s.policy, nil, nil), "/bin/sh", "-c", ":")...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(out))
	}
	return nil
}

// A Command is one run in a sandbox.
type Command struct {
	// Args and Env start it, from the workspace.
	Args, Env []string

	policy Policy
	guards []string
	// before maps the guards that existed to where they led.
	before map[string]string
}

// Command confines a program. The caller must call Sweep when it has ended.
func (s *Sandbox) Command(args, env []string) *Command {
	p := s.policy
	c := &Command{Env: slices.Concat(env, p.caches()), policy: p, guards: p.guards(), before: map[string]string{}}
	rs := p.rules()
	for _, guard := range c.guards {
		if !exists(guard) {
			continue
		}
		target := p.resolve(guard)
		c.before[guard] = target
		if rs.at(target) != writable || !exists(target) {
			continue
		}
		rs = rs.with(target, readOnly)
		// A folder with a rule of its own can't be renamed to make way for another.
		for dir := filepath.Dir(target); rs.at(dir) == writable && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			rs = rs.with(dir, writable)
		}
	}
	c.Args = slices.Concat([]string{s.program}, s.args(p, rs, env), args)
	return c
}

// Sweep renames the protected files that the command created, and returns a
// line about each. A mount can't protect a name that doesn't exist, and a
// placeholder would show in the user's repository.
func (c *Command) Sweep() (notes []string) {
	p := c.policy
	workspace := p.resolve(p.Workspace)
	// Another command may be moving links about; the root keeps each rename inside.
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return []string{err.Error()}
	}
	defer root.Close()
	found, _ := p.search()
	for _, guard := range slices.Concat(c.guards, found) {
		dir, name := filepath.Split(guard)
		path := filepath.Join(p.resolve(dir), name)
		if !within(workspace, path) || !exists(path) || c.before[guard] == p.resolve(guard) || isFresh(path) {
			continue
		}
		path, _ = filepath.Rel(workspace, path)
		aside := path + ".refused-" + rand.Text()[:4]
		if err := root.Rename(path, aside); err != nil {
			notes = append(notes, fmt.Sprintf("%s is protected, but was created and can't be renamed; tell the user: %v", path, err))
		} else {
			notes = append(notes, fmt.Sprintf("%s is protected, so the new one was renamed to %s", path, aside))
		}
	}
	return notes
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
