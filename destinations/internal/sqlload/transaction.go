package sqlload

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/rowchute/rowchute/udx"
)

// transaction is a load's view of its Conn, which lets no statement follow an error.
//
// Vertica and SQLite answer some errors by rolling the whole transaction back, and then
// run what follows in a new one. A COMMIT there would succeed, with the rows gone. So
// once anything is written, only a return to a savepoint proves that it is still there.
type transaction struct {
	Conn
	log   *slog.Logger
	label string
	// writing is set while there is something to lose, and failure once it may be lost.
	writing bool
	failure error
	// committed is set if the last statement was a COMMIT that succeeded, troubled if any
	// statement has failed, and closed once the load is.
	committed, troubled, closed bool
}

func (t *transaction) usable() error {
	if t.failure == nil {
		return nil
	}
	//nolint:errorlint // whatever kind the first error was, this one must not be excused
	return fmt.Errorf("nothing was stored, because the transaction ended at an earlier error: %v", t.failure)
}

// watch runs a statement, unless an earlier one has failed.
func (t *transaction) watch(statement func() error) error {
	if err := t.usable(); err != nil {
		return err
	}
	err := statement()
	t.committed, t.troubled = false, t.troubled || err != nil
	if t.writing {
		t.failure = err
	}
	return err
}

func (t *transaction) Query(ctx context.Context, sql string) (rows [][]string, err error) {
	err = t.watch(func() error {
		rows, err = t.Conn.Query(ctx, sql)
		return err
	})
	return rows, err
}

func (t *transaction) Describe(ctx context.Context, name string) (table *Table, err error) {
	err = t.watch(func() error {
		table, err = t.Conn.Describe(ctx, name)
		return err
	})
	return table, err
}

func (t *transaction) Copy(ctx context.Context, into Table, rows udx.Rows) (accepted int64, err error) {
	t.writing, into.Label = true, t.label
	err = t.watch(func() error {
		accepted, err = t.Conn.Copy(ctx, into, rows)
		return err
	})
	return accepted, err
}

// write runs a statement that changes or locks something.
func (t *transaction) write(ctx context.Context, sql string) error {
	t.log.DebugContext(ctx, "running SQL", "statement", sql)
	t.writing = true
	_, err := t.Query(ctx, sql)
	return err
}

// undoTo returns to a savepoint, and reports whether the transaction can go on from there.
func (t *transaction) undoTo(ctx context.Context, savepoint string) bool {
	_, err := t.Conn.Query(ctx, "ROLLBACK TO SAVEPOINT "+savepoint)
	if err == nil {
		t.failure = nil
	} else if t.failure == nil {
		t.failure = err
	}
	return err == nil
}

func (t *transaction) commit(ctx context.Context) error {
	err := t.write(ctx, "COMMIT")
	if err == nil {
		t.writing, t.committed = false, true
	}
	return err
}

// Rollback gives up all that was written, on purpose, so that the session can start afresh.
func (t *transaction) Rollback(ctx context.Context) error {
	err := t.Conn.Rollback(ctx)
	if err == nil {
		t.writing, t.failure = false, nil
	}
	return err
}
