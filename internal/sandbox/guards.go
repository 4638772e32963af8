package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/weir/weir/internal/config"
)

// MCPFile is the name of a list of MCP servers.
const MCPFile = ".mcp.json"

// searchDepth is how many folders deep guards are sought, which is done for every command.
const searchDepth = 3

// UserFile returns the path of name beside the user's own settings, or "" if they have no home.
func UserFile(name string) string {
	if config.UserFile() == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(config.UserFile()), name)
}

// fold spells a path as the most lenient disk compares it.
func fold(path string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, path)
}

// isReserved reports whether name is Git's or Weir's on any disk. Windows drops
// a name's stream and its last dots and spaces, and has a short name for .git.
func isReserved(name string) bool {
	name, _, _ = strings.Cut(fold(name), ":")
	return slices.Contains([]string{".git", "git~1", config.FileName, MCPFile}, strings.TrimRight(name, ". "))
}

// guards returns the paths that decide what Weir or Git does outside the sandbox.
// They need not exist.
func (p Policy) guards() []string {
	paths, repositories := p.search()
	for _, r := range repositories {
		paths = append(paths, r.configured()...)
	}
	if home, err := os.UserHomeDir(); err == nil {
		paths = append(paths, UserFile(""), filepath.Join(home, ".gitconfig"), filepath.Join(home, ".config", "git"))
	}
	return paths
}

// search returns the guards that are known by their names, and the repositories that it met.
func (p Policy) search() (paths []string, repositories []repository) {
	root := p.resolve(p.Workspace)
	if above := config.Root(root); above != root {
		repositories = append(repositories, repository(above))
	}
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil {
			return nil
		}
		switch reserved := isReserved(entry.Name()); {
		case reserved && fold(entry.Name()) == ".git":
			repositories = append(repositories, repository(filepath.Dir(filepath.Join(root, name))))
			paths = append(paths, gitGuards(filepath.Join(root, name))...)
		case reserved:
			paths = append(paths, filepath.Join(root, name))
		case entry.Name() != "node_modules" && strings.Count(name, "/") < searchDepth:
			return nil
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return paths, repositories
}
