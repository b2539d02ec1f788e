package sqldialect

import (
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// Postgres is PostgreSQL's dialect. Bounds on text and decimals save nothing
// there, so new columns have none.
var Postgres = &Dialect{
	Name: "PostgreSQL",
	limits: udx.Limits{
		NameBytes: 63, Columns: 1600, LowerCase: true, NoNUL: true, Alters: true,
		Reserved: []string{"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"},
	},
	store:    postgresStore,
	typeName: postgresTypeName,
	schemas:  true,
	escapes:  true,
	create:   plainCreate,
	comments: true,
	indexLink: func(d *Dialect, table string) string {
		return "CREATE INDEX ON " + d.QuoteTable(table) + " (" + Quote(udx.ParentRowID) + ")"
	},
}

// The digits that a numeric keeps on each side of its point.
const postgresWholeDigits, postgresScale = 131072, 16383

func postgresStore(t udx.Type) udx.Type {
	switch kind := t.Kind; {
	case kind == udx.Integer && t.Bits > 0 && t.Bits <= 16:
		return udx.Type{Kind: kind, Bits: 16}
	case (kind == udx.Integer || kind == udx.Float) && t.Bits > 0 && t.Bits <= 32:
		return udx.Type{Kind: kind, Bits: 32}
	case kind == udx.Decimal && t.Precision-t.Scale <= postgresWholeDigits && t.Scale <= postgresScale:
		return udx.Type{Kind: kind, Scale: udx.AnyScale}
	case kind.HasFraction() && t.Scale <= microseconds:
		return udx.Type{Kind: kind, Scale: microseconds}
	case kind.IsJSON():
		// Unlike jsonb, json keeps key order, repeated keys and \u0000.
		return udx.Type{Kind: udx.JSON}
	case kind == udx.Boolean, kind == udx.Integer, kind == udx.Float, kind == udx.Binary, kind == udx.Date, kind == udx.UUID:
		return udx.Type{Kind: kind}
	}
	return udx.Type{Kind: udx.Text}
}

func postgresTypeName(t udx.Type) string {
	switch t = postgresStore(t); {
	case t.Kind == udx.Integer && t.Bits == 16:
		return "SMALLINT"
	case t.Kind == udx.Integer && t.Bits == 0:
		return "BIGINT"
	case t.Kind == udx.Float && t.Bits == 32:
		return "REAL"
	case t.Kind == udx.Float:
		return "DOUBLE PRECISION"
	case t.Kind == udx.Decimal:
		return "NUMERIC"
	case t.Kind == udx.Binary:
		return "BYTEA"
	}
	return strings.ToUpper(t.Kind.String())
}
