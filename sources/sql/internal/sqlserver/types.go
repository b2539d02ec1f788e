package sqlserver

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// sqlType is a column's type, as the server describes it.
type sqlType struct {
	id   int
	name string
	// maxBytes is -1 for a MAX type.
	maxBytes, precision, scale int
}

// clrType is the id of geography, hierarchyid and all other .NET types.
const clrType = 240

func column(t sqlType) dbms.Column {
	clock := func(kind udx.Kind) dbms.Column {
		return dbms.Sorted(udx.Type{Kind: kind, Scale: t.scale}, nil)
	}
	c := dbms.Of(udx.Text)
	switch strings.ToUpper(t.name) {
	case "BIT":
		return dbms.Of(udx.Boolean)
	case "TINYINT", "SMALLINT":
		return dbms.Integer(16)
	case "INT":
		return dbms.Integer(32)
	case "BIGINT":
		return dbms.Integer(0)
	case "REAL":
		return dbms.Float(32)
	case "FLOAT":
		return dbms.Float(0)
	case "DECIMAL", "NUMERIC":
		return dbms.Decimal(t.precision, t.scale)
	case "SMALLMONEY":
		return dbms.Decimal(10, 4)
	case "MONEY":
		return dbms.Decimal(19, 4)
	case "DATE":
		return clock(udx.Date)
	case "TIME":
		return clock(udx.Time)
	case "SMALLDATETIME", "DATETIME2":
		return clock(udx.Timestamp)
	case "DATETIME":
		c = dbms.Sorted(udx.Type{Kind: udx.Timestamp, Scale: 3}, nil)
		c.Rounded = true // it counts in 300ths of a second
	case "DATETIMEOFFSET":
		return clock(udx.TimestampTZ)
	case "UNIQUEIDENTIFIER":
		c.Type.Kind, c.Spell = udx.UUID, spellGUID
	case "CHAR", "VARCHAR":
		c.Type.Chars = max(t.maxBytes, 0)
	case "NCHAR", "NVARCHAR":
		c.Type.Chars = max(t.maxBytes, 0) / 2
	case "TEXT", "NTEXT", "XML", "JSON", "VECTOR": // the last two are sent to this driver as text
	case "BINARY", "VARBINARY", "TIMESTAMP": // a TIMESTAMP is a row version
		c.Type = udx.Type{Kind: udx.Binary, Length: max(t.maxBytes, 0)}
	case "IMAGE":
		return dbms.Of(udx.Binary)
	default:
		if t.id == clrType {
			return dbms.Of(udx.Binary)
		}
		c.Unreadable = cmp.Or(t.name, fmt.Sprint("number ", t.id))
	}
	return c
}

// spellGUID reads 16 bytes whose first three groups are little-endian.
func spellGUID(dst, v []byte) ([]byte, bool) {
	for i, from := range [...]int{3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15} {
		if i == 4 || i == 6 || i == 8 || i == 10 {
			dst = append(dst, '-')
		}
		dst = hex.AppendEncode(dst, v[from:from+1])
	}
	return dst, true
}
