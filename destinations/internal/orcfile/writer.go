// Package orcfile writes Apache ORC files, version 0.12 of the format, with row
// indexes and statistics.
//
// A stripe is held in memory, compressed, until it is full. Its columns are
// encoded side by side, and then their chunks are compressed side by side. The
// bytes of a file depend only on its rows and options.
package orcfile

import (
	"bufio"
	"cmp"
	"io"
	"slices"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/udx"
)

// groupRows is the number of rows that one index entry covers.
const groupRows = 10000

// Options shape a file.
type Options struct {
	Compression Compression
	// StripeBytes is the memory at which a stripe is written out.
	StripeBytes int
	// Software names the writer. It stays uncompressed, near the file's end.
	Software string
}

// Digits is how many digits of a second a timestamp keeps.
const Digits = 9

// NewWriter starts a file of columns whose types come from columnar.Store.
func NewWriter(out io.Writer, columns []udx.Column, options Options) *columnar.Writer {
	root := udx.Type{Kind: udx.Struct}
	for _, c := range columns {
		root.Members = append(root.Members, udx.Member{Name: c.Name, Type: c.Type})
	}
	e := &encoder{Options: options, out: bufio.NewWriterSize(out, 64<<10)}
	addColumn(&e.columns, root)
	e.put([]byte(magic))
	return columnar.NewWriter(columns, e, options.StripeBytes, checkStamp)
}

type encoder struct {
	Options
	out    *bufio.Writer
	offset uint64
	err    error
	// columns are by id. The first is the struct that holds a row.
	columns []*column
	// rows counts those of the open stripe.
	rows int
	// These gather the repeated fields of the Footer and the Metadata.
	stripes, stripeStatistics message
}

// Encode adds a block to the open stripe.
func (e *encoder) Encode(b *columnar.Block) error {
	root := e.columns[0]
	rows := e.rows
	_ = columnar.Parallel(len(root.members), func(i int) error { // cannot fail
		c, rest := root.members[i], b.Columns[i]
		for row := rows; len(rest.Present) > 0; {
			if row%groupRows == 0 {
				c.startGroup()
			}
			var head columnar.Vector
			head, rest = rest.Split(min(len(rest.Present), groupRows-row%groupRows))
			c.write(&head, false)
			row += len(head.Present)
		}
		return nil
	})
	e.rows += b.Rows

	var streams []*stream
	for _, c := range e.columns {
		streams = append(streams, c.streams...)
	}
	if err := e.compress(streams, chunkBytes); err != nil {
		return err
	}
	memory := 0
	for _, c := range e.columns {
		memory += c.memory()
	}
	if memory < e.StripeBytes {
		return nil
	}
	return e.writeStripe()
}

// compress turns the streams' plain bytes into chunks of at least the given size.
func (e *encoder) compress(streams []*stream, least int) error {
	type task struct {
		stream *stream
		chunk  int
		plain  []byte
	}
	var tasks []task
	taken := make([]int, len(streams))
	for i, s := range streams {
		for plain := range slices.Chunk(s.plain, chunkBytes) {
			if len(plain) >= least {
				tasks, s.chunks = append(tasks, task{s, len(s.chunks), plain}), append(s.chunks, nil)
				taken[i] += len(plain)
			}
		}
	}
	err := columnar.Parallel(len(tasks), func(i int) (err error) {
		t := tasks[i]
		t.stream.chunks[t.chunk], err = e.Compression.chunk(t.plain)
		return err
	})
	for i, s := range streams {
		if taken[i] > 0 {
			s.plain = append(s.plain[:0], s.plain[taken[i]:]...)
		}
	}
	return err
}

func (e *encoder) writeStripe() error {
	if e.rows == 0 {
		return e.err
	}
	for rest := e.rows; rest > 0; rest -= groupRows {
		e.columns[0].groups = append(e.columns[0].groups, statistics{values: uint64(min(rest, groupRows))})
	}
	streams, encodings := make([][]*stream, len(e.columns)), make([]message, len(e.columns))
	_ = columnar.Parallel(len(e.columns), func(i int) error { // cannot fail
		streams[i], encodings[i] = e.columns[i].finish()
		return nil
	})
	if err := e.compress(slices.Concat(streams...), 1); err != nil {
		return err
	}

	start := e.offset
	var footer, statistics message
	describe := func(kind uint64, column int, length uint64) {
		footer = footer.bytes(1, message{}.uint(1, kind).uint(2, uint64(column)).uint(3, length))
	}
	for id, c := range e.columns {
		describe(indexStream, id, e.putWhole(c.index(streams[id], e.Compression)))
	}
	indexEnd := e.offset
	for id, c := range e.columns {
		for _, s := range streams[id] {
			describe(s.kind, id, e.put(s.chunks...))
		}
		footer, statistics = footer.bytes(2, encodings[id]), statistics.bytes(1, c.endStripe())
	}
	dataEnd := e.offset
	// Without a zone, each reader would assume its own.
	footerBytes := e.putWhole(footer.text(3, "UTC"))

	e.stripes = e.stripes.bytes(3, message{}.uint(1, start).uint(2, indexEnd-start).uint(3, dataEnd-indexEnd).
		uint(4, footerBytes).uint(5, uint64(e.rows)))
	e.stripeStatistics = e.stripeStatistics.bytes(1, statistics)
	e.rows = 0
	return cmp.Or(e.err, e.out.Flush())
}

// put writes bytes and returns their length. A failure stays with e.out.
func (e *encoder) put(pieces ...[]byte) uint64 {
	start := e.offset
	for _, piece := range pieces {
		_, _ = e.out.Write(piece)
		e.offset += uint64(len(piece))
	}
	return e.offset - start
}

// putWhole is put for metadata, which it compresses.
func (e *encoder) putWhole(m message) uint64 {
	stored, err := e.Compression.whole(m)
	e.err = cmp.Or(e.err, err)
	return e.put(stored)
}
