package thrift

import (
	"bytes"

	"github.com/rowchute/rowchute/internal/format/rowtext"
	idl "github.com/rowchute/rowchute/internal/format/thriftidl"
	"github.com/rowchute/rowchute/udx"
)

// appendJSON spells a value whose depth only the record knows. A map becomes a
// list of keys and values, as it does in columns.
func (d *decoder) appendJSON(dst []byte, t *idl.Type, path string, depth int) []byte {
	switch {
	case depth > maxDepth:
		d.fail(errTooDeep)
		return dst
	case len(dst) > udx.MaxRecordBytes:
		d.fail(errTooLarge)
		return dst
	case t.Wire == idl.Struct:
		return d.appendObject(dst, t, path, depth)
	case t.Item == nil:
		d.scalar = d.appendScalar(d.scalar[:0], t, path)
		return rowtext.AppendJSON(dst, d.scalar, scalarType(t).Kind)
	}
	dst = append(dst, '[')
	for count := d.count(t, path); count > 0 && d.err == nil; count-- {
		if t.Key == nil {
			dst = append(d.appendJSON(dst, t.Item, path, depth+1), ',')
			continue
		}
		dst = d.appendJSON(append(dst, `{"key":`...), t.Key, path, depth+1)
		dst = append(d.appendJSON(append(dst, `,"value":`...), t.Item, path, depth+1), "},"...)
	}
	return append(bytes.TrimSuffix(dst, []byte(",")), ']')
}

func (d *decoder) appendObject(dst []byte, t *idl.Type, path string, depth int) []byte {
	name := func(i int) []byte { return append(rowtext.AppendJSONString(dst, []byte(t.Fields[i].Name)), ':') }
	dst = append(dst, '{')
	fields := d.openStruct(t)
	for i := d.nextField(&fields, depth); i >= 0; i = d.nextField(&fields, depth) {
		dst = append(d.appendJSON(name(i), t.Fields[i].Type, path, depth+1), ',')
	}
	for i, seen := range d.closeStruct(&fields) {
		if f := &t.Fields[i]; !seen && f.Default != nil {
			dst = append(rowtext.AppendJSON(name(i), f.Default, scalarType(f.Type).Kind), ',')
		}
	}
	return append(bytes.TrimSuffix(dst, []byte(",")), '}')
}
