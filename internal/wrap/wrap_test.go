//go:build unix

package wrap

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const gatewayURL = "http://127.0.0.1:7000"

// A scene is a user's machine and a command typed on it. In all its strings, @
// stands for the root folder, which holds home, the project in home/repo, the
// readable folder store and machine-wide settings.
type scene struct {
	name    string
	files   map[string]string
	env     []string
	dir     string   // by default the project
	store   string   // by default "store"
	command string   // split at spaces
	mcp     []string // the server to give the agent, in place of the readable folder

	upstream Upstream
	args     string   // the arguments to expect, if not empty
	has      []string // expected in the arguments, environment or temporary files, without white space
	lacks    []string
	err      string
}

// prepare builds the scene. Every program in it prints opencode.out.
func (s scene) prepare(t *testing.T) (l *Launch, root string, err error) {
	t.Helper()
	root = realPath(t.TempDir())
	write := func(name, text string) {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(expand(text, root)), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range append(Agents(), "Claude.CMD", "other") {
		write("bin/"+name, "#!/bin/sh\nexec /bin/cat opencode.out\n")
	}
	write("home/repo/.git/HEAD", "")
	write("home/repo/opencode.out", "{}")
	for name, text := range s.files {
		write(name, text)
	}
	t.Setenv("PATH", filepath.Join(root, "bin"))
	systemRoot = filepath.Join(root, "system")
	t.Cleanup(func() { systemRoot = "" })

	env := []string{"HOME=" + filepath.Join(root, "home")}
	for _, entry := range s.env {
		env = append(env, expand(entry, root))
	}
	g := Gateway{URL: gatewayURL, MCP: s.mcp}
	if s.mcp == nil {
		g.Files = filepath.Join(root, cmp.Or(s.store, "store"))
	}
	l, err = Prepare(strings.Fields(expand(s.command, root)), env, filepath.Join(root, cmp.Or(s.dir, "home/repo")), g)
	if err == nil {
		t.Cleanup(func() { l.Close() })
	}
	return l, root, err
}

func expand(s, root string) string { return strings.ReplaceAll(s, "@/", root+"/") }

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

func check(t *testing.T, scenes []scene) {
	for _, s := range scenes {
		t.Run(s.name, func(t *testing.T) {
			l, root, err := s.prepare(t)
			if err != nil || s.err != "" {
				if err == nil || s.err == "" || !strings.Contains(err.Error(), expand(s.err, root)) {
					t.Fatalf("error is %v, want %q", err, s.err)
				}
				return
			}
			if l.Upstream != s.upstream {
				t.Errorf("upstream is %+v, want %+v", l.Upstream, s.upstream)
			}
			args := strings.ReplaceAll(strings.Join(l.Args, " "), cmp.Or(l.temp, "TEMP"), "TEMP")
			if s.args != "" && args != expand(s.args, root) {
				t.Errorf("arguments are %q, want %q", args, s.args)
			}
			given := everythingGiven(l)
			for _, text := range slices.Concat(s.has, s.lacks) {
				if want := slices.Contains(s.has, text); strings.Contains(given, squeeze(expand(text, root))) != want {
					t.Errorf("want %s present: %v, in\n%s", text, want, given)
				}
			}
		})
	}
}

// everythingGiven ends each argument, variable and file with a semicolon.
func everythingGiven(l *Launch) string {
	all := slices.Concat(l.Args, l.Env)
	for _, arg := range l.Args {
		if data, err := os.ReadFile(arg); err == nil {
			all = append(all, string(data))
		}
	}
	return squeeze(strings.Join(all, ";") + ";")
}

func TestAnyProgram(t *testing.T) {
	check(t, []scene{
		{name: "defaults", command: "other -x", args: "-x", has: []string{
			"ANTHROPIC_BASE_URL=" + gatewayURL + ";", "GOOGLE_GEMINI_BASE_URL=" + gatewayURL + ";",
			"OPENAI_BASE_URL=" + gatewayURL + "/v1;", "OPENAI_API_BASE=" + gatewayURL + "/v1;", "no_proxy=127.0.0.1;",
		}},
		{name: "own URLs", command: "other",
			env:      []string{"ANTHROPIC_BASE_URL=https://a/", "OPENAI_API_BASE=https://o/api/v1/", "GOOGLE_GEMINI_BASE_URL=https://g"},
			upstream: Upstream{"https://a", "https://o/api", "https://g"}, has: []string{"OPENAI_BASE_URL=" + gatewayURL + "/v1;"}},
		{name: "a URL without v1 doesn't gain one", command: "other", env: []string{"OPENAI_BASE_URL=https://o/paas/v4"},
			upstream: Upstream{OpenAI: "https://o/paas/v4"}, has: []string{"OPENAI_BASE_URL=" + gatewayURL + ";"}},
		{name: "not a URL", command: "other", env: []string{"OPENAI_BASE_URL=localhost:1"}, err: "not an http"},
		{name: "proxy exceptions are kept", command: "other", env: []string{"no_proxy=corp"},
			has: []string{"no_proxy=corp,127.0.0.1;", "NO_PROXY=corp,127.0.0.1;"}},
		{name: "a lone star stays alone", command: "other", env: []string{"NO_PROXY=*"}, has: []string{"NO_PROXY=*;"}},
		{name: "no command", err: "name an agent"},
		{name: "missing program", command: "absent", err: "not found"},
		{name: "missing agent", command: "codex.exe", err: "npm install -g @openai/codex"},
		{name: "agent by path and extension", command: "@/bin/Claude.CMD", args: "--settings TEMP/settings.json"},
	})
}

func TestWhatTheCallerIsTold(t *testing.T) {
	for _, c := range []struct {
		command, store string
		reads, direct  bool
	}{
		{command: "claude", reads: true},
		{command: "claude -p mcp", reads: true},
		{command: "claude logs 1", direct: true},
		{command: "codex exec resume", reads: true},
		{command: "codex --version", direct: true},
		{command: "gemini", reads: true},
		{command: "gemini", store: "a,b"},
		{command: "opencode run hi", reads: true},
		{command: "opencode auth list", direct: true},
		{command: "pi", reads: true},
		{command: "pi install x", direct: true},
		{command: "other --version"},
	} {
		l, _, err := scene{command: c.command, store: c.store, files: geminiFiles(nil)}.prepare(t)
		if err != nil {
			t.Fatal(err)
		}
		if l.ReadsFiles != c.reads || l.Direct != c.direct {
			t.Errorf("%s: ReadsFiles is %v and Direct is %v", c.command, l.ReadsFiles, l.Direct)
		}
		if c.reads && !exists(l.gateway.Files) {
			t.Errorf("%s: the readable folder wasn't created", c.command)
		}
		if c.direct && (len(l.Env) != 1 || !slices.Equal(l.Args, strings.Fields(c.command)[1:])) {
			t.Errorf("%s was changed to %q with %q", c.command, l.Args, l.Env)
		}
	}
}

func TestSetup(t *testing.T) {
	for name, want := range map[string]string{
		"claude":   `"Read(//c/Users/김/files/**)"`,
		"codex":    `openai_base_url = "` + gatewayURL + `/v1"`,
		"gemini":   `"C:\\Users\\김\\files"`,
		"opencode": `"baseURL": "` + gatewayURL + `/v1beta"`,
		"pi":       `"baseUrl": "` + gatewayURL + `"`,
	} {
		if text, err := Setup(name, Gateway{URL: gatewayURL, Files: `C:\Users\김\files`}); err != nil || !strings.Contains(text, want) {
			t.Errorf("%s: want %s in\n%s(error: %v)", name, want, text, err)
		}
		if text, _ := Setup(name, Gateway{URL: gatewayURL}); strings.Contains(text, "permission") || strings.Contains(text, "context") {
			t.Errorf("%s grants something though there is no folder:\n%s", name, text)
		}
	}
	if _, err := Setup("emacs", Gateway{}); err == nil || !strings.Contains(err.Error(), "claude, codex") {
		t.Errorf("an unknown agent gives %v", err)
	}
}
