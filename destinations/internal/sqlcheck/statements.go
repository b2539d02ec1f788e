package sqlcheck

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/udx"
)

var statementCases = []Case{
	{Subject: "append, replace and merge", Run: eachMode},
	{Subject: "a load that is given up leaves the old rows", Run: rollBack},
	{Subject: "a merge into a key that the table has twice", Run: doubledKey},
	{Subject: "a merge with child tables", Run: mergeChildren},
	{Subject: "adding and lengthening columns", Run: growColumns},
	{Subject: "changing a column's type", Run: retypeColumn},
	{Subject: "moving a column to a child table", Run: moveColumn},
	{Subject: "finding a row that is refused", Run: findRefused},
	{Subject: "the ledger, its lock and its savepoint", Run: useLedger},
}

func eachMode(p *Probe) {
	table := p.notes()
	p.Load(table, udx.Append, Rows{{"1", "old"}})
	p.Load(table, udx.Replace, Rows{{"2", "same"}, {"3", "old"}, {"4", "old"}})
	table.Key = []string{"id"}
	p.Load(table, udx.Merge, Rows{{"2", "same"}, {"3", "early"}, {"4", nil}, {"5", "added"}, {"3", "late"}})
	p.holdsRows(table, Rows{{"2", "same"}, {"3", "late"}, {"4", nil}, {"5", "added"}})
}

func rollBack(p *Probe) {
	table, old := p.notes("id"), Rows{{"1", "old"}}
	p.Load(table, udx.Append, old)
	for _, mode := range []udx.Mode{udx.Append, udx.Replace, udx.Merge} {
		p.begin(mode, []udx.Table{table}, nil, func(load udx.Load) error {
			return p.copy(load, table, mode, Hold(table.Columns, Rows{{"2", "new"}}))
		})
		p.holdsRows(table, old)
	}
}

func doubledKey(p *Probe) {
	table := p.Table(p.Column("id", integer), p.Column("note", text), p.Column("other", text))
	p.Load(table, udx.Append, Rows{{"1", "old", "kept"}, {"1", "old", "kept"}})
	part := udx.Table{Name: table.Name, Columns: table.Columns[:2], Key: []string{"id"}, Partial: true}
	p.Load(part, udx.Merge, Rows{{"1", "new"}})
	p.holdsRows(table, Rows{{"1", "new", "kept"}})
}

func rowID(n int) string { return fmt.Sprintf("00000000-0000-7000-8000-%012d", n) }

func mergeChildren(p *Probe) {
	link := udx.Type{Kind: udx.UUID}
	note := p.Column("note", text)
	note.Path = "/order/note"
	orders := p.Table(p.Column(udx.RowID, link), p.Column("id", integer))
	lines := p.Table(p.Column(udx.RowID, link), p.Column(udx.ParentRowID, link), note)
	orders.Key, orders.Children, lines.Suffix = []string{"id"}, []udx.Table{{Name: lines.Name}}, "_line"
	merge := func(orderRows, lineRows Rows) {
		p.begin(udx.Merge, []udx.Table{orders, lines}, nil, func(load udx.Load) error {
			if err := p.copy(load, orders, udx.Merge, Hold(orders.Columns, orderRows)); err != nil {
				return err
			}
			if err := p.copy(load, lines, udx.Append, Hold(lines.Columns, lineRows)); err != nil {
				return err
			}
			if _, err := load.(udx.Merger).FinishMerge(p.ctx, orders); err != nil {
				return err
			}
			return load.Commit(p.ctx)
		})
	}
	merge(Rows{{rowID(1), "1"}}, Rows{{rowID(2), rowID(1), "old"}})
	merge(Rows{{rowID(3), "1"}, {rowID(4), "1"}}, Rows{{rowID(5), rowID(3), "early"}, {rowID(6), rowID(4), "late"}})
	p.holdsRows(lines, Rows{{rowID(6), rowID(1), "late"}})
}

func growColumns(p *Probe) {
	const long = 70000 // past Vertica's VARCHAR and VARBINARY
	data := p.Column("data", udx.Type{Kind: udx.Binary, Length: 9})
	table := p.Table(p.Column("id", integer), p.Column("note", text), data)
	p.Load(table, udx.Append, Rows{{"1", "short", "\x01"}})

	table.Columns = []udx.Column{
		table.Columns[0], p.Column("note", udx.Type{Kind: udx.Text, Length: long}),
		p.Column("data", udx.Type{Kind: udx.Binary, Length: long}), p.Column("added", integer),
	}
	change := udx.Change{Table: udx.Table{Name: table.Name}, Add: table.Columns[3:]}
	if data.Type.Length > 0 {
		change.Lengthen = table.Columns[1:3]
	}
	note := strings.Repeat("n", long)
	p.Load(table, udx.Append, Rows{{"2", note, note, "3"}}, change)
	p.Expect([]string{"note", "added"}, p.Quoted(table)+" ORDER BY id", Rows{{"short", nil}, {note, "3"}})
	p.Expect([]string{"LENGTH(data)"}, p.Quoted(table)+" ORDER BY id", Rows{{"1"}, {fmt.Sprint(long)}})
}

