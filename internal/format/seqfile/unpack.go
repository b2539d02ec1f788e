package seqfile

import (
	"encoding/binary"
	"errors"
)

// The parts of a block, in the file's order.
const (
	keyLengths = iota
	keys
	valueLengths
	values
	blockParts
)

var errBlockLengths = errors.New("a block's lengths do not match its contents")

// Unpacker gives the records of one piece after another. The zero value is ready.
type Unpacker struct {
	header *Header
	offset int64
	rest   []byte // of a run of records
	left   int    // records in the block
	parts  [blockParts][]byte
	plain  []byte
	codec  decompressor
	err    error
}

// Start turns to a piece of the file that h describes.
func (u *Unpacker) Start(h *Header, p *Piece) {
	u.header, u.offset, u.rest, u.err = h, p.offset, p.data, nil
	if h.Block {
		u.err = u.openBlock(p.data[len(escape)+syncSize:])
	}
}

// openBlock relies on the Reader to have checked the stored sizes.
func (u *Unpacker) openBlock(data []byte) (err error) {
	u.left, u.parts, u.plain = 0, [blockParts][]byte{}, u.plain[:0]
	if len(data) == 0 {
		return nil
	}
	u.left, data, _ = CutVInt(data)
	var bounds [blockParts + 1]int
	for i := range blockParts {
		size, rest, _ := CutVInt(data)
		if u.plain, err = u.codec.append(u.plain, u.header.Codec, rest[:size]); err != nil {
			return err
		}
		data, bounds[i+1] = rest[size:], len(u.plain)
	}
	for i := range u.parts {
		u.parts[i] = u.plain[bounds[i]:bounds[i+1]]
	}
	return nil
}

// Next returns a record, which lasts until the next call. It returns false at
// the end of the piece or at a fault.
func (u *Unpacker) Next() (key, value []byte, ok bool) {
	switch {
	case u.err != nil:
		return nil, nil, false
	case !u.header.Block:
		return u.nextRecord()
	case u.left > 0:
		u.left--
		key, value = u.item(keyLengths, keys), u.item(valueLengths, values)
		return key, value, u.err == nil
	}
	for _, part := range u.parts {
		if len(part) > 0 {
			u.err = errBlockLengths
		}
	}
	return nil, nil, false
}

func (u *Unpacker) item(lengths, items int) []byte {
	size, rest, ok := CutVInt(u.parts[lengths])
	if !ok || size > len(u.parts[items]) {
		u.err = errBlockLengths
		return nil
	}
	item := u.parts[items][:size]
	u.parts[lengths], u.parts[items] = rest, u.parts[items][size:]
	return item
}

func (u *Unpacker) nextRecord() (key, value []byte, ok bool) {
	for len(u.rest) > 0 && string(u.rest[:len(escape)]) == escape {
		u.rest = u.rest[len(escape)+syncSize:]
	}
	if len(u.rest) == 0 {
		return nil, nil, false
	}
	size, keySize, record := binary.BigEndian.Uint32(u.rest), binary.BigEndian.Uint32(u.rest[4:]), u.rest[8:]
	key, value, u.rest = record[:keySize], record[keySize:size], record[size:]
	if u.header.Codec != None {
		u.plain, u.err = u.codec.append(u.plain[:0], u.header.Codec, value)
		value = u.plain
	}
	return key, value, u.err == nil
}

// Err returns the fault that stopped Next, if any.
func (u *Unpacker) Err() error {
	if u.err == nil {
		return nil
	}
	return damaged(u.offset, u.err.Error())
}
