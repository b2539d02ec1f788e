// Package typed turns flat rows into the values that Vertica stores, so that the
// shim only has to copy them.
//
// In a Rows frame, a row is a 16-bit count and that many values, each after its
// column's 16-bit index; the other columns are NULL. Strings and the words of a
// NUMERIC go as wire strings, and every other value as 8 bytes.
package typed

import (
	"fmt"
	"math"
	"strings"

	"github.com/rowchute/rowchute/internal/sidecar/wire"
	"github.com/rowchute/rowchute/udx"
)

// Column is a column of a COPY.
type Column struct {
	udx.Column
	// Index is the column's place in the COPY.
	Index int
	// Padded marks a CHAR, which ignores trailing spaces.
	Padded bool
	// months marks an INTERVAL YEAR TO MONTH.
	months bool
	// step is an interval's finest field, in months or microseconds.
	step int64
}

var kinds = map[string]udx.Kind{
	"boolean": udx.Boolean, "integer": udx.Integer, "float": udx.Float, "numeric": udx.Decimal,
	"char": udx.Text, "varchar": udx.Text, "varbinary": udx.Binary,
	"date": udx.Date, "time": udx.Time, "timetz": udx.TimeTZ, "timestamp": udx.Timestamp, "timestamptz": udx.TimestampTZ,
	"interval": udx.Interval, "intervalym": udx.Interval,
}

const maxPrecision = 1024

// Describe reads the shim's description of the column at index.
func Describe(index int, c wire.Column) (Column, error) {
	t := udx.Type{Kind: kinds[c.Type]}
	switch {
	case t.Kind == udx.Unknown && !strings.EqualFold(c.Type, "uuid"): // no expression may fill a complex column
		return Column{}, udx.Usagef("a parser cannot fill column %q of type %s; leave it out of the COPY's list of columns, "+
			"or load the table with FILTER RowchuteFilter(…) PARSER FJSONPARSER()", c.Name, c.Type)
	case t.Kind == udx.Unknown:
		return Column{}, udx.Usagef("a parser cannot fill column %q of type %s; load it through a filler: COPY t (…, raw FILLER VARCHAR, %[1]s AS raw::%[2]s), with rename='%[1]s=raw'", c.Name, c.Type)
	case index > math.MaxUint16-1, t.Kind == udx.Decimal && (c.Size < 1 || c.Size > maxPrecision || c.Scale < 0 || c.Scale > c.Size),
		(t.Kind == udx.Text || t.Kind == udx.Binary) && c.Size < 1:
		return Column{}, fmt.Errorf("column %d, %q, is %s(%d,%d), which is beyond what rowchute knows of Vertica", index+1, c.Name, c.Type, c.Size, c.Scale)
	case t.Kind == udx.Decimal:
		t.Precision, t.Scale = c.Size, c.Scale
	case t.Kind.HasFraction():
		t.Scale = c.Scale
		if c.Scale < 0 || c.Scale > 6 {
			t.Scale = 6
		}
	case t.Kind == udx.Text || t.Kind == udx.Binary:
		t.Length = c.Size
	}
	return Column{
		Column: udx.Column{Name: c.Name, Type: t, Fixed: true},
		Index:  index, Padded: c.Type == "char", months: c.Type == "intervalym", step: finestField(c.Size),
	}, nil
}

// finestField reads an interval's range, which has a bit for each of its fields.
func finestField(fields int) int64 {
	const months, years, days, hours, minutes, seconds = 1 << 1, 1 << 2, 1 << 3, 1 << 10, 1 << 11, 1 << 12
	switch {
	case fields&(seconds|months) != 0: // a second's fraction is the type's scale
	case fields&minutes != 0:
		return 60 * second
	case fields&hours != 0:
		return 3600 * second
	case fields&days != 0:
		return secondsPerDay * second
	case fields&years != 0:
		return 12
	}
	return 1
}

// words is how many words a NUMERIC takes.
func (c *Column) words() int { return c.Type.Precision/19 + 1 }
