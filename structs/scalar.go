package structs

import (
	"encoding"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// Decimal is an exact number written out in full, such as "-12.50". The empty
// Decimal is NULL.
type Decimal string

const defaultPrecision, defaultScale = 38, 10

// scalar makes a codec of functions that take values laid out as a V.
func scalar[V any](t udx.Type, put func([]byte, *V) ([]byte, error), read func([]byte) (V, bool)) codec {
	return codec{
		udxType: t,
		put:     func(dst []byte, p unsafe.Pointer) ([]byte, error) { return put(dst, (*V)(p)) },
		set: func(p unsafe.Pointer, text []byte) error {
			v, ok := read(text)
			if !ok {
				return fmt.Errorf("%.60q does not fit a Go %T", text, v)
			}
			*(*V)(p) = v
			return nil
		},
	}
}

// checked refuses the spellings that do not fit t.
func checked(inner codec, t udx.Type, fits func(text []byte) bool) codec {
	put := inner.put
	inner.udxType = t
	inner.put = func(dst []byte, p unsafe.Pointer) ([]byte, error) {
		out, err := put(dst, p)
		if err == nil && !fits(out[len(dst):]) {
			err = fmt.Errorf("%.60q does not fit %s", out[len(dst):], t)
		}
		return out, err
	}
	return inner
}

func booleanCodec() codec {
	return scalar(udx.Type{Kind: udx.Boolean},
		func(dst []byte, v *bool) ([]byte, error) { return strconv.AppendBool(dst, *v), nil },
		func(text []byte) (bool, bool) {
			v, err := strconv.ParseBool(string(text))
			return v, err == nil
		})
}

func integerCodec(t reflect.Type) codec {
	codecs := map[int]func() codec{8: signed[int8], 16: signed[int16], 32: signed[int32], 64: signed[int64]}
	if t.Kind() >= reflect.Uint {
		codecs = map[int]func() codec{8: unsigned[uint8], 16: unsigned[uint16], 32: unsigned[uint32], 64: unsigned[uint64]}
	}
	return codecs[t.Bits()]()
}

func signed[V int8 | int16 | int32 | int64]() codec {
	bits := reflect.TypeFor[V]().Bits()
	return scalar(udx.Type{Kind: udx.Integer, Bits: bits % 64},
		func(dst []byte, v *V) ([]byte, error) { return strconv.AppendInt(dst, int64(*v), 10), nil },
		func(text []byte) (V, bool) {
			v, err := strconv.ParseInt(string(text), 10, bits)
			return V(v), err == nil
		})
}

func unsigned[V uint8 | uint16 | uint32 | uint64]() codec {
	bits := reflect.TypeFor[V]().Bits()
	t := udx.Type{Kind: udx.Integer, Bits: 2 * bits % 64}
	if bits == 64 {
		t = udx.Type{Kind: udx.Decimal, Precision: 20}
	}
	return scalar(t,
		func(dst []byte, v *V) ([]byte, error) { return strconv.AppendUint(dst, uint64(*v), 10), nil },
		func(text []byte) (V, bool) {
			v, err := strconv.ParseUint(string(text), 10, bits)
			return V(v), err == nil
		})
}

func floatCodec[V float32 | float64](opts options) codec {
	bits, decimal := reflect.TypeFor[V]().Bits(), opts.decimal()
	c := scalar(udx.Type{Kind: udx.Float, Bits: bits % 64},
		func(dst []byte, v *V) ([]byte, error) {
			if decimal {
				return strconv.AppendFloat(dst, float64(*v), 'f', -1, bits), nil
			}
			return value.AppendFloat(dst, float64(*v), bits), nil
		},
		func(text []byte) (V, bool) {
			v, err := strconv.ParseFloat(string(text), bits)
			return V(v), err == nil
		})
	if decimal {
		return decimalCodec(c, opts, defaultScale)
	}
	return c
}

func stringCodec() codec {
	return scalar(udx.Type{},
		func(dst []byte, v *string) ([]byte, error) { return append(dst, *v...), nil },
		func(text []byte) (string, bool) { return string(text), true })
}

func textCodec(inner codec, opts options) codec {
	chars := opts.number("length", 0)
	return checked(inner, udx.Type{Kind: udx.Text, Chars: chars}, func(text []byte) bool {
		return utf8.Valid(text) && (chars == 0 || utf8.RuneCount(text) <= chars)
	})
}

func binaryCodec(t reflect.Type, opts options) codec {
	c := scalar(udx.Type{},
		func(dst []byte, v *[]byte) ([]byte, error) {
			if *v == nil {
				return dst, errNull
			}
			return append(dst, *v...), nil
		},
		func(text []byte) ([]byte, bool) { return append([]byte{}, text...), true })
	length := opts.number("length", 0)
	c.nullable = t.Kind() == reflect.Slice
	if !c.nullable {
		size := t.Len()
		length = opts.number("length", size)
		c.put = func(dst []byte, p unsafe.Pointer) ([]byte, error) {
			return append(dst, unsafe.Slice((*byte)(p), size)...), nil
		}
		c.set = func(p unsafe.Pointer, text []byte) error {
			if len(text) != size {
				return fmt.Errorf("%d bytes do not fit a Go %s", len(text), t)
			}
			copy(unsafe.Slice((*byte)(p), size), text)
			return nil
		}
	}
	return checked(c, udx.Type{Kind: udx.Binary, Length: length}, func(v []byte) bool { return length == 0 || len(v) <= length })
}

// decimalCodec takes a codec's text as a decimal, and empty text as NULL.
func decimalCodec(inner codec, opts options, scale int) codec {
	t := udx.Type{Kind: udx.Decimal, Precision: opts.number("precision", defaultPrecision), Scale: opts.number("scale", scale)}
	inner.nullable = true
	put := inner.put
	inner.put = func(dst []byte, p unsafe.Pointer) ([]byte, error) {
		out, err := put(dst, p)
		if err == nil && len(out) == len(dst) {
			err = errNull
		}
		return out, err
	}
	return checked(inner, t, func(text []byte) bool {
		whole, scale, ok := value.Plain(text)
		if ok {
			_, scale = value.TrimScale(text, scale, t.Scale)
		}
		return ok && whole <= t.Precision-t.Scale && scale <= t.Scale
	})
}

func ratCodec() codec {
	c := marshalerCodec(reflect.TypeFor[big.Rat]())
	c.put = func(dst []byte, p unsafe.Pointer) ([]byte, error) {
		v := (*big.Rat)(p)
		if digits, exact := v.FloatPrec(); exact {
			return append(dst, v.FloatString(digits)...), nil
		}
		return append(dst, v.String()...), nil // a fraction, which fits no decimal
	}
	return c
}

func timeCodec(opts options) codec {
	t := udx.Type{Kind: udx.TimestampTZ, Scale: min(opts.number("scale", 9), 9)}
	if opts.has("timestamp") {
		t.Kind = udx.Timestamp
	}
	tick := int(math.Pow10(9 - t.Scale))
	if opts.has("date") {
		t, tick = udx.Type{Kind: udx.Date}, 1
	}
	return scalar(t,
		func(dst []byte, v *time.Time) ([]byte, error) {
			if v.Nanosecond()%tick != 0 {
				return dst, fmt.Errorf("%s is finer than %s; truncate it first", v.Format(time.RFC3339Nano), t)
			}
			return value.AppendTime(dst, *v, t.Kind), nil
		},
		func(text []byte) (time.Time, bool) {
			var m value.Moment
			ok := m.Parse(text) && m.Digits <= 9
			return m.Time(), ok
		})
}

// methods returns a function that gives the address of a t as the interface I,
// which *t implements. It swaps the address into an interface that was made once.
func methods[I any](t reflect.Type) func(unsafe.Pointer) I {
	template := reflect.Zero(reflect.PointerTo(t)).Interface().(I)
	return func(p unsafe.Pointer) I {
		v := template
		(*[2]unsafe.Pointer)(unsafe.Pointer(&v))[1] = p
		return v
	}
}

func marshalerCodec(t reflect.Type) codec {
	marshaler := methods[encoding.TextMarshaler](t)
	return codec{
		put: func(dst []byte, p unsafe.Pointer) ([]byte, error) {
			text, err := marshaler(p).MarshalText()
			return append(dst, text...), err
		},
		set: unmarshaler(t),
	}
}

func stringerCodec(t reflect.Type) codec {
	stringer := methods[fmt.Stringer](t)
	return codec{
		put: func(dst []byte, p unsafe.Pointer) ([]byte, error) { return append(dst, stringer(p).String()...), nil },
		set: unmarshaler(t),
	}
}

func unmarshaler(t reflect.Type) func(unsafe.Pointer, []byte) error {
	if !has[encoding.TextUnmarshaler](t) {
		return func(unsafe.Pointer, []byte) error {
			return fmt.Errorf("%s cannot be read back from text; give it UnmarshalText, an Enum or a Converter", t)
		}
	}
	as := methods[encoding.TextUnmarshaler](t)
	return func(p unsafe.Pointer, text []byte) error { return as(p).UnmarshalText(text) }
}
