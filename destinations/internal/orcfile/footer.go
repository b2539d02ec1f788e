package orcfile

import (
	"cmp"
	"math/bits"

	"github.com/rowchute/rowchute/udx"
)

const (
	magic = "ORC"
	// Readers work around old faults of the writers that they know, and take a
	// file with no id for one of Java's. This id is far from any registered one.
	writerID           = 0x7263
	firstWriterVersion = 6
	prolepticGregorian = 2
)

// Close writes the last stripe and the file's tail.
func (e *encoder) Close() error {
	if err := e.writeStripe(); err != nil {
		return err
	}
	footer := append(message{}.uint(1, uint64(len(magic))).uint(2, e.offset), e.stripes...)
	for _, c := range e.columns {
		footer = footer.bytes(4, c.encodeType()).bytes(7, c.file.encode(&c.udxType))
	}
	footer = footer.uint(6, e.columns[0].file.values).uint(8, groupRows).uint(9, writerID).uint(11, prolepticGregorian)

	metadataBytes := e.putWhole(e.stripeStatistics)
	footerBytes := e.putWhole(footer)
	footerBytes += e.put(e.Compression.plainChunk(message{}.text(12, e.Software)))
	postscript := message{}.uint(1, footerBytes).uint(2, uint64(e.Compression)).uint(3, chunkBytes).
		packed(4, 0, 12).uint(5, metadataBytes).uint(6, firstWriterVersion).text(8000, magic)
	e.put(append(postscript, byte(len(postscript))))
	return cmp.Or(e.err, e.out.Flush())
}

// encodeType returns the column's Type message.
func (c *column) encodeType() message {
	t := &c.udxType
	var ids []uint64
	for _, m := range c.members {
		ids = append(ids, uint64(m.id))
	}
	m := message{}.uint(1, typeKind(t)).packed(2, ids...)
	switch {
	case t.Kind == udx.Struct:
		for _, member := range t.Members {
			m = m.text(3, member.Name)
		}
	case t.Kind == udx.Decimal:
		m = m.uint(5, uint64(t.Precision)).uint(6, uint64(t.Scale))
	case isVarchar(t):
		m = m.uint(4, uint64(t.Chars))
	}
	return m
}

// Hive and Athena refuse a longer varchar.
func isVarchar(t *udx.Type) bool { return t.Kind == udx.Text && t.Chars > 0 && t.Chars <= 65535 }

// typeKind returns a value of Type.Kind.
func typeKind(t *udx.Type) uint64 {
	switch t.Kind {
	case udx.Boolean:
		return 0
	case udx.Integer: // BYTE, SHORT, INT and LONG
		return uint64(bits.Len(uint(cmp.Or(t.Bits, 64) / 8)))
	case udx.Float:
		if t.Bits == 32 {
			return 5
		}
		return 6
	case udx.Binary:
		return 8
	case udx.Timestamp, udx.TimestampTZ:
		return 9
	case udx.List:
		return 10
	case udx.Map:
		return 11
	case udx.Struct:
		return 12
	case udx.Decimal:
		return 14
	case udx.Date:
		return 15
	}
	if isVarchar(t) {
		return 16
	}
	return 7
}
