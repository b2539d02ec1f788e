package sqlload

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

const (
	// LedgerName is the table in each schema that holds what loads remember.
	LedgerName = "rowchute_ledger"
	// The ledger's format is the content of the row whose id is zero.
	// Every later format must keep that row where this one looks for it.
	ledgerFormat = "1"
	formatID     = "00000000-0000-0000-0000-000000000000"
	// ledgerBytes bounds a scope, a key or a value, where a database needs a bound.
	ledgerBytes = 1 << 20
	// idsPerStatement keeps IN lists within every database's limits.
	idsPerStatement = 1000
)

type entry struct{ scope, key string }

// ledgerTable is keyed on hashes, because no index takes a key of any length.
// Its text is quoted as in Go, since a file's name may be any bytes.
func ledgerTable() udx.Table {
	id, text := udx.Type{Kind: udx.UUID}, udx.Type{Kind: udx.Text, Length: ledgerBytes}
	return udx.Table{Name: LedgerName, Key: []string{"id"}, Columns: []udx.Column{
		{Name: "id", Type: id},
		{Name: "scope_id", Type: id},
		{Name: "scope", Type: text},
		{Name: "entry", Type: text},
		{Name: "content", Type: text},
		{Name: "written_utc", Type: udx.Type{Kind: udx.Timestamp, Scale: 6}},
	}}
}

func ledgerID(text string) string {
	sum := sha256.Sum256([]byte(text))
	return uuid.UUID(sum[:16]).String()
}

// entryIDs returns the ids of keys in a scope.
func entryIDs(scope string, keys []string) []string {
	scopeID, ids := ledgerID(scope), make([]string, len(keys))
	for i, key := range keys {
		ids[i] = ledgerID(scopeID + key)
	}
	return ids
}

// placeLedger names the ledger in the schema of the job's table, which may be the only
// one that the user can write to. A search path could find another ledger, by user or by day.
func (l *Load) placeLedger(ctx context.Context) (err error) {
	if l.ledger != "" {
		return nil
	}
	schema, _ := l.flavor.Dialect.Split(l.main)
	if l.flavor.Dialect.HasSchemas() {
		table, asked := l.tables[l.main]
		if !asked && l.main != "" {
			table, err = l.lookUp(ctx, l.main)
		}
		if table != nil {
			schema = table.Schema
		} else if err == nil && schema == "" {
			var rows [][]string
			if rows, err = l.conn.Query(ctx, "SELECT CURRENT_SCHEMA()"); err == nil {
				schema = rows[0][0]
			}
		}
	}
	if err != nil {
		return err
	}
	l.ledger = l.flavor.Dialect.Join(schema, l.connection.LedgerName)
	if spelled, _ := l.flavor.Dialect.Split(l.ledger); spelled != schema { // as with a dot in PostgreSQL
		l.ledger = l.connection.LedgerName
	}
	return nil
}

func (l *Load) fromLedger() string { return " FROM " + l.flavor.Dialect.QuoteTable(l.ledger) }

// findLedger reports whether there is a ledger, and checks that it can be used.
func (l *Load) findLedger(ctx context.Context) (bool, error) {
	if err := l.placeLedger(ctx); err != nil || l.usable {
		return l.usable, err
	}
	table, _ := l.connection.catalog.known(l.ledger)
	if table == nil { // another load may have made it since this one began
		var err error
		if table, err = l.connection.catalog.describe(ctx, l.conn, l.ledger); table == nil {
			return false, err
		}
	}
	rows, err := l.conn.Query(ctx, fmt.Sprintf("SELECT content FROM %s WHERE id = '%s'", l.flavor.Dialect.QuoteTable(table.Name), formatID))
	if err != nil {
		return false, err
	}
	if len(rows) > 0 && rows[0][0] != ledgerFormat {
		return false, fmt.Errorf("it has format %q, which a newer rowchute wrote; this one reads format %s, so upgrade it", rows[0][0], ledgerFormat)
	}
	l.ledger, l.usable = table.Name, true
	return true, nil
}

func (l *Load) inLedger(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the ledger table %s: %w", cmp.Or(l.ledger, l.connection.LedgerName), err)
}

// CreateLedger implements udx.LedgerStore. Where DDL is part of the transaction it
// leaves the work to LockLedger, so that a failed load leaves nothing and holds
// up no other.
func (l *Load) CreateLedger(ctx context.Context) error {
	if !l.flavor.ddlCommits() {
		_, err := l.findLedger(ctx)
		return l.inLedger(err)
	}
	if err := l.needLedger(ctx); err != nil || l.connection.mayLock[l.ledger] {
		return err
	}
	// A refused lock can roll a whole load back, so the privilege is tried while
	// there is nothing to lose.
	refusal := l.exec(ctx, l.lock(l.ledger))
	l.connection.mayLock[l.ledger] = refusal == nil
	return l.inLedger(cmp.Or(refusal, l.conn.Rollback(ctx)))
}

// makeLedger creates the ledger without harm to the load.
func (l *Load) makeLedger(ctx context.Context) error {
	switch {
	case !l.flavor.ddlCommits():
		return l.undoable(ctx, func() error { return l.createLedger(ctx) })
	case l.conn.writing:
		return errors.New("it is missing, and to create it now would commit a part of the load")
	}
	if err := l.createLedger(ctx); err != nil {
		return errors.Join(err, l.conn.Rollback(ctx))
	}
	return l.conn.commit(ctx)
}

