package parquetfile

import (
	"bytes"
	"hash/maphash"
	"math/bits"
)

const (
	maxDictionaryBytes = 1 << 20
	// probeValues is how many values show whether a dictionary is likely to pay.
	probeValues = 2048
)

var textSeed = maphash.MakeSeed()

// dictionary numbers the different values of a column chunk.
type dictionary struct {
	// size is that of each value, or zero for text.
	size       int
	maxEntries int
	// plain has the values in the plain encoding, as the dictionary's page will.
	plain   []byte
	entries []entry
	// slots is a hash table of indexes into entries, each plus one.
	slots []uint32
	// closed is set once the dictionary has stopped paying. The chunk's later pages are plain.
	closed bool
}

// entry is plain[start:end]. The hashes of two integers are never the same.
type entry struct {
	hash       uint64
	start, end uint32
}

func (d *dictionary) heldBytes() int { return len(d.plain) + 16*len(d.entries) + 4*len(d.slots) }

// indexBits is the width of an index.
func (d *dictionary) indexBits() int { return max(1, bits.Len(uint(len(d.entries)-1))) }

// encode fills indexes with those of a page's plain values. If the page is better
// left plain, it closes the dictionary and returns false.
func (d *dictionary) encode(indexes []uint32, plain []byte) bool {
	entriesBefore, bytesBefore := len(d.entries), len(d.plain)
	probe := min(len(indexes), probeValues)
	plain, ok := d.lookUp(indexes[:probe], plain)
	if ok && entriesBefore == 0 {
		// Among n values drawn from k different ones, about n²/2k are repeats.
		repeats := probe - len(d.entries)
		ok = 2*repeats > probe || 2*repeats*d.maxEntries >= probe*probe
	}
	if ok {
		_, ok = d.lookUp(indexes[probe:], plain)
	}
	if !ok {
		d.entries, d.plain, d.slots, d.closed = d.entries[:entriesBefore], d.plain[:bytesBefore], nil, true
	}
	return ok
}

// lookUp takes a value for each index, and returns the rest. It fails once the dictionary is full.
func (d *dictionary) lookUp(indexes []uint32, plain []byte) (rest []byte, ok bool) {
	const spread = 0x9E3779B97F4A7C15 // odd, so that multiplying loses nothing
	if d.slots == nil {
		d.grow()
	}
	for i := range indexes {
		var hash uint64
		size := d.size
		if size > 0 {
			hash = uint64(integerAt(plain, size)) * spread
		} else {
			text, _ := cutText(plain)
			hash, size = maphash.Bytes(textSeed, text), lengthBytes+len(text)
		}
		value := plain[:size]
		slot := d.firstSlot(hash)
		for ; d.slots[slot] != 0; slot = (slot + 1) & (len(d.slots) - 1) {
			e := &d.entries[d.slots[slot]-1]
			if e.hash == hash && (d.size > 0 || bytes.Equal(d.plain[e.start:e.end], value)) {
				break
			}
		}
		number := d.slots[slot]
		if number == 0 {
			if len(d.entries) == d.maxEntries || len(d.plain)+size > maxDictionaryBytes {
				return nil, false
			}
			number = d.add(slot, hash, value)
		}
		indexes[i], plain = number-1, plain[size:]
	}
	return plain, true
}

func (d *dictionary) firstSlot(hash uint64) int {
	slot, _ := bits.Mul64(hash, uint64(len(d.slots)))
	return int(slot)
}

// add returns the new entry's index plus one.
func (d *dictionary) add(slot int, hash uint64, value []byte) uint32 {
	d.entries = append(d.entries, entry{hash, uint32(len(d.plain)), uint32(len(d.plain) + len(value))})
	d.plain = append(d.plain, value...)
	d.slots[slot] = uint32(len(d.entries))
	if 3*len(d.entries) > len(d.slots) {
		d.grow()
	}
	return uint32(len(d.entries))
}

func (d *dictionary) grow() {
	d.slots = make([]uint32, max(1<<10, 4*len(d.slots)))
	for i, e := range d.entries {
		slot := d.firstSlot(e.hash)
		for d.slots[slot] != 0 {
			slot = (slot + 1) & (len(d.slots) - 1)
		}
		d.slots[slot] = uint32(i + 1)
	}
}
