package main

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/weir/weir/bench/internal/report"
	"github.com/weir/weir/wire"
)

// latency compares Weir with the bare proxy, between cuts.
func (b *bench) latency(ctx context.Context) error {
	report.Header("Dialect", "Request", "Direct", "Bare proxy", "Weir", "Weir, 90th percentile", "Weir / bare", "Weir forwards")
	return b.with(ctx, []contestant{direct, b.bare(), b.weir()}, func(proxies ...*proxy) error {
		for _, load := range []struct{ size, requests int }{{100 * kb, 300}, {mb, 300}, {10 * mb, 50}} {
			for _, d := range []*wire.Dialect{wire.Anthropic, wire.Responses, wire.Chat, wire.Gemini} {
				all, err := b.race(ctx, proxies, d, load.size, load.requests, 0)
				if err != nil {
					return err
				}
				between := all[2].where(false)
				direct, bare, weir := all[0].median(), all[1].median(), between.median()
				report.Row(d.Name, byteSize(direct.sent), millis(direct.time), millis(bare.time), millis(weir.time),
					millis(between.percentile(90).time), ratio(weir.time, bare.time), byteSize(weir.forwarded))
			}
		}
		return nil
	})
}

// peerLatency compares what Weir and its peers add to a direct round trip.
// Cuts stay in the sample, since a peer's can't always be told from its other work.
func (b *bench) peerLatency(ctx context.Context) error {
	// A peer's bookkeeping can outlast its reply, and must not slow the next contestant.
	const pause = 50 * time.Millisecond
	report.Header("Proxy", "Request", "Added, median", "Added, 90th percentile", "Weir / it, median", "Forwards")
	return b.with(ctx, append([]contestant{direct, b.weir()}, b.peers...), func(proxies ...*proxy) error {
		for _, size := range []int{100 * kb, mb} {
			all, err := b.race(ctx, proxies, wire.Anthropic, size, 100, pause)
			if err != nil {
				return err
			}
			added := func(i, percentile int) time.Duration {
				return all[i].percentile(percentile).time - all[0].median().time
			}
			for i := 1; i < len(proxies); i++ {
				median := all[i].median()
				report.Row(proxies[i].name, byteSize(median.sent), millis(added(i, 50)), millis(added(i, 90)),
					ratio(added(1, 50), added(i, 50)), byteSize(median.forwarded))
			}
		}
		return nil
	})
}

// race sends the same requests through each proxy, in a new order every time so
// that all meet the same noise, and returns each one's trips. A conversation is
// followed only while it is near size, and its first request is not timed.
func (b *bench) race(ctx context.Context, proxies []*proxy, d *wire.Dialect, size, requests int, pause time.Duration) ([]trips, error) {
	margin := min(size/5, 100*kb)
	all := make([]trips, len(proxies))
	for len(all[0]) < requests {
		c, err := b.converse(d, size-margin)
		if err != nil {
			return nil, err
		}
		for n := 0; n < 2 || c.size < size+margin && len(all[0]) < requests; n++ {
			for _, i := range rand.Perm(len(proxies)) {
				time.Sleep(pause)
				t, err := proxies[i].send(ctx, c)
				if err != nil {
					return nil, err
				}
				if n > 0 {
					all[i] = append(all[i], t)
				}
			}
			c.advance()
		}
	}
	return all, nil
}
