package tail

import (
	"os"

	"golang.org/x/sys/unix"
)

// status is what the file system says of a file.
type status struct {
	id     fileID
	device uint64
	size   int64
	// modified is in nanoseconds.
	modified int64
	mode     uint32
}

// fileID stays with a file that is renamed. Inodes are reused, so it has the time
// of birth too, or zero where that is not kept. Devices' numbers do not outlast a reboot.
type fileID struct {
	Inode uint64 `json:"inode"`
	Born  int64  `json:"born"`
}

func (s status) isRegular() bool { return s.mode&unix.S_IFMT == unix.S_IFREG }
func (s status) isFolder() bool  { return s.mode&unix.S_IFMT == unix.S_IFDIR }

func statusOf(path string) (status, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return newStatus(&stat, birth(&stat, unix.AT_FDCWD, path)), err
}

func statusOfOpen(file *os.File) (status, error) {
	var stat unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &stat)
	return newStatus(&stat, birth(&stat, int(file.Fd()), "")), err
}

//nolint:unconvert // the fields' types differ between systems
func newStatus(stat *unix.Stat_t, born int64) status {
	return status{fileID{stat.Ino, born}, uint64(stat.Dev), stat.Size, stat.Mtim.Nano(), uint32(stat.Mode)}
}
