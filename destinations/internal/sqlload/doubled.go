package sqlload

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
)

// keepOneOldRow deals with keys that earlier appends have doubled. The row that was stored
// last stays, with its values in the columns that the merge does not load.
func (m *merge) keepOneOldRow(ctx context.Context) error {
	statements := []string{m.deleteByAddressSQL()}
	if len(m.whole.Address) == 0 {
		if slices.ContainsFunc(m.whole.Columns, func(c Column) bool { return c.Unnamed }) {
			return fmt.Errorf(
				"it has several rows for a loaded key, and a complex column that cannot be carried over; "+
					"delete all but one row for each value of %s",
				strings.Join(m.key, ", "),
			)
		}
		statements = m.deleteAndRestoreSQL()
	}
	if err := m.exec(ctx, append(statements, "DELETE FROM "+m.stage.matches)...); err != nil {
		return err
	}
	return m.match(ctx)
}

func (m *merge) deleteByAddressSQL() string {
	address := m.whole.Address
	return fmt.Sprintf("DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM (SELECT %[3]s, "+
		"ROW_NUMBER() OVER (PARTITION BY s.%[4]s ORDER BY %[5]s) AS %[4]s FROM %[6]s) AS ranked WHERE %[4]s > 1)",
		m.table(), sqldialect.QuoteAll(address), spell(address, "t.%[1]s AS %[1]s", ", "),
		m.stage.order, spell(address, "t.%s DESC", ", "), m.joined())
}

// deleteAndRestoreSQL is for tables whose rows have no address, so that no DELETE can tell
// two of them apart. The row that stays waits in the stage, under the number 0.
func (m *merge) deleteAndRestoreSQL() []string {
	stage, order := m.stage.name, m.stage.order
	columns := storable(m.whole.Columns)
	for _, name := range m.key {
		if !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	latest := "s." + order
	if m.flavor.Age != "" {
		latest = "t." + m.flavor.Age + " DESC"
	}
	// Both helper columns are named after the order column, and so like none of the table's.
	save := fmt.Sprintf("INSERT INTO %[1]s (%[2]s, %[3]s) %[7]s SELECT 0, %[3]s FROM (SELECT %[4]s, "+
		"ROW_NUMBER() OVER (PARTITION BY s.%[2]s ORDER BY %[5]s) AS %[2]s, "+
		"COUNT(*) OVER (PARTITION BY s.%[2]s) AS %[2]s_copies "+
		"FROM %[6]s) AS ranked WHERE %[2]s = 1 AND %[2]s_copies > 1",
		stage, order, sqldialect.QuoteAll(columns), spell(columns, "t.%s", ", "), latest, m.joined(), m.flavor.Override)
	saved := fmt.Sprintf("FROM %s WHERE %s = 0", stage, order)
	return []string{
		save,
		fmt.Sprintf("DELETE FROM %s WHERE (%[2]s) IN (SELECT %[2]s %s)", m.table(), sqldialect.QuoteAll(m.key), saved),
		fmt.Sprintf("INSERT INTO %s (%[2]s) %s SELECT %[2]s %[4]s",
			m.table(), sqldialect.QuoteAll(storable(m.whole.Columns)), m.flavor.Override, saved),
		"DELETE " + saved,
	}
}
