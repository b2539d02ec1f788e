package rejects

import (
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
)

// appendLines adds whole lines to a file, or writes them to a pipe or a device.
func appendLines(path string, lines io.Reader) (err error) {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		return appendWhole(f, lines)
	}
	_, err = io.Copy(f, lines)
	return err
}

// appendWhole adds all of the lines durably, or none.
func appendWhole(f *os.File, lines io.Reader) error {
	// Loads that share the file take turns, so that none cuts off another's lines.
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size > 0 && !endsLine(f.Name(), size) {
		lines = io.MultiReader(strings.NewReader("\n"), lines) // a load was killed in mid-line
	}
	if _, err := io.Copy(f, lines); err != nil {
		return errors.Join(err, f.Truncate(size))
	}
	return f.Sync()
}

// endsLine reports whether a file is known to end with a line break.
func endsLine(path string, size int64) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	var last [1]byte
	_, err = f.ReadAt(last[:], size-1)
	return err == nil && last[0] == '\n'
}
