package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Call is the first frame. Its payload is the version and then these fields in
// order, each list after its length.
type Call struct {
	// Plan asks a source which nodes should run it, one to a line.
	Plan     bool
	Function string
	// Node is the caller, and Locale its session's.
	Node, Locale string
	// List is the cluster's nodes for a plan, the chosen nodes for a source, and
	// the arguments for a scalar function.
	List    []string
	Params  []Param
	Columns []Column
}

// Param is a parameter that the statement gave, as text.
type Param struct{ Name, Value string }

// Column is a column that a parser must fill.
type Column struct {
	Name, Type string
	// Size is a string's length, a number's precision or an interval's range. Scale is
	// digits after the point, and is out of range where the type does not state it.
	Size, Scale int
}

// The widest table and every parameter at its longest fit well within this.
const maxCallBytes = 16 << 20

var errMalformed = errors.New("the shim sent a malformed call")

// ReadCall reads the first frame.
func ReadCall(r io.Reader) (*Call, error) {
	t, size, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	if t != callFrame || size > maxCallBytes {
		return nil, errMalformed
	}
	payload, err := io.ReadAll(io.LimitReader(r, int64(size)))
	if err != nil || len(payload) < size {
		return nil, ErrClosed
	}
	d := decoder{rest: payload}
	if version := d.number(); !d.short && version != Version {
		return nil, fmt.Errorf("the library in Vertica speaks protocol %d and the sidecar speaks %d; install both from one release", version, Version)
	}
	c := &Call{Plan: d.number() != 0, Function: d.text(), Node: d.text(), Locale: d.text()}
	d.list(func() { c.List = append(c.List, d.text()) })
	d.list(func() { c.Params = append(c.Params, Param{d.text(), d.text()}) })
	d.list(func() { c.Columns = append(c.Columns, Column{d.text(), d.text(), d.number(), d.number()}) })
	if d.short || len(d.rest) > 0 {
		return nil, errMalformed
	}
	return c, nil
}

// decoder gives zero values once it has run short.
type decoder struct {
	rest  []byte
	short bool
}

func (d *decoder) take(n int) []byte {
	d.short = d.short || n < 0 || n > len(d.rest)
	if d.short {
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) number() int {
	if b := d.take(4); b != nil {
		return int(int32(binary.LittleEndian.Uint32(b)))
	}
	return 0
}

func (d *decoder) text() string { return string(d.take(d.number())) }

func (d *decoder) list(item func()) {
	for n := d.number(); n > 0 && !d.short; n-- {
		item()
	}
}
