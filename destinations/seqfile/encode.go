package seqfile

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/internal/format/nested"
	idl "github.com/rowchute/rowchute/internal/format/thriftidl"
	"github.com/rowchute/rowchute/udx"
)

var errNullEntry = errors.New("a Thrift list or map cannot hold a NULL")

// encoder appends values to out in the binary or the compact protocol.
type encoder struct {
	out     []byte
	compact bool
}

func wireOf(t *udx.Type) idl.Wire {
	switch t.Kind {
	case udx.Boolean:
		return idl.Bool
	case udx.Integer:
		switch t.Bits {
		case 8:
			return idl.Byte
		case 16:
			return idl.I16
		case 32:
			return idl.I32
		}
		return idl.I64
	case udx.Float:
		return idl.Double
	case udx.List:
		return idl.List
	case udx.Map:
		return idl.Map
	case udx.Struct:
		return idl.Struct
	}
	return idl.String
}

func (e *encoder) code(t *udx.Type) byte {
	if e.compact {
		return byte(slices.Index(idl.FromCompact[:], wireOf(t)))
	}
	return byte(wireOf(t))
}

// field appends a struct's field after the one with the ID last.
func (e *encoder) field(last *int, id int, t *udx.Type, v []byte) error {
	code, step := e.code(t), id-*last
	*last = id
	if !e.compact {
		e.out = binary.BigEndian.AppendUint16(append(e.out, code), uint16(id))
		return e.value(t, v)
	}
	if t.Kind == udx.Boolean {
		code = e.boolean(v)
	}
	if step > 0 && step <= 15 {
		e.out = append(e.out, byte(step<<4)|code)
	} else {
		e.out = binary.AppendVarint(append(e.out, code), int64(id))
	}
	if t.Kind == udx.Boolean {
		return nil
	}
	return e.value(t, v)
}

func (e *encoder) boolean(v []byte) byte {
	switch {
	case string(v) == "true":
		return idl.CompactTrue
	case e.compact:
		return idl.CompactFalse
	}
	return 0
}

func (e *encoder) value(t *udx.Type, v []byte) error {
	switch wire := wireOf(t); wire {
	case idl.String:
		e.size(len(v))
		e.out = append(e.out, v...)
	case idl.Bool:
		e.out = append(e.out, e.boolean(v))
	case idl.Double:
		f, err := strconv.ParseFloat(string(v), 64)
		if e.compact {
			e.out = binary.LittleEndian.AppendUint64(e.out, math.Float64bits(f))
		} else {
			e.out = binary.BigEndian.AppendUint64(e.out, math.Float64bits(f))
		}
		return err
	case idl.Struct:
		return e.structure(t, v)
	case idl.List, idl.Map:
		return e.container(t, v)
	default:
		n, err := strconv.ParseInt(string(v), 10, t.Bits)
		e.integer(wire, n)
		return err
	}
	return nil
}

func (e *encoder) integer(wire idl.Wire, n int64) {
	switch {
	case wire == idl.Byte:
		e.out = append(e.out, byte(n))
	case e.compact:
		e.out = binary.AppendVarint(e.out, n)
	case wire == idl.I16:
		e.out = binary.BigEndian.AppendUint16(e.out, uint16(n))
	case wire == idl.I32:
		e.out = binary.BigEndian.AppendUint32(e.out, uint32(n))
	default:
		e.out = binary.BigEndian.AppendUint64(e.out, uint64(n))
	}
}

func (e *encoder) size(n int) {
	if e.compact {
		e.out = binary.AppendUvarint(e.out, uint64(n))
	} else {
		e.out = binary.BigEndian.AppendUint32(e.out, uint32(n))
	}
}

func (e *encoder) structure(t *udx.Type, v []byte) error {
	last := 0
	err := nested.Walk(v, t, func(member int, v []byte, null bool) error {
		if null {
			return nil
		}
		return e.field(&last, member+1, &t.Members[member].Type, v)
	})
	e.out = append(e.out, byte(idl.Stop))
	return err
}

// container writes the entries first, since the header holds their count.
func (e *encoder) container(t *udx.Type, v []byte) error {
	start, n := len(e.out), 0
	err := nested.Walk(v, t, func(member int, v []byte, null bool) error {
		n++
		if null {
			return errNullEntry
		}
		return e.value(&t.Members[member].Type, v)
	})
	var room [16]byte
	header, item := encoder{room[:0], e.compact}, e.code(&t.Members[len(t.Members)-1].Type)
	switch n /= len(t.Members); {
	case !e.compact:
		for i := range t.Members {
			header.out = append(header.out, e.code(&t.Members[i].Type))
		}
		header.size(n)
	case t.Kind == udx.Map:
		header.size(n)
		if n > 0 {
			header.out = append(header.out, e.code(&t.Members[0].Type)<<4|item)
		}
	default:
		header.out = append(header.out, byte(min(n, 15)<<4)|item)
		if n >= 15 {
			header.size(n)
		}
	}
	e.out = slices.Insert(e.out, start, header.out...)
	return err
}
