package compress

import (
	"errors"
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

func (d zstdDecoder) Read(p []byte) (int, error) {
	n, err := d.Decoder.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = &udx.DataError{Reason: "the zstd data needs a window over the limit of 128 MiB", Fix: "pipe it in through zstd -dc --long=31"}
	}
	return n, err
}
