// Package seqfile reads and writes the container of Hadoop's SequenceFiles,
// version 6. It knows nothing of what keys and values mean.
//
// A [Reader] only finds where records and blocks end. The costly part is left to
// an [Unpacker], of which each core may have one.
package seqfile

import (
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
)

// Magic starts a file. The version follows it.
const Magic = "SEQ"

const (
	version  = 6
	syncSize = 16
	// escape stands in place of a record's length before a sync mark.
	escape = "\xff\xff\xff\xff"
	// maxHeaderBytes is far more than class names and metadata need.
	maxHeaderBytes = 4 << 20
)

// Header describes a file.
type Header struct {
	KeyClass, ValueClass string
	// Codec is None if nothing is compressed.
	Codec Codec
	// Block means that runs of records are compressed, and not each value.
	Block    bool
	Metadata map[string]string
	Sync     [syncSize]byte
}

func (h *Header) appendTo(dst []byte) []byte {
	dst = appendText(appendText(append(append(dst, Magic...), version), h.KeyClass), h.ValueClass)
	switch {
	case h.Codec == None:
		dst = append(dst, 0, 0)
	case h.Block:
		dst = appendText(append(dst, 1, 1), string(h.Codec))
	default:
		dst = appendText(append(dst, 1, 0), string(h.Codec))
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(h.Metadata)))
	for _, name := range slices.Sorted(maps.Keys(h.Metadata)) {
		dst = appendText(appendText(dst, name), h.Metadata[name])
	}
	return append(dst, h.Sync[:]...)
}

func (r *Reader) readHeader() {
	if start := r.take(len(Magic) + 1); r.err != nil {
		return
	} else if string(start[:len(Magic)]) != Magic || start[len(Magic)] != version {
		r.fail("the file is not a SequenceFile of version 6, which Hadoop has written since 2007")
	}
	r.KeyClass, r.ValueClass = r.text(), r.text()
	if flags := r.take(2); r.err == nil && flags[0] != 0 {
		r.Block = flags[1] != 0
		r.Codec = Codec(r.text())
		if r.Codec == deflate {
			r.Codec = Zlib
		}
		if !slices.Contains([]Codec{Zlib, Gzip, Bzip2, Snappy, LZ4, Zstd}, r.Codec) {
			r.fail("the codec %.100q is not one of zlib, gzip, bzip2, Snappy, LZ4 and Zstandard", r.Codec)
		}
	}
	r.Metadata = map[string]string{}
	for n := r.uint32(); n > 0 && r.err == nil; n-- {
		name := r.text()
		r.Metadata[name] = r.text()
	}
	copy(r.Sync[:], r.take(syncSize))
}

func (r *Reader) text() string {
	n := r.length()
	if r.at+n > maxHeaderBytes {
		r.fail("the header is over the limit of %d MiB", maxHeaderBytes>>20)
	}
	return string(r.take(n))
}

func appendText(dst []byte, text string) []byte {
	return append(AppendVInt(dst, len(text)), text...)
}

// AppendVInt appends a length or a count as Hadoop's WritableUtils does.
func AppendVInt(dst []byte, n int) []byte {
	if n <= 127 {
		return append(dst, byte(n))
	}
	size := (bits.Len(uint(n)) + 7) / 8
	dst = append(dst, byte(-112-size))
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(n>>shift))
	}
	return dst
}

// vintSize returns the size of the length that starts with a byte, or zero if
// the number is negative or has more than 32 bits.
func vintSize(first byte) int {
	switch b := int(int8(first)); {
	case b >= 0:
		return 1
	case b < -112 && b >= -116:
		return -111 - b
	}
	return 0
}

// CutVInt takes a length or a count from the start of data.
func CutVInt(data []byte) (n int, rest []byte, ok bool) {
	if len(data) == 0 {
		return 0, nil, false
	}
	size := vintSize(data[0])
	if size == 1 {
		return int(data[0]), data[1:], true
	}
	if size == 0 || size > len(data) {
		return 0, nil, false
	}
	for _, b := range data[1:size] {
		n = n<<8 | int(b)
	}
	return n, data[size:], true
}
