package rowchute

import (
	"context"
	"maps"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/udx"
)

// readyFamily keeps a replace from parting another load's children from their
// parents, and empties the tables that today's input lacks.
func (t *transaction) readyFamily(ctx context.Context, targets []target) (err error) {
	store, record, replace := t.lineageStore(), t.planner.Lineage, t.mode() == udx.Replace
	// Tables that are not named after one table are no family.
	if store == nil || t.Pick != "" || t.table == "" || !replace && t.Repeats != "tables" {
		return nil
	}
	turns, database := t.load.(udx.TurnTaker)
	if database && len(record) > 0 {
		if err := turns.TakeTurn(ctx, t.withSuffix(slices.Min(slices.Collect(maps.Keys(record)))), replace); err != nil {
			return err
		}
	}
	if !replace {
		return nil
	}
	if database { // those that went first may have added tables
		stored, err := store.ReadLineage(ctx, t.mainTable())
		if err != nil {
			return err
		}
		if record, err = lineage.Decode(stored); err != nil {
			return err
		}
	}
	// In a database all children go first, since they may have foreign keys.
	for _, suffix := range slices.Backward(slices.Sorted(maps.Keys(record))) {
		i := slices.IndexFunc(targets, func(to target) bool { return udx.SameName(to.Suffix, suffix) })
		if i >= 0 && (suffix == "" || !database) {
			continue
		}
		table := t.recorded(record, suffix)
		if database {
			now, err := t.load.Table(ctx, table.Name)
			if err != nil {
				return err
			}
			if now == nil {
				continue
			}
			kept := slices.DeleteFunc(slices.Clone(now.Columns), func(c udx.Column) bool { return record[suffix][c.Name].Path == "" })
			if 2*len(kept) <= min(len(table.Columns), len(now.Columns)) {
				continue
			}
			table.Name = now.Name
		}
		switch found, err := t.load.(udx.Emptier).Empty(ctx, table); {
		case err != nil:
			return err
		case found && i >= 0:
			targets[i].mode = udx.Append
		case found:
			t.result.Tables = append(t.result.Tables, TableSummary{Name: table.Name})
		}
	}
	return nil
}

// recorded returns a table with the columns that earlier loads filled.
func (t *transaction) recorded(record lineage.Record, suffix string) udx.Table {
	table := udx.Table{Name: t.withSuffix(suffix), Suffix: suffix}
	for name := range record[suffix] {
		table.Columns = append(table.Columns, udx.Column{Name: name})
	}
	return table
}
