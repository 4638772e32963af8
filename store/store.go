// Package store keeps conversations' logs, and the files that views point to.
// docs/store.md specifies the format.
package store

import (
	"context"
	"errors"
	"iter"
	"time"
)

// Version is the format that this package writes.
const Version = 1

var (
	// ErrConflict means that the log grew since the cursor: read on, and decide again.
	ErrConflict = errors.New("the log has changed")
	// ErrGone means that the log which a cursor came from was deleted or rolled back.
	ErrGone = errors.New("the log is gone")
)

// A Ref names a conversation.
type Ref struct {
	// Project is the scope within which conversations are recognised.
	Project string
	ID      string
}

// A Cursor is a place between two entries of a log. The zero value is its start.
type Cursor struct {
	Offset int64
	// Epoch tells a log from an earlier, deleted one of the same conversation.
	Epoch string
}

// An Info describes a stored conversation without reading it all.
type Info struct {
	Ref
	Updated time.Time
	Bytes   int64
}

// A Store is safe for concurrent use, by several processes too.
type Store interface {
	// Read yields the entries after a cursor. A log that doesn't exist is empty.
	Read(ctx context.Context, ref Ref, from Cursor) iter.Seq2[*Entry, error]
	// Append adds entries if the log still ends at the cursor, and sets their
	// own. With durable set, all of the log has reached the disk on return.
	Append(ctx context.Context, ref Ref, at Cursor, durable bool, entries ...*Entry) error

	// Link returns what key leads to, after setting it to value as mode allows.
	Link(ctx context.Context, project, key, value string, mode LinkMode) (string, error)

	// Dir returns the folder of a conversation's files.
	Dir(ref Ref) string
	// WriteFile durably writes a file, by its slash-separated name within Dir.
	WriteFile(ctx context.Context, ref Ref, name string, data []byte) error

	// List returns every conversation, the most recently updated first.
	List(ctx context.Context) ([]Info, error)
	// Forget deletes all that is kept of the conversations.
	Forget(ctx context.Context, refs ...Ref) error
}

// A LinkMode says when Link sets its key.
type LinkMode uint8

// The modes.
const (
	Never LinkMode = iota
	IfUnset
	Always
)
