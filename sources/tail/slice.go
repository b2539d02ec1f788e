package tail

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/udx"
)

// readFile sends a file's next slice, or all of them when browsing. It reports
// whether it changed the ledger, and whether the file has more already.
func (f *feed) readFile(ctx context.Context, file logFile, out udx.Output) (took, more bool, err error) {
	opened, err := os.Open(file.path)
	if err != nil {
		return false, false, err
	}
	defer opened.Close()
	// The name may have passed to another file since it was listed.
	info, err := opened.Stat()
	if err != nil {
		return false, false, err
	}
	if info.Size() < file.size || file.closed && !info.ModTime().Equal(file.modified) {
		return false, false, errMoved
	}
	c := &contents{opened, info.Size()}
	if isPacked(file.path) {
		return f.readPacked(ctx, file, c, out)
	}
	for more = true; more && err == nil && (!took || f.req.Browse); {
		var tookNow bool
		tookNow, more, err = f.readSlice(ctx, file, c, out)
		took = took || tookNow
	}
	return took, more, err
}

// readPacked notes a compressed file in the ledger once it has no more, so that
// it need not be unpacked again.
func (f *feed) readPacked(ctx context.Context, file logFile, packed *contents, out udx.Output) (took, more bool, err error) {
	end, err := packed.before(packed.size)
	if err != nil {
		return false, false, err
	}
	id := fmt.Sprintf("%d %x", packed.size, xxhash.Sum64(end))
	if slices.ContainsFunc(f.places.all, func(p *place) bool { return p.Packed == id }) {
		return false, false, nil
	}
	if f.unpackedID != id {
		f.dropUnpacked()
		f.unpacked, err = unpack(ctx, file.path, packed)
		if errors.As(err, new(*udx.DataError)) && time.Since(file.modified) < closeAfter {
			return false, false, nil // it is being compressed, and the original is still there
		} else if err != nil {
			return false, false, err
		}
		f.unpackedID = id
	}
	file.closed, file.path = true, strings.TrimSuffix(file.path, filepath.Ext(file.path))
	for more = true; more; {
		if _, more, err = f.readSlice(ctx, file, f.unpacked, out); err != nil || more && !f.req.Browse {
			return true, more, err
		}
	}
	defer f.dropUnpacked()
	p, err := f.places.find(file, f.unpacked)
	if p != nil && p.Offset > 0 {
		p.Packed = id
		f.places.save(p)
	}
	return true, false, err
}

func (f *feed) dropUnpacked() {
	if f.unpacked != nil {
		f.unpacked.file.Close()
	}
	f.unpacked, f.unpackedID = nil, ""
}

func (f *feed) readSlice(ctx context.Context, file logFile, c *contents, out udx.Output) (took, more bool, err error) {
	p, err := f.places.find(file, c)
	if p == nil || p.Offset == c.size {
		return false, false, err
	}
	var data []byte
	next := *p
	for size := f.source.BatchBytes; len(data) == 0; size *= 2 {
		end := min(c.size, p.Offset+size)
		if data, err = c.read(p.Offset, end); err != nil {
			return false, false, err
		}
		if p.Offset == 0 && charset.IsWide(data) {
			return false, false, &udx.DataError{Position: udx.Position{Stream: file.path}, Reason: "the log is in UTF-16, which cannot be read in parts", Fix: "load its files whole, without tail:"}
		}
		if next.Parser == "" {
			next.Parser = parserOf(data)
		}
		if more = end < c.size; more || !file.closed {
			data = data[:wholeLength(data, next.Parser)]
		}
		switch {
		case len(data) > 0:
		case !more:
			return false, false, nil
		case size >= udx.MaxRecordBytes:
			return false, false, &udx.DataError{Position: udx.Position{Stream: file.path, Line: p.Lines + 1}, Reason: "the line is longer than 128 MiB"}
		}
	}
	if err := next.advance(c, p.Offset+int64(len(data)), countLines(data)); err != nil {
		return false, false, err
	}
	// Had the file been truncated and refilled meanwhile, the slice would be another's.
	if again, _ := f.places.find(file, c); again == nil || again.Offset != p.Offset {
		return false, false, errMoved
	}
	slice := bytes.NewReader(data)
	stream := udx.Stream{Name: file.path, Parser: next.Parser, Line: p.Lines, Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(slice, 0, slice.Size())), nil
	}}
	// Browsing is one transaction, which must not hold on to every slice.
	if stream.Fleeting = f.req.Browse; stream.Fleeting {
		defer slice.Reset(nil)
	}
	*p, f.sent = next, f.sent+int64(len(data))
	if f.places.save(p); p.Parser == jsonParser || bytes.Contains(data, []byte(fixStart)) {
		return true, more, out.Parse(ctx, stream)
	}
	// The FIX parser would refuse a slice that has no message.
	if out.Count("lines with no message", countLines(data)); p.Parser == "" && !more {
		out.Note("no FIX message or JSON line", file.path)
	}
	return true, more, nil
}
