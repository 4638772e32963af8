package store

import (
	"context"
	"iter"
	"path"
	"slices"
	"sync"
	"time"
)

// Memory is a Store that ends with the process, for replays and tests. It keeps
// no files, so its conversations have no way back by them. The zero value is empty.
type Memory struct {
	mu    sync.Mutex
	logs  map[Ref]*memoryLog
	links map[[2]string]string
}

// A memoryLog's cursors count entries.
type memoryLog struct {
	entries []*Entry
	updated time.Time
}

// since returns the entries after a cursor.
func (m *Memory) since(ref Ref, at Cursor) ([]*Entry, error) {
	var entries []*Entry
	if log := m.logs[ref]; log != nil {
		entries = log.entries
	}
	if at.Offset > int64(len(entries)) || at.Offset > 0 && entries[0].End.Epoch != at.Epoch {
		return nil, ErrGone
	}
	return entries[at.Offset:], nil
}

// Read implements [Store].
func (m *Memory) Read(_ context.Context, ref Ref, from Cursor) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		m.mu.Lock()
		entries, err := m.since(ref, from)
		m.mu.Unlock()
		if err != nil {
			yield(nil, err)
		}
		for _, e := range entries {
			if !yield(e, nil) {
				return
			}
		}
	}
}

// Append implements [Store].
func (m *Memory) Append(_ context.Context, ref Ref, at Cursor, _ bool, entries ...*Entry) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if later, err := m.since(ref, at); err != nil {
		return err
	} else if len(later) > 0 {
		return ErrConflict
	}
	if m.logs == nil {
		m.logs = map[Ref]*memoryLog{}
	}
	if m.logs[ref] == nil {
		m.logs[ref] = &memoryLog{}
	}
	log := m.logs[ref]
	for _, e := range entries {
		e.place(at, 1)
		at, log.entries, log.updated = e.End, append(log.entries, e), time.Now()
	}
	return nil
}

// Link implements [Store].
func (m *Memory) Link(_ context.Context, project, key, value string, mode LinkMode) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.links == nil {
		m.links = map[[2]string]string{}
	}
	name := [2]string{project, key}
	if mode == Always || mode == IfUnset && m.links[name] == "" {
		m.links[name] = value
	}
	return m.links[name], nil
}

// Dir implements [Store]. There is no such folder.
func (m *Memory) Dir(ref Ref) string { return path.Join("/weir", ref.ID) }

// WriteFile implements [Store], and discards the file.
func (m *Memory) WriteFile(context.Context, Ref, string, []byte) error { return nil }

// List implements [Store].
func (m *Memory) List(context.Context) (all []Info, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for ref, log := range m.logs {
		all = append(all, Info{Ref: ref, Updated: log.updated})
	}
	slices.SortFunc(all, func(a, b Info) int { return b.Updated.Compare(a.Updated) })
	return all, nil
}

// Forget implements [Store].
func (m *Memory) Forget(_ context.Context, refs ...Ref) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, ref := range refs {
		delete(m.logs, ref)
	}
	return nil
}
