// Package tar is the filter for tar archives. Each file inside is a stream named
// ARCHIVE/FILE.
package tar

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path"

	"github.com/rowchute/rowchute/filters/internal/unpack"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// Filter unpacks tar archives.
type Filter struct{}

// New returns the filter.
func New() *Filter { return new(Filter) }

// Spec implements udx.Plugin.
func (*Filter) Spec() udx.Spec {
	return udx.Spec{
		Name:       "tar",
		Summary:    "Read each file of a tar archive",
		Examples:   []string{"rowchute load logs.tar.gz"},
		Extensions: []string{".tar"},
		Sniff:      sniff,
	}
}

const blockBytes = 512

// sniff knows a POSIX or GNU header by its magic, and an older one by its checksum.
func sniff(head []byte) bool {
	const magicAt = 257
	if len(head) <= magicAt || bytes.IndexByte(head[:magicAt], 0) < 0 {
		return false
	}
	member, _ := tar.NewReader(bytes.NewReader(head)).Next() // nil if there is no header
	return member != nil || bytes.HasPrefix(head[magicAt:], []byte("ustar"))
}

// Apply implements udx.Filter.
func (*Filter) Apply(ctx context.Context, in udx.Input, next func(udx.Input) error) error {
	a := &archive{Source: unpack.Source{Format: "tar"}, name: in.Name, seen: map[string]bool{}}
	var release func()
	a.blocks, release = a.Buffer(in)
	defer release()
	// Reading on past the end finds archives that were joined by cat, and lets the
	// compression around them check its sum.
	for {
		if err := a.members(ctx, next); err != nil {
			return err
		}
		if more, err := a.skipPadding(ctx); !more {
			return err
		}
	}
}

type archive struct {
	unpack.Source
	name   string
	blocks *bufio.Reader
	seen   map[string]bool
}

// Read is for the library, which takes an archive that is cut between two files
// for a whole one. A whole one ends in zero blocks, before its stream does.
func (a *archive) Read(p []byte) (int, error) {
	n, err := a.blocks.Read(p)
	if n == 0 && errors.Is(err, io.EOF) {
		return 0, io.ErrUnexpectedEOF
	} else if n > 0 {
		err = nil // it comes again
	}
	return n, err
}

func (a *archive) members(ctx context.Context, next func(udx.Input) error) error {
	for r := tar.NewReader(a); ctx.Err() == nil; {
		member, err := r.Next()
		if err == io.EOF { //nolint:errorlint // a failure that wraps io.EOF is no clean end
			return nil
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // nothing is written under those paths
			return a.Explain(a.name, err)
		}
		isFile := member.Typeflag == tar.TypeReg || member.Typeflag == tar.TypeGNUSparse || member.Typeflag == tar.TypeCont
		// tar writes a file that it is given twice as a link to itself.
		isCopy := member.Typeflag == tar.TypeLink && path.Clean(member.Linkname) != path.Clean(member.Name)
		if !isFile && !isCopy || streams.Hidden(member.Name) {
			continue
		}
		name := a.name + "/" + path.Clean(member.Name)
		if isCopy {
			return unpack.Refusal(name, "this is a hard link, whose contents have gone by", "unpack the archive first, or make it with tar --hard-dereference")
		}
		if a.seen[name] {
			return unpack.Refusal(name, "the archive holds two versions of this file", "unpack it first, which keeps the later one")
		}
		a.seen[name] = true
		if err := next(a.Decoded(ctx, name, r)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// skipPadding reports whether anything follows the zero blocks.
func (a *archive) skipPadding(ctx context.Context) (more bool, err error) {
	for ctx.Err() == nil {
		block, err := a.blocks.Peek(blockBytes)
		if bytes.Count(block, []byte{0}) < len(block) {
			return true, nil
		} else if err != nil {
			return false, a.Err
		}
		_, _ = a.blocks.Discard(blockBytes) // they are in the buffer
	}
	return false, ctx.Err()
}
