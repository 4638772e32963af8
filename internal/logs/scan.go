package logs

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// A Depth is how much of each log a scan needs.
type Depth bool

// The depths. For Totals, the messages after the opening may be left unread.
const (
	Whole  Depth = false
	Totals Depth = true
)

// Scan reads logs in parallel and returns what do makes of each, in order. A
// conversation is good only until do returns.
//
// It holds no more bytes of them at once than the largest has, or 16 MB. A found
// file that is no log is passed over; other errors come beside the results.
// progress, if not nil, is told from any goroutine how many are done.
func Scan[T any](ctx context.Context, sources []Source, depth Depth, progress func(done int), do func(*Conversation) (T, error)) (results []T, err error) {
	const least = 16 << 20
	var largest int64
	for _, s := range sources {
		largest = max(largest, s.Bytes)
	}
	budget := max(least, min(largest, MaxBytes))
	room := semaphore.NewWeighted(budget)
	all, errs := make([]T, len(sources)), make([]error, len(sources))
	buffers := sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, min(largest, least)+bytes.MinRead)) }}
	var done atomic.Int64
	var running sync.WaitGroup
	for i, s := range sources {
		weight := max(min(s.Bytes, budget), budget/int64(runtime.GOMAXPROCS(0)))
		if errs[i] = room.Acquire(ctx, weight); errs[i] != nil {
			continue
		}
		running.Go(func() {
			defer room.Release(weight)
			buffer := buffers.Get().(*bytes.Buffer)
			defer buffers.Put(buffer)
			var c *Conversation
			if c, errs[i] = s.read(ctx, buffer, depth == Totals); errs[i] == nil {
				all[i], errs[i] = do(c)
			}
			if progress != nil {
				progress(int(done.Add(1)))
			}
		})
	}
	running.Wait()
	for i, s := range sources {
		if errs[i] == nil {
			results = append(results, all[i])
		} else if !s.Found || !errors.Is(errs[i], ErrUnknown) && !errors.Is(errs[i], errEmpty) {
			err = errors.Join(err, errs[i])
		}
	}
	return results, err
}
