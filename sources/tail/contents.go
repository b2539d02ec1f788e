package tail

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sort"

	"github.com/rowchute/rowchute/filters/compress"
	"github.com/rowchute/rowchute/internal/tempfile"
	"github.com/rowchute/rowchute/udx"
)

// errMoved reports a file that is no longer as it was listed.
var errMoved = errors.New("the file is being rotated")

// contents are the bytes of a log file.
type contents struct {
	io.Closer
	bytes io.ReaderAt
	size  int64
}

func (c *contents) read(from, to int64) ([]byte, error) {
	if to == from {
		return nil, nil
	}
	data := make([]byte, to-from)
	_, err := c.bytes.ReadAt(data, from)
	if errors.Is(err, io.EOF) {
		err = errMoved
	}
	return data, err
}

// before returns up to length bytes that end at offset.
func (c *contents) before(offset, length int64) ([]byte, error) {
	return c.read(max(0, offset-length), offset)
}

// open returns a file's bytes as they are on disk, which the caller closes.
func open(file *logFile) (*contents, error) {
	opened, err := os.Open(file.name)
	if errors.Is(err, os.ErrNotExist) {
		return nil, errMoved
	} else if err != nil {
		return nil, err
	}
	now, err := statusOfOpen(opened)
	// The name may have passed to another file since it was listed.
	if err == nil && (now.id != file.id || now.size < file.size || file.still && now.modified != file.modified) {
		err = errMoved
	}
	if err != nil {
		opened.Close()
		return nil, err
	}
	return &contents{opened, opened, now.size}, nil
}

// skipHole leaves out the zero bytes with which a truncated log starts if its
// writer, not being in append mode, goes on at its old offset.
func (c *contents) skipHole() {
	isZero := func(from, to int64) bool {
		data, err := c.read(from, to)
		return err == nil && len(bytes.Trim(data, "\x00")) == 0
	}
	if !isZero(0, min(c.size, 4)) { // UTF-16 may start with fewer
		return
	}
	hole := int64(sort.Search(int(c.size), func(i int) bool { return !isZero(int64(i), int64(i)+1) }))
	c.bytes, c.size = io.NewSectionReader(c.bytes, hole, c.size-hole), c.size-hole
}

// unpack returns a compressed file's contents, which the caller closes.
func unpack(ctx context.Context, path string, packed *contents) (*contents, error) {
	filters := []*compress.Filter{compress.Gzip(), compress.Zstd(), compress.Bzip2(), compress.XZ()}
	i := slices.IndexFunc(filters, func(f *compress.Filter) bool {
		return slices.Contains(f.Spec().Extensions, filepath.Ext(path))
	})
	if i < 0 {
		return nil, fmt.Errorf("%s: only gzip, zstd, bzip2 and xz can be read; rotate with one of those", path)
	}
	plain := new(tempfile.Buffer)
	input := udx.Input{Name: path, Reader: io.NewSectionReader(packed.bytes, 0, packed.size)}
	err := filters[i].Apply(ctx, input, func(in udx.Input) error {
		_, err := io.Copy(plain, in)
		return err
	})
	if err != nil {
		plain.Close()
		return nil, err
	}
	return &contents{plain, plain, plain.Size()}, nil
}

// openLog is a file that is open for reading, unpacked if need be.
type openLog struct {
	*logFile
	text *contents
	// head is the text's first window.
	head        []byte
	fingerprint fingerprint
}

// openText opens a file's text, which the caller closes.
func openText(ctx context.Context, file *logFile) (*openLog, error) {
	text, err := open(file)
	if err != nil {
		return nil, err
	}
	if file.packed() {
		packed := text
		defer packed.Close()
		if text, err = unpack(ctx, file.path, packed); err != nil {
			return nil, err
		}
	}
	text.skipHole()
	log := &openLog{logFile: file, text: text}
	if log.head, err = text.read(0, min(text.size, window)); err == nil {
		log.fingerprint, err = log.fingerprintAt(text.size)
	}
	if err != nil {
		text.Close()
		return nil, err
	}
	return log, nil
}
