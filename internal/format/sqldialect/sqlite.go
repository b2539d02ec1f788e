package sqldialect

import (
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// SQLite is SQLite's dialect.
var SQLite = &Dialect{
	Name: "SQLite",
	// A merge needs one of SQLite's 2000 columns. NaN would become NULL.
	limits:   udx.Limits{Columns: 1999, NoOddDecimals: true, NoOddFloats: true, Alters: true},
	store:    sqliteStore,
	typeName: sqliteTypeName,
	create:   plainCreate,
	indexLink: func(_ *Dialect, table string) string {
		return SQLiteLinkIndex(table+"_"+udx.ParentRowID, table)
	},
}

// SQLiteLinkIndex is Dialect.LinkIndex with a name of the caller's choice.
func SQLiteLinkIndex(name, table string) string {
	return "CREATE INDEX " + Quote(name) + " ON " + Quote(table) + " (" + Quote(udx.ParentRowID) + ")"
}

// sqliteDigits is how many decimal digits always survive in a float.
const sqliteDigits = 15

func sqliteStore(t udx.Type) udx.Type {
	switch t.Kind {
	case udx.Boolean, udx.Integer, udx.Float, udx.Binary, udx.Date, udx.JSON:
		return udx.Type{Kind: t.Kind}
	case udx.Decimal:
		if t.Precision > 0 && t.Precision <= sqliteDigits {
			return udx.Type{Kind: udx.Decimal, Precision: sqliteDigits, Scale: udx.AnyScale}
		}
	case udx.Time, udx.Timestamp, udx.TimestampTZ:
		if t.Scale <= 9 {
			return udx.Type{Kind: t.Kind, Scale: 9}
		}
	}
	return udx.Type{Kind: udx.Text}
}

func sqliteTypeName(t udx.Type) string {
	switch t = sqliteStore(t); t.Kind {
	case udx.Float:
		return "REAL"
	case udx.Binary:
		return "BLOB"
	case udx.JSON:
		return "JSON TEXT" // JSON alone would have SQLite turn 1.50 into a number
	}
	return strings.ToUpper(t.Kind.String())
}
