package compress

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/rowchute/rowchute/udx"
)

// Zstd returns the filter for Zstandard.
func Zstd() *Filter {
	return &Filter{"zstd", ".zst .zstd", func(head []byte) bool { return new(zstd.Header).Decode(head) == nil }, &zstdDecoders}
}

// maxWindow is the zstd program's own limit, and bounds the decoder's memory.
const maxWindow = 128 << 20

var zstdDecoders = sync.Pool{New: func() any {
	// With a concurrency of one it starts no goroutine, and needs no Close.
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)) // the options are valid
	return zstdDecoder{d}
}}

// zstdDecoder says what to do about a file that is sound but needs too much memory.
type zstdDecoder struct{ *zstd.Decoder }

func (d zstdDecoder) Reset(r *bufio.Reader) error { return d.Decoder.Reset(&zstdFrames{packed: r}) }

func (d zstdDecoder) Read(p []byte) (int, error) {
	n, err := d.Decoder.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = &udx.DataError{Reason: "the zstd data needs a window over the limit of 128 MiB", Fix: "pipe it in through zstd -dc --long=31"}
	}
	return n, err
}

// zstdFrames passes on frames without the padding after them, which the library
// refuses. To tell padding from data it follows their sizes (RFC 8878, 3.1.1).
type zstdFrames struct {
	packed *bufio.Reader
	// left is what remains of a frame's header, or of a block and any checksum after it.
	left int
	// inFrame is set if a block follows.
	inFrame, hasChecksum, started bool
}

func (f *zstdFrames) Read(p []byte) (int, error) {
	if f.left == 0 {
		measure := f.measureHeader
		if f.inFrame {
			measure = f.measureBlock
		}
		if err := measure(); err != nil {
			return 0, err
		}
	}
	n, err := f.packed.Read(p[:min(len(p), f.left)])
	f.left -= n
	return n, err
}

func (f *zstdFrames) measureHeader() error {
	if f.started {
		if err := skipPadding(f.packed); err != nil {
			return err
		}
	}
	head, _ := f.packed.Peek(zstd.HeaderMaxSize) // a short one fails below, if it is too short
	var header zstd.Header
	if err := header.Decode(head); errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	} else if err != nil {
		return err
	}
	f.left = header.HeaderSize + int(header.SkippableSize)
	f.inFrame, f.hasChecksum, f.started = !header.Skippable, header.HasCheckSum, true
	return nil
}

func (f *zstdFrames) measureBlock() error {
	const headerBytes, checksumBytes, repeatedByte = 3, 4, 1
	head, err := f.packed.Peek(headerBytes)
	if err != nil {
		return err
	}
	header := int(head[0]) | int(head[1])<<8 | int(head[2])<<16
	last, kind, size := header&1 == 1, header>>1&3, header>>3
	if kind == repeatedByte {
		size = 1
	}
	if last && f.hasChecksum {
		size += checksumBytes
	}
	f.left, f.inFrame = headerBytes+size, !last
	return nil
}

// errCutShort wraps its cause, since the library takes a bare one before a frame for a clean end.
var errCutShort = fmt.Errorf("in a frame's header: %w", io.ErrUnexpectedEOF)
