package logs

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Scan reads logs in parallel and returns what do makes of each, in order. It
// holds no more bytes of them at once than the largest has, or 16 MB. A found
// file that is no log is passed over; other errors come beside the results.
// progress, if not nil, is told from any goroutine how many are done.
func Scan[T any](ctx context.Context, sources []Source, progress func(done int), do func(*Conversation) (T, error)) (results []T, err error) {
	budget := int64(16 << 20)
	for _, s := range sources {
		budget = max(budget, s.Bytes)
	}
	room := semaphore.NewWeighted(budget)
	all, errs := make([]T, len(sources)), make([]error, len(sources))
	var done atomic.Int64
	var running sync.WaitGroup
	for i, s := range sources {
		weight := max(s.Bytes, budget/int64(2*runtime.GOMAXPROCS(0)))
		if errs[i] = room.Acquire(ctx, weight); errs[i] != nil {
			continue
		}
		running.Go(func() {
			defer room.Release(weight)
			var c *Conversation
			if c, errs[i] = s.Read(ctx); errs[i] == nil {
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
