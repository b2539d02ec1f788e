package parquet

import (
	"bytes"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/destinations/internal/fileset"
	"github.com/rowchute/rowchute/udx"
)

const pageBytes = 256 << 10

// encoder hands blocks to parquet-go, a column on each core.
type encoder struct {
	out        io.Writer
	columns    []udx.Column
	codec      compress.Codec
	groupBytes int

	file      *parquet.GenericWriter[any]
	shredders []*shredder
	// groupStart is the file's size when the open row group began.
	groupStart int64
}

// start begins the file. The first vectors, if there are any, show which text is long.
func (e *encoder) start(first []columnar.Vector) {
	var members []udx.Member
	for i, c := range e.columns {
		if first != nil {
			c.Type = measured(&first[i])
		}
		members = append(members, udx.Member{Name: c.Name, Type: c.Type})
	}
	schema := parquet.NewSchema("schema", groupOf(members))
	page := min(max(e.groupBytes/len(schema.Columns())/4, 4<<10), pageBytes)
	options := []parquet.WriterOption{
		schema, parquet.Compression(e.codec), parquet.KeyValueMetadata("writer", fileset.Signature),
		parquet.DataPageVersion(1),        // Vertica reads no other
		parquet.DataPageStatistics(false), // the column index has them, cut short
		parquet.DictionaryMaxBytes(pageBytes),
		parquet.PageBufferSize(page),
	}
	if page < pageBytes {
		options = append(options, parquet.ColumnPageBuffers(parquet.NewChunkBufferPool(page)))
	}
	for _, path := range schema.Columns() {
		leaf, _ := schema.Lookup(path...)
		if _, ok := leaf.Node.Type().(unbounded); ok {
			options = append(options, parquet.SkipPageBounds(path...))
		}
	}
	e.file = parquet.NewGenericWriter[any](e.out, options...)
	leaves := e.file.ColumnWriters()
	for _, c := range e.columns {
		e.shredders = append(e.shredders, newShredder(c.Type, 0, &leaves))
	}
}

// measured returns a vector's type, with lengths that cover its values.
func measured(v *columnar.Vector) udx.Type {
	t := v.Type
	if len(v.Bytes) > longText {
		t.Length = max(t.Length, int(slices.Max(v.Ints)))
	}
	t.Members = slices.Clone(t.Members)
	for i := range t.Members {
		t.Members[i].Type = measured(&v.Members[i])
	}
	return t
}

func (e *encoder) Encode(b *columnar.Block) error {
	if e.file == nil {
		e.start(b.Columns)
	}
	err := columnar.Parallel(len(e.shredders), func(i int) error { return e.shredders[i].write(&b.Columns[i]) })
	if err != nil || e.file.Size()-e.groupStart < int64(e.groupBytes) {
		return err
	}
	err = e.file.Flush()
	e.groupStart = e.file.Size()
	// The index is kept until the file ends, and its short bounds pin the whole values.
	for _, index := range e.file.File().ColumnIndexes() {
		for i := range index.MinValues {
			index.MinValues[i], index.MaxValues[i] = bytes.Clone(index.MinValues[i]), bytes.Clone(index.MaxValues[i])
		}
	}
	return err
}

func (e *encoder) Close() error {
	if e.file == nil {
		e.start(nil)
	}
	return e.file.Close()
}
