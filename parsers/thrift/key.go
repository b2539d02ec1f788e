package thrift

import (
	"errors"
	"strings"
	"unicode/utf8"

	idl "github.com/rowchute/rowchute/internal/format/thriftidl"
	"github.com/rowchute/rowchute/udx"
)

var errKey = errors.New("the key does not match the file's key class")

// keyColumn reads a SequenceFile's keys. Hadoop's plain classes are laid out as
// in Thrift's binary protocol, but for the length of a Text.
type keyColumn struct {
	id udx.FieldID
	idl.Type
	// raw marks a class of the user's own, whose bytes are kept as they are.
	raw bool
}

func newKeyColumn(declare declarer, name, class string) (k *keyColumn, err error) {
	k = &keyColumn{Type: idl.Type{Wire: idl.String}}
	switch strings.TrimPrefix(class, "org.apache.hadoop.io.") {
	case "Text":
	case "IntWritable":
		k.Wire = idl.I32
	case "LongWritable":
		k.Wire = idl.I64
	case "BytesWritable":
		k.Binary = true
	default:
		k.Binary, k.raw = true, true
	}
	k.id, err = declare(udx.Field{Path: "the key", Name: name, Type: scalarType(&k.Type), Always: true})
	return k, err
}

func (d *decoder) key(k *keyColumn, key []byte) error {
	b := d.batch
	start := len(b.Data)
	d.wire = wire{data: key}
	switch {
	case k.raw:
		b.Data, d.at = append(b.Data, key...), len(key)
	case k.Wire == idl.String && !k.Binary:
		text, _, ok := unframe(key)
		if !ok || !utf8.Valid(text) {
			return errKey
		}
		b.Data, d.at = append(b.Data, text...), len(key)
	default:
		b.Data = d.appendScalar(b.Data, &k.Type, "")
	}
	if d.err != nil || d.at < len(key) {
		return errKey
	}
	b.Mark(k.id, start, len(b.Data))
	return nil
}
