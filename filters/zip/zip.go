// Package zip is the filter for zip archives. Each file inside is a stream named
// ARCHIVE/FILE.
package zip

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"github.com/rowchute/rowchute/filters/internal/unpack"
	"github.com/rowchute/rowchute/internal/format/bzip2"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/internal/tempfile"
	"github.com/rowchute/rowchute/udx"
)

// Filter unpacks zip archives.
type Filter struct{}

// New returns the filter.
func New() *Filter { return new(Filter) }

// Spec implements udx.Plugin.
func (*Filter) Spec() udx.Spec {
	return udx.Spec{
		Name:       "zip",
		Summary:    "Read each file of a zip archive",
		Examples:   []string{"rowchute load filings.zip"},
		Extensions: []string{".zip"},
		Sniff: func(head []byte) bool {
			return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
		},
	}
}

// Apply implements udx.Filter.
func (*Filter) Apply(ctx context.Context, in udx.Input, next func(udx.Input) error) error {
	if file, ok := in.Reader.(streams.RandomAccess); ok {
		return unzip(ctx, in.Name, file, next)
	}
	// The list of files is at the end, so a pipe has to be kept whole.
	var spool tempfile.Buffer
	defer spool.Close()
	if _, err := io.Copy(&spool, in); err != nil {
		return err
	}
	return unzip(ctx, in.Name, spool.Reader(), next)
}

type watched struct {
	unpack.Source
	file io.ReaderAt
}

func (w *watched) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 { // the archive's fault, not the file's
		return 0, zip.ErrFormat
	}
	return w.Watch(w.file.ReadAt(p, offset))
}

// From the zip specification, APPNOTE 4.4.4 and 4.4.5.
const (
	flagEncrypted = 1
	methodBzip2   = 12
)

func unzip(ctx context.Context, name string, file streams.RandomAccess, next func(udx.Input) error) error {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	source := &watched{Source: unpack.Source{Format: "zip"}, file: file}
	archive, err := zip.NewReader(source, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written under those paths
		return source.Explain(name, err)
	}
	if slices.ContainsFunc(archive.File, isWorkbook) {
		return unpack.Refusal(name, "this is a spreadsheet's workbook", "save the sheet as CSV")
	}
	// Members that share their bytes could unpack to any size.
	room := uint64(size)
	for _, member := range archive.File {
		if member.CompressedSize64 > room {
			return source.Explain(name, errors.New("its files take more room than it has"))
		}
		room -= member.CompressedSize64
	}
	archive.RegisterDecompressor(methodBzip2, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	for _, member := range archive.File {
		path := strings.ReplaceAll(member.Name, `\`, "/") // as some Windows tools write it
		isFolder := strings.HasSuffix(path, "/") && member.UncompressedSize64 == 0
		if isFolder || member.Mode()&fs.ModeSymlink != 0 || streams.Hidden(path) {
			continue
		}
		if err := source.pass(ctx, name+"/"+path, member, next); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func isWorkbook(member *zip.File) bool {
	return strings.HasPrefix(member.Name, "xl/workbook.")
}

func (w *watched) pass(ctx context.Context, name string, member *zip.File, next func(udx.Input) error) error {
	const fix = "unpack the archive first"
	if member.Flags&flagEncrypted != 0 {
		return unpack.Refusal(name, "the file is encrypted", fix)
	}
	decoder, err := member.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return unpack.Refusal(name, fmt.Sprintf("zip method %d is not supported", member.Method), fix)
	} else if err != nil {
		return w.Explain(name, err)
	}
	defer decoder.Close()
	return next(w.Decoded(ctx, name, decoder))
}
