package orcfile

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/udx"
)

// The column encodings.
const (
	direct       = 0
	directV2     = 2
	dictionaryV2 = 3
)

// epoch is 2015-01-01 00:00:00 UTC, from which timestamps count.
const epoch = 1420070400

// A column gives up its dictionary once it has this many values, or this much
// distinct text, without enough repeats.
const (
	trialValues = 10000
	trialBytes  = 1 << 20
)

// column is a node of the file's type tree.
type column struct {
	id      int
	udxType udx.Type
	members []*column

	present, booleans bitset
	hasNull           bool
	// streams are those that are encoded as values arrive, in the order of
	// their positions in the index.
	streams []*stream
	// dictionary is set while a text column is not written to its streams.
	dictionary *dictionary

	groups []statistics
	file   statistics

	ints  []int64
	bytes []byte
}

// addColumn appends a column and all its members to a list, in the order of their ids.
func addColumn(list *[]*column, t udx.Type) *column {
	c := &column{id: len(*list), udxType: t}
	*list = append(*list, c)
	data, lengths := &stream{kind: dataStream}, &stream{kind: lengthStream, runs: true}
	switch t.Kind {
	case udx.Integer, udx.Date:
		data.runs, c.streams = true, []*stream{data}
	case udx.Float:
		c.streams = []*stream{data}
	case udx.Text, udx.Binary:
		c.streams = []*stream{data, lengths}
	case udx.Decimal, udx.Timestamp, udx.TimestampTZ:
		data.runs, c.streams = t.Kind != udx.Decimal, []*stream{data, {kind: secondaryStream, runs: true}}
	case udx.List, udx.Map:
		c.streams = []*stream{lengths}
	}
	for _, m := range t.Members {
		c.members = append(c.members, addColumn(list, m.Type))
	}
	return c
}

// startGroup starts a row group in the column and its members.
func (c *column) startGroup() {
	if len(c.groups) == 0 && c.udxType.Kind == udx.Text {
		c.dictionary = newDictionary()
	}
	c.groups = append(c.groups, statistics{})
	c.present.mark()
	if c.udxType.Kind == udx.Boolean {
		c.booleans.mark()
	}
	if d := c.dictionary; d != nil {
		d.marks = append(d.marks, len(d.values))
	} else {
		for _, s := range c.streams {
			s.mark()
		}
	}
	for _, m := range c.members {
		m.startGroup()
	}
}

// write adds a vector to the open row group. The fields of a NULL struct have no
// slots, but are NULL to a query, so their statistics must say so.
func (c *column) write(v *columnar.Vector, parentHasNull bool) {
	c.present.addAll(v.Present)
	hasNull := len(v.Ints) < len(v.Present)
	c.hasNull = c.hasNull || hasNull
	stats := measure(v)
	stats.hasNull = hasNull || parentHasNull
	c.groups[len(c.groups)-1].merge(&stats)
	c.writeValues(v)
	for i, m := range c.members {
		m.write(&v.Members[i], stats.hasNull && c.udxType.Kind == udx.Struct)
	}
}

func (c *column) writeValues(v *columnar.Vector) {
	switch t := &c.udxType; t.Kind {
	case udx.Boolean:
		for _, n := range v.Ints {
			c.booleans.add(n != 0)
		}
	case udx.Integer, udx.Date:
		c.writeIntegers(v.Ints)
	case udx.Float:
		data := c.streams[0]
		for i, bits := range v.Ints {
			if t.Bits == 32 {
				data.plain = binary.LittleEndian.AppendUint32(data.plain, math.Float32bits(float32(v.Float(i))))
			} else {
				data.plain = binary.LittleEndian.AppendUint64(data.plain, uint64(bits))
			}
		}
	case udx.Text, udx.Binary:
		c.writeText(v)
	case udx.Decimal:
		c.writeDecimals(v)
	case udx.Timestamp, udx.TimestampTZ:
		c.writeTimestamps(v)
	case udx.List, udx.Map:
		c.appendInts(0, v.Ints, unsigned)
	}
}

func (c *column) appendInts(stream int, values []int64, s sign) {
	c.streams[stream].plain = appendInts(c.streams[stream].plain, values, s)
}

func (c *column) writeIntegers(values []int64) {
	if c.udxType.Bits != 8 {
		c.appendInts(0, values, signed)
		return
	}
	c.bytes = c.bytes[:0]
	for _, n := range values {
		c.bytes = append(c.bytes, byte(n))
	}
	c.streams[0].plain = appendBytes(c.streams[0].plain, c.bytes)
}

