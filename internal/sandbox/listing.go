package sandbox

import (
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"
)

// listings keeps what the search needs of each folder, since it runs twice for
// every command, and reading a folder costs several times as much as a stat.
var listings sync.Map // by path

// A stamp tells a folder from any other, and from itself before a change.
type stamp struct {
	inode   uint64
	changed time.Time
}

type listing struct {
	stamp
	entries []fs.DirEntry
}

// listed returns the folders and the reserved names in dir.
func listed(dir string) []fs.DirEntry {
	now := stampOf(dir)
	if known, ok := listings.Load(dir); ok && known.(listing).stamp == now {
		return known.(listing).entries
	}
	// A stamp is coarse, so a recent one could stay the same through another change.
	settled := now != stamp{} && time.Since(now.changed) > 2*time.Second
	entries, _ := os.ReadDir(dir) // what can't be read holds nothing to guard
	entries = slices.Clone(slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() && !isReserved(e.Name()) }))
	if settled {
		listings.Store(dir, listing{now, entries})
	}
	return entries
}
