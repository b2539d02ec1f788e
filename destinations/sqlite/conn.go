package sqlite

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"modernc.org/libc"
	_ "modernc.org/sqlite" // sets the library up
	lib "modernc.org/sqlite/lib"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
)

// conn implements sqlload.Conn. It calls SQLite's C interface, because
// database/sql would allocate and copy for every value.
type conn struct {
	path     string
	patience time.Duration
	log      *slog.Logger
	tls      *libc.TLS
	db       uintptr
	// made is set if opening the file created it.
	made bool
}

var _ sqlload.Conn = (*conn)(nil)

// dbError is a failure that SQLite reported.
type dbError struct {
	code    int32
	message string
}

func (e *dbError) Error() string { return e.message }

// busyStep is how long SQLite waits for a lock before the context is looked at.
const busyStep = 100 * time.Millisecond

func (c *conn) open() error {
	if c.tls != nil {
		return nil
	}
	path, err := libc.CString(c.path)
	if err != nil {
		return err
	}
	_, missing := os.Lstat(c.path)
	c.tls, c.made = libc.NewTLS(), missing != nil
	defer libc.Xfree(c.tls, path)
	var code int32
	c.db, code = c.result(func(db uintptr) int32 {
		return lib.Xsqlite3_open_v2(c.tls, path, db, lib.SQLITE_OPEN_READWRITE|lib.SQLITE_OPEN_CREATE|lib.SQLITE_OPEN_NOMUTEX, 0)
	})
	if err := c.check(code); err != nil {
		c.close()
		return fmt.Errorf("%w; name a file in a folder that you may write to", err)
	}
	return c.check(lib.Xsqlite3_busy_timeout(c.tls, c.db, int32(busyStep.Milliseconds())))
}

// result calls a function that returns a pointer through its argument.
func (c *conn) result(call func(out uintptr) int32) (pointer uintptr, code int32) {
	const size = 8
	out := c.tls.Alloc(size)
	defer c.tls.Free(size)
	code = call(out)
	return uintptr(binary.NativeEndian.Uint64(libc.GoBytes(out, size))), code
}

func (c *conn) check(code int32) error {
	if code == lib.SQLITE_OK || code == lib.SQLITE_DONE {
		return nil
	}
	err := &dbError{code, c.path + ": " + libc.GoString(lib.Xsqlite3_errmsg(c.tls, c.db))}
	detail := lib.Xsqlite3_extended_errcode(c.tls, c.db)
	switch {
	case detail == lib.SQLITE_CONSTRAINT_PRIMARYKEY, detail == lib.SQLITE_CONSTRAINT_UNIQUE:
		refusal := c.refusal(sqlload.Explain(err, sqlload.UniqueViolation))
		refusal.Duplicate = true
		return refusal
	case code == lib.SQLITE_CONSTRAINT, code == lib.SQLITE_MISMATCH, code == lib.SQLITE_TOOBIG:
		refusal := c.refusal(err)
		refusal.Null = detail == lib.SQLITE_CONSTRAINT_NOTNULL
		return refusal
	}
	return err
}

// checkStep is check for a statement that has compiled and is running. Its plain errors come
// from values, such as text that is no JSON in an index on json_extract.
func (c *conn) checkStep(code int32) error {
	err := c.check(code)
	if code == lib.SQLITE_ERROR {
		return c.refusal(err)
	}
	return err
}

func (c *conn) refusal(err error) *sqlload.Refusal {
	return &sqlload.Refusal{Err: err, Reason: "SQLite refuses the row: " + libc.GoString(lib.Xsqlite3_errmsg(c.tls, c.db))}
}

// prepare returns a statement, which the caller must finalize.
func (c *conn) prepare(sql string) (uintptr, error) {
	text, err := libc.CString(sql)
	if err != nil {
		return 0, err
	}
	defer libc.Xfree(c.tls, text)
	statement, code := c.result(func(out uintptr) int32 { return lib.Xsqlite3_prepare_v2(c.tls, c.db, text, -1, out, 0) })
	return statement, c.check(code)
}

// interruptOn stops the running statement if the context ends before release is called.
func (c *conn) interruptOn(ctx context.Context) (release func()) {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		tls := libc.NewTLS()
		defer tls.Close()
		lib.Xsqlite3_interrupt(tls, c.db)
	})
	return func() {
		if !stop() {
			<-interrupted // it must not outlive the database
		}
	}
}

