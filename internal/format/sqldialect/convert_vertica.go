package sqldialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/udx"
)

// verticaExpressions never cast to a column's own text type, which would cut a
// value short with no error.
type verticaExpressions struct{ *Dialect }

func (v verticaExpressions) text(value string, from udx.Type) string {
	cast := func(length int) string { return fmt.Sprintf("CAST(%s AS VARCHAR(%d))", value, length) }
	clock := func(moment, date string) string {
		return trimFraction(fmt.Sprintf("TO_CHAR(%s, '%sHH24:MI:SS.US')", moment, date))
	}
	switch from.Kind {
	case udx.Text, udx.JSON:
		return value
	case udx.Boolean:
		return booleanText(value)
	case udx.Integer, udx.UUID:
		return cast(40)
	case udx.Decimal:
		if from.Scale > 0 {
			return trimFraction(cast(from.Precision + len("-0.")))
		}
		return cast(from.Precision + len("-"))
	case udx.Float: // Vertica spells only 15 digits
		return fmt.Sprintf("CASE WHEN %[1]s IS NULL OR %[2]s = 'NaN' OR CAST(%[2]s AS FLOAT) = %[1]s "+
			"THEN %[2]s ELSE %[3]s END", value, cast(40), v.refuse("a float of over 15 digits"))
	case udx.Binary:
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s END", value, v.refuse("binary values"))
	case udx.Date:
		return "TO_CHAR(" + value + ", 'YYYY-MM-DD')"
	case udx.Time:
		return clock(value, "")
	case udx.TimeTZ:
		return clock(value+" AT TIME ZONE 'UTC'", "") + " || '+00:00'"
	case udx.Timestamp:
		return clock(value, "YYYY-MM-DD ")
	case udx.TimestampTZ:
		return clock(value+" AT TIME ZONE 'UTC'", "YYYY-MM-DD ") + " || '+00:00'"
	}
	return cast(verticaShortBytes)
}

// refuse spells an error, for values that Vertica has no way to turn into our text.
func (v verticaExpressions) refuse(what string) string {
	return "THROW_ERROR(" + v.Literal("Vertica cannot turn "+what+" into text; load into a new table") + ")"
}

func (v verticaExpressions) widen(value string, from, to udx.Type) string {
	switch {
	case from.Kind == udx.Binary:
		return value
	case to.Kind == udx.TimestampTZ && from.Kind != to.Kind:
		return "CAST(" + value + " AS TIMESTAMP) AT TIME ZONE 'UTC'"
	}
	return fmt.Sprintf("CAST(%s AS %s)", value, v.typeName(to))
}

func (v verticaExpressions) quote(text string) string {
	special := []byte{'\\', '"'}
	for control := range byte(' ') {
		special = append(special, control)
	}
	for _, c := range special {
		quoted := rowtext.AppendJSONString(nil, []byte{c})
		text = fmt.Sprintf("REPLACE(%s, CHR(%d), %s)", text, c, v.Literal(string(quoted[1:len(quoted)-1])))
	}
	return `'"' || ` + text + ` || '"'`
}

func (v verticaExpressions) nest(array string, levels, depth int) string {
	return fmt.Sprintf("REGEXP_REPLACE(%s, %s, %s)", array, v.Literal(entryPattern(levels-depth)), v.Literal(`[\1]`))
}

// earlyRowID is in no order, as Vertica's rows are in none.
func (verticaExpressions) earlyRowID() string {
	return "CAST('00000000-0000' || SUBSTR(CAST(UUID_GENERATE() AS VARCHAR(36)), 14) AS UUID)"
}

func (verticaExpressions) copiesTable(a Alteration) bool { return len(a.Retype)+len(a.Drop) > 0 }

// Heritage is what a Vertica table takes over from the one that it replaces.
type Heritage struct {
	// Types has the type, in SQL, of each column whose type stays, and Defaults each DEFAULT.
	Types, Defaults map[string]string
	// Enforced is set if loads must respect the key.
	Enforced bool
	// Hashed has the columns that the rows were segmented on.
	Hashed []string
}

// Twin spells a Vertica table that is to replace another. It is laid out as a new one
// is, but stays segmented on the same columns if it can.
func (d *Dialect) Twin(t udx.Table, old Heritage) string {
	design := d.design
	unfit := func(name string) bool { return find(t, name) == nil || isLong(*find(t, name)) }
	if len(design.SegmentBy) == 0 && !slices.ContainsFunc(old.Hashed, unfit) {
		design.SegmentBy = old.Hashed
	}
	t, layout := design.layout(t)
	var parts []string
	for _, c := range t.Columns {
		declared, stays := old.Types[c.Name]
		if !stays {
			declared = verticaTypeName(c.Type)
		}
		part := Quote(c.Name) + " " + declared
		if old.Defaults[c.Name] != "" {
			part += " DEFAULT " + old.Defaults[c.Name]
		}
		if c.NotNull {
			part += " NOT NULL"
		}
		parts = append(parts, part)
	}
	if len(t.Key) > 0 {
		state := " DISABLED"
		if old.Enforced {
			state = " ENABLED"
		}
		parts = append(parts, "PRIMARY KEY ("+QuoteAll(t.Key)+")"+state)
	}
	return fmt.Sprintf("CREATE TABLE %s (\n  %s\n)\n%s", d.QuoteTable(t.Name), strings.Join(parts, ",\n  "), layout)
}
