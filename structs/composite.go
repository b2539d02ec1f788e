package structs

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/rowchute/rowchute/internal/format/nested"
	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/udx"
)

// shifted is the codec of a field at an offset in its struct.
func shifted(inner codec, offset uintptr) codec {
	c := inner
	c.put = func(dst []byte, p unsafe.Pointer) ([]byte, error) { return inner.put(dst, unsafe.Add(p, offset)) }
	c.set = func(p unsafe.Pointer, text []byte) error { return inner.set(unsafe.Add(p, offset), text) }
	return c
}

// indirect is the codec of a value that may be absent. Find returns its address
// or nil, and place returns an address at which to store it.
func indirect(inner codec, find, place func(unsafe.Pointer) unsafe.Pointer) codec {
	return codec{
		udxType: inner.udxType, nullable: true,
		put: func(dst []byte, p unsafe.Pointer) ([]byte, error) {
			p = find(p)
			if p == nil {
				return dst, errNull
			}
			return inner.put(dst, p)
		},
		set: func(p unsafe.Pointer, text []byte) error {
			p = place(p)
			if p == nil {
				return errors.New("its accessor returned nil, so the value has nowhere to go")
			}
			return inner.set(p, text)
		},
	}
}

func pointerCodec(t reflect.Type, inner codec) codec {
	element := t.Elem()
	return indirect(inner,
		func(p unsafe.Pointer) unsafe.Pointer { return *(*unsafe.Pointer)(p) },
		func(p unsafe.Pointer) unsafe.Pointer {
			pointer := (*unsafe.Pointer)(p)
			if *pointer == nil {
				*pointer = reflect.New(element).UnsafePointer()
			}
			return *pointer
		})
}

func sqlNullCodec(t reflect.Type, inner codec) codec {
	valid := t.Field(1).Offset
	return indirect(inner,
		func(p unsafe.Pointer) unsafe.Pointer {
			if *(*bool)(unsafe.Add(p, valid)) {
				return p
			}
			return nil
		},
		func(p unsafe.Pointer) unsafe.Pointer {
			*(*bool)(unsafe.Add(p, valid)) = true
			return p
		})
}

// putJSON appends a value as JSON spells it in the given kind, and then a separator.
func (c *codec) putJSON(dst []byte, p unsafe.Pointer, kind udx.Kind, separator byte) ([]byte, error) {
	out, err := c.put(dst, p)
	if errors.Is(err, errNull) {
		return append(append(dst, "null"...), separator), nil
	} else if err != nil {
		return dst, err
	}
	// The respelling is made past the end, and then moved over the original.
	end := len(out)
	out = rowtext.AppendJSON(out, out[len(dst):], kind)
	return append(append(out[:len(dst)], out[end:]...), separator), nil
}

// closeJSON ends an array or an object whose items each end in a comma.
func closeJSON(dst []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(dst, []byte(",")), bracket)
}

// skipNulls adapts a function to nested.Walk, for a value that starts as zero.
func skipNulls(set func(member int, text []byte) error) nested.Visitor {
	return func(member int, text []byte, null bool) error {
		if null {
			return nil
		}
		return set(member, text)
	}
}

func structCodec(members []member) codec {
	t := udx.Type{Kind: udx.Struct}
	var keys [][]byte
	for _, m := range members {
		t.Members = append(t.Members, udx.Member{Name: m.name, Type: m.udxType})
		keys = append(keys, append(rowtext.AppendJSONString(nil, []byte(m.name)), ':'))
	}
	return codec{
		udxType: t,
		put: func(dst []byte, p unsafe.Pointer) (_ []byte, err error) {
			dst = append(dst, '{')
			for i := range members {
				m := &members[i]
				if dst, err = m.putJSON(append(dst, keys[i]...), p, m.udxType.Kind, ','); err != nil {
					return dst, fmt.Errorf("%s: %w", m.name, err)
				}
			}
			return closeJSON(dst, '}'), nil
		},
		set: func(p unsafe.Pointer, text []byte) error {
			return nested.Walk(text, &t, skipNulls(func(i int, text []byte) error { return members[i].set(p, text) }))
		},
	}
}

