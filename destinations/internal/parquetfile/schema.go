package parquetfile

import (
	"cmp"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowchute/rowchute/udx"
)

// place is where in the schema a node lies.
type place struct {
	path []string
	// definition counts the nodes on the path that may be absent, and repetition those that repeat.
	definition, repetition int
}

func (e *Encoder) declareColumns(columns []udx.Column) {
	e.footer.Schema = []format.SchemaElement{{Name: "schema", NumChildren: some(int32(len(columns)))}}
	for _, c := range columns {
		e.fields = append(e.fields, e.declare(place{}, c.Name, c.Type, format.Optional))
	}
	for _, l := range e.leaves {
		l.share(e.GroupBytes / len(e.leaves))
		l.startChunk()
		e.footer.ColumnOrders = append(e.footer.ColumnOrders, format.ColumnOrder{Value: new(format.TypeDefinedOrder)})
	}
}

// declare adds a field and all that it holds to the schema.
func (e *Encoder) declare(parent place, name string, t udx.Type, presence format.FieldRepetitionType) *field {
	element := elementOf(t)
	at := e.addElement(parent, name, presence, element)
	f := &field{place: at, required: presence == format.Required}
	switch t.Kind {
	case udx.List:
		entry := e.addElement(at, "list", format.Repeated, groupOf(1))
		f.members = []*field{e.declare(entry, "element", t.Members[0].Type, format.Optional)}
	case udx.Map:
		entry := e.addElement(at, "key_value", format.Repeated, groupOf(2))
		f.members = []*field{
			e.declare(entry, "key", t.Members[0].Type, format.Required),
			e.declare(entry, "value", t.Members[1].Type, format.Optional),
		}
	case udx.Struct:
		for _, m := range t.Members {
			f.members = append(f.members, e.declare(at, m.Name, m.Type, format.Optional))
		}
	default:
		f.leaf = &leaf{place: at, kind: t.Kind, physical: element.Type.V, codec: e.Codec}
		e.leaves = append(e.leaves, f.leaf)
	}
	return f
}

func (e *Encoder) addElement(
	at place, name string, presence format.FieldRepetitionType, element format.SchemaElement,
) place {
	element.Name, element.RepetitionType = name, some(presence)
	e.footer.Schema = append(e.footer.Schema, element)
	at.path = append(slices.Clip(at.path), name)
	if presence != format.Required {
		at.definition++
	}
	if presence == format.Repeated {
		at.repetition++
	}
	return at
}

// The most digits of the decimals that are stored in 32 and in 64 bits.
const int32Digits, int64Digits = 9, 18

// wideDecimalBytes is the size of any other decimal.
const wideDecimalBytes = 16

// elementOf spells each type both as a logical type and, for older readers, as a converted one.
func elementOf(t udx.Type) format.SchemaElement {
	switch t.Kind {
	case udx.Boolean:
		return scalar(format.Boolean)
	case udx.Integer:
		return integerElement(cmp.Or(t.Bits, 64))
	case udx.Float:
		if t.Bits == 32 {
			return scalar(format.Float)
		}
		return scalar(format.Double)
	case udx.Decimal:
		return decimalElement(int32(t.Precision), int32(t.Scale))
	case udx.Binary:
		return scalar(format.ByteArray)
	case udx.Date:
		return annotated(scalar(format.Int32), new(format.DateType), deprecated.Date)
	case udx.Timestamp, udx.TimestampTZ:
		micros := format.TimeUnit{Value: new(format.MicroSeconds)}
		logical := &format.TimestampType{IsAdjustedToUTC: t.Kind == udx.TimestampTZ, Unit: micros}
		return annotated(scalar(format.Int64), logical, deprecated.TimestampMicros)
	case udx.List:
		return annotated(groupOf(1), new(format.ListType), deprecated.List)
	case udx.Map:
		return annotated(groupOf(1), new(format.MapType), deprecated.Map)
	case udx.Struct:
		return groupOf(len(t.Members))
	}
	return annotated(scalar(format.ByteArray), new(format.StringType), deprecated.UTF8)
}

func integerElement(bits int) format.SchemaElement {
	converted := map[int]deprecated.ConvertedType{
		8: deprecated.Int8, 16: deprecated.Int16, 32: deprecated.Int32, 64: deprecated.Int64,
	}
	physical := format.Int32
	if bits == 64 {
		physical = format.Int64
	}
	return annotated(scalar(physical), &format.IntType{BitWidth: int8(bits), IsSigned: true}, converted[bits])
}

func decimalElement(precision, scale int32) format.SchemaElement {
	element := scalar(format.Int32)
	if precision > int64Digits {
		element = scalar(format.FixedLenByteArray)
		element.TypeLength = some[int32](wideDecimalBytes)
	} else if precision > int32Digits {
		element = scalar(format.Int64)
	}
	element.Precision, element.Scale = some(precision), some(scale)
	return annotated(element, &format.DecimalType{Scale: scale, Precision: precision}, deprecated.Decimal)
}

func scalar(t format.Type) format.SchemaElement { return format.SchemaElement{Type: some(t)} }

func groupOf(members int) format.SchemaElement {
	return format.SchemaElement{NumChildren: some(int32(members))}
}

func annotated(
	e format.SchemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType,
) format.SchemaElement {
	e.LogicalType, e.ConvertedType = format.LogicalType{Value: logical}, some(converted)
	return e
}

func some[T any](v T) thrift.Null[T] { return thrift.Null[T]{V: v, Valid: true} }
