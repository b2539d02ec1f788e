package compress

import (
	"errors"
	"io"
	"sync"

	"github.com/ulikunitz/xz"
)

// XZ returns the filter for xz.
func XZ() *Filter { return &Filter{"xz", ".xz", startsWith("\xfd7zXZ\x00"), &xzDecoders} }

var xzDecoders = sync.Pool{New: func() any { return new(xzDecoder) }}

type xzDecoder struct{ io.Reader }

func (d *xzDecoder) Reset(r io.Reader) (err error) {
	d.Reader, err = xz.NewReader(&footerWatch{Reader: r})
	return err
}

// footerWatch ends in io.EOF only after a footer. The library takes that error for
// a clean end even inside a block's header.
type footerWatch struct {
	io.Reader
	last uint32 // four bytes
	// atFooter means that the bytes so far end in a footer's flags and magic, and
	// then any padding (the .xz file format, 2.1.2 and 2.2).
	atFooter bool
}

func (w *footerWatch) Read(p []byte) (int, error) {
	n, err := io.ReadFull(w.Reader, p) // the library asks for no more than it needs
	for _, c := range p[:n] {
		if w.last = w.last<<8 | uint32(c); c != 0 {
			w.atFooter = w.last&0xFFF0FFFF == 'Y'<<8|'Z'
		}
	}
	if errors.Is(err, io.EOF) && !w.atFooter {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
