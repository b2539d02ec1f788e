package text

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"
)

// output is a stream, or a file that appears whole or not at all.
type output struct {
	io.Writer
	file *os.File
	// final is where the file goes when it is whole; empty for a pipe or a device.
	final string
}

func openOutput(ctx context.Context, path string, w io.Writer) (*output, error) {
	if path == "" || path == "-" {
		return &output{Writer: w}, nil
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return openPipe(ctx, path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := os.FileMode(0o666)
	if info != nil {
		mode = info.Mode().Perm()
	}
	name := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+time.Now().Format("150405.000000000"))
	file, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode)
	if err != nil {
		return nil, &os.PathError{Op: "cannot write", Path: path, Err: errors.Unwrap(err)}
	}
	return &output{Writer: file, file: file, final: path}, nil
}

// openPipe waits for a reader, as opening a named pipe does, until ctx ends.
func openPipe(ctx context.Context, path string) (*output, error) {
	var file *os.File
	opened := make(chan error, 1)
	go func() {
		var err error
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
		opened <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-opened:
		if err != nil {
			return nil, err
		}
	}
	return &output{Writer: file, file: file}, nil
}

func (o *output) commit() error {
	if o.file == nil {
		return nil
	}
	err := o.file.Close()
	if err == nil && o.final != "" {
		err = os.Rename(o.file.Name(), o.final)
	}
	return err
}

// abandon removes a file, or ends a stream with the given text.
func (o *output) abandon(ending string) (err error) {
	if o.final != "" {
		err = os.Remove(o.file.Name())
	} else if ending != "" {
		_, err = io.WriteString(o, ending)
	}
	if o.file != nil {
		err = errors.Join(err, o.file.Close())
	}
	return err
}
