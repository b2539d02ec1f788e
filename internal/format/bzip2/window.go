package bzip2

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

const (
	// windowBytes is how much input is read at a time.
	windowBytes = 2 << 20
	// slack is the zero bytes after the input, which let a group of symbols be
	// decoded with no check for the end.
	slack = 256
	// No encoder makes a block longer than this: each byte has at most one code, of at most 20 bits.
	maxPackedBytes = 3 * maxBlockBytes
)

// window is the part of the input that is in memory. Positions are in bits from
// the start of the input. The bytes never change, since blocks are decoded from them.
type window struct {
	source io.Reader
	// data starts at the position start, and ends in slack.
	data  []byte
	start int64
	// err is set once the source has ended or failed.
	err error
}

func (w *window) end() int64 { return w.start + 8*int64(max(len(w.data)-slack, 0)) }

// from returns the data from the byte that holds a position.
func (w *window) from(position int64) []byte { return w.data[(position-w.start)/8:] }

// extend reads more, and drops what lies before keep. It reports whether there was more.
func (w *window) extend(keep int64) bool {
	if w.err != nil {
		return false
	}
	keep = min(keep&^7, w.end())
	kept := w.from(keep)[:(w.end()-keep)/8]
	var buffer bytes.Buffer
	if w.data != nil { // a small file gets a small buffer
		buffer.Grow(len(kept) + windowBytes + bytes.MinRead)
	}
	buffer.Write(kept)
	n, err := io.CopyN(&buffer, w.source, windowBytes)
	buffer.Write(make([]byte, slack))
	w.data, w.start, w.err = buffer.Bytes(), keep, err
	return n > 0
}

// shortage is the error for data that goes on where the input does not.
func (w *window) shortage() error {
	if errors.Is(w.err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return w.err
}

// bits returns up to 56 bits. Nothing before them may be asked for again.
func (w *window) bits(position int64, count int) (uint64, error) {
	for position+int64(count) > w.end() {
		if !w.extend(position) {
			return 0, w.shortage()
		}
	}
	return binary.BigEndian.Uint64(w.from(position)) << (position % 8) >> (64 - count), nil
}

// markShifts has, for each value of the second byte that a block's mark touches,
// the numbers of bits by which the mark could then lie off a byte's start.
var markShifts = func() (shifts [256]uint8) {
	for shift := range 8 {
		shifts[byte(uint64(blockMark)>>(markBits-16+shift))] |= 1 << shift
	}
	return shifts
}()

// findBlock returns the first position, at or after from, that has a block's mark.
func (w *window) findBlock(from int64) (position int64, found bool) {
	data := w.from(from)
	for i, second := range data[1 : len(data)-slack+1] {
		if markShifts[second] == 0 {
			continue
		}
		word := binary.BigEndian.Uint64(data[i:])
		for shift := range 8 {
			position = from&^7 + int64(8*i+shift)
			if word<<shift>>(64-markBits) == blockMark && position >= from {
				return position, true
			}
		}
	}
	return 0, false
}
