package sqldialect

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// Design is a user's choice of how a new Vertica table is stored. Each part that is
// empty is chosen from the table's columns and their profiles.
type Design struct {
	// SegmentBy names the columns whose hash decides a row's node, OrderBy those that the
	// rows are sorted on, and PartitionBy the one whose values are stored apart.
	SegmentBy, OrderBy, PartitionBy []string
}

// WithDesign returns the dialect that creates tables to this design.
func (d *Dialect) WithDesign(design Design) *Dialect {
	designed := *d
	designed.design = design
	return &designed
}

// layout returns the table as it is to be declared, and the clauses that follow its columns.
// They are always spelled out: Vertica's own choice is to hash the first eight columns.
func (design Design) layout(t udx.Table) (udx.Table, string) {
	t.Columns = slices.Clone(t.Columns)
	for i, c := range t.Columns {
		t.Columns[i].Type = verticaStore(c.Type)
	}
	if slices.ContainsFunc(t.Columns, func(c udx.Column) bool { return isLong(c) && slices.Contains(t.Key, c.Name) }) {
		t.Key = nil
	}
	hashed := firstChoice(chosen(t, design.SegmentBy), familyColumn(t), t.Key, variedColumns(t))
	sorted := firstChoice(chosen(t, design.OrderBy), childOrder(t), t.Key, timeColumn(t), hashed)
	partitioned := chosen(t, design.PartitionBy)
	for i, c := range t.Columns {
		if c.Type.Length > 0 && !isLong(c) && slices.Contains(slices.Concat(t.Key, hashed, partitioned), c.Name) {
			t.Columns[i].Type.Length = withRoomToGrow(c.Type.Length)
		}
	}

	var clauses []string
	if len(sorted) > 0 {
		clauses = append(clauses, "ORDER BY "+QuoteAll(sorted))
	}
	if len(hashed) > 0 {
		clauses = append(clauses, "SEGMENTED BY HASH("+QuoteAll(hashed)+") ALL NODES")
	} else {
		clauses = append(clauses, "UNSEGMENTED ALL NODES")
	}
	if len(partitioned) > 0 {
		clauses = append(clauses, partitionClause(t, partitioned))
	}
	return t, strings.Join(clauses, "\n")
}

func firstChoice(choices ...[]string) []string {
	for _, columns := range choices {
		if len(columns) > 0 {
			return columns
		}
	}
	return nil
}

// isLong reports whether a column is of a LONG type, which cannot be sorted or hashed.
func isLong(c udx.Column) bool { return c.Type.Length > verticaShortBytes }

// withRoomToGrow is the length of a column that ALTER cannot lengthen, so that a longer
// value would have the table rebuilt.
func withRoomToGrow(length int) int {
	const least, most = 256, 4096
	return max(length, min(max(2*length, least), most))
}

func find(t udx.Table, name string) *udx.Column {
	for i, c := range t.Columns {
		if udx.SameName(c.Name, name) || c.Path == name {
			return &t.Columns[i]
		}
	}
	return nil
}

// isChild reports whether a table holds the entries of a list. A main table may have a
// parent too, but that is one row for a whole file.
func isChild(t udx.Table) bool { return t.Suffix != "" && find(t, udx.ParentRowID) != nil }

// chosen returns the columns that the user has named. The choice is for the main table or, in a
// job that has none, for each table with those columns. A main table that lacks one is given the
// name all the same, for the server to refuse.
func chosen(t udx.Table, names []string) (columns []string) {
	if isChild(t) {
		return nil
	}
	for _, name := range names {
		if c := find(t, name); c != nil {
			name = c.Name
		} else if t.Suffix != "" {
			return nil
		}
		columns = append(columns, name)
	}
	return columns
}

// familyColumn puts a child's rows on their parent's node, where the two are joined without the network.
func familyColumn(t udx.Table) []string {
	// A list with this many entries to each parent is a file's records, and would all land on one node.
	const crowd = 500
	isLink := func(c *udx.Column) bool { return c != nil && c.Type.Kind == udx.UUID }
	if link := find(t, udx.ParentRowID); isChild(t) && isLink(link) {
		if p := link.Profile; p.Distinct == 0 || p.Distinct > few || p.Values < crowd*int64(p.Distinct) {
			return []string{link.Name}
		}
	}
	if id := find(t, udx.RowID); isLink(id) {
		return []string{id.Name}
	}
	return nil
}