func retypeColumn(p *Probe) {
	table := p.Table(p.Column("id", integer), p.Column("n", integer), p.Column("one", integer))
	p.Load(table, udx.Append, Rows{{"1", "7", "7"}})
	from := table.Columns[1].Type
	table.Columns = []udx.Column{
		table.Columns[0],
		p.Column("n", text),
		p.Column("one", udx.Type{Kind: udx.JSON, Length: 80}),
	}
	p.Load(
		table,
		udx.Append,
		Rows{{"2", "A7", "[8,9]"}},
		udx.Change{Table: udx.Table{Name: table.Name}, Retype: []udx.Retyping{
			{Column: table.Columns[1], From: from},
			{Column: table.Columns[2], From: from, Wrap: &udx.Wrapping{Add: 1, Bare: true}},
		}},
	)
	p.holdsRows(table, Rows{{"1", "7", "[7]"}, {"2", "A7", "[8,9]"}})
}

func moveColumn(p *Probe) {
	parent := p.notes()
	p.Load(parent, udx.Append, Rows{{"1", "only"}})
	id, note := p.Column(udx.RowID, udx.Type{Kind: udx.UUID}), parent.Columns[1]
	child := p.Table(id, p.Column(udx.ParentRowID, udx.Type{Kind: udx.UUID}), p.Column(udx.RowPosition, integer), note)
	changes := []udx.Change{
		{Table: udx.Table{Name: parent.Name}, Add: []udx.Column{id}, NumberRows: true},
		{
			Table:  child,
			Create: true,
			Move:   &udx.Move{From: parent.Name, Columns: []udx.MovedColumn{{From: note, To: note}}},
		},
	}
	p.begin(udx.Append, []udx.Table{parent}, changes, func(load udx.Load) error { return load.Commit(p.ctx) })
	joined := fmt.Sprintf("%s AS p JOIN %s AS c ON c.parent_row_id = p.row_id", p.Quoted(parent), p.Quoted(child))
	p.Expect([]string{"p.id", "c.note"}, joined, Rows{{"1", "only"}})
}

// rejecting remembers the first value of each row that is rejected.
type rejecting struct {
	*sqlload.HeldRows
	rejected Rows
}

func (r *rejecting) Reject(b *udx.Batch, row int, _ error) error {
	r.rejected = append(r.rejected, []any{string(b.Value(b.Row(row)[0]))})
	return nil
}

func findRefused(p *Probe) {
	table, fresh := p.notes("id"), Rows{{"1", "new"}, {"2", "new"}, {"3", "new"}}
	p.Load(table, udx.Append, Rows{{"2", "old"}})
	p.Refused("a duplicate key", func() { p.Load(table, udx.Append, fresh) })
	p.Do(func(ctx context.Context) error {
		load, err := p.connection.Begin(
			ctx,
			udx.LoadOptions{Job: "check", Table: table.Name, Mode: udx.Append, Log: p.opts.Log},
		)
		if err != nil {
			return err
		}
		defer load.Close()
		rows := &rejecting{HeldRows: Hold(table.Columns, fresh)}
		if err := load.(udx.Trier).Try(ctx, table, rows); err != nil {
			return err
		}
		return compare(rows.rejected, Rows{{"2"}})
	})
	p.holdsRows(table, Rows{{"2", "old"}})
}

func useLedger(p *Probe) {
	table := p.notes()
	p.Load(table, udx.Append, nil)
	const awkward = "a|'\\\n\x00\xff"
	for _, change := range []udx.LedgerChange{
		{Scope: "check", Put: map[string]string{awkward: "old", "gone": ""}},
		{Scope: "check", Put: map[string]string{awkward: awkward}, Delete: []string{"gone"}},
	} {
		p.Do(func(ctx context.Context) error { return p.remember(ctx, table, change) })
	}
	p.begin(udx.Append, []udx.Table{table}, nil, func(load udx.Load) error {
		for _, keys := range [][]string{nil, {awkward, "gone"}} {
			got, err := load.(udx.LedgerStore).ReadLedger(p.ctx, "check", keys)
			if err != nil {
				return err
			}
			if !maps.Equal(got, map[string]string{awkward: awkward}) {
				return fmt.Errorf("the entries came back as %q", got)
			}
		}
		return nil
	})
}

// remember writes the ledger as a load does, with a write of the lineage that is taken back.
func (p *Probe) remember(ctx context.Context, table udx.Table, change udx.LedgerChange) error {
	load, err := p.connection.Begin(
		ctx,
		udx.LoadOptions{Job: "check", Table: table.Name, Mode: udx.Append, Log: p.opts.Log},
	)
	if err != nil {
		return err
	}
	defer load.Close()
	store, undone := load.(udx.LedgerStore), errors.New("taken back")
	for _, step := range []func() error{
		func() error { return store.CreateLedger(ctx) },
		func() error { return load.Apply(ctx, nil) },
		func() error { return store.LockLedger(ctx) },
		func() error { return store.WriteLedger(ctx, change) },
		func() error {
			return load.(udx.LineageStore).WriteLineage(ctx, table.Name, func(udx.Lineage) error { return undone })
		},
	} {
		if err := step(); err != nil && !errors.Is(err, undone) {
			return err
		}
	}
	return load.Commit(ctx)
}
