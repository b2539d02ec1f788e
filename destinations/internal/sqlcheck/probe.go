package sqlcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// Probe is what a case works with. After its first failure its methods do nothing, so a case
// reads as a list of steps.
type Probe struct {
	*check
	ctx        context.Context
	connection *sqlload.Connection
	err        error
	skipped    string
}

// Rows have a string for each value and nil for each NULL.
type Rows = [][]any

var (
	integer = udx.Type{Kind: udx.Integer}
	text    = udx.Type{Kind: udx.Text, Length: 80}
)

// Do runs a step, unless one has failed.
func (p *Probe) Do(step func(context.Context) error) {
	if p.err == nil && p.skipped == "" {
		p.err = step(p.ctx)
	}
}

// Skip ends the case, for a reason that is no fault.
func (p *Probe) Skip(why string) { p.skipped = why }

// Reader returns the session that reads back what the loads commit.
func (p *Probe) Reader() sqlload.Conn { return p.reader }

// Using has the rest of a case's loads made by a destination with other settings.
func (p *Probe) Using(d udx.Connector, rest func()) {
	p.Do(func(ctx context.Context) error {
		connection, err := d.Connect(ctx)
		if err != nil {
			return err
		}
		p.connection = connection.(*sqlload.Connection)
		rest()
		return cmp.Or(p.err, connection.Close())
	})
}

// Column returns a new column for values of a type.
func (p *Probe) Column(name string, t udx.Type) udx.Column {
	return udx.Column{Name: name, Type: p.Dialect.Store(t)}
}

// Table names a scratch table, which the first load into it creates.
func (p *Probe) Table(columns ...udx.Column) udx.Table { return p.tableEnding("", columns...) }

func (p *Probe) tableEnding(ending string, columns ...udx.Column) udx.Table {
	name := p.Dialect.Join(p.schema, fmt.Sprint(p.prefix, len(p.scratch), ending))
	p.scratch = append(p.scratch, name)
	return udx.Table{Name: name, Columns: columns}
}

// notes is a scratch table with the columns id and note.
func (p *Probe) notes(key ...string) udx.Table {
	table := p.Table(p.Column("id", integer), p.Column("note", text))
	table.Key = key
	return table
}

// begin runs steps in a load that has made its changes, and created those of the tables that are absent.
func (p *Probe) begin(mode udx.Mode, tables []udx.Table, changes []udx.Change, steps func(udx.Load) error) {
	p.Do(func(ctx context.Context) error {
		load, err := p.connection.Begin(
			ctx,
			udx.LoadOptions{Job: "check", Table: tables[0].Name, Mode: mode, Log: p.opts.Log},
		)
		if err != nil {
			return err
		}
		defer load.Close()
		for _, table := range tables {
			existing, err := load.Table(ctx, table.Name)
			if err != nil {
				return err
			}
			if existing == nil {
				changes = append(changes, udx.Change{Table: table, Create: true})
			}
		}
		if slices.ContainsFunc(changes, func(c udx.Change) bool { return len(c.Retype) > 0 || c.Move != nil }) {
			if err := load.(udx.LedgerStore).CreateLedger(ctx); err != nil { // which records such changes
				return err
			}
		}
		if mode == udx.Merge {
			load.(udx.Merger).ExpectMerge(tables[0])
		}
		if err := load.Apply(ctx, changes); err != nil {
			return err
		}
		return steps(load)
	})
}

func (p *Probe) copy(load udx.Load, table udx.Table, mode udx.Mode, rows *sqlload.HeldRows) error {
	accepted, err := load.Copy(p.ctx, table, mode, rows)
	if err == nil && accepted != rows.Count {
		return fmt.Errorf("%d of %d rows were accepted", accepted, rows.Count)
	}
	return err
}

// Hold returns values as the rows of some columns.
func Hold(columns []udx.Column, values Rows) *sqlload.HeldRows {
	rows := &sqlload.HeldRows{Columns: columns}
	for _, row := range values {
		rows.Add(row...)
	}
	return rows
}

// Load makes the changes, stores rows and commits.
func (p *Probe) Load(table udx.Table, mode udx.Mode, values Rows, changes ...udx.Change) {
	p.LoadHeld(table, mode, Hold(table.Columns, values), changes...)
}

// LoadHeld is Load for rows whose columns need not be the table's.
func (p *Probe) LoadHeld(table udx.Table, mode udx.Mode, rows *sqlload.HeldRows, changes ...udx.Change) {
	p.begin(mode, []udx.Table{table}, changes, func(load udx.Load) error {
		if err := p.copy(load, table, mode, rows); err != nil {
			return fmt.Errorf("%s: %w", mode, err)
		}
		return load.Commit(p.ctx)
	})
}

// Refused runs steps that must fail because of a row.
func (p *Probe) Refused(what string, steps func()) {
	p.Do(func(context.Context) error {
		steps()
		switch {
		case p.err == nil:
			return fmt.Errorf("%s was accepted", what)
		case errors.Is(p.err, udx.ErrRowRefused):
			return nil
		}
		return p.err
	})
}

// Exec runs a statement in the reader's session.
func (p *Probe) Exec(sql string) {
	p.Do(func(ctx context.Context) error {
		_, err := p.reader.Query(ctx, sql)
		return err
	})
}

// Quoted spells a table's name in SQL.
func (p *Probe) Quoted(table udx.Table) string { return p.Dialect.QuoteTable(table.Name) }

// Expect checks the values of some expressions, in the rows that follow FROM.
func (p *Probe) Expect(expressions []string, from string, want Rows) {
	p.Do(func(ctx context.Context) error {
		got, err := p.read(ctx, expressions, from)
		if err != nil {
			return err
		}
		return compare(got, want)
	})
}

func (p *Probe) read(ctx context.Context, expressions []string, from string) (Rows, error) {
	var selected []string
	for _, e := range expressions { // a Conn does not tell NULL from an empty string
		selected = append(selected, e, "CASE WHEN ("+e+") IS NULL THEN 1 ELSE 0 END")
	}
	texts, err := p.reader.Query(ctx, "SELECT "+strings.Join(selected, ", ")+" FROM "+from)
	rows := make(Rows, len(texts))
	for i, row := range texts {
		rows[i] = make([]any, len(expressions))
		for column := range expressions {
			if row[2*column+1] == "0" {
				rows[i][column] = row[2*column]
			}
		}
	}
	return rows, err
}

func compare(got, want Rows) error {
	if len(got) != len(want) {
		return fmt.Errorf("%d rows came back, and not %d", len(got), len(want))
	}
	for i := range got {
		if !reflect.DeepEqual(got[i], want[i]) {
			return fmt.Errorf("the row %s came back as %s", show(want[i]), show(got[i]))
		}
	}
	return nil
}

func show(row []any) string {
	values := make([]string, len(row))
	for i, v := range row {
		values[i] = "NULL"
		if v != nil {
			values[i] = fmt.Sprintf("%.60q", v)
		}
	}
	return "(" + strings.Join(values, ", ") + ")"
}

// holdsRows checks all of a table's columns, in the order of its first.
func (p *Probe) holdsRows(table udx.Table, want Rows) {
	var columns []string
	for _, c := range table.Columns {
		columns = append(columns, sqldialect.Quote(c.Name))
	}
	p.Expect(columns, p.Quoted(table)+" ORDER BY "+columns[0], want)
}
