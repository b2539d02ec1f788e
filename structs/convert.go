package structs

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"
)

// Converter stores one Go type as another. It serves every value of its type in
// a schema, those inside lists, maps and structs included.
type Converter struct {
	name     string
	from, to reflect.Type
	wrap     func(codec) codec
}

// Convert returns a converter that stores a From as a To. Back, which reads it
// again, may be nil where rows are only written.
func Convert[From, To any](to func(From) To, back func(To) (From, error)) Converter {
	if back == nil {
		back = func(To) (v From, _ error) { return v, fmt.Errorf("the converter of %T has no way back", v) }
	}
	return Converter{from: reflect.TypeFor[From](), to: reflect.TypeFor[To](), wrap: func(inner codec) codec {
		return converted(inner, func(v *From) To { return to(*v) }, back)
	}}
}

// Named returns the converter for only those columns whose tag has convert=name.
func (c Converter) Named(name string) Converter {
	c.name = name
	return c
}

// Enum returns a converter that stores each of an enum's values as what by gives
// for it, such as Colour.String or Colour.Code, and reads it back.
func Enum[E, V comparable](by func(E) V, values ...E) Converter {
	meanings := make(map[V]E, len(values))
	for _, e := range values {
		meanings[by(e)] = e
	}
	return Convert(by, func(v V) (E, error) {
		e, ok := meanings[v]
		if !ok {
			return e, fmt.Errorf("%#v is no value of %T", v, e)
		}
		return e, nil
	})
}

// converted is the codec of a From that is stored as a To.
func converted[From, To any](inner codec, to func(*From) To, back func(To) (From, error)) codec {
	// A codec needs an address, and a new one for each value would be an allocation.
	scratch := sync.Pool{New: func() any { return new(To) }}
	c := codec{udxType: inner.udxType, nullable: inner.nullable}
	c.put = func(dst []byte, p unsafe.Pointer) ([]byte, error) {
		v := scratch.Get().(*To)
		defer scratch.Put(v)
		*v = to((*From)(p))
		return inner.put(dst, unsafe.Pointer(v))
	}
	if back != nil {
		c.set = func(p unsafe.Pointer, text []byte) error {
			var v To
			err := inner.set(unsafe.Pointer(&v), text)
			if err == nil {
				*(*From)(p), err = back(v)
			}
			return err
		}
	}
	return c
}
