package seqfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// MaxBytes bounds a record or a block, both as stored and once decompressed.
const MaxBytes = udx.MaxRecordBytes

const (
	pieceBytes = udx.BatchBytes / 2
	readBytes  = 64 << 10
)

// Reader cuts a file into pieces, and checks each sync mark on the way.
type Reader struct {
	Header

	in     io.Reader
	inErr  error  // how in ended, once it has
	buf    []byte // the piece so far, then what was read ahead
	at     int    // the end of the piece so far
	offset int64  // of buf in the file
	err    error
}

// Piece is a run of whole records, or one block, as stored.
type Piece struct {
	data   []byte
	offset int64
}

// NewReader reads a file's header. Faults in the file are *udx.DataError.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{in: in}
	r.readHeader()
	r.cut(new(Piece))
	return r, r.err
}

// Next fills p, whose buffer it reuses, or returns io.EOF.
func (r *Reader) Next(p *Piece) error {
	for r.err == nil && r.at < pieceBytes && r.fill(1) {
		if r.Block {
			r.skipBlock()
			break
		}
		r.skipRecord()
	}
	switch {
	case r.err != nil:
		return r.err
	case r.at == 0:
		return r.inErr
	}
	r.cut(p)
	return nil
}

func (r *Reader) cut(p *Piece) {
	ahead := append(p.data[:0], r.buf[r.at:]...)
	p.data, p.offset = r.buf[:r.at], r.offset
	r.buf, r.offset, r.at = ahead, r.offset+int64(r.at), 0
}

func (r *Reader) skipRecord() {
	size := r.uint32()
	if size == 1<<32-1 {
		r.checkSync()
		return
	}
	if keySize := r.uint32(); keySize > size {
		r.fail("a key is longer than its record")
	}
	r.take(size)
}

func (r *Reader) skipBlock() {
	if string(r.take(len(escape))) != escape {
		r.fail("a block does not start with a sync mark")
	}
	r.checkSync()
	// A writer that was told to sync may end the file with a mark alone.
	if r.err != nil || !r.fill(1) {
		return
	}
	r.length()
	for range blockParts {
		r.take(r.length())
	}
}

func (r *Reader) checkSync() {
	if string(r.take(syncSize)) != string(r.Sync[:]) {
		r.fail("a sync mark differs from the header's")
	}
}

// fill reads until n bytes follow the piece. The buffer grows only as bytes
// arrive, so a false length costs nothing.
func (r *Reader) fill(n int) bool {
	for len(r.buf)-r.at < n {
		if r.inErr != nil {
			return false
		}
		if cap(r.buf)-len(r.buf) < readBytes {
			r.buf = slices.Grow(r.buf, readBytes+min(r.at+n-len(r.buf), 3*len(r.buf)))
		}
		want := min(max(n-(len(r.buf)-r.at), readBytes), cap(r.buf)-len(r.buf))
		var got int
		got, r.inErr = r.in.Read(r.buf[len(r.buf) : len(r.buf)+want])
		r.buf = r.buf[:len(r.buf)+got]
	}
	return true
}

// take adds n bytes to the piece. After a fault it returns nil.
func (r *Reader) take(n int) []byte {
	switch {
	case r.err != nil:
	case r.at+n > MaxBytes+pieceBytes:
		r.fail("a length of %d bytes takes a record or a block over the limit of %d MiB", n, MaxBytes>>20)
	case len(r.buf)-r.at >= n || r.fill(n):
		r.at += n
		return r.buf[r.at-n : r.at]
	case r.inErr == io.EOF: //nolint:errorlint // a wrapped EOF is a failure, not the end
		r.fail("the file is cut short")
	default:
		r.err = r.inErr
	}
	return nil
}

func (r *Reader) uint32() int {
	if b := r.take(4); b != nil {
		return int(binary.BigEndian.Uint32(b))
	}
	return 0
}

func (r *Reader) length() int {
	start := r.at
	if first := r.take(1); first != nil {
		r.take(max(vintSize(first[0])-1, 0))
	}
	n, _, ok := CutVInt(r.buf[start:r.at])
	if !ok {
		r.fail("a length is negative or too large")
	}
	return n
}

func (r *Reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = damaged(r.offset+int64(r.at), fmt.Sprintf(format, args...))
	}
}

func damaged(offset int64, reason string) error {
	return &udx.DataError{Reason: fmt.Sprintf("near byte %d: %s", offset, reason), Fix: "see whether hadoop fs -text can read it, and copy or write it again"}
}
