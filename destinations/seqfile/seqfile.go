// Package seqfile writes Hadoop SequenceFiles whose values are Thrift records.
// Each file carries the IDL of its records in its metadata.
package seqfile

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/destinations/internal/fileset"
	"github.com/rowchute/rowchute/internal/format/seqfile"
	idl "github.com/rowchute/rowchute/internal/format/thriftidl"
	"github.com/rowchute/rowchute/udx"
)

// Destination writes a file, or a folder of files, at Path.
type Destination struct {
	fileset.Settings
	// Compression is zlib, snappy, zstd or none.
	Compression string
	// CompressEach is block or record.
	CompressEach string
	// Framing is hive, elephant-bird or thadoop.
	Framing string
	// ValueClass is the Java class that the header names for the values. Thadoop
	// needs one, and the other framings have their own.
	ValueClass string
}

// New returns a destination with the default settings.
func New() *Destination {
	return &Destination{Compression: "zlib", CompressEach: "block", Framing: "hive"}
}

// Spec implements udx.Plugin.
func (d *Destination) Spec() udx.Spec {
	return udx.Spec{
		Name:    "seqfile",
		Summary: "Hadoop SequenceFiles of Thrift records, on disk or in S3",
		Examples: []string{
			"rowchute load orders.xml --to orders.seq",
			"rowchute load orders.xml --to s3://lake/orders.seq/ --thrift-framing elephant-bird --compression snappy",
		},
		Params:     slices.Concat(d.params(), d.Params()),
		Location:   &d.Path,
		Extensions: []string{".seq"},
	}
}

func (d *Destination) params() []udx.Param {
	return []udx.Param{
		fileset.CompressionParam(&d.Compression),
		{Name: "compress_each", Value: &d.CompressEach, Choices: []string{"block", "record"}, Help: "The `unit` in which a SequenceFile is compressed"},
		{Name: "thrift_framing", Value: &d.Framing, Choices: []string{"hive", "elephant-bird", "thadoop"}, Help: "The `reader` for which Thrift records are written"},
		{Name: "value_class", Value: &d.ValueClass, Help: "The Java `class` that a SequenceFile names for its values"},
	}
}

// Dialect implements udx.Destination. Its DDL is the IDL, in a comment, and the
// table through which Hive reads the files.
func (d *Destination) Dialect() udx.Dialect { return dialect{d} }

type dialect struct{ *Destination }

func (dialect) Limits() udx.Limits { return udx.Limits{Columns: udx.MaxFields} }

// Store leaves decimals, dates and times as text, since Thrift has no such types.
func (d dialect) Store(t udx.Type) udx.Type {
	switch {
	case t.Kind == udx.Float:
		return udx.Type{Kind: udx.Float}
	case len(t.Members) > 0:
		t.Members = slices.Clone(t.Members)
		for i, m := range t.Members {
			t.Members[i].Type = d.Store(m.Type)
		}
		return t
	case t.Kind == udx.Boolean, t.Kind == udx.Integer, t.Kind == udx.Binary:
		return columnar.Store(t, 0)
	}
	return udx.Type{Kind: udx.Text}
}

func (d dialect) DDL(c udx.Change) []string {
	if !c.Create {
		return nil
	}
	lines := strings.TrimSpace(describe(d.Stored(c.Table.Columns)))
	comment := "-- The records' IDL, for thrift --gen java:\n--   " + strings.ReplaceAll(lines, "\n", "\n--   ") + "\n"
	if d.Framing != "hive" {
		return []string{comment + "-- For a Hive table, use --thrift-framing hive"}
	}
	return []string{comment + d.HiveTable(c.Table, `ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.thrift.ThriftDeserializer'
WITH SERDEPROPERTIES (
  'serialization.class' = '`+structName+`',
  'serialization.format' = 'org.apache.thrift.protocol.TBinaryProtocol'
)
STORED AS SEQUENCEFILE`)}
}

// Begin implements udx.Destination.
func (d *Destination) Begin(ctx context.Context, opts udx.LoadOptions) (udx.Load, error) {
	for _, p := range d.params() {
		if err := p.Set(p.String()); err != nil {
			return nil, err
		}
	}
	header := seqfile.Header{
		KeyClass: "org.apache.hadoop.io.NullWritable",
		ValueClass: cmp.Or(d.ValueClass, map[string]string{
			"hive":          "org.apache.hadoop.io.BytesWritable",
			"elephant-bird": "com.twitter.elephantbird.mapreduce.io.ThriftWritable",
		}[d.Framing]),
		Codec: map[string]seqfile.Codec{"zlib": seqfile.Zlib, "snappy": seqfile.Snappy, "zstd": seqfile.Zstd}[d.Compression],
		Block: d.CompressEach == "block",
	}
	if header.ValueClass == "" {
		return nil, udx.Usagef("Thadoop reads values through a Writable class of your own: name it with --value-class")
	}
	return d.Settings.Begin(ctx, fileset.Format{Extension: ".seq", NewFile: func(out io.Writer, columns []udx.Column, maxBuffer int) fileset.File {
		header := header
		// The names are written in order, which keeps the signature near the start.
		header.Metadata = map[string]string{"creator": fileset.Signature, idl.MetadataIDL: describe(columns), idl.MetadataStruct: structName}
		return &file{
			Writer: seqfile.NewWriter(out, header, maxBuffer), columns: columns, cells: make([]udx.Cell, len(columns)),
			encoder: encoder{compact: d.Framing == "thadoop"},
		}
	}}, opts)
}

// maxRecordBytes leaves room for the rest of a block under the reader's limit.
const maxRecordBytes = seqfile.MaxBytes - 8<<20

type file struct {
	*seqfile.Writer
	encoder
	columns []udx.Column
	cells   []udx.Cell
	framed  []byte
}

func (f *file) Write(b *udx.Batch, reject func(int, error) error) error {
	for i := range b.Rows {
		b.Spread(i, f.cells)
		err := f.encode(b)
		if err == nil {
			err = f.Append(nil, f.framed)
		} else {
			err = reject(i, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *file) encode(b *udx.Batch) error {
	f.out = f.out[:0]
	last := 0
	for i, c := range f.cells {
		if c.Field == 0 {
			continue
		}
		if err := f.field(&last, i+1, &f.columns[i].Type, b.Value(c)); err != nil {
			return fmt.Errorf("column %s: %w", f.columns[i].Name, err)
		}
	}
	f.out = append(f.out, byte(idl.Stop))
	if len(f.out) > maxRecordBytes {
		return fmt.Errorf("the record is over the limit of %d MiB", maxRecordBytes>>20)
	}
	if f.compact {
		f.framed = seqfile.AppendVInt(f.framed[:0], len(f.out))
	} else {
		f.framed = binary.BigEndian.AppendUint32(f.framed[:0], uint32(len(f.out)))
	}
	f.framed = append(f.framed, f.out...)
	return nil
}
