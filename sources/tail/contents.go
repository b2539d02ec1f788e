package tail

import (
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/rowchute/rowchute/internal/tempfile"
)

// errMoved reports a file that was truncated, or is still being compressed.
var errMoved = errors.New("the file is being rotated")

// contents are the bytes of a log file.
type contents struct {
	file *os.File
	size int64
}

func (c *contents) read(from, to int64) ([]byte, error) {
	data := make([]byte, to-from)
	_, err := c.file.ReadAt(data, from)
	if errors.Is(err, io.EOF) {
		err = errMoved
	}
	return data, err
}

// before returns the window that ends at offset.
func (c *contents) before(offset int64) ([]byte, error) { return c.read(max(0, offset-window), offset) }

func isPacked(path string) bool {
	return slices.Contains([]string{".gz", ".zst", ".bz2", ".xz", ".lz4", ".zip"}, filepath.Ext(path))
}

// unpack returns a compressed file's contents in a temporary file.
func unpack(file *os.File) (*contents, error) {
	var in io.Reader
	var err error
	switch filepath.Ext(file.Name()) {
	case ".gz":
		in, err = gzip.NewReader(file)
	case ".zst":
		in, err = zstd.NewReader(file, zstd.WithDecoderConcurrency(1)) // so it has no goroutine to close
	case ".bz2":
		in = bzip2.NewReader(file)
	default:
		err = errors.New("only gzip, zstd and bzip2 can be read; rotate with one of those")
	}
	c := new(contents)
	if err == nil {
		if c.file, err = tempfile.New(); err != nil {
			return nil, err
		}
		if c.size, err = io.Copy(c.file, in); err == nil {
			return c, nil
		}
		c.file.Close()
	}
	return nil, fmt.Errorf("%s: %w", file.Name(), err)
}
