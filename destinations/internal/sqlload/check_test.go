package sqlload_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/udx"
)

// check runs a check until it has made the finding about stopAt, if that is set.
func (db database) check(table, stopAt string, settings ...string) (findings []udx.Finding, err error) {
	ctx, cancel := context.WithCancel(db.Context())
	defer cancel()
	opts := udx.CheckOptions{Table: table, Log: slog.New(slog.DiscardHandler)}
	err = db.destination(settings...).(udx.Checker).Check(ctx, opts, func(f udx.Finding) {
		findings = append(findings, f)
		if f.Subject == stopAt {
			cancel()
		}
	})
	return findings, err
}

const firstCase = "append, replace and merge"

// advises checks that a check finds just one thing wrong, and names this fix.
func (db database) advises(fix string, settings ...string) {
	db.Helper()
	findings, _ := db.check("public.notes", firstCase, settings...)
	wrong := slices.DeleteFunc(
		findings,
		func(f udx.Finding) bool { return f.Outcome == udx.Passed || f.Outcome == udx.Skipped },
	)
	if len(wrong) != 1 || wrong[0].Fix != fix {
		db.Errorf("got %+v, want only the fix %s", wrong, fix)
	}
}

func (db database) tableNames() [][]any {
	return db.query(map[string]string{
		"vertica":  "SELECT table_name FROM v_catalog.tables WHERE table_schema = CURRENT_SCHEMA() ORDER BY 1",
		"postgres": "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1",
		"sqlite":   "SELECT name FROM sqlite_schema ORDER BY 1",
	}[db.kind])
}

func TestCheck(t *testing.T) {
	eachDatabase(t, func(db database) {
		db.load(db.notes(), udx.Append, numbered(1, "mine"))
		findings, err := db.check("notes", "")
		db.must(err)
		passed := 0
		for _, f := range findings {
			if f.Outcome == udx.Passed {
				passed++
			} else if f.Outcome != udx.Skipped {
				db.Errorf("%+v", f)
			}
		}
		if passed < 30 {
			db.Errorf("only %d parts were tried: %+v", passed, findings)
		}
		if _, err := db.check("", firstCase); !errors.Is(err, context.Canceled) {
			db.Errorf("an interrupted check gave %v", err)
		}
		if left := fmt.Sprint(db.tableNames()); left != "[[notes]]" {
			db.Errorf("the tables are now %s", left)
		}
		db.expect(allNotes, numbered(1, "mine"))
	})
}

func TestCheckFindsAServerThatLosesRows(t *testing.T) {
	server, db := standIn(t, verticatest.Options{})
	server.Inject(verticatest.Fault{Match: "COPY", LoseRows: 1})
	findings, _ := db.check("", firstCase)
	i := slices.IndexFunc(findings, func(f udx.Finding) bool { return f.Subject == firstCase })
	if i < 0 || findings[i].Outcome != udx.Failed || !strings.Contains(findings[i].Detail, "0 of 1 rows") {
		t.Errorf("got %+v", findings)
	}
}

// The stand-in runs no function, so it plays the sidecar's part by refusing them.
func TestCheckCallsTheFunctionsThatAreInstalled(t *testing.T) {
	server, db := standIn(t, verticatest.Options{})
	for _, name := range []string{"XmlParser", "JDBCSource", "JDBCLoader"} {
		db.query("INSERT INTO v_catalog.user_functions VALUES ('etl', '" + name + "')")
	}
	server.Inject(
		verticatest.Fault{Match: `PARSER "etl".XmlParser()`, Refuse: "VP001", Message: "cannot reach the sidecar"},
	)
	server.Inject(
		verticatest.Fault{
			Match:   `PARSER "etl".JDBCLoader()`,
			Refuse:  "VP001",
			Message: "JDBCLoader: connect is required",
		},
	)
	findings, err := db.check("", "")
	db.must(err)
	outcomes := map[string]udx.Outcome{}
	for _, f := range findings {
		outcomes[strings.TrimPrefix(f.Subject, "calling ")] = f.Outcome
	}
	if outcomes["XmlParser"] != udx.Failed || outcomes["JDBCSource and JDBCLoader"] != udx.Passed ||
		outcomes["FixParser"] != udx.Skipped {
		t.Errorf("got %v", outcomes)
	}
}

