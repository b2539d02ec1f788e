package tail

import (
	"time"

	"golang.org/x/sys/unix"
)

// birth returns when a file was made, in nanoseconds, or zero if that is not known.
// With no path, at is the open file itself.
func birth(_ *unix.Stat_t, at int, path string) int64 {
	var stat unix.Statx_t
	err := unix.Statx(at, path, unix.AT_EMPTY_PATH, unix.STATX_BTIME, &stat)
	if err != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)).UnixNano()
}
