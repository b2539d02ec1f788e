package flatten

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// ParentKey is the column by which a child table is known.
const ParentKey = "parent_row_id"

// KeySize is the length of a key.
const KeySize = 36

const prefixSize = 26

// Links are the fields that tie a table to its parent and its children. A
// record's table has only ID.
type Links struct{ ID, ParentID, Position udx.FieldID }

// Family describes the tables into which records are split.
type Family struct {
	Lists Lists
	// Links has each list's links under its field, and Parts each part's.
	Links map[udx.FieldID]Links
	Parts map[string]Links
	// prefix starts each key: a UUID of version 7, up to its last 40 bits.
	prefix [prefixSize]byte
}

// NewFamily declares the links of each table.
func NewFamily(s *schema.Schema, lists Lists) (*Family, error) {
	f := &Family{Lists: lists, Links: map[udx.FieldID]Links{}, Parts: map[string]Links{}, prefix: keyPrefix()}
	for i, field := range s.View().Fields[1:] {
		link := func(list udx.FieldID, name, path string, kind udx.Kind) udx.Field {
			return udx.Field{Part: field.Part, Parent: list, Name: name, Path: path, Type: udx.Type{Kind: kind}}
		}
		if _, ok := f.Parts[field.Part]; !ok {
			ids, err := s.DeclareColumns(schema.Link, link(0, "row_id", "this row's key", udx.UUID))
			if err != nil {
				return nil, err
			}
			f.Parts[field.Part] = Links{ID: ids[0]}
		}
		if list := udx.FieldID(i + 1); lists[list] {
			ids, err := s.DeclareColumns(schema.Link,
				link(list, "row_id", "this row's key", udx.UUID),
				link(list, ParentKey, "the parent's row_id", udx.UUID),
				link(list, "row_position", "the place in the parent, from 1", udx.Integer))
			if err != nil {
				return nil, err
			}
			f.Links[list] = Links{ID: ids[0], ParentID: ids[1], Position: ids[2]}
		}
	}
	f.Lists = append(f.Lists, make(Lists, len(s.View().Fields)-len(lists))...)
	return f, nil
}

// keyPrefix has the time in milliseconds and 34 random bits, which keep the keys
// of different loads apart with no help from the destination.
func keyPrefix() [prefixSize]byte {
	var id [11]byte
	binary.BigEndian.PutUint64(id[:], uint64(time.Now().UnixMilli())<<16)
	_, _ = rand.Read(id[6:]) // it never fails
	id[6], id[8] = id[6]&0x0f|0x70, id[8]&0x3f|0x80
	digits := hex.EncodeToString(id[:])
	return [prefixSize]byte([]byte(digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]))
}
