package orcfile

import (
	"encoding/binary"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
)

// The kinds of stream.
const (
	presentStream    = 0
	dataStream       = 1
	lengthStream     = 2
	dictionaryStream = 3
	secondaryStream  = 5
	indexStream      = 6
)

// stream is one of a column's streams in the open stripe.
type stream struct {
	kind uint64
	// runs marks a run-length encoded stream, whose positions have a place in a run.
	runs bool
	// plain is what follows the chunks, and is not compressed yet.
	plain  []byte
	chunks [][]byte
	// marks are the offsets, before compression, at which the row groups start.
	marks []int
	// bitMarks are the bits that a boolean stream skips from there.
	bitMarks []int
}

func (s *stream) mark() { s.marks = append(s.marks, len(s.chunks)*chunkBytes+len(s.plain)) }

func (s *stream) storedBytes() (n int) {
	for _, chunk := range s.chunks {
		n += len(chunk)
	}
	return n
}

// appendPosition appends where a reader finds a row group in the finished stream.
func (s *stream) appendPosition(dst []uint64, group int, c Compression) []uint64 {
	offset := s.marks[group]
	if c != None {
		before := stream{chunks: s.chunks[:offset/chunkBytes]}
		dst, offset = append(dst, uint64(before.storedBytes())), offset%chunkBytes
	}
	dst = append(dst, uint64(offset))
	if s.runs {
		dst = append(dst, 0) // each group starts a run
	}
	if s.bitMarks != nil {
		dst = append(dst, uint64(s.bitMarks[group]))
	}
	return dst
}

func (s *stream) reset() { *s = stream{kind: s.kind, runs: s.runs, plain: s.plain[:0]} }

// bitset holds a stripe's booleans, which can be encoded only once their bytes
// are full: a row group may start in the middle of one.
type bitset struct {
	bytes []byte
	count int
	marks []int
}

func (b *bitset) add(bit bool) {
	if b.count%8 == 0 {
		b.bytes = append(b.bytes, 0)
	}
	if bit {
		b.bytes[len(b.bytes)-1] |= 0x80 >> (b.count & 7)
	}
	b.count++
}

// addAll is add for many bits.
func (b *bitset) addAll(bits []bool) {
	for len(bits) > 0 {
		if b.count%8 == 0 && len(bits) >= 8 {
			// The product gathers each byte's low bit in the top byte, the first one highest.
			packed := binary.LittleEndian.Uint64(columnar.Flags(bits)) * 0x8040201008040201 >> 56
			b.bytes, b.count, bits = append(b.bytes, byte(packed)), b.count+8, bits[8:]
		} else {
			b.add(bits[0])
			bits = bits[1:]
		}
	}
}

func (b *bitset) mark() { b.marks = append(b.marks, b.count) }

// encode returns the bits as a stream, and empties the set.
func (b *bitset) encode(kind uint64) *stream {
	s := &stream{kind: kind, runs: true}
	for i, start := range b.marks {
		end := len(b.bytes)
		if i+1 < len(b.marks) {
			end = b.marks[i+1] / 8
		}
		s.mark()
		s.bitMarks = append(s.bitMarks, start%8)
		s.plain = appendBytes(s.plain, b.bytes[start/8:end])
	}
	*b = bitset{bytes: b.bytes[:0]}
	return s
}
