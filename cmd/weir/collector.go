package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets a gateway's heap reach 64 MB, and beyond that grow by only
// an eighth between collections. By default it would double, though most of it
// is request bodies that cost nothing to scan.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(12, int(100*(64<<20)/max(live[0].Value.Uint64(), 4<<20))-100))
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{}) // again after the next collection
}
