//go:build !linux

package wire

import (
	"errors"
	"os"
)

func newMemory(int64) (*os.File, error) {
	return nil, errors.New("the sidecar runs only on Linux, as Vertica does")
}

func yield() {}
