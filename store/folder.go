package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// A Folder is a Store in plain files under a path, which only its owner can
// read. Nothing is made until it is needed.
type Folder string

const (
	logName  = "log.jsonl"
	linksDir = "links"
)

// Default returns the store in the user's state folder.
func Default() (Folder, error) {
	state, err := os.Getenv("XDG_STATE_HOME"), error(nil)
	switch {
	case filepath.IsAbs(state):
	case runtime.GOOS == "windows":
		state, err = os.UserCacheDir() // %LocalAppData%
	default:
		state, err = os.UserHomeDir()
		state = filepath.Join(state, ".local", "state")
	}
	if err != nil {
		return "", fmt.Errorf("finding a folder for the store: %w", err)
	}
	return Folder(filepath.Join(state, "weir")), nil
}

// ProjectDir returns the folder that holds one project's conversations and no other's.
func (f Folder) ProjectDir(project string) string {
	slug := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return -1
	}, strings.ToLower(filepath.Base(project)))
	sum := sha256.Sum256([]byte(project))
	root, _ := filepath.Abs(string(f)) // views must give paths that work from anywhere
	return filepath.Join(root, fmt.Sprintf("%.20s-%x", cmp.Or(slug, "project"), sum[:6]))
}

// Dir implements [Store].
func (f Folder) Dir(ref Ref) string {
	return filepath.Join(f.ProjectDir(ref.Project), filepath.Base(ref.ID))
}

// Prepare makes the project's folder, so that a store that can't be written
// shows before the first request.
func (f Folder) Prepare(project string) error {
	return locked(filepath.Join(f.ProjectDir(project), linksDir), func() error { return nil })
}

// absent reports whether an error means that there is no such file.
func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// locked runs do while no other process or goroutine holds dir, which it makes.
func locked(dir string, do func() error) error {
	lock := flock.New(filepath.Join(dir, ".lock"))
	err := lock.Lock()
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(dir, 0o700); err == nil {
			err = lock.Lock()
		}
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

// Link implements [Store].
func (f Folder) Link(_ context.Context, project, key, value string, mode LinkMode) (string, error) {
	path := filepath.Join(f.ProjectDir(project), linksDir, filepath.Base(key))
	var current []byte
	read := func() (err error) {
		if current, err = os.ReadFile(path); absent(err) {
			return nil
		}
		return err
	}
	if mode == Never {
		err := read()
		return string(current), err
	}
	err := locked(filepath.Dir(path), func() error {
		if err := read(); err != nil || mode == IfUnset && len(current) > 0 {
			return err
		}
		current = []byte(value)
		return replace(path, current, false)
	})
	return string(current), err
}

// WriteFile implements [Store].
func (f Folder) WriteFile(_ context.Context, ref Ref, name string, data []byte) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the file name %q leaves its conversation", name)
	}
	path := filepath.Join(f.Dir(ref), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := replace(path, data, true); err != nil {
		return err
	}
	return syncDirs(filepath.Dir(path))
}

// replace writes a file so that no reader sees a part of it.
func replace(path string, data []byte, durable bool) error {
	tmp, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	if _, err = tmp.Write(data); err == nil && durable {
		err = tmp.Sync()
	}
	if err = cmp.Or(err, tmp.Close()); err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		os.Remove(tmp.Name())
	}
	return err
}

// syncDirs makes the names in folders durable. Windows has no such call, and
// journals them itself.
func syncDirs(dirs ...string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	for _, dir := range dirs {
		d, err := os.Open(dir)
		if err != nil {
			return err
		}
		if err := cmp.Or(d.Sync(), d.Close()); err != nil {
			return err
		}
	}
	return nil
}

// List implements [Store]. A log too damaged to name its project is listed with
// none, so that it can be forgotten, and is also an error.
func (f Folder) List(context.Context) (all []Info, err error) {
	paths, _ := fs.Glob(os.DirFS(cmp.Or(string(f), ".")), "*/*/"+logName) // the pattern is valid
	for _, path := range paths {
		path = filepath.Join(string(f), path)
		stat, statErr := os.Stat(path)
		if statErr != nil {
			continue // deleted meanwhile
		}
		for e, readErr := range readLog(path, Cursor{}) {
			info := Info{Ref{ID: filepath.Base(filepath.Dir(path))}, stat.ModTime(), stat.Size()}
			if readErr == nil {
				info.Project = e.Start.Project
			}
			all, err = append(all, info), errors.Join(err, readErr)
			break
		}
	}
	slices.SortFunc(all, func(a, b Info) int { return cmp.Or(b.Updated.Compare(a.Updated), strings.Compare(a.ID, b.ID)) })
	return all, err
}

// Forget implements [Store]. Ids are unique across projects, so it needs no Project.
func (f Folder) Forget(_ context.Context, refs ...Ref) error {
	ids := map[string]bool{}
	for _, ref := range refs {
		if _, err := hex.DecodeString(ref.ID); err != nil || ref.ID == "" {
			return fmt.Errorf("%q is not a conversation's id", ref.ID)
		}
		ids[ref.ID] = true
	}
	root := os.DirFS(cmp.Or(string(f), "."))
	logs, _ := fs.Glob(root, "*/*/"+logName) // both patterns are valid
	links, _ := fs.Glob(root, "*/"+linksDir+"/*")
	var doomed []string
	for _, log := range logs {
		if ids[path.Base(path.Dir(log))] {
			doomed = append(doomed, path.Dir(log))
		}
	}
	for _, link := range links {
		if to, _ := fs.ReadFile(root, link); ids[string(to)] || ids[path.Base(link)] {
			doomed = append(doomed, link)
		}
	}
	for _, name := range doomed {
		if err := os.RemoveAll(filepath.Join(string(f), name)); err != nil {
			return err
		}
	}
	return nil
}
