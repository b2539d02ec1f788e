// Package bzip2 is the filter for bzip2 files, of one stream or many.
package bzip2

import (
	"bytes"
	"compress/bzip2"
	"context"
	"io"

	"github.com/rowchute/rowchute/filters/internal/unpack"
	"github.com/rowchute/rowchute/udx"
)

// Filter decompresses bzip2.
type Filter struct{}

// New returns the filter.
func New() *Filter { return new(Filter) }

// Spec implements udx.Plugin.
func (*Filter) Spec() udx.Spec {
	return udx.Spec{
		Name:       "bzip2",
		Summary:    "Decompress bzip2",
		Examples:   []string{"rowchute load pages.xml.bz2"},
		Extensions: []string{".bz2"},
		Sniff:      sniff,
	}
}

// sniff looks past the signature, which is plain text, to the mark of a block or
// of the end.
func sniff(head []byte) bool {
	return len(head) >= 10 && bytes.HasPrefix(head, []byte("BZh")) &&
		(string(head[4:10]) == "1AY&SY" || string(head[4:10]) == "\x17rE8P\x90")
}

// Apply implements udx.Filter.
func (*Filter) Apply(ctx context.Context, in udx.Input, next func(udx.Input) error) error {
	return unpack.Stream(ctx, "bzip2", in, next, func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil })
}
