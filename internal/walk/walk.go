// Package walk lists a project's files, less the ones that Git ignores.
package walk

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
)

// A Source is a tree of files with slash-separated names, whose root is ".".
// It must be safe for concurrent use.
type Source interface {
	// ReadDir lists a folder in order of name.
	ReadDir(name string) ([]fs.DirEntry, error)
	ReadFile(name string) ([]byte, error)
}

// Dir is the Source of a folder on disk.
type Dir string

// Path returns a name's path on disk.
func (d Dir) Path(name string) string { return filepath.Join(string(d), filepath.FromSlash(name)) }

// ReadDir implements [Source].
func (d Dir) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(d.Path(name)) }

// ReadFile implements [Source].
func (d Dir) ReadFile(name string) ([]byte, error) { return os.ReadFile(d.Path(name)) }

// Files returns the sorted names of the files and symlinks that keep accepts,
// which is called concurrently. It follows no symlink, and leaves out
// node_modules, other repositories and whatever a .gitignore names. Beside an
// error, it returns all that it could read.
func Files(source Source, keep func(dir string, file fs.DirEntry) bool) ([]string, error) {
	w := walker{source: source, keep: keep, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
	w.visit(".", nil)
	w.running.Wait()
	slices.Sort(w.found)
	return w.found, w.err
}

type walker struct {
	source  Source
	keep    func(string, fs.DirEntry) bool
	slots   chan struct{}
	running sync.WaitGroup

	mu    sync.Mutex
	found []string
	err   error
}

func (w *walker) visit(dir string, ignored rules) {
	entries, err := w.source.ReadDir(dir)
	for _, e := range entries {
		if e.Name() == ".git" && dir != "." {
			return
		}
		if e.Name() == ".gitignore" && e.Type().IsRegular() {
			text, unread := w.source.ReadFile(path.Join(dir, e.Name()))
			ignored, err = ignored.with(dir, string(text)), errors.Join(err, unread)
		}
	}
	var found []string
	for _, e := range entries {
		if e.Name() == ".git" || e.Name() == "node_modules" || !e.IsDir() && !w.keep(dir, e) {
			continue
		}
		switch name := path.Join(dir, e.Name()); {
		case ignored.match(name, e.IsDir()):
		case e.IsDir():
			w.fork(func() { w.visit(name, ignored) })
		default:
			found = append(found, name)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.found = append(w.found, found...)
	if err != nil {
		w.err = errors.Join(w.err, err)
	}
}

// fork runs job on a free core, or else at once.
func (w *walker) fork(job func()) {
	select {
	case w.slots <- struct{}{}:
		w.running.Go(func() { job(); <-w.slots })
	default:
		job()
	}
}
