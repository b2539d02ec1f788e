package thrift

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	idl "github.com/rowchute/rowchute/internal/format/thriftidl"
)

// maxDepth is the limit of Apache Thrift's own readers.
const maxDepth = 64

var (
	errShort   = errors.New("a value runs past the end of the record")
	errTooDeep = fmt.Errorf("the record is nested deeper than the limit of %d", maxDepth)
	errRange   = errors.New("a number is too large for its type")
)

// wire reads one record in the binary or the compact protocol. A fault moves it
// to the end, where every read gives zero, so callers check only in their loops.
type wire struct {
	data    []byte
	at      int
	compact bool
	// flag is the compact code of the boolean field whose header was just read.
	flag byte
	err  error
}

func (w *wire) fail(err error) {
	w.at = len(w.data)
	if w.err == nil {
		w.err = err
	}
}

func (w *wire) byte() byte {
	if w.at < len(w.data) {
		w.at++
		return w.data[w.at-1]
	}
	w.fail(errShort)
	return 0
}

var zeros [16]byte

// fixed takes n bytes, which are 16 at most.
func (w *wire) fixed(n int) []byte {
	w.at += n
	if w.at <= len(w.data) {
		return w.data[w.at-n : w.at]
	}
	w.fail(errShort)
	return zeros[:]
}

func (w *wire) varint() (n uint64) {
	for shift := uint(0); shift < 64; shift += 7 {
		b := w.byte()
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
	w.fail(errRange)
	return 0
}

func (w *wire) integer(t idl.Wire) int64 {
	switch {
	case t == idl.Byte:
		return int64(int8(w.byte()))
	case w.compact:
		n := w.varint()
		if t == idl.I32 && n > math.MaxUint32 || t == idl.I16 && n > math.MaxUint16 {
			w.fail(errRange)
		}
		return int64(n>>1) ^ -int64(n&1)
	case t == idl.I16:
		return int64(int16(binary.BigEndian.Uint16(w.fixed(2))))
	case t == idl.I32:
		return int64(int32(binary.BigEndian.Uint32(w.fixed(4))))
	}
	return int64(binary.BigEndian.Uint64(w.fixed(8)))
}

func (w *wire) double() float64 {
	if w.compact {
		return math.Float64frombits(binary.LittleEndian.Uint64(w.fixed(8)))
	}
	return math.Float64frombits(binary.BigEndian.Uint64(w.fixed(8)))
}

func (w *wire) bool() bool {
	b := w.flag
	w.flag = 0
	if b == 0 {
		b = w.byte()
	}
	return b == 1
}

// size reads a count of things that each take a byte or more.
func (w *wire) size() int {
	var n uint64
	if w.compact {
		n = w.varint()
	} else {
		n = uint64(binary.BigEndian.Uint32(w.fixed(4)))
	}
	if n > uint64(len(w.data)-w.at) {
		w.fail(errShort)
		return 0
	}
	return int(n)
}

func (w *wire) bytes() []byte {
	n := w.size()
	w.at += n
	return w.data[w.at-n : w.at]
}

// field reads the header of the field after the one with the ID last.
func (w *wire) field(last int) (t idl.Wire, id int) {
	b := w.byte()
	switch {
	case b == 0:
		return idl.Stop, 0
	case !w.compact:
		return idl.Wire(b), int(int16(binary.BigEndian.Uint16(w.fixed(2))))
	}
	t = idl.FromCompact[b&15]
	if t == idl.Bool {
		w.flag = b & 15
	}
	if b>>4 == 0 {
		return t, int(w.integer(idl.I16))
	}
	return t, last + int(b>>4)
}

// header is how a field starts where it follows the one before it in the IDL.
type header struct {
	binary  [3]byte
	compact byte // zero if it takes more than a byte
}

func newHeader(f idl.Field, lastID int) header {
	h := header{binary: [3]byte{byte(f.Type.Wire), byte(f.ID >> 8), byte(f.ID)}}
	if step := f.ID - lastID; step > 0 && step <= 15 {
		h.compact = byte(step<<4 | slices.Index(idl.FromCompact[:], f.Type.Wire))
	}
	return h
}

// expect reads the header if it is next.
func (w *wire) expect(h *header) bool {
	rest := w.data[w.at:]
	switch {
	case len(rest) < len(h.binary):
		return false
	case !w.compact:
		if [3]byte(rest) != h.binary {
			return false
		}
		w.at += len(h.binary)
		return true
	case h.compact&15 == idl.CompactTrue && rest[0]-h.compact <= idl.CompactFalse-idl.CompactTrue:
		w.flag = rest[0] & 15
	case h.compact == 0 || rest[0] != h.compact:
		return false
	}
	w.at++
	return true
}

// entries reads the header of a list, a set or a map. Only a map has a key.
func (w *wire) entries(t idl.Wire) (key, item idl.Wire, n int) {
	switch {
	case !w.compact:
		if t == idl.Map {
			key = idl.Wire(w.byte())
		}
		item = idl.Wire(w.byte())
		return key, item, w.size()
	case t == idl.Map:
		n = w.size()
		if n > 0 {
			b := w.byte()
			key, item = idl.FromCompact[b>>4], idl.FromCompact[b&15]
		}
		return key, item, n
	}
	b := w.byte()
	n = int(b >> 4)
	if n == 15 {
		n = w.size()
	}
	return idl.Stop, idl.FromCompact[b&15], n
}

func (w *wire) skip(t idl.Wire, depth int) {
	if depth > maxDepth {
		w.fail(errTooDeep)
		return
	}
	switch t {
	case idl.Bool:
		w.bool()
	case idl.Byte, idl.I16, idl.I32, idl.I64:
		w.integer(t)
	case idl.Double:
		w.double()
	case idl.UUID:
		w.fixed(16)
	case idl.String:
		w.bytes()
	case idl.Struct:
		for field, id := w.field(0); field != idl.Stop; field, id = w.field(id) {
			w.skip(field, depth+1)
		}
	case idl.List, idl.Set, idl.Map:
		for key, item, n := w.entries(t); n > 0 && w.err == nil; n-- {
			if t == idl.Map {
				w.skip(key, depth+1)
			}
			w.skip(item, depth+1)
		}
	default:
		w.fail(fmt.Errorf("the record has a value of %s, which Thrift does not have", t))
	}
}