func listCodec(goType reflect.Type, element codec) codec {
	t := udx.Type{Kind: udx.List, Members: []udx.Member{{Type: element.udxType}}}
	size, isSlice, arrayLength := goType.Elem().Size(), goType.Kind() == reflect.Slice, 0
	if !isSlice {
		arrayLength = goType.Len()
	}
	return codec{
		udxType: t, nullable: isSlice,
		put: func(dst []byte, p unsafe.Pointer) (_ []byte, err error) {
			n := arrayLength
			if isSlice {
				header := *(*[]struct{})(p)
				if header == nil {
					return dst, errNull
				}
				p, n = unsafe.Pointer(unsafe.SliceData(header)), len(header)
			}
			dst = append(dst, '[')
			for i := 0; i < n && err == nil; i++ {
				dst, err = element.putJSON(dst, unsafe.Add(p, uintptr(i)*size), element.udxType.Kind, ',')
			}
			return closeJSON(dst, ']'), err
		},
		set: func(p unsafe.Pointer, text []byte) error {
			list, n := reflect.NewAt(goType, p).Elem(), 0
			if isSlice {
				list.Set(reflect.MakeSlice(goType, 0, 0))
			}
			return nested.Walk(text, &t, func(_ int, text []byte, null bool) error {
				n++
				if isSlice {
					list.Grow(1)
					list.SetLen(n)
				} else if n > arrayLength {
					return fmt.Errorf("the list is too long for a Go %s", goType)
				}
				if null {
					return nil
				}
				return element.set(list.Index(n-1).Addr().UnsafePointer(), text)
			})
		},
	}
}

func mapCodec(goType reflect.Type, key, element codec) codec {
	t := udx.Type{Kind: udx.Map, Members: []udx.Member{{Type: key.udxType}, {Type: element.udxType}}}
	keyKind := udx.Text // JSON's keys are strings
	if key.udxType.Kind == udx.Binary {
		keyKind = udx.Binary
	}
	return codec{
		udxType: t, nullable: true,
		put: func(dst []byte, p unsafe.Pointer) (_ []byte, err error) {
			m := reflect.NewAt(goType, p).Elem()
			if m.IsNil() {
				return dst, errNull
			}
			k, v := reflect.New(goType.Key()), reflect.New(goType.Elem())
			entries := make([][]byte, 0, m.Len())
			var text []byte
			for entry := m.MapRange(); entry.Next() && err == nil; {
				k.Elem().SetIterKey(entry)
				v.Elem().SetIterValue(entry)
				start := len(text)
				if text, err = key.putJSON(text, k.UnsafePointer(), keyKind, ':'); err == nil {
					text, err = element.putJSON(text, v.UnsafePointer(), element.udxType.Kind, ',')
				}
				entries = append(entries, text[start:])
			}
			slices.SortFunc(entries, bytes.Compare) // equal maps give equal rows
			dst = append(dst, '{')
			for _, entry := range entries {
				dst = append(dst, entry...)
			}
			return closeJSON(dst, '}'), err
		},
		set: func(p unsafe.Pointer, text []byte) error {
			m := reflect.NewAt(goType, p).Elem()
			m.Set(reflect.MakeMap(goType))
			k, v := reflect.New(goType.Key()), reflect.New(goType.Elem())
			return nested.Walk(text, &t, func(member int, text []byte, null bool) (err error) {
				if member == 0 {
					k.Elem().SetZero()
					return key.set(k.UnsafePointer(), text)
				}
				v.Elem().SetZero()
				if !null {
					err = element.set(v.UnsafePointer(), text)
				}
				m.SetMapIndex(k.Elem(), v.Elem())
				return err
			})
		},
	}
}
