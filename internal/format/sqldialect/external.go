package sqldialect

import (
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// VerticaExternal spells an external table over the ORC or Parquet files that a
// pattern matches. Parser is SQL, such as ORC.
func VerticaExternal(t udx.Table, pattern, parser string) string {
	columns := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = "  " + Quote(c.Name) + " " + externalTypeName(c.Type)
	}
	return fmt.Sprintf("CREATE EXTERNAL TABLE %s (\n%s\n) AS COPY FROM %s %s",
		Vertica.QuoteTable(t.Name), strings.Join(columns, ",\n"), Vertica.Literal(pattern), parser)
}

func externalTypeName(t udx.Type) string {
	switch t.Kind {
	case udx.List:
		return "ARRAY[" + externalTypeName(t.Members[0].Type) + "]"
	case udx.Map:
		// A column that is declared as MAP cannot be queried.
		return fmt.Sprintf(`ARRAY[ROW("key" %s, "value" %s)]`, externalTypeName(t.Members[0].Type), externalTypeName(t.Members[1].Type))
	case udx.Struct:
		fields := make([]string, len(t.Members))
		for i, m := range t.Members {
			fields[i] = Quote(m.Name) + " " + externalTypeName(m.Type)
		}
		return "ROW(" + strings.Join(fields, ", ") + ")"
	case udx.Timestamp, udx.TimestampTZ:
		t.Scale = microseconds
	}
	return verticaTypeName(t)
}
