package parquet

import (
	"bytes"
	"cmp"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/rowchute/rowchute/udx"
)

// ordered is a group whose fields keep their order; parquet.Group sorts them.
type ordered struct {
	parquet.Group
	fields []parquet.Field
}

func (g ordered) Fields() []parquet.Field { return g.fields }

func groupOf(members []udx.Member) parquet.Node {
	g := ordered{Group: parquet.Group{}}
	for _, m := range members {
		node := parquet.Optional(nodeOf(m.Type))
		g.Group[m.Name] = node
		g.fields = append(g.fields, parquet.Group{m.Name: node}.Fields()...)
	}
	return g
}

// unbounded is a type whose pages are indexed with the widest range. Told only to
// skip the range, parquet-go indexes every page as holding just zero.
type unbounded struct {
	parquet.Type
	low, high parquet.Value
}

func (t unbounded) NewColumnIndexer(sizeLimit int) parquet.ColumnIndexer {
	return unboundedIndexer{t.Type.NewColumnIndexer(sizeLimit), t}
}

type unboundedIndexer struct {
	parquet.ColumnIndexer
	of unbounded
}

func (i unboundedIndexer) IndexPage(values, nulls int64, _, _ parquet.Value) {
	i.ColumnIndexer.IndexPage(values, nulls, i.of.low, i.of.high)
}

// The most digits of the decimals that are stored in 32 and in 64 bits.
const int32Digits, int64Digits = 9, 18

func nodeOf(t udx.Type) parquet.Node {
	switch t.Kind {
	case udx.Boolean:
		return parquet.Leaf(parquet.BooleanType)
	case udx.Integer:
		return withDictionary(parquet.Int(cmp.Or(t.Bits, 64)))
	case udx.Float: // a true range leaves NaN out, so a filter that NaN passes would lose it
		if t.Bits == 32 {
			return parquet.Leaf(unbounded{parquet.FloatType, parquet.FloatValue(float32(math.Inf(-1))), parquet.FloatValue(float32(math.NaN()))})
		}
		return parquet.Leaf(unbounded{parquet.DoubleType, parquet.DoubleValue(math.Inf(-1)), parquet.DoubleValue(math.NaN())})
	case udx.Decimal:
		switch {
		case t.Precision <= int32Digits:
			return withDictionary(parquet.Decimal(t.Scale, t.Precision, parquet.Int32Type))
		case t.Precision <= int64Digits:
			return withDictionary(parquet.Decimal(t.Scale, t.Precision, parquet.Int64Type))
		}
		return parquet.Decimal(t.Scale, t.Precision, parquet.FixedLenByteArrayType(16))
	case udx.Binary:
		return textNode(parquet.Leaf(parquet.ByteArrayType), t.Length)
	case udx.Date:
		return withDictionary(parquet.Date())
	case udx.Timestamp, udx.TimestampTZ:
		return parquet.TimestampAdjusted(parquet.Microsecond, t.Kind == udx.TimestampTZ)
	case udx.List:
		return parquet.List(parquet.Optional(nodeOf(t.Members[0].Type)))
	case udx.Map:
		return parquet.Map(nodeOf(t.Members[0].Type), parquet.Optional(nodeOf(t.Members[1].Type)))
	case udx.Struct:
		return groupOf(t.Members)
	}
	return textNode(parquet.String(), t.Length)
}

// longText is the length past which a column gets no range. parquet-go would keep
// the least and greatest values whole, in memory and in the footer.
const longText = 64 << 10

func textNode(leaf parquet.Node, length int) parquet.Node {
	if length <= longText {
		return withDictionary(leaf)
	}
	greatest := bytes.Repeat([]byte{0xFF}, parquet.DefaultColumnIndexSizeLimit)
	return parquet.Encoded(parquet.Leaf(unbounded{leaf.Type(), parquet.ByteArrayValue([]byte{}), parquet.ByteArrayValue(greatest)}), &parquet.Plain)
}

func withDictionary(leaf parquet.Node) parquet.Node {
	return parquet.Encoded(leaf, &parquet.RLEDictionary)
}