func (c *column) writeText(v *columnar.Vector) {
	d, text := c.dictionary, v.Bytes
	if d == nil {
		c.streams[0].plain = append(c.streams[0].plain, text...)
		c.appendInts(1, v.Ints, unsigned)
		return
	}
	for _, n := range v.Ints {
		d.add(text[:n])
		text = text[n:]
	}
	if len(d.values) >= trialValues || len(d.text) >= trialBytes {
		c.judgeDictionary()
	}
}

func (c *column) judgeDictionary() {
	if c.dictionary != nil && !c.dictionary.worthwhile() {
		c.dictionary.spell(c.streams[0], c.streams[1])
		c.dictionary = nil
	}
}

func (c *column) writeDecimals(v *columnar.Vector) {
	data := c.streams[0].plain
	c.ints = c.ints[:0]
	for i := range v.Ints {
		// A zigzag varint of 128 bits.
		d := v.Decimal(i)
		flip := uint64(d.High >> 63)
		high, low := (uint64(d.High)<<1|d.Low>>63)^flip, d.Low<<1^flip
		for ; high != 0; high, low = high>>7, low>>7|high<<57 {
			data = append(data, byte(low)|0x80)
		}
		data, c.ints = binary.AppendUvarint(data, low), append(c.ints, int64(c.udxType.Scale))
	}
	c.streams[0].plain = data
	c.appendInts(1, c.ints, signed)
}

// Readers take one from a negative second whose fraction is a millisecond or more.
func readersSubtract(seconds int64, nanos int) bool { return seconds < 0 && nanos >= 1e6 }

func checkStamp(seconds int64, nanos int) error {
	if seconds == -1 && readersSubtract(seconds, nanos) {
		return errors.New("ORC cannot hold a fraction of the last second of 1969: every reader would add a second to it; " +
			"declare the column as text, or write Parquet")
	}
	return nil
}

func (c *column) writeTimestamps(v *columnar.Vector) {
	c.ints = slices.Grow(c.ints[:0], len(v.Ints))[:len(v.Ints)]
	for i, seconds := range v.Ints {
		c.ints[i] = seconds - epoch
		if readersSubtract(seconds, int(v.Extra[i])) {
			c.ints[i]++
		}
	}
	c.appendInts(0, c.ints, signed)
	for i, nanos := range v.Extra {
		var zeros int64 // one less than the trailing zeros dropped, if any are
		if nanos != 0 && nanos%100 == 0 {
			for nanos, zeros = nanos/100, 1; nanos%10 == 0; nanos /= 10 {
				zeros++
			}
		}
		c.ints[i] = nanos<<3 | zeros
	}
	c.appendInts(1, c.ints, unsigned)
}

// memory is roughly what the column holds of the open stripe.
func (c *column) memory() int {
	n := len(c.present.bytes) + len(c.booleans.bytes) + len(c.groups)*statisticsBytes
	for _, s := range c.streams {
		n += len(s.plain) + s.storedBytes()
	}
	if c.dictionary != nil {
		n += c.dictionary.memory()
	}
	return n
}

// finish returns the stripe's streams, in the order of their positions in the
// index, and its ColumnEncoding.
func (c *column) finish() (streams []*stream, encoding message) {
	if present := c.present.encode(presentStream); c.hasNull {
		streams = append(streams, present)
	}
	c.judgeDictionary()
	switch t := &c.udxType; {
	case c.dictionary != nil:
		return append(streams, c.dictionary.encode()...), encoding.uint(1, dictionaryV2).uint(2, uint64(c.dictionary.size()))
	case t.Kind == udx.Boolean:
		return append(streams, c.booleans.encode(dataStream)), encoding.uint(1, direct)
	case t.Kind == udx.Float, t.Kind == udx.Struct, t.Kind == udx.Integer && t.Bits == 8:
		return append(streams, c.streams...), encoding.uint(1, direct)
	}
	return append(streams, c.streams...), encoding.uint(1, directV2)
}

// index returns the stripe's RowIndex, once its streams are compressed.
func (c *column) index(streams []*stream, compression Compression) (index message) {
	var positions []uint64
	for group := range c.groups {
		positions = positions[:0]
		for _, s := range streams {
			if s.marks != nil {
				positions = s.appendPosition(positions, group, compression)
			}
		}
		index = index.bytes(1, message{}.packed(1, positions...).bytes(2, c.groups[group].encode(&c.udxType)))
	}
	return index
}

// endStripe returns the stripe's ColumnStatistics, and makes way for the next.
func (c *column) endStripe() message {
	var stripe statistics
	for i := range c.groups {
		stripe.merge(&c.groups[i])
	}
	c.file.merge(&stripe)
	c.groups, c.hasNull, c.dictionary = nil, false, nil
	for _, s := range c.streams {
		s.reset()
	}
	return stripe.encode(&c.udxType)
}
