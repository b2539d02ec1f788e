package file

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe lets the writer run further ahead, which saves task switches.
func widenPipe(f *os.File) {
	if raw, err := f.SyscallConn(); err == nil {
		// It fails harmlessly on what is no pipe.
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeBytes) })
	}
}
