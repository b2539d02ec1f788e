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

	"github.com/rowchute/rowchute/udx"
)

const fixStart = "8=FIX"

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
		f.unpacked, err = unpack(ctx, packed.file)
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
	for size := f.source.BatchBytes; len(data) == 0; size *= 2 {
		end := min(c.size, p.Offset+size)
		if data, err = c.read(p.Offset, end); err != nil {
			return false, false, err
		}
		if more = end < c.size; more || !file.closed {
			data = data[:wholeLength(data)]
		}
		switch {
		case len(data) > 0:
		case !more:
			return false, false, nil
		case size >= udx.MaxRecordBytes:
			return false, false, &udx.DataError{Position: udx.Position{Stream: file.path, Line: p.Lines + 1}, Reason: "the line is longer than 128 MB"}
		}
	}
	next := *p
	if err := next.advance(c, p.Offset+int64(len(data)), countLines(data)); err != nil {
		return false, false, err
	}
	// Had the file been truncated and refilled meanwhile, the slice would be another's.
	if again, _ := f.places.find(file, c); again == nil || again.Offset != p.Offset {
		return false, false, errMoved
	}
	noise := data[:noiseLength(data)]
	out.Count("lines with no message", countLines(noise))
	slice := bytes.NewReader(data[len(noise):])
	stream := udx.Stream{Name: file.path, Line: p.Lines + countLines(noise), Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(slice, 0, slice.Size())), nil
	}}
	// Browsing is one transaction, which must not hold on to every slice.
	if stream.Fleeting = f.req.Browse; stream.Fleeting {
		defer slice.Reset(nil)
	}
	*p, f.sent = next, f.sent+int64(len(data))
	if f.places.save(p); len(noise) < len(data) {
		err = out.Parse(ctx, stream)
	}
	return true, more, err
}

func countLines(data []byte) int64 { return int64(bytes.Count(data, []byte("\n"))) }

func lineStart(data []byte, at int) int { return bytes.LastIndexByte(data[:at], '\n') + 1 }

func isJSON(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(data, "\uFEFF \t\r\n"), []byte("{"))
}

// noiseLength is the length of the lines before the first message, by which no
// parser could be recognised.
func noiseLength(data []byte) int {
	if isJSON(data) {
		return 0
	}
	first := bytes.Index(data, []byte(fixStart))
	if first < 0 {
		return len(data)
	}
	return lineStart(data, first)
}

// wholeLength is the length of data without a last line or FIX message that is
// not all there. A FIX message may hold line breaks, or have none after it.
func wholeLength(data []byte) int {
	whole := lineStart(data, len(data))
	if isJSON(data) {
		return whole
	}
	if whole == 0 {
		return checksumEnd(data)
	}
	last := bytes.LastIndex(data[:whole], []byte(fixStart))
	if last >= 0 && checksumEnd(data[last:whole]) == 0 {
		return lineStart(data, last)
	}
	return whole
}

// checksumEnd returns the index after the last CheckSum field and the byte or
// "^A" that ends it, or 0 if there is none.
func checksumEnd(data []byte) int {
	for rest := data; ; {
		at := bytes.LastIndex(rest, []byte("10="))
		if at < 1 {
			return 0
		}
		rest = rest[:at]
		for _, separator := range []string{"\x01", "|", "^A"} {
			if !bytes.HasSuffix(rest, []byte(separator)) {
				continue
			}
			after := bytes.TrimLeft(data[at+len("10="):], "0123456789")
			if after, ended := bytes.CutPrefix(after, []byte(separator)); ended || bytes.ContainsRune(after, '\n') {
				return len(data) - len(after)
			}
		}
	}
}
