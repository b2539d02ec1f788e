package sqlload

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// stage is a temporary twin of a table, with no constraints, where rows wait for a merge.
type stage struct {
	// name is the twin's, and order that of its column which numbers the rows.
	name, order string
	// matches, if the table is merged, names a second temporary table. For each old row that
	// has a staged row's key, it holds that staged row's number and the old row's udx.RowID.
	matches string
}

// createStages makes the stages ahead of any row where DDL commits, as it would commit half
// a load later. Elsewhere they are made when they are needed.
func (l *Load) createStages(ctx context.Context) error {
	if !l.flavor.ddlCommits() {
		return nil
	}
	merged := l.expected
	if len(merged) == 0 { // then it may be any of them
		for _, name := range slices.Sorted(maps.Keys(l.tables)) {
			merged = append(merged, udx.Table{Name: name})
		}
	}
	return l.stageAll(ctx, merged, true)
}

// ExpectMerge implements udx.Merger.
func (l *Load) ExpectMerge(table udx.Table) { l.expected = append(l.expected, table) }

// stageAll makes the stages of some tables, which are either merged or below one that is.
func (l *Load) stageAll(ctx context.Context, tables []udx.Table, merged bool) error {
	for _, table := range tables {
		if whole := l.tables[table.Name]; whole != nil && l.stages[whole.Name] == nil {
			key := []string{udx.ParentRowID}
			if merged && len(table.Key) > 0 {
				key = table.Key
			} else if merged {
				key = whole.Key
			}
			if _, err := l.createStage(ctx, whole, key, merged); err != nil {
				return err
			}
		}
		if err := l.stageAll(ctx, table.Children, false); err != nil {
			return err
		}
	}
	return nil
}

// needStage returns a table's stage, whose rows will be joined on key.
func (l *Load) needStage(ctx context.Context, t *Table, key []string, merged bool) (*stage, error) {
	if s := l.stages[t.Name]; s != nil {
		return s, nil
	}
	if l.flavor.ddlCommits() {
		return nil, fmt.Errorf("table %s was not readied for a merge when the load began", t.Name)
	}
	return l.createStage(ctx, t, key, merged)
}

func (l *Load) createStage(ctx context.Context, t *Table, key []string, merged bool) (*stage, error) {
	number := len(l.stages) + 1
	s := &stage{name: fmt.Sprint("rowchute_stage_", number), order: "rowchute_order"}
	for t.Column(s.order) != nil {
		s.order += "_"
	}
	columns := []string{s.order + " " + l.flavor.OrderType}
	for _, c := range t.Columns {
		if !c.Unnamed {
			columns = append(columns, sqldialect.Quote(c.Name)+" "+c.Declared+c.Collation)
		}
	}
	var joined []Column
	for _, name := range key {
		if c := t.Column(name); c != nil {
			joined = append(joined, *c)
		}
	}
	err := l.createTemporary(ctx, s.name, strings.Join(columns, ", "), joined)
	if err == nil && merged {
		s.matches = fmt.Sprint("rowchute_matches_", number)
		columns := "staged BIGINT"
		if id := t.Column(udx.RowID); id != nil && !id.Unnamed {
			columns += ", old_id " + id.Declared
		}
		err = l.createTemporary(ctx, s.matches, columns, []Column{{Column: udx.Column{Name: "staged"}}})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot create a temporary table to merge into %s: %w", t.Name, err)
	}
	l.stages[t.Name] = s
	return s, nil
}

// createTemporary keeps the last load's table if DDL commits, since that is a cost to
// the whole cluster. The table has lost its rows with that load's end.
func (l *Load) createTemporary(ctx context.Context, name, columns string, key []Column) error {
	statements := l.flavor.Temporary(name, columns, key)
	ddl, kept := strings.Join(statements, "; "), l.connection.temporary
	if kept[name] == ddl {
		return nil
	}
	delete(kept, name)
	err := l.exec(ctx, statements...)
	if err == nil && l.flavor.ddlCommits() {
		kept[name] = ddl
	}
	return err
}

// fill copies rows to the stage, and readies it for joins on key.
func (l *Load) fill(ctx context.Context, s *stage, loaded Table, key []string, rows udx.Rows) (int64, error) {
	n, err := l.conn.Copy(ctx, Table{Name: s.name, Columns: loaded.Columns, Order: s.order}, rows)
	if err != nil || n == 0 {
		return 0, err
	}
	return n, l.analyze(ctx, s.name, key)
}

func (l *Load) analyze(ctx context.Context, temporary string, key []string) error {
	if l.flavor.Analyze == "" {
		return nil
	}
	return l.exec(ctx, fmt.Sprintf(l.flavor.Analyze, temporary, sqldialect.QuoteAll(key)))
}
