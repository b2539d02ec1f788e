package compress

import (
	"bufio"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// Gzip returns the filter for gzip.
func Gzip() *Filter {
	return &Filter{"gzip", ".gz .gzip .tgz", startsWith("\x1f\x8b\x08"), &gzipDecoders}
}

var gzipDecoders = sync.Pool{New: func() any { return new(gzipDecoder) }}

// gzipDecoder goes from member to member itself, since the library refuses padding.
type gzipDecoder struct {
	member gzip.Reader
	packed *bufio.Reader
}

func (d *gzipDecoder) Reset(r *bufio.Reader) error {
	d.packed = r
	err := d.member.Reset(r)
	d.member.Multistream(false)
	if err == io.EOF { //nolint:errorlint // the library's word for a header that is cut short
		return io.ErrUnexpectedEOF
	}
	return err
}

func (d *gzipDecoder) Read(p []byte) (int, error) {
	for {
		n, err := d.member.Read(p)
		if err != io.EOF { //nolint:errorlint // a failure that wraps io.EOF is no clean end
			return n, err
		}
		if err := skipPadding(d.packed); err != nil {
			return n, err
		}
		if err := d.Reset(d.packed); err != nil || n > 0 {
			return n, err
		}
	}
}
