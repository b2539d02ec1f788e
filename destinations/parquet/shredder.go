package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/udx"
)

// stepRows is how many rows are turned into values at a time.
const stepRows = 256

// steps are shared among the columns, so that those of a wide table stay in the cache.
var steps = sync.Pool{New: func() any { return new([stepRows]parquet.Value) }}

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

// write adds a column of a block.
func (s *shredder) write(v *columnar.Vector) error {
	s.start(v)
	if s.leaf != nil {
		step := steps.Get().(*[stepRows]parquet.Value)
		defer steps.Put(step)
		s.values = step[:0]
	}
	for slots := range slices.Chunk(v.Present, stepRows) {
		if s.leaf != nil {
			s.flat(slots)
		} else {
			for range slots {
				s.next(0, 0)
			}
		}
		if err := s.flush(); err != nil {
			return err
		}
	}
	return nil
}

// flat is next for many slots of a column that is not nested.
func (s *shredder) flat(slots []bool) {
	s.values = s.values[:len(slots)]
	clear(s.values)
	for i := 0; i < len(slots); i++ {
		if !slots[i] {
			nulls := bytes.IndexByte(columnar.Flags(slots[i:]), 1)
			if nulls < 0 {
				return
			}
			i += nulls
		}
		s.values[i] = s.scalar(s.value)
		s.values[i].SetDefinitionLevel(1)
		s.value++
	}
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
