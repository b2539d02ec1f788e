// Package compress has the filters for formats that hold one stream: gzip, zstd,
// bzip2 and xz. Each reads concatenated files to the end, and passes over the zero
// bytes with which tapes and block devices pad a file.
package compress

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"strings"
	"sync"

	"github.com/rowchute/rowchute/filters/internal/unpack"
	"github.com/rowchute/rowchute/internal/format/bzip2"
	"github.com/rowchute/rowchute/udx"
)

// Filter decompresses one format. The stream keeps its name.
type Filter struct {
	name, extensions string
	sniff            func(head []byte) bool
	decoders         *sync.Pool
}

// decoder is reused from stream to stream, since its tables outweigh a small file.
type decoder interface {
	io.Reader
	Reset(*bufio.Reader) error
}

// Spec implements udx.Plugin.
func (f *Filter) Spec() udx.Spec {
	extensions := strings.Fields(f.extensions)
	return udx.Spec{
		Name:       f.name,
		Summary:    "Decompress " + f.name,
		Examples:   []string{"rowchute load export.xml" + extensions[0]},
		Extensions: extensions,
		Sniff:      f.sniff,
	}
}

// Decompresses implements udx.Decompressor.
func (*Filter) Decompresses() {}

// Apply implements udx.Filter.
func (f *Filter) Apply(ctx context.Context, in udx.Input, next func(udx.Input) error) error {
	source := &unpack.Source{Format: f.name}
	packed, release := source.Buffer(in)
	defer release()
	d := f.decoders.Get().(decoder)
	defer f.decoders.Put(d)
	// No format is empty, though a decoder may take that for zero frames.
	_, err := packed.Peek(1)
	if err == nil {
		err = d.Reset(packed)
	}
	if err != nil {
		return source.Explain(in.Name, err)
	}
	return next(source.Decoded(ctx, in.Name, d))
}

func startsWith(magic string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
}

// skipPadding passes over zero bytes. It returns io.EOF if nothing follows them.
func skipPadding(r *bufio.Reader) error {
	for {
		b, err := r.ReadByte()
		if err != nil {
			return err
		}
		if b != 0 {
			return r.UnreadByte()
		}
	}
}

// Bzip2 returns the filter for bzip2.
func Bzip2() *Filter { return &Filter{"bzip2", ".bz2", isBzip2, &bzip2Decoders} }

var bzip2Decoders = sync.Pool{New: func() any { return new(bzip2Decoder) }}

// isBzip2 looks past the signature, which is plain text, to the mark of a block or
// of the end.
func isBzip2(head []byte) bool {
	return len(head) >= 10 && string(head[:3]) == "BZh" && (string(head[4:10]) == "1AY&SY" || string(head[4:10]) == "\x17rE8P\x90")
}

type bzip2Decoder struct{ io.Reader }

func (d *bzip2Decoder) Reset(r *bufio.Reader) error {
	d.Reader = bzip2.NewReader(r)
	return nil
}
