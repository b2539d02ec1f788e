package sql

import (
	"bytes"
	"math"
	"strconv"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// point is the place of a number or a moment on a line, rounded down to a whole
// number or second. A greater value never has a lesser point.
type point struct {
	whole int64
	// kind is Decimal for any number.
	kind udx.Kind
}

// pointReader reads a column's raw values as points.
type pointReader struct {
	column  *dbms.Column
	scratch []byte
}

// read reports false for NULL, and for any value that is no finite number or moment.
func (r *pointReader) read(v []byte) (point, bool) {
	ok := v != nil
	if ok && r.column.Spell != nil {
		r.scratch, ok = r.column.Spell(r.scratch[:0], v)
		v = r.scratch
	}
	if !ok {
		return point{}, false
	}
	var m value.Moment
	if m.Parse(v) {
		return point{m.Time().Unix(), m.Kind}, true
	}
	if value.IsExponentForm(v) {
		v, _ = value.ReadNumber(nil, v) // if it fails, what it leaves is not plain
	}
	if _, _, ok = value.Plain(v); !ok {
		return point{}, false
	}
	digits, fraction, _ := bytes.Cut(v, []byte("."))
	whole, _ := strconv.ParseInt(string(digits), 10, 64) // past 64 bits it gives the nearest end
	if v[0] == '-' && whole > math.MinInt64 && len(bytes.Trim(fraction, "0")) > 0 {
		whole--
	}
	return point{whole, udx.Decimal}, true
}
