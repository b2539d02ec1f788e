package orcfile

import (
	"bytes"
	"hash/maphash"
	"slices"
)

// dictionary holds a stripe of a text column as its distinct values and, for
// each value in turn, which of those it is.
type dictionary struct {
	seed maphash.Seed
	text []byte
	// Entry n is text[ends[n-1]:ends[n]]; there is no entry 0.
	ends []uint32
	// slots is an open-addressed table of entries, at most half full.
	slots  []uint32
	values []uint32
	// marks are the indexes in values at which the row groups start.
	marks []int
}

func newDictionary() *dictionary {
	return &dictionary{seed: maphash.MakeSeed(), ends: []uint32{0}, slots: make([]uint32, 16)}
}

func (d *dictionary) size() int { return len(d.ends) - 1 }

func (d *dictionary) entry(n uint32) []byte { return d.text[d.ends[n-1]:d.ends[n]] }

func (d *dictionary) memory() int { return len(d.text) + 4*(len(d.ends)+len(d.slots)+len(d.values)) }

// worthwhile reports whether enough of the values so far were repeats.
func (d *dictionary) worthwhile() bool { return d.size()*5 < len(d.values)*4 }

func (d *dictionary) add(value []byte) {
	slot := d.find(value)
	entry := *slot
	if entry == 0 {
		entry = uint32(len(d.ends))
		*slot = entry
		d.text = append(d.text, value...)
		d.ends = append(d.ends, uint32(len(d.text)))
		if 2*len(d.ends) > len(d.slots) {
			d.slots = make([]uint32, 2*len(d.slots))
			for n := uint32(1); n <= entry; n++ {
				*d.find(d.entry(n)) = n
			}
		}
	}
	d.values = append(d.values, entry)
}

func (d *dictionary) find(value []byte) *uint32 {
	for i := maphash.Bytes(d.seed, value); ; i++ {
		slot := &d.slots[i&uint64(len(d.slots)-1)]
		if *slot == 0 || bytes.Equal(d.entry(*slot), value) {
			return slot
		}
	}
}

func (d *dictionary) group(i int) []uint32 {
	if i+1 < len(d.marks) {
		return d.values[d.marks[i]:d.marks[i+1]]
	}
	return d.values[d.marks[i]:]
}

// spell writes the values out in the direct encoding.
func (d *dictionary) spell(data, lengths *stream) {
	var sizes []int64
	for i := range d.marks {
		data.mark()
		lengths.mark()
		sizes = sizes[:0]
		for _, n := range d.group(i) {
			value := d.entry(n)
			data.plain, sizes = append(data.plain, value...), append(sizes, int64(len(value)))
		}
		lengths.plain = appendInts(lengths.plain, sizes, unsigned)
	}
}

// encode returns the streams of the dictionary encoding, whose entries are sorted.
func (d *dictionary) encode() []*stream {
	sorted := make([]uint32, d.size())
	for i := range sorted {
		sorted[i] = uint32(i + 1)
	}
	slices.SortFunc(sorted, func(a, b uint32) int { return bytes.Compare(d.entry(a), d.entry(b)) })

	entries := &stream{kind: dictionaryStream, plain: make([]byte, 0, len(d.text))}
	ranks, ints := make([]uint32, len(d.ends)), make([]int64, len(sorted))
	for rank, n := range sorted {
		value := d.entry(n)
		entries.plain, ranks[n], ints[rank] = append(entries.plain, value...), uint32(rank), int64(len(value))
	}
	lengths := &stream{kind: lengthStream, plain: appendInts(nil, ints, unsigned)}

	data := &stream{kind: dataStream, runs: true}
	for i := range d.marks {
		data.mark()
		ints = ints[:0]
		for _, n := range d.group(i) {
			ints = append(ints, int64(ranks[n]))
		}
		data.plain = appendInts(data.plain, ints, unsigned)
	}
	return []*stream{data, lengths, entries}
}
