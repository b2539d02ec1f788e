package wire

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// newMemory returns a file that is never written to disk. It is sealed, since to
// touch a mapped page that the other side has cut off would end the process.
func newMemory(size int64) (*os.File, error) {
	fd, err := unix.MemfdCreate("rowchute", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "shared memory")
	if err = file.Truncate(size); err == nil {
		_, err = unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_GROW)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// yield lets a thread that is waiting for this core run first.
func yield() { unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }
