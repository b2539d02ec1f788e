package compress

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"sync"

	"github.com/ulikunitz/xz"

	"github.com/rowchute/rowchute/udx"
)

// XZ returns the filter for xz.
func XZ() *Filter { return &Filter{"xz", ".xz", startsWith("\xfd7zXZ\x00"), &xzDecoders} }

var xzDecoders = sync.Pool{New: func() any { return new(xzDecoder) }}

type xzDecoder struct{ io.Reader }

func (d *xzDecoder) Reset(r *bufio.Reader) (err error) {
	d.Reader, err = xz.NewReader(&xzWatch{Reader: r})
	return err
}

// xzWatch makes up for two habits of the library. It takes io.EOF for a clean end
// even inside a block's header, and it allocates any dictionary that a block asks for.
type xzWatch struct {
	io.Reader
	last uint32 // four bytes
	// atFooter means that the bytes so far end in a footer's flags and magic, and
	// then any padding (the .xz file format, 2.1.2 and 2.2).
	atFooter bool
}

func (w *xzWatch) Read(p []byte) (int, error) {
	n, err := io.ReadFull(w.Reader, p) // the library asks for no more than it needs
	if asksTooMuch(byte(w.last), p[:n]) {
		return 0, &udx.DataError{Reason: "the xz data needs a dictionary over the limit of 128 MiB", Fix: "pipe it in through xz -dc"}
	}
	for _, c := range p[:n] {
		w.last = w.last<<8 | uint32(c)
		if c != 0 {
			w.atFooter = w.last&0xFFF0FFFF == 'Y'<<8|'Z'
		}
	}
	if errors.Is(err, io.EOF) && !w.atFooter {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// asksTooMuch knows a block's header, which the library reads as a size and then the
// rest, by its checksum. Its last filter has the dictionary's size (3.1 and 5.3.1).
func asksTooMuch(size byte, rest []byte) bool {
	const lzma2, maxWindowCode = "\x21\x01", 30
	if size == 0 || len(rest) != 4*int(size)+3 {
		return false
	}
	fields, sum := rest[:len(rest)-4], binary.LittleEndian.Uint32(rest[len(rest)-4:])
	at := bytes.LastIndex(fields[:len(fields)-1], []byte(lzma2))
	return at >= 0 && fields[at+len(lzma2)] > maxWindowCode && crc32.Update(crc32.ChecksumIEEE([]byte{size}), crc32.IEEETable, fields) == sum
}
