package mcphub

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/sandbox"
	"github.com/weir/weir/internal/textfile"
)

// A server is an entry of .mcp.json.
type server struct {
	Type    string            `json:"type,omitzero"`
	Command string            `json:"command,omitzero"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitzero"`
	Headers map[string]string `json:"headers,omitempty"`

	// repository is the folder whose file gave it, or "" for the user's own.
	repository string
}

// readServers returns the repository's servers and the user's, which win.
func readServers(workspace string) (map[string]server, error) {
	all, root := map[string]server{}, config.Root(workspace)
	var trouble error
	for _, path := range []string{filepath.Join(root, sandbox.MCPFile), sandbox.UserFile(sandbox.MCPFile)} {
		var file struct {
			Servers map[string]server `json:"mcpServers"`
		}
		text, err := textfile.Read(path)
		if err == nil {
			err = json.Unmarshal(text, &file, json.MatchCaseInsensitiveNames(true))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			trouble = errors.Join(trouble, fmt.Errorf("%s: %w", path, err))
			continue
		}
		for name, s := range file.Servers {
			if path != sandbox.UserFile(sandbox.MCPFile) {
				s.repository = root
			}
			all[name] = s
		}
	}
	return all, trouble
}

// String is the definition as written, with its variables unexpanded.
func (s server) String() string {
	text, _ := json.Marshal(s, json.Deterministic(true)) // it was read from JSON
	return string(text)
}

// consent is the file whose presence says that the user approved this very definition here.
func (s server) consent() string {
	return sandbox.UserFile(filepath.Join("trusted-mcp", fmt.Sprintf("%x", sha256.Sum256([]byte(s.repository+"\x00"+s.String())))))
}

func (s server) trusted() bool {
	_, err := os.Stat(s.consent())
	return s.repository == "" || err == nil
}

func (s server) trust() error {
	if err := os.MkdirAll(filepath.Dir(s.consent()), 0o700); err != nil {
		return err
	}
	return os.WriteFile(s.consent(), []byte(s.repository+"\n"+s.String()+"\n"), 0o600)
}

// transport connects to the server. A program gets no secret but those that its entry names.
func (s server) transport(dir string, env []string, stderr *tail) (mcp.Transport, error) {
	var missing error
	expand := func(text string) string {
		return regexp.MustCompile(`\$\{[^}]+\}`).ReplaceAllStringFunc(text, func(variable string) string {
			name, fallback, optional := strings.Cut(variable[2:len(variable)-1], ":-")
			if sandbox.Getenv(env, name) == "" && !optional {
				missing = fmt.Errorf("its entry needs the variable %s", name)
			}
			return cmp.Or(sandbox.Getenv(env, name), fallback)
		})
	}
	if s.Command != "" {
		cmd := exec.Command(expand(s.Command))
		cmd.Dir, cmd.Env, cmd.Stderr = dir, sandbox.WithoutSecrets(env), stderr
		for _, arg := range s.Args {
			cmd.Args = append(cmd.Args, expand(arg))
		}
		for _, name := range slices.Sorted(maps.Keys(s.Env)) {
			cmd.Env = append(cmd.Env, name+"="+expand(s.Env[name]))
		}
		return &mcp.CommandTransport{Command: cmd}, missing
	}
	header := headers{}
	for name, value := range s.Headers {
		header[name] = expand(value)
	}
	// A redirect would take the headers along.
	client := &http.Client{Transport: header, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	switch url := expand(s.URL); {
	case url == "":
		return nil, errors.New("its entry has neither a command nor a url")
	case strings.EqualFold(s.Type, "sse"):
		return &mcp.SSEClientTransport{Endpoint: url, HTTPClient: client}, missing
	default:
		return &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: client}, missing
	}
}

type headers map[string]string

func (h headers) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range h {
		r.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(r)
}
