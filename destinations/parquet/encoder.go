package parquet

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/rowchute/rowchute/internal/columnar"
	"github.com/rowchute/rowchute/internal/fileset"
	"github.com/rowchute/rowchute/udx"
)

// encoder hands blocks to parquet-go, a column on each core.
type encoder struct {
	file       *parquet.GenericWriter[any]
	columns    []*shredder
	groupBytes int64
	// groupStart is the file's size when the open row group began.
	groupStart int64
}

func newEncoder(out io.Writer, columns []udx.Column, codec compress.Codec, groupBytes int) *encoder {
	var members []udx.Member
	for _, c := range columns {
		members = append(members, udx.Member{Name: c.Name, Type: c.Type})
	}
	schema := parquet.NewSchema("schema", groupOf(members))
	options := []parquet.WriterOption{
		schema, parquet.Compression(codec), parquet.KeyValueMetadata("writer", fileset.Signature),
		parquet.DataPageVersion(1),        // Vertica reads no other
		parquet.DataPageStatistics(false), // the column index has them, cut short
		parquet.DictionaryMaxBytes(pageBytes),
		parquet.PageBufferSize(min(max(groupBytes/len(schema.Columns())/4, 4<<10), pageBytes)),
	}
	for _, path := range schema.Columns() {
		leaf, _ := schema.Lookup(path...)
		if _, ok := leaf.Node.Type().(unbounded); ok {
			options = append(options, parquet.SkipPageBounds(path...))
		}
	}
	e := &encoder{file: parquet.NewGenericWriter[any](out, options...), groupBytes: int64(groupBytes)}
	leaves := e.file.ColumnWriters()
	for _, c := range columns {
		e.columns = append(e.columns, newShredder(c.Type, 0, &leaves))
	}
	return e
}

const (
	// stepRows is how many rows are turned into values at a time.
	stepRows  = 256
	pageBytes = 256 << 10
)

func (e *encoder) Encode(b *columnar.Block) error {
	err := columnar.Parallel(len(e.columns), func(i int) error {
		s := e.columns[i]
		s.start(&b.Columns[i])
		for row := 1; row <= b.Rows; row++ {
			if s.next(0, 0); row%stepRows == 0 || row == b.Rows {
				if err := s.flush(); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err == nil && e.file.Size()-e.groupStart >= e.groupBytes {
		err = e.file.Flush()
		e.groupStart = e.file.Size()
	}
	return err
}

func (e *encoder) Close() error { return e.file.Close() }

// shredder walks a vector, and gives each value under it the levels that say
// where it repeats and how much of its path is there.
type shredder struct {
	members []*shredder
	// depth counts the lists and maps around the members.
	depth int
	// required marks a map's key, which has no level for NULL.
	required bool

	vector             *columnar.Vector
	slot, value, bytes int

	leaf     *parquet.ColumnWriter
	values   []parquet.Value
	decimals []byte
	// pageText counts the bytes of text since a page was last ended here.
	pageText int
}

func newShredder(t udx.Type, depth int, leaves *[]*parquet.ColumnWriter) *shredder {
	if t.Kind == udx.List || t.Kind == udx.Map {
		depth++
	}
	s := &shredder{depth: depth}
	for _, m := range t.Members {
		s.members = append(s.members, newShredder(m.Type, depth, leaves))
	}
	if t.Kind == udx.Map {
		s.members[0].required = true
	} else if s.members == nil {
		s.leaf, *leaves = (*leaves)[0], (*leaves)[1:]
	}
	return s
}

func (s *shredder) start(v *columnar.Vector) {
	s.vector, s.slot, s.value, s.bytes = v, 0, 0, 0
	for i, m := range s.members {
		m.start(&v.Members[i])
	}
}

func (s *shredder) next(repetition, definition int) {
	v := s.vector
	if s.slot++; !v.Present[s.slot-1] {
		s.absent(repetition, definition)
		return
	}
	if !s.required {
		definition++
	}
	s.value++
	if s.leaf != nil {
		s.values = append(s.values, s.scalar(s.value-1).Level(repetition, definition, 0))
		return
	}
	entries := v.Ints[s.value-1]
	if entries == 0 {
		s.absent(repetition, definition)
	} else if v.Type.Kind != udx.Struct {
		definition++
	}
	for range entries {
		for _, m := range s.members {
			m.next(repetition, definition)
		}
		repetition = s.depth
	}
}

// absent tells each leaf that its path ends here.
func (s *shredder) absent(repetition, definition int) {
	if s.leaf != nil {
		s.values = append(s.values, parquet.Value{})
		if repetition+definition > 0 {
			s.values[len(s.values)-1] = parquet.NullValue().Level(repetition, definition, 0)
		}
	}
	for _, m := range s.members {
		m.absent(repetition, definition)
	}
}

func (s *shredder) scalar(i int) parquet.Value {
	v := s.vector
	n := v.Ints[i]
	switch t := &v.Type; {
	case t.Kind == udx.Text, t.Kind == udx.Binary:
		s.bytes, s.pageText = s.bytes+int(n), s.pageText+int(n)
		return parquet.ByteArrayValue(v.Bytes[s.bytes-int(n) : s.bytes])
	case t.Kind == udx.Boolean:
		return parquet.BooleanValue(n != 0)
	case t.Kind == udx.Float && t.Bits == 32:
		return parquet.FloatValue(float32(v.Float(i)))
	case t.Kind == udx.Float:
		return parquet.DoubleValue(v.Float(i))
	case t.Kind == udx.Timestamp, t.Kind == udx.TimestampTZ:
		return parquet.Int64Value(n*1e6 + v.Extra[i]/1e3)
	case t.Precision > int64Digits:
		s.decimals = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(slices.Grow(s.decimals, 16), uint64(v.Extra[i])), uint64(n))
		return parquet.FixedLenByteArrayValue(s.decimals[len(s.decimals)-16:])
	case t.Precision > int32Digits, t.Kind == udx.Integer && t.Bits == 0:
		return parquet.Int64Value(n)
	}
	return parquet.Int32Value(int32(n))
}

func (s *shredder) flush() error {
	for _, m := range s.members {
		if err := m.flush(); err != nil {
			return err
		}
	}
	if s.leaf == nil {
		return nil
	}
	_, err := s.leaf.WriteRowValues(s.values)
	s.values, s.decimals = s.values[:0], s.decimals[:0]
	// parquet-go gives up a dictionary only between pages, and would fill one with
	// indexes while long text filled the dictionary.
	if err == nil && s.pageText >= 2*pageBytes {
		s.pageText, err = 0, s.leaf.Flush()
	}
	return err
}
