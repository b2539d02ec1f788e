package rowchute

import (
	"context"
	"maps"
	"slices"

	"github.com/rowchute/rowchute/internal/lineage"
	"github.com/rowchute/rowchute/udx"
)

// replacesFamily reports whether tables that today's input lacks are to be emptied.
// Tables that are not named after one table are no family.
func (t *transaction) replacesFamily() bool {
	return t.mode() == udx.Replace && t.lineageStore() != nil && t.Pick == "" && t.table != ""
}

// inDatabase reports whether tables may have foreign keys, and replaces take turns.
func (t *transaction) inDatabase() bool {
	_, ok := t.load.(udx.LedgerStore)
	return ok
}

func targetOf(targets []target, suffix string) *target {
	if i := slices.IndexFunc(targets, func(to target) bool { return udx.SameName(to.Suffix, suffix) }); i >= 0 {
		return &targets[i]
	}
	return nil
}

// emptyRelatives starts a replace, in the tables that today's input lacks. In a
// database it empties the other children too, since they must go before their parents.
func (t *transaction) emptyRelatives(ctx context.Context, targets []target) error {
	if !t.replacesFamily() {
		return nil
	}
	for _, suffix := range slices.Backward(slices.Sorted(maps.Keys(t.planner.Lineage))) {
		if to := targetOf(targets, suffix); to == nil || suffix != "" && t.inDatabase() {
			if err := t.empty(ctx, t.planner.Lineage, suffix, to); err != nil {
				return err
			}
		}
	}
	return nil
}

// emptyLatecomers ends a replace, in the tables that others made while it waited for its turn.
func (t *transaction) emptyLatecomers(ctx context.Context, targets []target) error {
	if !t.replacesFamily() || !t.inDatabase() {
		return nil
	}
	now, err := t.lineageStore().ReadLineage(ctx)
	if err != nil {
		return err
	}
	for _, suffix := range slices.Sorted(maps.Keys(now)) {
		if t.planner.Lineage[suffix] == nil && targetOf(targets, suffix) == nil {
			if err := t.empty(ctx, now, suffix, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// empty empties one of the record's tables, which is to get the rows of to, if any.
func (t *transaction) empty(ctx context.Context, record lineage.Record, suffix string, to *target) error {
	table := udx.Table{Name: t.withSuffix(suffix), Suffix: suffix}
	for name := range record[suffix] {
		table.Columns = append(table.Columns, udx.Column{Name: name})
	}
	found, err := t.lineageStore().Empty(ctx, table)
	if found && to != nil {
		to.mode = udx.Append
	} else if found {
		t.result.Tables = append(t.result.Tables, TableSummary{Name: table.Name})
	}
	return err
}
