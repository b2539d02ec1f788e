package parquetfile

import (
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowchute/rowchute/udx"
)

// chunk is a leaf's part of the open row group.
type chunk struct {
	dictionary     dictionary
	dictionaryPage []byte
	pages          [][]byte
	// indexedPages counts the pages that use the dictionary.
	indexedPages int

	rows, entries, nulls    int64
	plainBytes, storedBytes int
	bounds                  bounds
	// ranges is nil if some page has values and no range.
	ranges *format.ColumnIndex
	// locations lack their offsets until the chunk is written.
	locations []format.PageLocation
}

func (l *leaf) startChunk() {
	indexable := l.physical == format.Int32 || l.physical == format.Int64 || l.physical == format.ByteArray
	l.chunk = chunk{
		dictionary: dictionary{size: valueBytes(l.physical), maxEntries: l.dictionaryEntries, closed: !indexable},
		bounds:     bounds{physical: l.physical},
	}
	if hasOrder(l.physical) {
		l.chunk.ranges = new(format.ColumnIndex)
	}
}

// notePage adds the open page, as it is stored, to the chunk.
func (l *leaf) notePage(stored []byte, encoding format.Encoding, own bounds) {
	c, p := &l.chunk, &l.page
	nulls := int64(p.entries - p.values)
	c.pages = append(c.pages, stored)
	c.locations = append(c.locations,
		format.PageLocation{CompressedPageSize: int32(len(stored)), FirstRowIndex: c.rows})
	c.rows, c.entries, c.nulls = c.rows+int64(p.rows), c.entries+int64(p.entries), c.nulls+nulls
	if encoding == format.RLEDictionary {
		c.indexedPages++
	}

	if own.known {
		c.bounds.include(own.low)
		c.bounds.include(own.high)
	}
	low, high, ok := own.shortened(l.kind == udx.Text)
	if !ok {
		c.ranges = nil
	}
	if r := c.ranges; r != nil {
		r.NullPages, r.NullCounts = append(r.NullPages, p.values == 0), append(r.NullCounts, nulls)
		r.MinValues, r.MaxValues = append(r.MinValues, low), append(r.MaxValues, high)
	}
}

// endChunk stores the open page and the dictionary.
func (l *leaf) endChunk() (err error) {
	if l.page.rows > 0 {
		err = l.endPage()
	}
	if err != nil || l.chunk.indexedPages == 0 {
		return err
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	d := &l.chunk.dictionary
	header := format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: some(format.DictionaryPageHeader{
		NumValues: int32(len(d.entries)), Encoding: format.Plain,
	})}
	l.chunk.dictionaryPage, err = l.store(header, d.plain, s)
	return err
}

// describeChunk returns the metadata of an ended chunk that is to be written at an offset.
func (l *leaf) describeChunk(offset int64) (m format.ColumnMetaData, indexes chunkIndexes, err error) {
	c := &l.chunk
	m = format.ColumnMetaData{
		Type: l.physical, PathInSchema: l.path, Codec: l.codec.id, NumValues: c.entries,
		TotalUncompressedSize: int64(c.plainBytes), TotalCompressedSize: int64(c.storedBytes),
		DataPageOffset: offset + int64(len(c.dictionaryPage)),
		Statistics:     format.Statistics{NullCount: c.nulls},
	}
	if c.bounds.exact() {
		m.Statistics.MinValue, m.Statistics.MaxValue = c.bounds.low, c.bounds.high
	}
	m.Encoding = []format.Encoding{format.Plain, format.RLE}
	if c.indexedPages > 0 {
		m.DictionaryPageOffset, m.Encoding = offset, append(m.Encoding, format.RLEDictionary)
		m.EncodingStats = []format.PageEncodingStats{
			{PageType: format.DictionaryPage, Encoding: format.Plain, Count: 1},
			{PageType: format.DataPage, Encoding: format.RLEDictionary, Count: int32(c.indexedPages)},
		}
	}
	// Readers filter by the dictionary alone unless they are told of the plain pages.
	if plainPages := int32(len(c.pages) - c.indexedPages); plainPages > 0 {
		m.EncodingStats = append(m.EncodingStats,
			format.PageEncodingStats{PageType: format.DataPage, Encoding: format.Plain, Count: plainPages})
	}

	offset = m.DataPageOffset
	for i, page := range c.pages {
		c.locations[i].Offset, offset = offset, offset+int64(len(page))
	}
	indexes.offset, err = marshal(&format.OffsetIndex{PageLocations: c.locations})
	if err == nil && c.ranges != nil {
		indexes.column, err = marshal(c.ranges)
	}
	return m, indexes, err
}
