package hbaserest

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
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

// page is the rows of one reply. They and their cells lie in memory that no other
// page shares.
type page struct {
	rows  []Row
	cells []Cell
}

func (p *page) decode(message []byte) error {
	return eachField(message, func(number protowire.Number, data []byte) error {
		if number != setRow {
			return nil
		}
		var row Row
		first := len(p.cells)
		err := eachField(data, func(number protowire.Number, data []byte) error {
			switch number {
			case rowKey:
				row.Key = data
			case rowCell:
				return p.decodeCell(data)
			}
			return nil
		})
		row.Cells = p.cells[first:len(p.cells):len(p.cells)]
		p.rows = append(p.rows, row)
		return err
	})
}

func (p *page) decodeCell(message []byte) error {
	var cell Cell
	err := eachField(message, func(number protowire.Number, data []byte) error {
		switch number {
		case cellColumn:
			cell.Column = data
		case cellData:
			cell.Value = data
		}
		return nil
	})
	p.cells = append(p.cells, cell)
	return err
}

// eachField visits the fields that hold bytes or a message.
func eachField(message []byte, visit func(protowire.Number, []byte) error) error {
	for len(message) > 0 {
		number, kind, n := protowire.ConsumeTag(message)
		if n < 0 {
			return errMalformed
		}
		var data []byte
		if message = message[n:]; kind == protowire.BytesType {
			data, n = protowire.ConsumeBytes(message)
		} else {
			n = protowire.ConsumeFieldValue(number, kind, message)
		}
		if n < 0 {
			return errMalformed
		}
		if message = message[n:]; kind == protowire.BytesType {
			if err := visit(number, data); err != nil {
				return err
			}
		}
	}
	return nil
}

var errMalformed = errors.New("the gateway sent a malformed page")