func (c *conn) Query(ctx context.Context, sql string) ([][]string, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for start, told := time.Now(), false; ; {
		rows, err := c.attempt(ctx, sql)
		var failure *dbError
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case !errors.As(err, &failure) || failure.code != lib.SQLITE_BUSY:
			return rows, err
		case time.Since(start) >= c.patience:
			return nil, fmt.Errorf("%w; close the program that is using it, or raise --busy-timeout", err)
		case !told && time.Since(start) > time.Second:
			told = true
			c.log.InfoContext(ctx, "waiting for another program to finish with the database", "file", c.path)
		}
	}
}

// attempt runs a statement, on the file that has the path now. Another load may
// have made the file, failed and removed it, until this one holds the lock.
func (c *conn) attempt(ctx context.Context, sql string) ([][]string, error) {
	if c.tls != nil && lib.Xsqlite3_get_autocommit(c.tls, c.db) != 0 && c.moved() {
		c.close()
	}
	if err := c.open(); err != nil {
		return nil, err
	}
	release := c.interruptOn(ctx)
	rows, err := c.runDurably(sql)
	release()
	if sql == beginSQL && c.moved() {
		c.close()
		return c.attempt(ctx, sql)
	}
	return rows, err
}

// runDurably sees that a transaction's commit outlasts a loss of power. By default SQLite does
// not sync the folder once it has deleted its journal, which may then come back and undo the commit.
func (c *conn) runDurably(sql string) ([][]string, error) {
	if sql == beginSQL {
		for _, setting := range []string{"PRAGMA main.synchronous = EXTRA", "PRAGMA fullfsync = ON"} {
			if _, err := c.run(setting); err != nil {
				return nil, err
			}
		}
	}
	return c.run(sql)
}

func (c *conn) moved() bool {
	moved, code := c.result(func(out uintptr) int32 {
		return lib.Xsqlite3_file_control(c.tls, c.db, 0, lib.SQLITE_FCNTL_HAS_MOVED, out)
	})
	return code == lib.SQLITE_OK && uint32(moved) != 0
}

func (c *conn) run(sql string) (rows [][]string, err error) {
	statement, err := c.prepare(sql)
	if err != nil {
		return nil, err
	}
	defer lib.Xsqlite3_finalize(c.tls, statement)
	for {
		if code := lib.Xsqlite3_step(c.tls, statement); code != lib.SQLITE_ROW {
			return rows, c.checkStep(code)
		}
		row := make([]string, lib.Xsqlite3_column_count(c.tls, statement))
		for i := range row {
			text := lib.Xsqlite3_column_text(c.tls, statement, int32(i))
			row[i] = string(libc.GoBytes(text, int(lib.Xsqlite3_column_bytes(c.tls, statement, int32(i)))))
		}
		rows = append(rows, row)
	}
}

// Answered is always true, with no network in between.
func (c *conn) Answered(error) bool { return true }

func (c *conn) Rollback(context.Context) error {
	if c.tls != nil && lib.Xsqlite3_get_autocommit(c.tls, c.db) == 0 {
		if _, err := c.run("ROLLBACK"); err != nil {
			return err
		}
	}
	if c.made && c.empty() { // no load has succeeded yet, so no file is left
		return c.Close()
	}
	return nil
}

func (c *conn) empty() bool {
	info, err := os.Stat(c.path)
	return err == nil && info.Size() == 0
}

func (c *conn) Close() error {
	if c.tls == nil {
		return nil
	}
	if c.made {
		c.removeIfEmpty()
	}
	c.close()
	return nil
}

// removeIfEmpty removes the file under a lock, so that no one is writing to it.
func (c *conn) removeIfEmpty() {
	_, _ = c.run("ROLLBACK") // which fails if there is no transaction
	if !c.empty() {
		return
	}
	// A journal's name may be another file's by the time that it is deleted.
	for _, sql := range []string{"PRAGMA journal_mode = MEMORY", beginSQL} {
		if _, err := c.run(sql); err != nil {
			return
		}
	}
	if c.empty() && !c.moved() {
		os.Remove(c.path)
	}
}

// close cannot fail, since no statement is left open.
func (c *conn) close() {
	lib.Xsqlite3_close(c.tls, c.db)
	c.tls.Close()
	c.tls = nil
}
