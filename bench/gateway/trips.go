package main

import (
	"slices"
	"time"

	"github.com/weir/weir/bench/internal/report"
)

type trips []trip

// where returns the trips that were cuts, or those that were not.
func (ts trips) where(cut bool) trips {
	return slices.DeleteFunc(slices.Clone(ts), func(t trip) bool { return t.cut != cut })
}

// percentile ranks each of the trips' figures on its own.
func (ts trips) percentile(p int) trip {
	var times []time.Duration
	var sent, forwarded []int
	for _, t := range ts {
		times, sent, forwarded = append(times, t.time), append(sent, t.sent), append(forwarded, t.forwarded)
	}
	return trip{time: report.Percentile(times, p), sent: report.Percentile(sent, p), forwarded: report.Percentile(forwarded, p)}
}

func (ts trips) median() trip { return ts.percentile(50) }
