package sqlload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"
	"unicode"

	"github.com/rowchute/rowchute/udx"
)

// Load implements udx.Load, and the interfaces that a database adds to it. Its transaction starts
// with Apply, so nothing is held while the engine reads its input.
type Load struct {
	conn   Conn
	flavor *Flavor
	mode   udx.Mode
	main   string // the job's table
	log    *slog.Logger
	// tables holds each table that was asked for, by all its names; nil if absent.
	tables map[string]*Table
	// stages names the temporary table of each table that is to be merged.
	stages map[string]string
	// ledger is the ledger's name, once it has been looked for, and usable is set once it
	// has been found. Absent holds what it was seen to lack while locked, which need not
	// be deleted before it is put.
	ledger string
	usable bool
	absent map[entry]bool
}

// New starts a load, which owns conn.
func New(conn Conn, flavor *Flavor, opts udx.LoadOptions) *Load {
	return &Load{conn: conn, flavor: flavor, mode: opts.Mode, main: opts.Table, log: opts.Log, tables: map[string]*Table{}, stages: map[string]string{}}
}

// Table implements udx.Load.
func (l *Load) Table(ctx context.Context, name string) (*udx.Table, error) {
	d := l.flavor.Dialect
	schema, table := d.Split(name)
	if most := d.Limits().NameBytes; most > 0 && max(len(schema), len(table)) > most {
		return nil, udx.Usagef("the table name %q is longer than the %d bytes that %s keeps; choose another with --table", name, most, d.Name)
	}
	if name == "" || strings.ContainsFunc(name, unicode.IsControl) {
		return nil, udx.Usagef("%q cannot be a table's name; choose another with --table", name)
	}
	t, err := l.describe(ctx, name)
	if t == nil {
		return nil, err
	}
	plain := t.Plain()
	return &plain, nil
}

// Described returns a table as Table last found it, or nil.
func (l *Load) Described(name string) *Table { return l.tables[name] }

func (l *Load) describe(ctx context.Context, name string) (*Table, error) {
	t, err := l.conn.Describe(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", name, err)
	}
	if l.tables[name] = t; t != nil {
		l.tables[t.Name] = t
	}
	return t, nil
}

// Copy implements udx.Load.
func (l *Load) Copy(ctx context.Context, table udx.Table, mode udx.Mode, rows udx.Rows) (int64, error) {
	whole := l.tables[table.Name]
	if whole == nil {
		return 0, fmt.Errorf("table %s does not exist", table.Name)
	}
	into, err := l.choose(whole, table)
	if err != nil {
		return 0, err
	}
	if mode == udx.Merge {
		return l.merge(ctx, whole, into, rows)
	}
	if mode == udx.Replace {
		if err := l.deleteRows(ctx, whole.Name); err != nil {
			return 0, err
		}
	}
	return l.conn.Copy(ctx, into, rows)
}

// TakeTurn waits for the loads that lock a table, and holds them up until this one
// ends. Unless alone is set, others that only add rows go on.
func (l *Load) TakeTurn(ctx context.Context, name string, alone bool) (err error) {
	spell := l.flavor.Share
	if alone {
		spell = l.flavor.Lock
	}
	table, asked := l.tables[name]
	if !asked && spell != nil {
		table, err = l.describe(ctx, name)
	}
	if table == nil || spell == nil {
		return err
	}
	if err := l.exec(ctx, spell(table.Name)); err != nil {
		return fmt.Errorf("cannot lock %s: %w", table.Name, err)
	}
	return nil
}

// deleteRows is no TRUNCATE, which would commit in Vertica, and in PostgreSQL
// show older snapshots an empty table.
func (l *Load) deleteRows(ctx context.Context, table string) error {
	if err := l.exec(ctx, l.lock(table), "DELETE FROM "+l.flavor.Dialect.QuoteTable(table)); err != nil {
		return fmt.Errorf("cannot delete the old rows of %s: %w", table, err)
	}
	return nil
}

// undoable runs steps whose failure need not end the transaction.
func (l *Load) undoable(ctx context.Context, steps func() error) error {
	if l.flavor.ddlCommits() { // and an error undoes only its own statement
		return steps()
	}
	if err := l.exec(ctx, "SAVEPOINT step"); err != nil {
		return err
	}
	failure := steps()
	if failure != nil && l.exec(ctx, "ROLLBACK TO step") != nil {
		return failure
	}
	return cmp.Or(l.exec(ctx, "RELEASE step"), failure)
}

// choose returns the part of a table that a load names.
func (l *Load) choose(whole *Table, loaded udx.Table) (Table, error) {
	part := Table{Name: whole.Name, Key: loaded.Key, Partial: loaded.Partial}
	for _, c := range loaded.Columns {
		found := whole.Column(c.Name)
		if found == nil {
			return part, fmt.Errorf("table %s has no column %s", whole.Name, c.Name)
		}
		if found.Lossy {
			return part, fmt.Errorf("column %s of table %s is of type %s, which would round values; change its type, or leave it out with --columns", c.Name, whole.Name, found.Declared)
		}
		c.Name = found.Name
		part.Columns = append(part.Columns, Column{Column: c, Declared: found.Declared})
	}
	return part, nil
}

// commitGrace is how long an interrupted load still waits to hear of its COMMIT.
const commitGrace = 5 * time.Second

// Commit implements udx.Load.
func (l *Load) Commit(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	patient, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(commitGrace, func() { cancel(errors.New("interrupted")) })
	})()
	err := l.exec(patient, "COMMIT")
	if err != nil && !l.conn.Answered(err) {
		return fmt.Errorf("%w (%w); look at the table before you run this again", udx.ErrCommitUnknown, err)
	}
	return err
}

// Close implements udx.Load.
func (l *Load) Close() error { return l.conn.Close() }

func (l *Load) lock(table string) string {
	if l.flavor.Lock == nil {
		return ""
	}
	return l.flavor.Lock(table)
}

// exec runs the statements that are not empty.
func (l *Load) exec(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if sql == "" {
			continue
		}
		l.log.DebugContext(ctx, "running SQL", "statement", sql)
		if _, err := l.conn.Query(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}