func TestCheckNamesTheGrantInPostgreSQL(t *testing.T) {
	on(t, "postgres", func(db database) {
		db.day(`<r n="1"/>`).ends(0, "1 row")
		name := db.query("SELECT current_database()")[0][0].(string)
		role := "checker_" + name
		db.query(
			fmt.Sprintf(
				"CREATE ROLE %s LOGIN PASSWORD '%s'; REVOKE ALL ON DATABASE %s FROM PUBLIC; REVOKE ALL ON SCHEMA public FROM PUBLIC",
				role,
				pgtest.Password,
				name,
			),
		)
		user := db
		user.url = strings.Replace(db.url, pgtest.User+":", role+":", 1)
		grants := []string{
			`CONNECT ON DATABASE "` + name + `"`,
			`TEMP ON DATABASE "` + name + `"`,
			`USAGE ON SCHEMA "public"`,
			`CREATE ON SCHEMA "public"`,
			`UPDATE ON TABLE "public"."notes"`,
		}
		for _, privilege := range []string{"SELECT", "INSERT", "DELETE"} {
			grants = append(
				grants,
				privilege+` ON TABLE "public"."notes"`,
				privilege+` ON TABLE "public"."rowchute_ledger"`,
			)
		}
		for _, grant := range grants {
			db.query("GRANT " + grant + " TO " + role)
		}
		handOver := fmt.Sprintf(`ALTER TABLE "public"."notes" OWNER TO "%s";`, role)
		user.advises(handOver)
		db.query(handOver)
		for _, grant := range grants {
			db.query("REVOKE " + grant + " FROM " + role)
			fix := fmt.Sprintf(`GRANT %s TO "%s";`, grant, role)
			user.advises(fix)
			db.query(fix)
		}
	})
}

func TestCheckNamesTheGrantInVertica(t *testing.T) {
	server, db := standIn(t, verticatest.Options{})
	db.day(`<r n="1"/>`).ends(0, "1 row")
	for object, privileges := range map[string][]string{
		`DATABASE "test"`: {"TEMP"}, `SCHEMA "public"`: {"USAGE", "CREATE"}, `RESOURCE POOL "general"`: {"USAGE"},
		`TABLE "public"."notes"`:           {"SELECT", "INSERT", "UPDATE", "DELETE", "ALTER"},
		`TABLE "public"."rowchute_ledger"`: {"SELECT", "INSERT", "UPDATE", "DELETE"},
	} {
		for _, privilege := range privileges {
			restore := server.Withhold(privilege + " ON " + strings.ReplaceAll(object, `"`, ""))
			db.advises(
				fmt.Sprintf(`GRANT %s ON %s TO "%s";`, privilege, object, verticatest.User),
				"resource_pool=general",
			)
			restore()
		}
	}
}

func TestTheCheckCommand(t *testing.T) {
	run := func(db database, status int, message string) {
		p := db.command("")
		p.Args = append(p.Args[:4], "check", db.url)
		p.Stdout = &p.stderr
		p.ends(status, message)
		if strings.Contains(p.stderr.String(), "hunter2") {
			db.Errorf("the password shows in\n%s", &p.stderr)
		}
	}
	on(t, "sqlite", func(db database) {
		run(db, 0, "ok      a merge with child tables\n")
		if left, err := os.ReadDir(filepath.Dir(strings.TrimPrefix(db.url, "sqlite:"))); len(left) > 0 || err != nil {
			db.Errorf("the check left %v (error: %v)", left, err)
		}
		db.url = db.file("a.parquet", "")
		run(db, 2, "has no check")
	})
	on(t, "postgres", func(db database) {
		db.url = strings.Replace(db.url, pgtest.Password, "hunter2", 1)
		run(db, 1, "failed  login: ")
	})
}
