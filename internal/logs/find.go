package logs

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/archive"
	"github.com/weir/weir/internal/config"
	"github.com/weir/weir/store"
)

// A Finder finds logs in Weir's store and in the agents' own folders.
type Finder struct {
	Store store.Store
	// Project is the root of the project whose logs are listed, or "" for all.
	Project string
}

// List returns the project's logs, the newest first. An error comes beside those that could be listed.
func (f Finder) List(ctx context.Context) ([]Source, error) {
	kept := archive.Archive{Store: f.Store}
	if f.Project != "" {
		kept.Projects = []string{f.Project, ""}
	}
	infos, err := kept.List(ctx)
	var all []Source
	for _, info := range infos {
		all = append(all, Source{Name: info.ID, Updated: info.Updated, Bytes: info.Bytes, store: f.Store, ref: info.Ref})
	}
	for _, path := range nativeLogs() {
		if info, err := os.Stat(path); err == nil && (f.Project == "" || belongs(path, f.Project)) {
			all = append(all, Source{Name: path, Updated: info.ModTime(), Bytes: info.Size(), Found: true})
		}
	}
	return newestFirst(all), err
}

func newestFirst(all []Source) []Source {
	slices.SortStableFunc(all, func(a, b Source) int { return b.Updated.Compare(a.Updated) })
	return all
}

// nativeLogs returns the logs in the places where agents keep them.
func nativeLogs() (paths []string) {
	home, _ := os.UserHomeDir() // without one, only the variables lead anywhere
	for _, place := range []struct{ variable, folder, pattern string }{
		{"CLAUDE_CONFIG_DIR", ".claude", "projects/*/*.jsonl"},
		{"CODEX_HOME", ".codex", "sessions/*/*/*/rollout-*.jsonl"},
		{"PI_CODING_AGENT_DIR", ".pi/agent", "sessions/*/*.jsonl"},
		{"GEMINI_CLI_HOME", "", ".gemini/tmp/*/chats/session-*.json*"},
	} {
		root := cmp.Or(os.Getenv(place.variable), filepath.Join(home, place.folder))
		names, _ := fs.Glob(os.DirFS(root), place.pattern) // the patterns are valid
		for _, name := range names {
			paths = append(paths, filepath.Join(root, name))
		}
	}
	return paths
}

// belongs reports whether an agent's log was made in a project.
func belongs(path, project string) bool {
	if chats := filepath.Dir(path); filepath.Base(chats) == "chats" { // Gemini's names no folder itself
		if root, err := os.ReadFile(filepath.Join(chats, "..", ".project_root")); err == nil {
			return config.Root(strings.TrimSpace(string(root))) == project
		}
		return filepath.Base(filepath.Dir(chats)) == fmt.Sprintf("%x", sha256.Sum256([]byte(project)))
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	lines := bufio.NewReader(file)
	for range 50 {
		line, err := lines.ReadBytes('\n')
		if _, rest, ok := strings.Cut(string(line), `"cwd":`); ok {
			return config.Root(lax[string]([]byte(rest))) == project
		}
		if err != nil {
			break
		}
	}
	return false
}

// Resolve returns the logs that arguments name: files, folders of them, "-",
// IDs in the store, or agents' session IDs. With none it lists the project's.
func (f Finder) Resolve(ctx context.Context, args []string) (all []Source, err error) {
	if len(args) == 0 {
		return f.List(ctx)
	}
	for _, arg := range args {
		var found []Source
		switch info, statErr := os.Stat(arg); {
		case arg == "-":
			found = []Source{{Name: arg}}
		case statErr != nil:
			found, err = f.byID(ctx, arg, statErr)
		case info.IsDir():
			found, err = walk(arg)
		default:
			found = []Source{{Name: arg, Updated: info.ModTime(), Bytes: info.Size()}}
		}
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func (f Finder) byID(ctx context.Context, id string, noFile error) ([]Source, error) {
	if !regexp.MustCompile(`^[[:xdigit:]-]{4,}$`).MatchString(id) {
		return nil, noFile
	}
	f.Project = ""
	all, err := f.List(ctx)
	all = slices.DeleteFunc(all, func(s Source) bool {
		name, id := filepath.Base(s.Name), strings.ToLower(id)
		return !strings.HasPrefix(name, id) && (len(id) < 8 || !strings.Contains(name, id))
	})
	switch len(all) {
	case 0:
		return nil, errors.Join(fmt.Errorf("there is no file or conversation %q; `weir list` shows the stored ones", id), err)
	case 1:
		all[0].Found = false
		return all, nil
	}
	return nil, fmt.Errorf("%q could be %s or %s: give more of the id", id, all[0].Name, all[1].Name)
}

func walk(dir string) (all []Source, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		if entry.Name() == "node_modules" || entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		path := filepath.Join(dir, name)
		if slices.Contains([]string{".json", ".jsonl", ".ndjson", ".traj"}, strings.ToLower(filepath.Ext(name))) {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				all = append(all, Source{Name: path, Updated: info.ModTime(), Bytes: info.Size(), Found: true})
			}
		}
		return nil
	})
	return newestFirst(all), err
}

// Newest skims the first of the sources that holds a conversation. It passes
// over a lone request, such as for a title, made beside a longer one.
func Newest(ctx context.Context, sources []Source) (lone *Conversation) {
	for _, s := range sources {
		if lone != nil && lone.Updated.Sub(s.Updated) > time.Minute {
			break
		}
		switch c, err := s.read(ctx, new(bytes.Buffer), true); {
		case err != nil || len(c.Requests) == 0:
		case len(c.Requests) > 1:
			return c
		case lone == nil:
			lone = c
		}
	}
	return lone
}
