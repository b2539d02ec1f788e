//go:build !linux

package tempfile

import "os"

func reserve(*os.File, int64, int64) {}
func release(*os.File, int64, int64) {}

func createNameless() *os.File { return nil }