func (l *Load) needLedger(ctx context.Context) error {
	if found, err := l.findLedger(ctx); found || err != nil {
		return l.inLedger(err)
	}
	failure := l.makeLedger(ctx)
	// It does not matter who made it.
	found, err := l.findLedger(ctx)
	switch {
	case found:
		return nil
	case err == nil && errors.Is(failure, udx.ErrConflict): // Vertica lists no table that the user may not read
		return l.inLedger(fmt.Errorf("it exists, but cannot be read; %w", udx.ErrDenied))
	}
	return l.inLedger(cmp.Or(failure, err))
}

func (l *Load) createLedger(ctx context.Context) error {
	table := ledgerTable()
	table.Name = l.ledger
	statements := l.flavor.Dialect.WithDesign(sqldialect.Design{}).DDL(udx.Change{Table: table, Create: true})
	if l.flavor.Indexes {
		index := fmt.Sprintf("CREATE INDEX %s_scope ON %s (scope_id)", l.connection.LedgerName, l.flavor.Dialect.QuoteTable(table.Name))
		statements = append(statements, index)
	}
	if err := l.exec(ctx, statements...); err != nil {
		return err
	}
	var format HeldRows
	format.Add(formatID, formatID, "rowchute", "format", ledgerFormat, timestamp(time.Now()))
	return l.insertEntries(ctx, table.Name, &format)
}

// ReadLedger implements udx.LedgerStore.
func (l *Load) ReadLedger(ctx context.Context, scope string, keys []string) (map[string]string, error) {
	found := map[string]string{}
	if exists, err := l.findLedger(ctx); !exists {
		return found, l.inLedger(err)
	}
	selectEntries := "SELECT entry, content" + l.fromLedger()
	queries := []string{selectEntries + inScope(scope)}
	if len(keys) > 0 {
		queries = l.withIDs(selectEntries, entryIDs(scope, keys))
	}
	for _, query := range queries {
		rows, err := l.conn.Query(ctx, query)
		if err != nil {
			return nil, l.inLedger(err)
		}
		for _, row := range rows {
			key, keyErr := strconv.Unquote(row[0])
			content, contentErr := strconv.Unquote(row[1])
			if keyErr != nil || contentErr != nil {
				return nil, l.inLedger(fmt.Errorf("the row whose entry is %.100q is damaged; entry and content must be in double quotes", row[0]))
			}
			found[key] = content
		}
	}
	for _, key := range keys {
		if _, present := found[key]; !present && l.absent != nil {
			l.absent[entry{scope, key}] = true
		}
	}
	return found, nil
}

// LockLedger implements udx.LedgerStore.
func (l *Load) LockLedger(ctx context.Context) error {
	if err := l.needLedger(ctx); err != nil {
		return err
	}
	l.absent = map[entry]bool{}
	return l.inLedger(l.exec(ctx, l.lock(l.ledger)))
}

// WriteLedger implements udx.LedgerStore.
func (l *Load) WriteLedger(ctx context.Context, change udx.LedgerChange) error {
	keys := slices.Collect(maps.Keys(change.Put))
	old := slices.DeleteFunc(slices.Concat(keys, change.Delete), func(key string) bool { return l.absent[entry{change.Scope, key}] })
	if err := l.exec(ctx, l.withIDs("DELETE"+l.fromLedger(), entryIDs(change.Scope, old))...); err != nil {
		return l.inLedger(err)
	}
	var put HeldRows
	scopeID, scope, written := ledgerID(change.Scope), strconv.Quote(change.Scope), timestamp(time.Now())
	for i, id := range entryIDs(change.Scope, keys) {
		delete(l.absent, entry{change.Scope, keys[i]})
		put.Add(id, scopeID, scope, strconv.Quote(keys[i]), strconv.Quote(change.Put[keys[i]]), written)
	}
	return l.inLedger(l.insertEntries(ctx, l.ledger, &put))
}

func (l *Load) insertEntries(ctx context.Context, table string, e *HeldRows) error {
	if e.Count == 0 {
		return nil
	}
	into := Table{Name: table}
	for _, c := range ledgerTable().Columns {
		c.Type = l.flavor.Dialect.Store(c.Type)
		into.Columns = append(into.Columns, Column{Column: c})
	}
	e.Columns = into.Plain().Columns
	n, err := l.conn.Copy(ctx, into, e)
	if err == nil && n != e.Count {
		return fmt.Errorf("the database accepted %d of %d entries", n, e.Count)
	}
	return err
}

func timestamp(t time.Time) string {
	return string(value.AppendTime(nil, t.UTC().Truncate(time.Microsecond), udx.Timestamp))
}

func inScope(scope string) string { return " WHERE scope_id = '" + ledgerID(scope) + "'" }

// withIDs returns copies of a statement that between them cover the ids.
func (l *Load) withIDs(statement string, ids []string) (statements []string) {
	for some := range slices.Chunk(ids, idsPerStatement) {
		sql := statement + " WHERE id IN ('" + strings.Join(some, "', '") + "')"
		statements = append(statements, fmt.Sprintf(cmp.Or(l.flavor.ByIndex, "%s"), sql))
	}
	return statements
}
