package sqldialect

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rowchute/rowchute/udx"
)

// Vertica is Vertica's dialect.
var Vertica = &Dialect{
	Name: "Vertica",
	limits: udx.Limits{
		NameBytes: 128, Columns: 9800, NoMinInt: true, NoOddDecimals: true, NoOddDates: true,
		RowBytes: 32_768_000, Profiles: true, CommitEvery: verticaCommitEvery, DDLCommits: true, Alters: true,
		Reserved: []string{"epoch"}, // every table has it, hidden
	},
	store:      verticaStore,
	typeName:   verticaTypeName,
	schemas:    true,
	escapes:    true,
	namespaces: true,
	create:     verticaCreate,
}

// VerticaFlex is the dialect of Vertica's flex tables.
var VerticaFlex = &Dialect{
	Name:       "Vertica",
	limits:     udx.Limits{NameBytes: 128, Schemaless: true, DDLCommits: true, CommitEvery: verticaCommitEvery},
	store:      verticaStore,
	typeName:   verticaTypeName,
	schemas:    true,
	escapes:    true,
	namespaces: true,
	create: func(d *Dialect, t udx.Table) string {
		if len(t.Columns) > 0 { // the ledger
			return verticaCreate(d, t)
		}
		return fmt.Sprintf("CREATE FLEX TABLE %s ()", d.QuoteTable(t.Name))
	},
}

const (
	verticaShortBytes = 65000 // past this, a type is LONG
	verticaLongBytes  = 32_000_000
	// Each commit adds storage containers, of which a projection may have only 1,024.
	verticaCommitEvery = 30 * time.Second
	verticaDigits      = 1024
)

func verticaStore(t udx.Type) udx.Type {
	length := cmp.Or(t.Length, t.Chars*utf8.UTFMax, verticaShortBytes)
	switch kind := t.Kind; {
	case kind == udx.Boolean, kind == udx.Integer, kind == udx.Float, kind == udx.Date, kind == udx.UUID:
		return udx.Type{Kind: kind}
	case kind == udx.Binary:
		return udx.Type{Kind: kind, Length: min(length, verticaLongBytes)}
	case kind == udx.Decimal && t.Precision > 0 && t.Scale >= 0:
		digits := max(t.Precision, t.Scale)
		if digits <= verticaDigits {
			return udx.Type{Kind: kind, Precision: digits, Scale: t.Scale}
		}
		length = digits + len("-0.")
	case kind.HasFraction() && kind != udx.Interval && t.Scale <= microseconds:
		return udx.Type{Kind: kind, Scale: microseconds}
	case kind.HasFraction():
		// No one of Vertica's intervals holds both months and days.
		length = 80 + t.Scale
	}
	return udx.Type{Kind: udx.Text, Length: min(length, verticaLongBytes)}
}

func verticaTypeName(t udx.Type) string {
	t = verticaStore(t)
	long := ""
	if t.Length > verticaShortBytes {
		long = "LONG "
	}
	switch t.Kind {
	case udx.Text:
		return fmt.Sprintf("%sVARCHAR(%d)", long, t.Length)
	case udx.Binary:
		return fmt.Sprintf("%sVARBINARY(%d)", long, t.Length)
	case udx.Decimal:
		return fmt.Sprintf("NUMERIC(%d,%d)", t.Precision, t.Scale)
	}
	return strings.ToUpper(t.Kind.String())
}

func verticaCreate(d *Dialect, t udx.Table) string {
	t, layout := d.design.layout(t)
	return d.createTable(t, " ENABLED") + "\n" + layout
}

// VerticaCopy is the COPY statement for rows that rowtext.Vertica encoded. From
// is SQL: STDIN, or a quoted path.
func VerticaCopy(table udx.Table, from string) string {
	var columns []string
	for _, c := range table.Columns {
		column := Quote(c.Name)
		if c.Type.Kind == udx.Binary {
			column += " FORMAT 'hex'"
		}
		columns = append(columns, column)
	}
	if len(columns) == 1 {
		columns = append(columns, "rowchute_row_end FILLER VARCHAR(1)")
	}
	return fmt.Sprintf("COPY %s (%s) FROM %s ENCLOSED BY '''' ENFORCELENGTH ABORT ON ERROR",
		Vertica.QuoteTable(table.Name), strings.Join(columns, ", "), from)
}

// VerticaFlexCopy is the COPY statement for rows that rowtext.FlexLines encoded.
func VerticaFlexCopy(name, from string) string {
	// Without the options, a value that does not fit a real column becomes NULL or is cut short.
	// A function is found through the search path, which may lack public.
	const parser = "public.FJSONPARSER(reject_on_materialized_type_error=true, enforce_length=true)"
	return fmt.Sprintf("COPY %s FROM %s PARSER %s ABORT ON ERROR", Vertica.QuoteTable(name), from, parser)
}
