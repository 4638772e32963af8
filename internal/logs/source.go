package logs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/textfile"
	"github.com/weir/weir/store"
)

// MaxBytes is the largest log that is read.
const MaxBytes = 1 << 30

var errTooLarge = errors.New("the log is larger than 1 GB, the most that Weir reads")

// A Source is a log that has not been read yet.
type Source struct {
	// Name is a file's path, "-" for standard input, or an ID in Weir's store.
	Name    string
	Updated time.Time
	Bytes   int64
	// Found is set for a file that nobody named, which may be no log at all.
	Found bool

	store store.Store
	ref   store.Ref
}

// Read reads the log. Errors name it.
func (s Source) Read(ctx context.Context) (*Conversation, error) {
	return s.read(ctx, new(bytes.Buffer), false)
}

// read gives a conversation that refers to buffer.
func (s Source) read(ctx context.Context, buffer *bytes.Buffer, skim bool) (c *Conversation, err error) {
	var text []byte
	var log *weir.Log
	if s.store != nil {
		if log, err = weir.ReadLog(ctx, s.store, s.ref); err == nil {
			c, err = readStored(log)
		}
	} else if text, err = s.text(buffer); err == nil {
		c, err = parse(text, skim)
	}
	if named := (*fs.PathError)(nil); errors.As(err, &named) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	c.Source = s
	return c, nil
}

func (s Source) text(buffer *bytes.Buffer) (text []byte, err error) {
	if s.Bytes > MaxBytes {
		return nil, errTooLarge
	}
	file := os.Stdin
	if s.Name != "-" {
		if file, err = os.Open(s.Name); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	buffer.Reset()
	buffer.Grow(int(s.Bytes) + bytes.MinRead)
	switch n, err := buffer.ReadFrom(io.LimitReader(file, MaxBytes+1)); {
	case err != nil:
		return nil, err
	case n > MaxBytes:
		return nil, errTooLarge
	case bytes.HasPrefix(buffer.Bytes(), []byte(`{"`)): // decoding would only copy it
		return buffer.Bytes(), nil
	}
	return textfile.Decode(buffer.Bytes())
}
