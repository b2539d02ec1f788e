package structs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/rowchute/rowchute/udx"
)

// Schema maps values of type T to rows. Column i has the FieldID i+1.
type Schema[T any] struct {
	columns []Column
	codecs  []codec
}

// Column is one of a schema's columns.
type Column struct {
	Name string
	Type udx.Type
	// Key is the column's place in the primary key, from 1, or else zero.
	Key int
	// NotNull marks a column whose Go type has no nil.
	NotNull bool
	// Options are all those of the tag. One with no "=" has an empty value.
	Options map[string]string
}

// Of returns the schema that the exported fields of the struct T and their tags give.
func Of[T any](converters ...Converter) (*Schema[T], error) {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("structs: %s is not a struct; use Declare", t)
	}
	members, err := (&compiler{converters: converters}).members(t)
	return newSchema[T](members, err)
}

// Accessor is a column of a declared schema.
type Accessor[T any] struct {
	compile func() (member, error)
}

// Declare returns the schema that has the given columns.
func Declare[T any](columns ...Accessor[T]) (*Schema[T], error) {
	members, errs := make([]member, len(columns)), make([]error, len(columns))
	for i, c := range columns {
		members[i], errs[i] = c.compile()
	}
	return newSchema[T](members, errors.Join(errs...))
}

// Get declares a column whose value a function returns: a field under another
// name, a field of a field, or something computed. The tag is as on a field, and
// needs a name. Such a column is passed over when a row is read back.
func Get[T, V any](tag string, get func(*T) V, converters ...Converter) Accessor[T] {
	return accessor[T, V](tag, converters, func(inner codec) codec { return converted(inner, get, nil) })
}

// Field is Get for a column that is read back too: at returns where in a T the
// value lives, or nil for NULL.
func Field[T, V any](tag string, at func(*T) *V, converters ...Converter) Accessor[T] {
	return accessor[T, V](tag, converters, func(inner codec) codec {
		place := func(p unsafe.Pointer) unsafe.Pointer { return unsafe.Pointer(at((*T)(p))) }
		return indirect(inner, place, place)
	})
}

func accessor[T, V any](tag string, converters []Converter, wrap func(codec) codec) Accessor[T] {
	return Accessor[T]{func() (member, error) {
		m, err := (&compiler{converters: converters}).member(reflect.TypeFor[V](), tag, "")
		m.codec = wrap(m.codec)
		return m, err
	}}
}

func newSchema[T any](members []member, err error) (*Schema[T], error) {
	if err == nil {
		err = checkNames(members)
	}
	if err != nil {
		return nil, fmt.Errorf("structs: %s: %w", reflect.TypeFor[T](), err)
	}
	s, keys := new(Schema[T]), 0
	for _, m := range members {
		c := Column{Name: m.name, Type: m.udxType, NotNull: !m.nullable, Options: m.options}
		if m.options.has("key") {
			keys++
			c.Key = keys
		}
		s.columns, s.codecs = append(s.columns, c), append(s.codecs, m.codec)
	}
	return s, nil
}

// Columns returns the columns in order.
func (s *Schema[T]) Columns() []Column { return slices.Clone(s.columns) }

// AppendValue appends one column of v in its kind's spelling, or reports NULL.
func (s *Schema[T]) AppendValue(dst []byte, v *T, column int) (_ []byte, null bool, _ error) {
	out, err := s.codecs[column].put(dst, unsafe.Pointer(v))
	switch {
	case err == nil:
		return out, false, nil
	case errors.Is(err, errNull):
		return dst, true, nil
	}
	return dst, false, fmt.Errorf("column %s: %w", s.columns[column].Name, err)
}

// AppendRow adds v to a batch as a flat row. If it fails, the batch is as it was.
func (s *Schema[T]) AppendRow(b *udx.Batch, v *T) error {
	dataBytes, cells := len(b.Data), len(b.Cells)
	for i := range s.codecs {
		data, null, err := s.AppendValue(b.Data, v, i)
		if err == nil && len(data)-dataBytes > udx.MaxRecordBytes {
			err = fmt.Errorf("the row is larger than %d MiB", udx.MaxRecordBytes>>20)
		}
		if err != nil {
			b.Data, b.Cells = b.Data[:dataBytes], b.Cells[:cells]
			return err
		}
		if !null {
			b.Mark(udx.FieldID(i+1), len(b.Data), len(data))
			b.Data = data
		}
	}
	b.EndRow(0)
	return nil
}

// Set stores a value, in its kind's spelling, in one column of v. It keeps no
// part of text. A row is read back by calling it, on a zero T, for each column
// that is not NULL.
func (s *Schema[T]) Set(v *T, column int, text []byte) error {
	if set := s.codecs[column].set; set != nil {
		if err := set(unsafe.Pointer(v), text); err != nil {
			return fmt.Errorf("column %s: %w", s.columns[column].Name, err)
		}
	}
	return nil
}
