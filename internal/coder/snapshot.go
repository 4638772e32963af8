package coder

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/weir/weir/internal/tools/files"
)

// What a snapshot may cost.
const (
	mostFiles   = 50_000
	largestCopy = 1 << 20
	mostCopied  = 64 << 20
	longestWalk = 2 * time.Second
)

// A snapshot finds what commands change in the workspace, which no call shows.
// It is taken before a run's first command and compared at the run's end, so
// that a step costs nothing. A file written between commands is the user's.
type snapshot struct {
	dir     string
	entries map[string]entry
	// pack holds the copies, of which the journal keeps those that a rewind needs.
	pack   *os.File
	packed int64
	// commands are the times at which this run's started and ended, in turn.
	commands []time.Time
	// off is set for a workspace that is too large.
	off bool
}

type entry struct {
	size, written int64
	mode          fs.FileMode
	version       string
	// offset is that of its copy in the pack, or -1.
	offset int64
}

// look returns what is at path. All but a regular file is the zero entry.
func look(path string) entry {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return entry{}
	}
	e := entry{size: info.Size(), written: info.ModTime().UnixNano(), mode: info.Mode().Perm(), offset: -1}
	e.version = fmt.Sprintf("%d@%d", e.size, e.written) // until it is read
	return e
}

func (e entry) same(o entry) bool { return e.size == o.size && e.written == o.written }

// command notes that one is about to run, and returns what notes its end.
func (t *snapshot) command(ctx context.Context, j *journal) (ended func()) {
	if t.commands == nil && !t.off {
		if err := t.take(ctx); err != nil {
			t.off = ctx.Err() == nil
			j.warn("a rewind won't undo what commands change", err)
			t.entries = nil
		}
	}
	t.commands = append(t.commands, time.Now())
	return func() { t.commands = append(t.commands, time.Now()) }
}

func (t *snapshot) list(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, longestWalk, fmt.Errorf("listing %s takes more than %v", t.dir, longestWalk))
	defer cancel()
	paths := files.Tree(ctx, t.dir)
	if len(paths) > mostFiles {
		return nil, fmt.Errorf("%s has more than %d files", t.dir, mostFiles)
	}
	return paths, context.Cause(ctx)
}

// take copies the files that have changed since it was last called.
func (t *snapshot) take(ctx context.Context) error {
	paths, err := t.list(ctx)
	if err == nil && t.pack == nil {
		if t.pack, err = os.CreateTemp("", "weir-snapshot-"); err == nil {
			os.Remove(t.pack.Name()) // so that no crash leaves it; on Windows, close does this
		}
	}
	if err != nil {
		return err
	}
	entries := make(map[string]entry, len(paths))
	for _, path := range paths {
		e := look(path)
		if e.same(t.entries[path]) {
			e = t.entries[path]
		} else if e.version != "" && e.size <= largestCopy && t.packed+e.size <= mostCopied {
			if data, err := os.ReadFile(path); err == nil {
				if _, err := t.pack.WriteAt(data, t.packed); err != nil {
					return err
				}
				e.size, e.version, e.offset = int64(len(data)), files.Version(data), t.packed
				t.packed += e.size
			}
		}
		entries[path] = e
	}
	t.entries = entries
	return nil
}

// watching reports whether commands have run since the snapshot was taken.
func (t *snapshot) watching() bool { return t.commands != nil && t.entries != nil }

// duringCommand reports whether one was running when a file was written. A
// file's time is coarser than the clock's.
func (t *snapshot) duringCommand(e entry) bool {
	const lag = 20 * time.Millisecond
	written := time.Unix(0, e.written)
	i, _ := slices.BinarySearchFunc(t.commands, written, time.Time.Compare)
	return i%2 == 1 || i < len(t.commands) && t.commands[i].Sub(written) < lag
}

// settle notes the change to a file, if a command made one.
func (t *snapshot) settle(j *journal, path string) error {
	old, now := t.entries[path], look(path)
	if old.same(now) || now.version != "" && !t.duringCommand(now) {
		return nil
	}
	if data, _ := files.Load(path); data != nil { // else it is gone, or can't be restored over
		now.version = files.Version(data)
	}
	if now.version == old.version {
		return nil
	}
	var before []byte
	if old.version != "" && old.offset >= 0 {
		before = make([]byte, old.size)
		if _, err := t.pack.ReadAt(before, old.offset); err != nil {
			return err
		}
	}
	return j.change(change{path, old.version, now.version, old.mode}, before)
}

// changing notes a tool's change to a file, after any that a command made.
func (t *snapshot) changing(j *journal, path string, before, after []byte) error {
	if _, inside := files.Within(t.dir, path); !inside {
		return nil
	}
	now := look(path)
	c := change{path, files.Version(before), files.Version(after), now.mode}
	if t.watching() {
		// One that is not listed may be ignored by Git rather than new.
		if _, listed := t.entries[path]; listed || t.duringCommand(now) && slices.Contains(files.Tree(context.Background(), t.dir), path) {
			if err := t.settle(j, path); err != nil {
				return err
			}
		}
		t.entries[path] = entry{size: -1, mode: c.Mode, version: c.After, offset: -1}
	}
	return j.change(c, before)
}

// end notes all that a run's commands changed.
func (t *snapshot) end(j *journal) {
	defer func() { t.commands = nil }()
	if !t.watching() {
		return
	}
	paths, err := t.list(context.Background())
	paths = slices.AppendSeq(paths, maps.Keys(t.entries))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if err == nil {
			err = t.settle(j, path)
		}
	}
	if err != nil {
		j.warn("a rewind won't undo all that commands changed", err)
	}
}

func (t *snapshot) close() {
	if t.pack != nil {
		t.pack.Close()
		os.Remove(t.pack.Name())
	}
}
