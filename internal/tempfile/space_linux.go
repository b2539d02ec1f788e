package tempfile

import (
	"os"

	"golang.org/x/sys/unix"
)

func reserve(f *os.File, offset, size int64) {
	_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, size) // the writes will tell of a full disk
}

func release(f *os.File, offset, size int64) {
	_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE|unix.FALLOC_FL_PUNCH_HOLE, offset, size) // or else Close will
}

// createNameless returns nil if the file system has no files that never had a name.
func createNameless() *os.File {
	f, _ := os.OpenFile(os.TempDir(), os.O_RDWR|unix.O_TMPFILE, 0o600)
	return f
}
