//go:build !linux

package fileset

import (
	"errors"
	"os"
)

func createNameless(string) *os.File { return nil }

func link(*os.File, string) error { return errors.ErrUnsupported }
