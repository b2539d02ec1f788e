package parquetfile

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/udx"
)

// leaf writes the pages of a field that has no members.
type leaf struct {
	place
	kind     udx.Kind
	physical format.Type
	codec    Codec
	// A page ends with the block that takes it past pageBytes.
	pageBytes, dictionaryEntries int

	page  page
	chunk chunk
}

// page is the open page.
type page struct {
	// The levels are encoded already, and the values are plain.
	repetition, definition, plain []byte
	// entries counts the levels, and values those that are not NULL.
	rows, entries, values int
}

// maxPageEntries ends the pages of a column that is nearly all NULL.
const maxPageEntries = 1 << 20

// share fits the leaf to its share of a row group's memory.
func (l *leaf) share(bytes int) {
	l.pageBytes = min(max(bytes/4, 4<<10), 64<<10)
	l.dictionaryEntries = min(max(bytes/32, 256), 64<<10)
}

func (l *leaf) heldBytes() int {
	return l.page.size() + l.chunk.storedBytes + l.chunk.dictionary.heldBytes()
}

func (p *page) size() int { return len(p.repetition) + len(p.definition) + len(p.plain) }

func (l *leaf) add(v *columnar.Vector, own levels, rows int) error {
	p := &l.page
	if l.repetition > 0 {
		p.repetition = appendHybrid(p.repetition, own.repetition, bits.Len(uint(l.repetition)))
	}
	p.definition = appendHybrid(p.definition, own.definition, bits.Len(uint(l.definition)))
	p.plain = appendPlain(p.plain, v, l.physical)
	p.rows, p.entries, p.values = p.rows+rows, p.entries+len(own.definition), p.values+len(v.Ints)
	if p.size() < l.pageBytes && p.entries < maxPageEntries {
		return nil
	}
	return l.endPage()
}

// scratch is what a page needs only while it is encoded.
type scratch struct {
	indexes          []uint32
	body, compressed []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (l *leaf) endPage() error {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	p := &l.page
	s.body = s.body[:0]
	if l.repetition > 0 {
		s.body = appendLevels(s.body, p.repetition)
	}
	s.body = appendLevels(s.body, p.definition)
	own := boundsOf(p.plain, l.physical)
	body, encoding := l.encodeValues(s)
	header := format.PageHeader{Type: format.DataPage, DataPageHeader: some(format.DataPageHeader{
		NumValues: int32(p.entries), Encoding: encoding,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: int64(p.entries - p.values)},
	})}
	stored, err := l.store(header, body, s)
	if err != nil {
		return err
	}
	l.notePage(stored, encoding, own)
	*p = page{repetition: p.repetition[:0], definition: p.definition[:0], plain: p.plain[:0]}
	return nil
}

func appendLevels(dst, encoded []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(encoded))), encoded...)
}

// encodeValues returns the levels that s.body holds, followed by the page's values.
// It may use the room of the plain values.
func (l *leaf) encodeValues(s *scratch) (body []byte, _ format.Encoding) {
	p, d := &l.page, &l.chunk.dictionary
	if l.physical == format.Boolean {
		s.body = appendPacked(s.body, p.plain, 1)
		return s.body, format.Plain
	}
	if !d.closed && p.values > 0 {
		s.indexes = slices.Grow(s.indexes[:0], p.values)[:p.values]
		if d.encode(s.indexes, p.plain) {
			s.body = appendHybrid(append(s.body, byte(d.indexBits())), s.indexes, d.indexBits())
			return s.body, format.RLEDictionary
		}
	}
	p.plain = slices.Insert(p.plain, 0, s.body...) // a huge value is not held twice
	return p.plain, format.Plain
}

// store returns a page as it is in the file, and counts it in the chunk's sizes.
func (l *leaf) store(header format.PageHeader, body []byte, s *scratch) (_ []byte, err error) {
	s.compressed, err = l.codec.encode(s.compressed[:0], body)
	if err != nil {
		return nil, err
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(s.compressed))
	header.CRC = int32(crc32.ChecksumIEEE(s.compressed))
	encoded, err := marshal(&header)
	if err != nil {
		return nil, err
	}
	l.chunk.plainBytes += len(encoded) + len(body)
	l.chunk.storedBytes += len(encoded) + len(s.compressed)
	return slices.Concat(encoded, s.compressed), nil
}
