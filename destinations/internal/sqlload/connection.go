package sqlload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"github.com/rowchute/rowchute/udx"
)

// Connection runs one load after another in one session.
type Connection struct {
	// Login starts a session.
	Login func(context.Context, udx.LoadOptions) (Conn, error)
	// LedgerName is [LedgerName], but for a check, which has a ledger of its own.
	LedgerName string

	flavor *Flavor
	// conn is nil before the first load, and once the session has ended.
	conn Conn

	catalog catalog
	// revision is the number of the last one that a load has seen.
	revision int
	// family has the name of each table that the job has asked for, in lower case and
	// with no schema.
	family map[string]bool
	// temporary has the DDL of the session's temporary tables, where they are kept for
	// the next load. MayLock marks the ledgers that the session is known to be able to lock.
	temporary map[string]string
	mayLock   map[string]bool
}

var _ udx.Connection = (*Connection)(nil)

// NewConnection returns a connection that logs in when its first load begins.
func NewConnection(flavor *Flavor, login func(context.Context, udx.LoadOptions) (Conn, error)) *Connection {
	return &Connection{Login: login, LedgerName: LedgerName, flavor: flavor, family: map[string]bool{}}
}

// BeginAlone is a destination's own Begin: it starts a load that has a connection to itself.
func BeginAlone(ctx context.Context, d udx.Connector, opts udx.LoadOptions) (udx.Load, error) {
	connection, err := d.Connect(ctx)
	if err != nil {
		return nil, err
	}
	load, err := connection.Begin(ctx, opts)
	if err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	load.(*Load).alone = true
	return load, nil
}

// Begin implements udx.Connection.
func (c *Connection) Begin(ctx context.Context, opts udx.LoadOptions) (udx.Load, error) {
	if c.flavor.Dialect.Limits().Schemaless && opts.Mode == udx.Merge {
		return nil, udx.Usagef("a flex table has no key to merge on; leave out --flex, or use --mode append or replace")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if c.conn != nil {
		if err := c.catalog.forgetChanged(ctx, c.conn, c.catalog.names()); err != nil {
			opts.Log.DebugContext(ctx, "logging in again", "cause", err)
			_ = c.Close() // the session is broken already
		}
	}
	if c.conn == nil {
		conn, err := c.Login(ctx, opts)
		if err != nil {
			return nil, err
		}
		c.conn, c.catalog, c.temporary, c.mayLock = conn, catalog{}, map[string]string{}, map[string]bool{}
	}
	return c.newLoad(opts), nil
}

func (c *Connection) newLoad(opts udx.LoadOptions) *Load {
	return &Load{
		connection: c, conn: &transaction{Conn: c.conn, log: opts.Log, label: label(opts)}, flavor: c.flavor,
		mode: opts.Mode, main: opts.Table, log: opts.Log,
		tables: map[string]*Table{}, before: map[string]*Table{}, filled: map[string]Table{}, unindexed: map[string]bool{},
		stages: map[string]*stage{}, merges: map[string]*merge{},
	}
}

// label names a load for a server's monitoring: rowchute, the job, and an id that sorts by time.
func label(opts udx.LoadOptions) string {
	job := strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, cmp.Or(opts.Job, opts.Table))
	id := uuid.Must(uuid.NewV7()) // the system's random numbers never fail
	return fmt.Sprintf("rowchute_%.80s_%x", job, id[:])
}

// rollbackGrace is how long a load that is given up waits to hear of its ROLLBACK.
// After that the session is ended, which rolls back as well.
const rollbackGrace = 2 * time.Second

// release readies the session for the next load.
func (c *Connection) release(t *transaction) error {
	if t.closed || t.Conn != c.conn {
		return nil
	}
	t.closed = true
	if t.troubled { // the cause may be something that no stamp shows
		clear(c.catalog)
		clear(c.mayLock)
	}
	if t.committed {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), rollbackGrace)
	defer cancel()
	if c.conn.Rollback(ctx) != nil {
		return c.Close()
	}
	return nil
}

// Close implements udx.Connection.
func (c *Connection) Close() error {
	conn := c.conn
	if conn == nil {
		return nil
	}
	c.conn = nil
	return conn.Close()
}
