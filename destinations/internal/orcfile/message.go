package orcfile

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is a protocol buffer being built. Field numbers are those of the
// specification's orc_proto.proto.
type message []byte

func (m message) tag(field int, kind protowire.Type) []byte {
	return protowire.AppendTag(m, protowire.Number(field), kind)
}

func (m message) uint(field int, n uint64) message {
	return protowire.AppendVarint(m.tag(field, protowire.VarintType), n)
}

func (m message) sint(field int, n int64) message { return m.uint(field, protowire.EncodeZigZag(n)) }

func (m message) bool(field int, b bool) message { return m.uint(field, protowire.EncodeBool(b)) }

func (m message) double(field int, f float64) message {
	return protowire.AppendFixed64(m.tag(field, protowire.Fixed64Type), math.Float64bits(f))
}

func (m message) bytes(field int, b []byte) message {
	return protowire.AppendBytes(m.tag(field, protowire.BytesType), b)
}

func (m message) text(field int, s string) message { return m.bytes(field, []byte(s)) }

func (m message) packed(field int, values ...uint64) message {
	if len(values) == 0 {
		return m
	}
	var list []byte
	for _, n := range values {
		list = protowire.AppendVarint(list, n)
	}
	return m.bytes(field, list)
}
