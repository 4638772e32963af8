package files

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weir/weir/agent"
	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/internal/walk"
)

type globInput struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitzero" jsonschema:"folder to look in"`
}

// mostNames is the most that glob lists.
const mostNames = 300

func (s *Set) glob(ctx context.Context, in globInput) (agent.Result, error) {
	paths, err := s.list(ctx, in.Path, in.Pattern)
	if err != nil {
		return agent.Result{}, err
	}
	var b strings.Builder
	shown := 0
	for i, path := range paths {
		if shown == mostNames {
			fmt.Fprintf(&b, "[%d more; narrow the pattern]", len(paths)-i)
			break
		}
		if s.Policy.CanRead(path) == nil {
			shown++
			b.WriteString(Name(s.Policy.Workspace, path) + "\n")
		}
	}
	if shown == 0 {
		b.WriteString("No files match.")
	}
	return agent.Result{Text: b.String()}, nil
}

// list returns the files in a folder that match a glob, or the one file that
// where names. A glob with no slash matches names at any depth.
func (s *Set) list(ctx context.Context, where, glob string) ([]string, error) {
	if !doublestar.ValidatePattern(glob) {
		return nil, fmt.Errorf("%q is not a valid glob", glob)
	}
	anchored := strings.Contains(glob, "/")
	base, glob := doublestar.SplitPattern(glob)
	if base = filepath.FromSlash(base); !filepath.IsAbs(base) {
		base = filepath.Join(where, base)
	}
	dir, err := s.locate(base)
	if err != nil {
		return nil, err
	}
	switch info, err := os.Stat(dir); {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return []string{dir}, nil
	}
	paths := Tree(ctx, dir)
	return slices.DeleteFunc(paths, func(file string) bool {
		name := filepath.ToSlash(strings.TrimLeft(file[len(dir):], `/\`))
		if !anchored {
			name = path.Base(name)
		}
		return glob != "" && !doublestar.MatchUnvalidated(glob, name)
	}), ctx.Err()
}

// Tree returns the sorted paths of the files and symlinks under a real folder,
// less what Git ignores there and what can't be read. It stops short when ctx ends.
func Tree(ctx context.Context, dir string) []string {
	within := func(top string) (paths []string, reached bool) {
		target, _ := Within(top, dir)
		b := &branch{Dir: walk.Dir(top), ctx: ctx, target: target}
		paths, _ = walk.Files(b, func(folder string, _ fs.DirEntry) bool { return !b.above(folder) })
		for i, name := range paths {
			paths[i] = b.Path(name)
		}
		return paths, b.reached.Load()
	}
	paths, reached := within(config.Root(dir))
	if !reached { // the folder is itself ignored, but was asked for by name
		paths, _ = within(dir)
	}
	return paths
}

// A branch is one folder of a repository, under the .gitignore files above it.
type branch struct {
	walk.Dir
	ctx     context.Context
	target  string
	reached atomic.Bool
}

func (b *branch) above(name string) bool {
	return name != b.target && (name == "." || strings.HasPrefix(b.target, name+"/"))
}

func (b *branch) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	if name == b.target {
		b.reached.Store(true)
	}
	entries, err := b.Dir.ReadDir(name)
	if !b.above(name) {
		return entries, err
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() != ".gitignore" && !strings.HasPrefix(b.target+"/", path.Join(name, e.Name())+"/")
	}), err
}
