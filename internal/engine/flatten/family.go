package flatten

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// The paths of a row's keys. The lineage knows their columns by them.
const (
	RowIDPath       = "this row's key"
	ParentRowIDPath = "the parent's row_id"
)

// KeySize is the length of a key.
const KeySize = 36

const prefixSize = 26

// Links are the fields that tie a table to its parent and its children. A
// record's table has only ID, unless the documents around the records have a table.
type Links struct{ ID, ParentID, Position udx.FieldID }

// Family describes the tables into which records are split.
type Family struct {
	Lists Lists
	// Links has each list's links under its field, and Parts each part's.
	Links map[udx.FieldID]Links
	Parts map[string]Links
	// vacant is as in schema.Documents.
	vacant []uint64
	// prefix starts each key: a UUID of version 7, up to its last 40 bits.
	prefix [prefixSize]byte
}

// NewFamily declares the links of each table.
func NewFamily(s *schema.Schema, lists Lists) (*Family, error) {
	f := &Family{Lists: lists, Links: map[udx.FieldID]Links{}, Parts: map[string]Links{}, prefix: keyPrefix()}
	f.vacant = s.Documents.Vacant
	for i, field := range s.View().Fields[1:] {
		var err error
		if _, ok := f.Parts[field.Part]; !ok {
			f.Parts[field.Part], err = declareLinks(s, field.Part, 0, field.Part == "" && s.Documents.Any)
		}
		if list := udx.FieldID(i + 1); lists[list] && err == nil {
			f.Links[list], err = declareLinks(s, field.Part, list, true)
		}
		if err != nil {
			return nil, err
		}
	}
	f.Lists = append(f.Lists, make(Lists, len(s.View().Fields)-len(lists))...)
	return f, nil
}

func declareLinks(s *schema.Schema, part string, list udx.FieldID, hasParent bool) (Links, error) {
	link := func(name, path string, kind udx.Kind) udx.Field {
		return udx.Field{Part: part, Parent: list, Name: name, Path: path, Type: udx.Type{Kind: kind}}
	}
	fields := []udx.Field{link(udx.RowID, RowIDPath, udx.UUID)}
	if hasParent {
		fields = append(fields,
			link(udx.ParentRowID, ParentRowIDPath, udx.UUID),
			link(udx.RowPosition, "the place in the parent, from 1", udx.Integer))
	}
	var ids [links]udx.FieldID
	declared, err := s.DeclareColumns(schema.Link, fields...)
	copy(ids[:], declared)
	return Links{ID: ids[0], ParentID: ids[1], Position: ids[2]}, err
}

// keyPrefix has the time in milliseconds and 34 random bits, which keep the keys
// of different loads apart with no help from the destination.
func keyPrefix() [prefixSize]byte {
	var id [11]byte
	binary.BigEndian.PutUint64(id[:], uint64(time.Now().UnixMilli())<<16)
	_, _ = rand.Read(id[6:]) // it never fails
	id[6], id[8] = id[6]&0x0f|0x70, id[8]&0x3f|0x80
	digits := hex.EncodeToString(id[:])
	return [prefixSize]byte(
		[]byte(digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]),
	)
}
