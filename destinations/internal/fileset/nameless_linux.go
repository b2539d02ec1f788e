package fileset

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// createNameless returns a file that vanishes with the process unless it is
// linked, or nil if the file system has no such files.
func createNameless(folder string) *os.File {
	f, _ := os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, 0o666)
	return f
}

func link(f *os.File, name string) error {
	return unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", f.Fd()), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}
