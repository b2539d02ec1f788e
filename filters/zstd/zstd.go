// Package zstd is the filter for Zstandard files, of one frame or many.
package zstd

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/rowchute/rowchute/filters/internal/unpack"
	"github.com/rowchute/rowchute/udx"
)

// Filter decompresses Zstandard.
type Filter struct{}

// New returns the filter.
func New() *Filter { return new(Filter) }

// Spec implements udx.Plugin.
func (*Filter) Spec() udx.Spec {
	return udx.Spec{
		Name:       "zstd",
		Summary:    "Decompress Zstandard",
		Examples:   []string{"rowchute load export.xml.zst"},
		Extensions: []string{".zst", ".zstd"},
		Sniff:      func(head []byte) bool { return new(zstd.Header).Decode(head) == nil },
	}
}

// maxWindow is the zstd program's own limit, and bounds the decoder's memory.
const maxWindow = 128 << 20

var decoders = sync.Pool{New: func() any {
	// With a concurrency of one it starts no goroutine, and needs no Close.
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)) // the options are valid
	return decoder
}}

// Apply implements udx.Filter.
func (*Filter) Apply(ctx context.Context, in udx.Input, next func(udx.Input) error) error {
	decoder := decoders.Get().(*zstd.Decoder)
	defer decoders.Put(decoder)
	return unpack.Stream(ctx, "zstd", in, next, func(r io.Reader) (io.Reader, error) { return limited{decoder}, decoder.Reset(r) })
}

// limited says what to do about a file that is sound but needs too much memory.
type limited struct{ io.Reader }

func (l limited) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = &udx.DataError{Reason: "the zstd data needs a window over the limit of 128 MiB", Fix: "pipe it in through zstd -dc --long=31"}
	}
	return n, err
}
