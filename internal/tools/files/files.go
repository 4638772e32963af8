// Package files gives an agent its tools for files: read, write, edit, glob and grep.
package files

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/sandbox"
)

// A Keeper is the conversation that the tools work for. Paths are absolute and
// hold no symlink. Seen and Saw may be called concurrently.
type Keeper interface {
	// Seen returns the [Version] of a file that the model last read or wrote, or "".
	Seen(path string) string
	// Saw notes that version, and returns the instructions that the file brings.
	Saw(path, version string) (instructions []string)
	// Changing is told before a file is replaced, and stops that with an error.
	// before is nil for a new file.
	Changing(path string, before, after []byte) error
}

// Version names a file's content. It is "" for nil, which stands for no file.
func Version(data []byte) string {
	if data == nil {
		return ""
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// A Set is the tools of one conversation.
type Set struct {
	Policy sandbox.Policy
	Keeper Keeper

	mu sync.Mutex
	// shown holds the step at which the model was given each passage.
	shown map[passage]int
}

//go:embed *.md
var descriptions embed.FS

func describe(name string) string {
	text, _ := descriptions.ReadFile(name + ".md") // a test checks that each is there
	return string(text)
}

// Tools returns read, write, edit, glob and grep.
func (s *Set) Tools() []agent.Tool {
	read, glob, grep := agent.NewTool("read", describe("read"), s.read), agent.NewTool("glob", describe("glob"), s.glob), agent.NewTool("grep", describe("grep"), s.grep)
	read.ReadOnly, glob.ReadOnly, grep.ReadOnly = true, true, true
	return []agent.Tool{read, agent.NewTool("write", describe("write"), s.write), agent.NewTool("edit", describe("edit"), s.edit), glob, grep}
}

// locate returns the real path of one that the model gave, which need not exist.
func (s *Set) locate(given string) (string, error) {
	if rest, ok := strings.CutPrefix(given+"/", "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		given = filepath.Join(home, rest)
	}
	if !filepath.IsAbs(given) {
		given = filepath.Join(s.Policy.Workspace, given)
	}
	for path, missing := filepath.Clean(given), ""; ; path, missing = filepath.Dir(path), filepath.Join(filepath.Base(path), missing) {
		found, err := filepath.EvalSymlinks(path)
		switch {
		case err == nil:
			path = filepath.Join(found, missing)
			return path, s.Policy.CanRead(path)
		case !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path):
			return "", fmt.Errorf("%s: %w", given, err)
		}
	}
}

// Name returns a path as the model and the user are shown it: from the
// workspace, if it is inside.
func Name(workspace, path string) string {
	if name, ok := Within(workspace, path); ok {
		return name
	}
	return path
}

// Within returns path as a slash-separated name in dir, if it is one.
func Within(dir, path string) (name string, ok bool) {
	name, err := filepath.Rel(dir, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// largest is the most bytes that a tool loads of one file.
const largest = 64 << 20

// Load returns a file's content, or nil if there is no such file. It refuses
// what could block or has no end.
func Load(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; glob lists its files", path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > largest:
		return nil, fmt.Errorf("%s is larger than %d MB; use the shell", path, largest>>20)
	}
	return os.ReadFile(path)
}

// open loads a file that must exist.
func (s *Set) open(given string) (path string, data []byte, err error) {
	if path, err = s.locate(given); err == nil {
		data, err = Load(path)
	}
	if err == nil && data == nil {
		err = fmt.Errorf("there is no file %s", path)
	}
	return path, data, err
}
