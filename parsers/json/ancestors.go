package json

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// ancestors is the --ancestors setting: paths from the top of the document. The empty
// path asks for all that is around the records.
type ancestors []string

type interest uint8

const (
	unwanted interest = iota
	wantedWithin
	wanted
)

func (a ancestors) want(path string) interest {
	want := unwanted
	for _, asked := range a {
		if holds(asked, path) {
			return wanted
		}
		if holds(path, asked) {
			want = wantedWithin
		}
	}
	return want
}

// holds reports whether inner is the path outer, or lies in it.
func holds(outer, inner string) bool {
	rest, ok := strings.CutPrefix(inner, outer)
	return ok && (outer == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// inherited flags the first cell of a row that is for the records after it.
const inherited udx.Flags = 1 << 12

// ancestorPrefix keeps the paths of inherited values apart from a record's own.
const ancestorPrefix = "$."

const maxAncestorBytes = 1 << 20

// inheritor is a sink that gives each record the values that have come before it in the
// objects around it.
type inheritor struct {
	udx.Sink
	held udx.Batch
	open []holding
	// paths has those of the inherited fields.
	paths map[udx.FieldID]string
}

// holding is an open object around records, and where its values start.
type holding struct {
	cell, data int
	hasRecords bool
}

func (h *inheritor) beginStream() {
	h.held.Reset()
	h.open = nil
}

func (h *inheritor) Declare(f udx.Field) (udx.FieldID, error) {
	id, err := h.Sink.Declare(f)
	if path, ok := strings.CutPrefix(f.Path, ancestorPrefix); ok {
		h.paths[id] = path
	}
	return id, err
}

func (h *inheritor) Write(b *udx.Batch) error {
	defer b.Release()
	out := udx.NewBatch()
	for i, row := range b.Rows {
		cells := b.Row(i)
		if len(cells) > 0 && cells[0].Flags&(udx.Opens|udx.Closes|inherited) != 0 {
			if fault := h.follow(b, cells); fault != nil {
				fault.Line = row.Line
				return fault
			}
			continue
		}
		for k := range h.open {
			h.open[k].hasRecords = true
		}
		copyCells(out, &h.held, h.held.Cells)
		copyCells(out, b, cells)
		out.EndRow(row.Line)
		if out.Full() {
			if err := h.Sink.Write(out); err != nil {
				return err
			}
			out = udx.NewBatch()
		}
	}
	return h.Sink.Write(out)
}

// follow takes a row that is no record.
func (h *inheritor) follow(b *udx.Batch, cells []udx.Cell) *udx.DataError {
	last := len(h.open) - 1
	switch first := cells[0]; {
	case first.Flags&udx.Closes != 0:
		h.held.Cells, h.held.Data = h.held.Cells[:h.open[last].cell], h.held.Data[:h.open[last].data]
		h.open = h.open[:last]
		return nil
	case first.Flags&udx.Opens != 0:
		h.open = append(h.open, holding{cell: len(h.held.Cells), data: len(h.held.Data)})
	case h.open[last].hasRecords && slices.ContainsFunc(cells, func(c udx.Cell) bool { return c.Flags&udx.Null == 0 }):
		return &udx.DataError{
			Reason: "--ancestors asks for " + h.paths[first.Field] + ", which comes after records that would lack it",
			Fix:    "name only paths that come before the records, or leave out --ancestors and --record-path",
		}
	}
	copyCells(&h.held, b, cells)
	if len(h.held.Data)+len(h.held.Cells) > maxAncestorBytes {
		return &udx.DataError{
			Reason: fmt.Sprintf("the values for --ancestors are over the limit of %d MiB", maxAncestorBytes>>20),
			Fix:    "name their paths one by one",
		}
	}
	return nil
}

// missing returns the paths that gave nothing.
func (h *inheritor) missing(asked ancestors) []string {
	missing := slices.Clone(asked)
	for _, path := range h.paths {
		missing = slices.DeleteFunc(missing, func(outer string) bool { return holds(outer, path) })
	}
	return missing
}

func copyCells(dst, src *udx.Batch, cells []udx.Cell) {
	for _, c := range cells {
		dst.Add(c.Field, src.Value(c))
		dst.Cells[len(dst.Cells)-1].Flags = c.Flags &^ (udx.Opens | inherited)
	}
}