func childOrder(t udx.Table) (columns []string) {
	for _, name := range []string{udx.ParentRowID, udx.RowPosition} {
		if c := find(t, name); c != nil && isChild(t) {
			columns = append(columns, c.Name)
		}
	}
	return columns
}

// few is the most values that are too few to spread rows evenly over a cluster.
const few = 100

// variedColumns chooses columns whose values spread the rows evenly.
func variedColumns(t udx.Table) []string {
	const most = 4
	usable := slices.DeleteFunc(wellFilled(t), func(c udx.Column) bool {
		return isLong(c) || c.Type.Kind == udx.Boolean || isYear(c) || isFraming(c)
	})
	// Of equally varied columns, the longer is likelier to stay so: an address, and not a country.
	slices.SortStableFunc(usable, func(a, b udx.Column) int {
		return cmp.Or(b.Profile.Distinct-a.Profile.Distinct, len(b.Profile.Sample)-len(a.Profile.Sample))
	})
	varied := slices.DeleteFunc(slices.Clone(usable), func(c udx.Column) bool { return !isVaried(c) })
	// Text comes last, since it may have to grow.
	unbounded := slices.DeleteFunc(slices.Clone(varied), func(c udx.Column) bool { return c.Type.Length > 0 })
	switch {
	case len(unbounded) > 0:
		usable = unbounded
	case len(varied) > 0 && varied[0].Profile.Distinct > 0:
		usable = varied[:1]
	}
	// One column is enough if the input has shown it to be. Otherwise several make up for each other.
	if len(usable) > 0 && usable[0].Profile.Distinct > few {
		usable = usable[:1]
	}
	best := Names(usable[:min(len(usable), most)])
	return slices.DeleteFunc(Names(t.Columns), func(name string) bool { return !slices.Contains(best, name) })
}

// isVaried reports whether a column has many values, or as many as so few rows can show.
func isVaried(c udx.Column) bool {
	return c.Profile.Distinct > few || int64(c.Profile.Distinct)*10 >= c.Profile.Values*9
}

// wellFilled leaves out the columns that are often NULL, since all those rows would go together.
func wellFilled(t udx.Table) []udx.Column {
	var rows int64
	for _, c := range t.Columns {
		rows = max(rows, c.Profile.Values)
	}
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c udx.Column) bool { return c.Profile.Values*10 < rows*9 })
}

// isYear finds the columns that may vary in one input, and yet have one value in all that follow.
func isYear(c udx.Column) bool {
	if slices.Contains(strings.Split(udx.FoldName(c.Name), "_"), "year") {
		return true
	}
	looksLikeOne, _ := regexp.MatchString(`^(19|20)\d\d$`, c.Profile.Sample) // the pattern is valid
	return looksLikeOne && c.Profile.Distinct <= few
}

// isFraming finds a FIX message's body length and checksum, which say nothing of it.
func isFraming(c udx.Column) bool {
	return slices.Contains(
		[]string{"fix9", "fix10", "bodylength", "checksum"},
		strings.ReplaceAll(udx.FoldName(c.Name), "_", ""),
	)
}

// timeColumn finds a record's own time, which queries select ranges of. It comes early in a
// record, and every record has it.
func timeColumn(t udx.Table) []string {
	columns := wellFilled(t)
	for _, kinds := range [][]udx.Kind{{udx.TimestampTZ, udx.Timestamp}, {udx.Date}} {
		if i := slices.IndexFunc(
			columns,
			func(c udx.Column) bool { return slices.Contains(kinds, c.Type.Kind) },
		); i >= 0 {
			return []string{columns[i].Name}
		}
	}
	return nil
}

// partitionClause has times partitioned by day, and old days merged into months and years,
// since a table may have only 1,024 partitions.
func partitionClause(t udx.Table, names []string) string {
	if len(names) > 1 {
		return "/* Not partitioned: Vertica takes one column in --partition-by. */"
	}
	key, c := Quote(names[0]), find(t, names[0])
	switch {
	case c == nil:
		return "PARTITION BY " + key
	case c.Type.Kind == udx.TimestampTZ: // the session's zone must not decide the day
		key = "(" + key + " AT TIME ZONE 'UTC')::DATE"
	case c.Type.Kind == udx.Timestamp:
		key += "::DATE"
	case c.Type.Kind != udx.Date:
		return "PARTITION BY " + key
	}
	return fmt.Sprintf("PARTITION BY %s GROUP BY CALENDAR_HIERARCHY_DAY(%[1]s, 2, 2)", key)
}
