package hbaserest

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rowchute/rowchute/udx"
)

// protobuf is the type in which a scanner's pages are asked for. Unlike JSON, it
// lets the values stay where they arrived.
const protobuf = "application/x-protobuf"

// The numbers of the fields of the gateway's CellSet, Row and Cell messages.
const (
	setRow               = 1
	rowKey, rowCell      = 1, 2
	cellColumn, cellData = 2, 4
)

var (
	errMalformed = errors.New("the gateway sent a malformed page")
	errLargeRow  = fmt.Errorf("a row is over %d MiB; choose cells with --hbase-columns", udx.MaxRecordBytes>>20)
)

// page reads the rows of a scanner's reply. They are asked for by their number of
// cells, so a page may be of any size, and is never held whole.
type page func(Row) error

func (visit page) read(body io.Reader) error {
	in, width := bufio.NewReaderSize(body, 64<<10), 0
	for {
		tag, err := in.ReadByte()
		if err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
			return nil
		} else if err != nil {
			return err
		}
		size, err := binary.ReadUvarint(in)
		if err != nil || uint64(tag) != protowire.EncodeTag(setRow, protowire.BytesType) {
			return cmp.Or(err, errMalformed)
		} else if size > udx.MaxRecordBytes {
			return errLargeRow
		}
		message, row := make([]byte, size), Row{Cells: make([]Cell, 0, width)}
		if _, err := io.ReadFull(in, message); err != nil {
			return err
		}
		if err := row.decode(message); err != nil {
			return err
		}
		if width, err = len(row.Cells), visit(row); err != nil {
			return err
		}
	}
}

func (r *Row) decode(message []byte) error {
	return eachField(message, func(number protowire.Number, data []byte) error {
		switch number {
		case rowKey:
			r.Key = data
		case rowCell:
			r.Cells = append(r.Cells, Cell{})
			return r.Cells[len(r.Cells)-1].decode(data)
		}
		return nil
	})
}

func (c *Cell) decode(message []byte) error {
	return eachField(message, func(number protowire.Number, data []byte) error {
		switch number {
		case cellColumn:
			c.Column = data
		case cellData:
			c.Value = data
		}
		return nil
	})
}

// eachField visits the fields that hold bytes or a message.
func eachField(message []byte, visit func(protowire.Number, []byte) error) error {
	for len(message) > 0 {
		number, kind, n := protowire.ConsumeTag(message)
		if n < 0 {
			return errMalformed
		}
		var data []byte
		message = message[n:]
		if kind == protowire.BytesType {
			data, n = protowire.ConsumeBytes(message)
		} else {
			n = protowire.ConsumeFieldValue(number, kind, message)
		}
		if n < 0 {
			return errMalformed
		}
		message = message[n:]
		if kind == protowire.BytesType {
			if err := visit(number, data); err != nil {
				return err
			}
		}
	}
	return nil
}
