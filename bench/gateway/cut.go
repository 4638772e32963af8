package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/weir/weir/bench/internal/report"
	"github.com/weir/weir/wire"
)

// cut times the whole round trip of requests that make a cut: the first that a
// new gateway sees of a long history, and those that follow as it grows.
func (b *bench) cut(ctx context.Context) error {
	const growth = 500 * kb // enough for a few cuts
	report.Header("Cut", "History", "Cuts timed", "Median", "Slowest", "Forwards")
	for _, load := range []struct{ size, conversations int }{{4 * mb, 7}, {40 * mb, 3}} {
		var first, running trips
		for range load.conversations {
			c, err := b.converse(wire.Anthropic, load.size)
			if err != nil {
				return err
			}
			err = b.withWeir(ctx, func(p *proxy) error {
				all, err := p.grow(ctx, c, c.size+growth)
				if err == nil {
					first, running = append(first, all[0]), append(running, all.where(true)...)
				}
				return err
			})
			if err != nil {
				return fmt.Errorf("at %s: %w", byteSize(c.size), err)
			}
		}
		row := func(name string, ts trips) {
			median := ts.median()
			report.Row(name, byteSize(median.sent), strconv.Itoa(len(ts)), millis(median.time), millis(ts.percentile(100).time), byteSize(median.forwarded))
		}
		row("first seen", first)
		row("running", running)
	}
	return nil
}
