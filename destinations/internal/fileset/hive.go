package fileset

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// HiveTable spells the Hive table over a table's files, whose format storage
// gives. With no Path it has no location.
func (s *Settings) HiveTable(t udx.Table, storage string) string {
	var sql strings.Builder
	keys, err := findColumns(t.Columns, s.PartitionBy)
	if err != nil {
		fmt.Fprintf(&sql, "-- Not partitioned: the table does not have each of %q.\n", s.PartitionBy)
	}
	if s.Path != "" && !s.IsFolder() {
		sql.WriteString("-- Hive reads whole folders: put the file in one of its own, and add its LOCATION.\n")
	}
	if len(keys) > 0 {
		sql.WriteString("-- Run MSCK REPAIR TABLE after each load, so that Hive finds the partitions.\n")
	}
	var columns []string
	for _, c := range withKeysLast(t.Columns, keys) {
		columns = append(columns, hiveName(c.Name)+" "+hiveType(c.Type))
	}
	name := hiveName(t.Name)
	if schema, table, ok := strings.Cut(t.Name, "."); ok {
		name = hiveName(schema) + "." + hiveName(table)
	}
	stored := len(columns) - len(keys)
	fmt.Fprintf(&sql, "CREATE EXTERNAL TABLE %s (\n  %s\n)\n", name, strings.Join(columns[:stored], ",\n  "))
	if len(keys) > 0 {
		fmt.Fprintf(&sql, "PARTITIONED BY (%s)\n", strings.Join(columns[stored:], ", "))
	}
	sql.WriteString(storage)
	if s.Path != "" && s.IsFolder() {
		location := s.Location(t)
		if rest, ok := strings.CutPrefix(location, "s3://"); ok {
			location = "s3a://" + rest
		} else {
			location = "file://" + location
		}
		sql.WriteString("\nLOCATION '" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(location) + "'")
	}
	return sql.String()
}

// Stored returns the columns that the files hold: all but the partition keys.
func (s *Settings) Stored(columns []udx.Column) []udx.Column {
	keys, _ := findColumns(columns, s.PartitionBy) // a load reports a missing key
	return withKeysLast(columns, keys)[:len(columns)-len(keys)]
}

func hiveName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// hiveType takes a type that columnar.Store returned.
func hiveType(t udx.Type) string {
	members := make([]string, len(t.Members))
	for i, m := range t.Members {
		members[i] = hiveType(m.Type)
		if t.Kind == udx.Struct {
			members[i] = hiveName(m.Name) + ":" + members[i]
		}
	}
	switch t.Kind {
	case udx.Integer:
		return cmp.Or(map[int]string{8: "TINYINT", 16: "SMALLINT", 32: "INT"}[t.Bits], "BIGINT")
	case udx.Float:
		if t.Bits == 32 {
			return "FLOAT"
		}
		return "DOUBLE"
	case udx.Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case udx.Timestamp, udx.TimestampTZ:
		return "TIMESTAMP"
	case udx.Boolean, udx.Binary, udx.Date:
		return strings.ToUpper(t.Kind.String())
	case udx.List:
		return "ARRAY<" + members[0] + ">"
	case udx.Map, udx.Struct:
		return strings.ToUpper(t.Kind.String()) + "<" + strings.Join(members, ",") + ">"
	}
	return "STRING"
}
