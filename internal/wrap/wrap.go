// Package wrap launches a program so that its model traffic goes through a
// gateway, without editing any of the user's files.
//
// Each agent has a recipe in a file of its own. A recipe finds the base URL
// that the agent would have used, by the agent's own rules, and then overrides
// it. Credentials therefore end up where they would have gone without Weir.
package wrap

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Gateway is where the program's traffic should go.
type Gateway struct {
	// URL has no path: http://127.0.0.1:PORT.
	URL string
	// Files is the absolute path of a folder that the agent may read without
	// asking. Prepare creates it. If it is empty, nothing is granted.
	Files string
	// MCP is the command line of a server that the agent should start and use
	// without asking, if any.
	MCP []string
}

// Launch is a program that is ready to run. The caller must Close it.
type Launch struct {
	Path string
	Args []string // without the program's name
	Env  []string
	Dir  string

	// Upstream is where the gateway should forward to. A caller that forwards
	// elsewhere updates it before Run, for the sake of nested wraps.
	Upstream Upstream
	// ReadsFiles reports whether the program can read Gateway.Files.
	ReadsFiles bool
	// Direct marks a command that calls no model, such as "claude mcp list".
	// It runs as it was typed, and the gateway should expect no traffic.
	Direct bool

	gateway Gateway
	temp    string
}

// An agent is a client that has a recipe.
type agent struct {
	name    string
	npm     string // the package that installs it
	direct  string // first arguments that make a Direct command
	prepare func(*Launch) error
	setup   func(Gateway) string
}

func agents() []agent {
	return []agent{claude(), codex(), gemini(), opencode(), pi()}
}

// Agents returns the names of the programs that have a recipe.
func Agents() []string {
	var names []string
	for _, a := range agents() {
		names = append(names, a.name)
	}
	return names
}

// findAgent recognises a program by its base name, in any system's spelling.
func findAgent(program string) (agent, bool) {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	for _, a := range agents() {
		if ext, ok := strings.CutPrefix(name, a.name); ok && slices.Contains([]string{"", ".exe", ".cmd", ".bat"}, ext) {
			return a, true
		}
	}
	return agent{prepare: prepareProgram}, false
}

func (a agent) isDirect(args []string) bool {
	return a.direct != "" && len(args) > 0 &&
		slices.Contains(strings.Fields(a.direct+" -h --help -v -V --version"), args[0])
}

// Prepare works out how to run command through g, with the environment env and
// in the absolute folder dir. The program is looked up in this process's PATH.
// Errors are written for the user.
func Prepare(command, env []string, dir string, g Gateway) (*Launch, error) {
	if len(command) == 0 {
		return nil, fmt.Errorf("name an agent (%s) or a command to run", strings.Join(Agents(), ", "))
	}
	a, known := findAgent(command[0])
	path, err := exec.LookPath(command[0])
	if err == nil {
		path, err = filepath.Abs(path)
	}
	switch {
	case known && errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("%s is not on your PATH; install it with: npm install -g %s", a.name, a.npm)
	case err != nil:
		return nil, err
	}

	l := &Launch{Path: path, Args: slices.Clone(command[1:]), Env: slices.Clone(env), Dir: dir, gateway: g}
	if l.Direct = a.isDirect(l.Args); l.Direct {
		return l, nil
	}
	if l.ReadsFiles = known && g.Files != ""; l.ReadsFiles {
		// Gemini CLI refuses to start with a folder that doesn't exist yet.
		if err := os.MkdirAll(g.Files, 0o700); err != nil {
			return nil, err
		}
	}
	l.setenv(l.gateway.bypassProxy(l.getenv))
	if err = a.prepare(l); err == nil {
		err = l.settleUpstream()
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Setup returns the settings that point an agent, or its editor extension, at
// a gateway that is always running.
func Setup(name string, g Gateway) (string, error) {
	a, ok := findAgent(name)
	if !ok {
		return "", fmt.Errorf("no settings are known for %q; choose one of %s", name, strings.Join(Agents(), ", "))
	}
	return a.setup(g), nil
}

// Close removes the temporary files that the program was given.
func (l *Launch) Close() error {
	return os.RemoveAll(l.temp)
}

// createTemp creates a file that only the user can read and that lasts until
// Close.
func (l *Launch) createTemp(name string) (f *os.File, err error) {
	if l.temp == "" {
		if l.temp, err = os.MkdirTemp("", "weir-wrap-"); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(filepath.Join(l.temp, name), os.O_WRONLY|os.O_CREATE, 0o600)
}

func (l *Launch) writeTemp(name string, data []byte) (path string, err error) {
	f, err := l.createTemp(name)
	if err != nil {
		return "", err
	}
	_, err = f.Write(data)
	return f.Name(), errors.Join(err, f.Close())
}

// readable returns Files and, if a link leads there, its real path too. Agents
// check a permission against one or both.
func (g Gateway) readable() []string {
	if g.Files == "" {
		return nil
	}
	return slices.Compact([]string{g.Files, realPath(g.Files)})
}
