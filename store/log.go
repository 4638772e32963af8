package store

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/weir/weir/wire"
)

// Read implements [Store]. A last line without its newline was never committed,
// and is passed over.
func (f Folder) Read(_ context.Context, ref Ref, from Cursor) iter.Seq2[*Entry, error] {
	return readLog(filepath.Join(f.Dir(ref), logName), from)
}

func readLog(path string, at Cursor) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		file, size, err := openLog(path, os.O_RDONLY, at)
		if absent(err) && at.Offset == 0 {
			return
		}
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		lines := bufio.NewReaderSize(io.NewSectionReader(file, at.Offset, size-at.Offset), int(min(size-at.Offset, 1<<16)))
		for {
			line, err := lines.ReadBytes('\n')
			if errors.Is(err, io.EOF) {
				return
			}
			e := &Entry{}
			if err = cmp.Or(err, e.decode(line, at)); err != nil {
				yield(nil, fmt.Errorf("%s, at byte %d: %w", path, at.Offset, err))
				return
			}
			if at = e.End; !yield(e, nil) {
				return
			}
		}
	}
}

func (e *Entry) decode(line []byte, at Cursor) error {
	if err := json.Unmarshal(line, e, wire.Lenient); err != nil {
		return fmt.Errorf("the log is damaged: %w", err)
	}
	switch {
	case (at.Offset == 0) != (e.Start != nil):
		return errors.New("the log is damaged: its start is out of place")
	case e.Start != nil && e.Start.Version > Version:
		return fmt.Errorf("the log has format %d, and this Weir reads up to %d: upgrade it", e.Start.Version, Version)
	}
	e.place(at, len(line))
	return nil
}

func (e *Entry) place(at Cursor, length int) {
	e.At, e.End = at, Cursor{at.Offset + int64(length), at.Epoch}
	if e.Start != nil {
		e.End.Epoch = e.Start.Epoch
	}
}

// openLog opens the log that the cursor came from, or gives ErrGone.
func openLog(path string, flag int, at Cursor) (file *os.File, size int64, err error) {
	if file, err = os.OpenFile(path, flag, 0o600); err != nil {
		if at.Offset > 0 && errors.Is(err, fs.ErrNotExist) {
			err = ErrGone
		}
		return nil, 0, err
	}
	if size, err = file.Seek(0, io.SeekEnd); err == nil && at.Offset > 0 {
		var head [96]byte
		n, _ := file.ReadAt(head[:], 0) // a short read fails the next test
		if size < at.Offset || !bytes.Contains(head[:n], []byte(at.Epoch)) {
			err = ErrGone
		}
	}
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, size, nil
}

// Append implements [Store]. It writes over a torn last line, and a failure
// leaves the log as it was.
func (f Folder) Append(_ context.Context, ref Ref, at Cursor, durable bool, entries ...*Entry) error {
	var lines bytes.Buffer
	size := 0
	for _, e := range entries {
		if size += 256; e.Turn != nil {
			for _, m := range e.Turn.Messages {
				size += len(m)
			}
		}
	}
	lines.Grow(size)
	next := at
	for _, e := range entries {
		before := lines.Len()
		if err := json.MarshalWrite(&lines, e, wire.Lenient, json.Deterministic(true)); err != nil {
			return err
		}
		lines.WriteByte('\n')
		e.place(next, lines.Len()-before)
		next = e.End
	}
	dir := f.Dir(ref)
	return locked(dir, func() error {
		file, size, err := openLog(filepath.Join(dir, logName), os.O_RDWR|os.O_CREATE, at)
		if err != nil {
			return err
		}
		defer file.Close()
		if size > at.Offset {
			if _, err := bufio.NewReader(io.NewSectionReader(file, at.Offset, size)).ReadBytes('\n'); err != io.EOF {
				return cmp.Or(err, ErrConflict)
			}
			if err := file.Truncate(at.Offset); err != nil {
				return err
			}
		}
		if _, err = file.WriteAt(lines.Bytes(), at.Offset); err == nil && durable {
			err = cmp.Or(file.Sync(), syncDirs(dir, filepath.Dir(dir), filepath.Dir(filepath.Dir(dir))))
		}
		if err != nil {
			return errors.Join(err, file.Truncate(at.Offset))
		}
		// The system's own stamp is too coarse to tell which of two logs is the newer.
		_ = os.Chtimes(file.Name(), time.Time{}, time.Now())
		return nil
	})
}
