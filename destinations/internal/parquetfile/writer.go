// Package parquetfile encodes blocks of columns as an Apache Parquet file.
//
// It works a vector at a time, where parquet-go would take each value and each
// NULL singly. That library supplies the metadata's types and the codecs. Only
// version 1 pages are written, plain or with a dictionary, since Vertica reads no others.
package parquetfile

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/udx"
)

const magic = "PAR1"

// Options say how a file is written.
type Options struct {
	Codec Codec
	// GroupBytes is the memory that a row group may fill before it is written.
	GroupBytes int
	// Writer is stored in the footer, under the key "writer".
	Writer string
}

// Encoder is a columnar.Encoder.
type Encoder struct {
	Options
	out    *bufio.Writer
	offset int64

	fields []*field
	leaves []*leaf
	footer format.FileMetaData
	// groupRows counts the rows of the open row group.
	groupRows int64
	// indexes are those of each column chunk, in the footer's order.
	indexes []chunkIndexes
}

// chunkIndexes are encoded. A chunk whose pages have no ranges has no column index.
type chunkIndexes struct{ column, offset []byte }

// NewEncoder starts a file of columns whose types come from columnar.Store.
func NewEncoder(out io.Writer, columns []udx.Column, options Options) *Encoder {
	e := &Encoder{Options: options, out: bufio.NewWriterSize(out, 256<<10)}
	e.footer = format.FileMetaData{
		Version: 1, CreatedBy: "rowchute version 1",
		KeyValueMetadata: []format.KeyValue{{Key: "writer", Value: options.Writer}},
	}
	e.declareColumns(columns)
	e.write([]byte(magic))
	return e
}

// write leaves any error for the next Flush to report.
func (e *Encoder) write(p []byte) {
	_, _ = e.out.Write(p)
	e.offset += int64(len(p))
}

// Encode implements columnar.Encoder. It encodes a column on each core.
func (e *Encoder) Encode(b *columnar.Block) error {
	err := columnar.Parallel(len(e.fields), func(i int) error {
		return e.fields[i].write(&b.Columns[i])
	})
	if err != nil {
		return err
	}
	e.groupRows += int64(b.Rows)
	held := 0
	for _, l := range e.leaves {
		held += l.heldBytes()
	}
	if held < e.GroupBytes {
		return nil
	}
	return e.endGroup()
}

func (e *Encoder) endGroup() error {
	if e.groupRows == 0 {
		return nil
	}
	err := columnar.Parallel(len(e.leaves), func(i int) error { return e.leaves[i].endChunk() })
	if err != nil {
		return err
	}
	group := format.RowGroup{NumRows: e.groupRows, FileOffset: e.offset, Ordinal: int16(len(e.footer.RowGroups))}
	for _, l := range e.leaves {
		metadata, indexes, err := l.describeChunk(e.offset)
		if err != nil {
			return err
		}
		e.write(l.chunk.dictionaryPage)
		for _, page := range l.chunk.pages {
			e.write(page)
		}
		l.startChunk()
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: metadata})
		group.TotalByteSize += metadata.TotalUncompressedSize
		group.TotalCompressedSize += metadata.TotalCompressedSize
		e.indexes = append(e.indexes, indexes)
	}
	e.footer.RowGroups = append(e.footer.RowGroups, group)
	e.footer.NumRows, e.groupRows = e.footer.NumRows+e.groupRows, 0
	return e.out.Flush()
}

// Close implements columnar.Encoder.
func (e *Encoder) Close() error {
	if err := e.endGroup(); err != nil {
		return err
	}
	e.writeIndexes()
	footer, err := marshal(&e.footer)
	if err != nil {
		return err
	}
	e.write(footer)
	e.write(binary.LittleEndian.AppendUint32(nil, uint32(len(footer))))
	e.write([]byte(magic))
	return e.out.Flush()
}

// writeIndexes keeps each kind of index together, so that a reader gets it in one request.
func (e *Encoder) writeIndexes() {
	chunk := func(i int) *format.ColumnChunk { return &e.footer.RowGroups[i/len(e.leaves)].Columns[i%len(e.leaves)] }
	for i, indexes := range e.indexes {
		if indexes.column != nil {
			chunk(i).ColumnIndexOffset, chunk(i).ColumnIndexLength = e.offset, int32(len(indexes.column))
			e.write(indexes.column)
		}
	}
	for i, indexes := range e.indexes {
		chunk(i).OffsetIndexOffset, chunk(i).OffsetIndexLength = e.offset, int32(len(indexes.offset))
		e.write(indexes.offset)
	}
}

func marshal(metadata any) ([]byte, error) {
	return thrift.Marshal(new(thrift.CompactProtocol), metadata)
}
