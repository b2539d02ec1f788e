// Package gzip is the filter for gzip files, of one member or many.
package gzip

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/rowchute/rowchute/filters/internal/unpack"
	"github.com/rowchute/rowchute/udx"
)

// Filter decompresses gzip.
type Filter struct{}

// New returns the filter.
func New() *Filter { return new(Filter) }

// Spec implements udx.Plugin.
func (*Filter) Spec() udx.Spec {
	return udx.Spec{
		Name:       "gzip",
		Summary:    "Decompress gzip",
		Examples:   []string{"rowchute load export.xml.gz"},
		Extensions: []string{".gz", ".gzip"},
		Sniff:      func(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1f\x8b\x08")) },
	}
}

var decoders = sync.Pool{New: func() any { return new(gzip.Reader) }}

// Apply implements udx.Filter.
func (*Filter) Apply(ctx context.Context, in udx.Input, next func(udx.Input) error) error {
	decoder := decoders.Get().(*gzip.Reader)
	defer decoders.Put(decoder)
	return unpack.Stream(ctx, "gzip", in, next, func(r io.Reader) (io.Reader, error) { return decoder, decoder.Reset(r) })
}
