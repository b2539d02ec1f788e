package sqlload_test

import (
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func (db database) connect() udx.Connection {
	db.Helper()
	connection, err := db.destination().(udx.Connector).Connect(db.Context())
	db.must(err)
	db.Cleanup(func() { connection.Close() })
	return connection
}

func (db database) beginOn(connection udx.Connection, mode udx.Mode) udx.Load {
	db.Helper()
	load, err := connection.Begin(
		db.Context(),
		udx.LoadOptions{Table: "notes", Mode: mode, Log: slog.New(slog.DiscardHandler)},
	)
	db.must(err)
	return load
}

// batch loads rows into notes as a drain does, and returns the table that it found.
func (db database) batch(connection udx.Connection, mode udx.Mode, values [][]any) *udx.Table {
	db.Helper()
	ctx, load := db.Context(), db.beginOn(connection, mode)
	defer load.Close()
	store, found := load.(udx.LedgerStore), db.describe(load, "notes")
	var changes []udx.Change
	if found == nil {
		changes = []udx.Change{{Table: db.notes(), Create: true}}
	}
	db.must(store.CreateLedger(ctx))
	db.must(load.Apply(ctx, changes))
	_, err := load.Copy(ctx, db.notes("id"), mode, &udxtest.Rows{Values: values})
	db.must(err)
	db.must(store.LockLedger(ctx))
	db.must(store.WriteLedger(ctx, udx.LedgerChange{Scope: "s", Put: map[string]string{"k": "v"}}))
	db.must(load.Commit(ctx))
	return found
}

// standIn runs a test that must see into the stand-in, or make it fail.
func standIn(t *testing.T, options verticatest.Options) (*verticatest.Server, database) {
	server := verticatest.Start(t, options)
	return server, database{T: t, kind: "vertica", url: server.URL}
}

func TestConnectChecksTheSettingsAndDoesNotLogIn(t *testing.T) {
	server, db := standIn(t, verticatest.Options{})
	db.connect()
	if server.Logins() > 0 {
		t.Error("Connect logged in")
	}
	for kind, url := range map[string]string{"vertica": "vertica://etl@127.0.0.1/dw?colour=red", "postgres": "postgres:shop", "sqlite": "sqlite:"} {
		_, err := database{T: t, kind: kind, url: url}.destination().(udx.Connector).Connect(t.Context())
		if !errors.As(err, new(*udx.UsageError)) {
			t.Errorf("%s gave %v", url, err)
		}
	}
}

func TestASteadyJobLogsInOnceAndAsksTheCatalogOnceALoad(t *testing.T) {
	for _, mode := range allModes {
		server, db := standIn(t, verticatest.Options{Old: true})
		connection := db.connect()
		db.batch(connection, mode, numbered(2, "first"))
		before := len(server.Statements())
		db.batch(connection, mode, numbered(3, "second"))
		sent := strings.Join(server.Statements()[before:], "\n")
		if server.Logins() != 1 || strings.Count(sent, "v_catalog") != 1 || strings.Contains(sent, "CREATE") {
			t.Errorf("%s took %d logins, and its second load sent\n%s", mode, server.Logins(), sent)
		}
	}
}

func TestAConnectionNoticesWhatOthersDoToItsTables(t *testing.T) {
	eachDatabase(t, func(db database) {
		connection := db.connect()
		db.batch(connection, udx.Merge, numbered(1, "a"))
		db.batch(connection, udx.Merge, numbered(2, "b"))
		db.expect(allNotes, numbered(2, "b"))

		db.query("ALTER TABLE notes ADD COLUMN extra INT")
		if found := db.batch(connection, udx.Merge, numbered(2, "c")); len(found.Columns) != 3 {
			db.Errorf("after ADD COLUMN the table is %+v", found)
		}
		removals := []string{"DROP TABLE notes", "ALTER TABLE notes RENAME TO old_notes"}
		if db.kind == "vertica" {
			removals = removals[:1]
		}
		for _, removal := range removals {
			db.query(removal)
			db.query("DROP TABLE rowchute_ledger")
			if found := db.batch(connection, udx.Append, numbered(1, "d")); found != nil {
				db.Errorf("after %s the table is %+v", removal, found)
			}
			db.expect(allNotes, numbered(1, "d"))
		}
	})
}

func TestALoadThatIsGivenUpLeavesNothingForTheNext(t *testing.T) {
	eachDatabase(t, func(db database) {
		connection := db.connect()
		for _, failure := range []error{nil, errors.New("the input is cut short")} {
			load := db.beginOn(connection, udx.Merge)
			var changes []udx.Change
			if db.describe(load, "notes") == nil {
				changes = []udx.Change{{Table: db.notes(), Create: true}}
			}
			db.must(load.Apply(db.Context(), changes))
			_, err := load.Copy(
				db.Context(),
				db.notes("id"),
				udx.Merge,
				&udxtest.Rows{Values: numbered(5, "lost"), Err: failure},
			)
			if !errors.Is(err, failure) {
				db.Fatal(err)
			}
			db.must(load.Close())
			db.batch(connection, udx.Merge, numbered(1, "kept"))
			db.expect(allNotes, numbered(1, "kept"))
		}
	})
}

func TestAConnectionLogsInAgainAfterABreak(t *testing.T) {
	eachServer(t, func(db database) {
		proxy, far := db.proxied()
		connection := far.connect()
		db.batch(connection, udx.Merge, numbered(1, "before"))
		proxy.Drop()
		db.batch(connection, udx.Merge, numbered(2, "after"))
		db.expect(allNotes, numbered(2, "after"))
	})
	on(t, "sqlite", func(db database) {
		connection := db.connect()
		db.batch(connection, udx.Append, numbered(1, "before"))
		db.must(os.Remove(strings.TrimPrefix(db.url, "sqlite:")))
		db.batch(connection, udx.Append, numbered(2, "after"))
		db.expect(allNotes, numbered(2, "after"))
	})
}

func TestATableThatChangesUnderALoadIsAConflict(t *testing.T) {
	eachDatabase(t, func(db database) {
		changes := []string{"DROP TABLE notes"}
		if db.kind == "postgres" { // which would take the bits of a bigint for a float's
			changes = append(changes, "ALTER TABLE notes ALTER id TYPE float8", "ALTER TABLE notes ALTER id TYPE text")
		}
		for _, change := range changes {
			db.query("DROP TABLE IF EXISTS notes")
			db.load(db.notes(), udx.Append, nil)
			load := db.begin(udx.Append)
			db.describe(load, "notes")
			db.query(change)
			db.must(load.Apply(db.Context(), nil))
			_, err := load.Copy(db.Context(), db.notes(), udx.Append, &udxtest.Rows{Values: numbered(1, "a")})
			if err == nil {
				err = load.Commit(db.Context())
			}
			if !errors.Is(err, udx.ErrConflict) || errors.Is(err, udx.ErrRowRefused) {
				db.Errorf("%s gave %v", change, err)
			}
			db.must(load.Close())
		}
	})
}

func TestNoCommitFollowsAnErrorThatRolledBack(t *testing.T) {
	for _, rollsBack := range []bool{false, true} {
		server, db := standIn(t, verticatest.Options{})
		ctx, load := t.Context(), db.beginOn(db.connect(), udx.Append)
		db.describe(load, "notes")
		db.must(load.(udx.LedgerStore).CreateLedger(ctx))
		db.must(load.Apply(ctx, []udx.Change{{Table: db.notes(), Create: true}}))
		_, err := load.Copy(ctx, db.notes(), udx.Append, &udxtest.Rows{Values: numbered(2, "a")})
		db.must(err)
		server.Inject(verticatest.Fault{Match: "FOR UPDATE", Refuse: "42501", RollsBack: rollsBack})
		if err := load.(udx.LineageStore).WriteLineage(
			ctx,
			"notes",
			func(udx.Lineage) error { return nil },
		); !errors.Is(
			err,
			udx.ErrDenied,
		) {
			t.Fatalf("the lock gave %v", err)
		}
		if err := load.Commit(ctx); rollsBack {
			db.fails(err, "nothing was stored", "an injected fault")
			db.count("notes", 0)
		} else {
			db.must(err)
			db.count("notes", 2)
		}
	}
}

func TestALedgerThatMayNotBeLockedCostsNoRows(t *testing.T) {
	server, db := standIn(t, verticatest.Options{})
	for range 3 {
		server.Inject(verticatest.Fault{Match: "FOR UPDATE", Refuse: "42501", RollsBack: true})
	}
	db.day(`<r n="1"/><r n="2"/>`).ends(0, "2 rows")
	db.count("notes", 2)
}

func TestCommitsWaitForTheDisk(t *testing.T) {
	on(t, "postgres", func(db database) {
		db.query(`CREATE TABLE notes (id int, note text DEFAULT current_setting('synchronous_commit'))`)
		db.url += "?synchronous_commit=off"
		db.load(udx.Table{Name: "notes", Columns: db.notes().Columns[:1]}, udx.Append, [][]any{{"1"}})
		db.expect(allNotes, numbered(1, "on"))
	})
	on(t, "sqlite", func(db database) {
		const extra = "3"
		db.load(db.notes(), udx.Append, nil)
		db.query("CREATE VIEW setting AS SELECT synchronous FROM pragma_synchronous")
		db.query("CREATE TRIGGER tell AFTER INSERT ON notes BEGIN UPDATE notes SET note = (SELECT * FROM setting); END")
		db.load(db.notes(), udx.Append, numbered(1, ""))
		db.expect(allNotes, numbered(1, extra))
	})
}

func TestSchemasInNamespaces(t *testing.T) {
	_, db := standIn(t, verticatest.Options{})
	db.query("CREATE SCHEMA eu.sales")
	input := db.file("a.csv", "n\n1\n")
	for name, quoted := range map[string]string{
		"eu.sales.notes": "eu.sales.notes", `public."a.b"`: `"a.b"`, verticatest.Database + ".public.notes": "notes",
	} {
		db.command("", input, "--once", "--table="+name).ends(0, "1 row")
		db.command("", input, "--once", "--table="+name).ends(0, "0 rows")
		db.count(quoted, 1)
	}
	db.expect("SELECT content FROM eu.sales.rowchute_ledger WHERE entry = 'format'", [][]any{{"1"}})
}

func TestATableThatAppearsDuringALoadIsSeen(t *testing.T) {
	eachDatabase(t, func(db database) {
		load := db.begin(udx.Append)
		db.describe(load, "notes")
		db.load(db.notes(), udx.Append, nil)
		if db.describe(load, "notes") == nil {
			db.Error("the table is still taken for absent")
		}
	})
}
