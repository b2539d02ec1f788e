package tail

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/rowchute/rowchute/filters/compress"
	"github.com/rowchute/rowchute/internal/tempfile"
	"github.com/rowchute/rowchute/udx"
)

// errMoved reports a file that was truncated, or is still being compressed.
var errMoved = errors.New("the file is being rotated")

// contents are the bytes of a log file.
type contents struct {
	file interface {
		io.ReaderAt
		io.Closer
	}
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

// unpack returns a compressed file's contents, which the caller closes.
func unpack(ctx context.Context, path string, packed *contents) (*contents, error) {
	filters := []*compress.Filter{compress.Gzip(), compress.Zstd(), compress.Bzip2(), compress.XZ()}
	i := slices.IndexFunc(filters, func(f *compress.Filter) bool { return slices.Contains(f.Spec().Extensions, filepath.Ext(path)) })
	if i < 0 {
		return nil, fmt.Errorf("%s: only gzip, zstd, bzip2 and xz can be read; rotate with one of those", path)
	}
	plain := new(tempfile.Buffer)
	err := filters[i].Apply(ctx, udx.Input{Name: path, Reader: io.NewSectionReader(packed.file, 0, packed.size)}, func(in udx.Input) error {
		_, err := io.Copy(plain, in)
		return err
	})
	if err != nil {
		plain.Close()
		return nil, err
	}
	return &contents{plain, plain.Size()}, nil
}
