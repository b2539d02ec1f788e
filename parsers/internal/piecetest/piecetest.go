// Package piecetest checks that a document parser gives the same values in pieces as whole.
package piecetest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// Compare parses an input with its root as the record, and again with a layout.
func Compare(whole, cut udx.DocumentParser, layout udx.Layout, input string) error {
	want, err := parse(whole, udx.Layout{}, input)
	if err != nil {
		return err
	}
	got, err := parse(cut, layout, input)
	if err != nil {
		return err
	}
	if len(got) != len(want) {
		return fmt.Errorf("there are %d cells in pieces, and %d whole", len(got), len(want))
	}
	for i, c := range got {
		// The text of an opened element comes later, and is only its own.
		if !c.opens && c.text != want[i].text {
			return fmt.Errorf("cell %d is %q in pieces, and %q whole", i+1, c.text, want[i].text)
		}
	}
	return nil
}

type cell struct {
	text  string
	opens bool
}

// sink lists the cells, and checks that each row lies in the element that is open.
type sink struct {
	udxtest.Recorder
	cells []cell
	open  []udx.FieldID
}

func parse(p udx.DocumentParser, layout udx.Layout, input string) ([]cell, error) {
	out := new(sink)
	parsing, err := p.OpenDocuments(out, layout)
	if err != nil {
		return nil, err
	}
	// As a message, even an empty root is a record.
	in := udx.Input{Reader: strings.NewReader(input), Message: layout.PieceBytes == 0}
	if err := parsing.Parse(context.Background(), in); err != nil {
		return nil, err
	}
	if len(out.open)+len(out.Rejects) > 0 {
		return nil, fmt.Errorf("%d elements are left open, and the rejects are %v", len(out.open), out.Rejects)
	}
	return out.cells, nil
}

func (s *sink) Write(b *udx.Batch) error {
	defer b.Release()
	for i := range b.Rows {
		cells := b.Row(i)
		if len(cells) == 0 {
			continue
		}
		if err := s.follow(cells[0]); err != nil {
			return err
		}
		for _, c := range cells {
			if c.Flags&(udx.Extends|udx.Closes) == 0 && !s.Fields[c.Field-1].Hollow {
				s.cells = append(s.cells, cell{string(b.Value(c)), c.Flags&udx.Opens != 0})
			}
		}
	}
	return nil
}

func (s *sink) follow(first udx.Cell) error {
	var innermost udx.FieldID
	if len(s.open) > 0 {
		innermost = s.open[len(s.open)-1]
	}
	switch parent := s.Fields[first.Field-1].Parent; {
	case first.Flags&(udx.Extends|udx.Closes) != 0 && first.Field != innermost:
		return errors.New("a row ends or extends an element that is not the open one")
	case first.Flags&udx.Closes != 0:
		s.open = s.open[:len(s.open)-1]
	case first.Flags&udx.Extends == 0 && parent != 0 && parent != innermost:
		return errors.New("a row lies outside its parent")
	case first.Flags&udx.Opens != 0:
		s.open = append(s.open, first.Field)
	}
	return nil
}
