package bzip2

import "encoding/binary"

// bitReader reads a block, the highest bit of each byte first. The data ends in slack.
type bitReader struct {
	data     []byte
	position int
}

func (r *bitReader) overrun() bool { return r.position > 8*(len(r.data)-slack) }

// read returns up to 32 bits, which are zero past the end.
func (r *bitReader) read(count int) int {
	if r.overrun() {
		return 0
	}
	word := binary.BigEndian.Uint64(r.data[r.position/8:]) << (r.position % 8)
	r.position += count
	return int(word >> (64 - count))
}

const (
	maxSymbols  = 258
	maxCodeBits = 20
	quickBits   = 10
)

// code is a symbol times 32, plus the number of its bits. Zero is no code.
type code uint16

func (c code) symbol() int  { return int(c >> 5) }
func (c code) length() uint { return uint(c & 31) }

// huffmanTable decodes a canonical Huffman code.
type huffmanTable struct {
	// quick has the short codes, by the next quickBits of the input.
	quick [1 << quickBits]code
	// The codes of each length start at first, are count in number, and are found in sorted from offset.
	first, count, offset [maxCodeBits + 1]int
	sorted               [maxSymbols]code
}

// read reads the lengths of the symbols' codes, each as steps from the one before.
func (t *huffmanTable) read(in *bitReader, symbols int) error {
	var lengths [maxSymbols]int
	length := in.read(5)
	for symbol := range symbols {
		for length >= 1 && length <= maxCodeBits && in.read(1) == 1 {
			length += 1 - 2*in.read(1)
		}
		if length < 1 || length > maxCodeBits {
			return errDamaged
		}
		lengths[symbol] = length
	}
	t.build(lengths[:symbols])
	return nil
}

func (t *huffmanTable) build(lengths []int) {
	*t = huffmanTable{}
	for _, length := range lengths {
		t.count[length]++
	}
	for length := 1; length <= maxCodeBits; length++ {
		t.first[length] = 2 * (t.first[length-1] + t.count[length-1])
		t.offset[length] = t.offset[length-1] + t.count[length-1]
	}
	if t.first[maxCodeBits]+t.count[maxCodeBits] > 1<<maxCodeBits {
		*t = huffmanTable{} // there are too many codes, which matters only if the table is used
		return
	}
	var placed [maxCodeBits + 1]int
	for symbol, length := range lengths {
		c, rank := code(symbol<<5|length), placed[length]
		placed[length]++
		t.sorted[t.offset[length]+rank] = c
		if spare := quickBits - length; spare >= 0 {
			for i := range 1 << spare {
				t.quick[(t.first[length]+rank)<<spare+i] = c
			}
		}
	}
}

// long returns the code at the top of a word, if that is not in quick.
func (t *huffmanTable) long(word uint64) code {
	for length := quickBits + 1; length <= maxCodeBits; length++ {
		if rank := int(word>>(64-length)) - t.first[length]; rank >= 0 && rank < t.count[length] {
			return t.sorted[t.offset[length]+rank]
		}
	}
	return 0
}
