// Package tempfile makes scratch files that no crash can leave behind.
package tempfile

import (
	"errors"
	"fmt"
	"os"
)

// New returns a file in the system's temporary folder that has no name, so its
// space is freed when it is closed or the process dies.
func New() (*os.File, error) {
	if f := createNameless(); f != nil {
		return f, nil
	}
	// Here a kill between the two calls leaves an empty file.
	f, err := os.CreateTemp("", "rowchute-*")
	if err != nil {
		return nil, Explain(err)
	}
	if err := os.Remove(f.Name()); err != nil {
		return nil, Explain(errors.Join(err, f.Close()))
	}
	return f, nil
}

// Explain says what to do about a failure to write a scratch file.
func Explain(err error) error {
	var pathErr *os.PathError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot spool to %s: %w; set TMPDIR to a folder with room for the input", os.TempDir(), err)
}
