//go:build unix

package sandbox

import (
	"time"

	"golang.org/x/sys/unix"
)

// stampOf uses the time of change, which unlike that of modification no command can set back.
func stampOf(dir string) stamp {
	var stat unix.Stat_t
	if unix.Lstat(dir, &stat) != nil {
		return stamp{}
	}
	return stamp{stat.Ino, time.Unix(stat.Ctim.Unix())}
}
