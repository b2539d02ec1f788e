package sqlload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rowchute/rowchute/udx"
)

// Load is one transaction on a [Connection]. The transaction starts with Apply, so
// nothing is held while the engine reads its input.
type Load struct {
	connection *Connection
	// alone is set if the connection was made for this load, and ends with it.
	alone  bool
	conn   *transaction
	flavor *Flavor
	mode   udx.Mode
	main   string // the job's table
	log    *slog.Logger

	// tables holds each table that was asked for, by all its names; nil if absent.
	// Before has them as they were when first asked for, and so before any DDL.
	tables, before map[string]*Table
	// filled has the columns that got rows, by table.
	filled map[string]Table
	// unindexed has the tables that this load has created, until indexLink has seen to them.
	unindexed map[string]bool

	// stages has the stage of each table that has one, and merges each merge that
	// has been copied and not yet finished.
	stages map[string]*stage
	merges map[string]*merge
	// expected has the tables that the engine has said it will merge.
	expected []udx.Table

	// ledger is the ledger's name, once it has been looked for, and usable is set once it
	// has been found. Absent holds what it was seen to lack while locked, which need not
	// be deleted before it is put.
	ledger string
	usable bool
	absent map[entry]bool

	// revision is the one that the load was planned under. It is nil until it has been
	// asked for, and if it cannot be read.
	revision      *revision
	revisionAsked bool
	// lineage is what WriteLineage has written so far.
	lineage []udx.LedgerChange
}

var (
	_ udx.Merger      = (*Load)(nil)
	_ udx.LedgerStore = (*Load)(nil)
)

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
	if err := l.noteRevision(ctx); err != nil {
		return nil, err
	}
	l.connection.family[strings.ToLower(table)] = true
	// The engine compares the answer with what it has just read from the ledger. Another load
	// may have made the table since this one began, or dropped it while this one waited for a lock.
	find := l.lookUp
	if known, _ := l.connection.catalog.known(name); known == nil || l.conn.writing {
		find = l.describe
	}
	t, err := find(ctx, name)
	if t == nil {
		return nil, err
	}
	if l.flavor.Admit != nil {
		if err := l.flavor.Admit(t); err != nil {
			return nil, err
		}
	}
	plain := t.Plain()
	return &plain, nil
}

// lookUp returns a table as it was when the load began, or nil.
func (l *Load) lookUp(ctx context.Context, name string) (*Table, error) {
	if t, known := l.connection.catalog.known(name); known {
		l.note(name, t)
		return t, nil
	}
	return l.describe(ctx, name)
}

// describe returns a table as it is now, or nil.
func (l *Load) describe(ctx context.Context, name string) (*Table, error) {
	t, err := l.connection.catalog.describe(ctx, l.conn, name)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", name, err)
	}
	l.note(name, t)
	return t, nil
}

func (l *Load) note(name string, t *Table) {
	first, asked := l.before[name]
	if !asked {
		first = t
	}
	l.tables[name], l.before[name] = t, first
	if t != nil {
		l.tables[t.Name], l.before[t.Name] = t, first
	}
}

// TakeTurn waits for the loads that lock a table, and holds them up until this one
// ends. Unless alone is set, others that only add rows go on.
func (l *Load) TakeTurn(ctx context.Context, name string, alone bool) (err error) {
	spell := l.flavor.Share
	if alone || l.mode == udx.Merge { // two merges that first shared the table would wait for each other
		spell = l.flavor.Lock
	}
	table, asked := l.tables[name]
	if !asked && spell != nil {
		table, err = l.lookUp(ctx, name)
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

// undoable runs steps whose failure need not end the transaction. If it has ended
// it all the same, every later statement fails.
func (l *Load) undoable(ctx context.Context, steps func() error) error {
	if err := l.exec(ctx, "SAVEPOINT step"); err != nil {
		return err
	}
	failure := steps()
	if failure != nil && !l.conn.undoTo(ctx, "step") {
		return failure
	}
	return cmp.Or(l.exec(ctx, "RELEASE SAVEPOINT step"), failure)
}

// commitGrace is how long an interrupted load still waits to hear of its COMMIT.
const commitGrace = 5 * time.Second

// Commit implements udx.Load.
func (l *Load) Commit(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := l.finish(ctx); err != nil {
		return err
	}
	patient, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(commitGrace, func() { cancel(errors.New("interrupted")) })
	})()
	err := l.conn.commit(patient)
	if err != nil && !l.conn.Answered(err) {
		return fmt.Errorf("%w (%w); look at the table before you run this again", udx.ErrCommitUnknown, err)
	}
	return blameRow(err) // a deferred constraint speaks up only now
}

// finish does what is left before the commit, and says if there must be none.
func (l *Load) finish(ctx context.Context) error {
	if err := l.conn.usable(); err != nil {
		return err
	}
	for _, m := range l.merges {
		if len(m.children) > 0 {
			return fmt.Errorf("the merge into %s was not finished, so its children would be lost", m.whole.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.unindexed)) {
		if err := l.indexLink(ctx, name); err != nil {
			return err
		}
	}
	if l.flavor.ddlCommits() { // no lock is proof there, and the server parses the rows itself
		return l.checkRevision(ctx)
	}
	return l.checkFilled(ctx, l.tables)
}

// Close implements udx.Load.
func (l *Load) Close() error {
	if l.alone {
		return l.connection.Close()
	}
	return l.connection.release(l.conn)
}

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
		if err := l.conn.write(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}
