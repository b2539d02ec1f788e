package rowchute_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/udx"
)

type params = map[string][]string

// way is one of the routes through the engine, with a job that takes it.
type way struct {
	// stores is set if the rows go into a database, and queries if they come from one.
	stores, queries bool
	// copies makes the destination a COPY with columns of its own, and drains the source a queue.
	copies, drains bool
	params         params
}

var ways = map[string]way{
	"spooled, stored":   {stores: true},
	"spooled, printed":  {},
	"spooled, drained":  {stores: true, drains: true},
	"typed, stored":     {stores: true, queries: true},
	"typed, printed":    {queries: true},
	"fixed by a flag":   {params: params{"columns": {"k,w,word,n,tag_text,one_text,late_text"}}},
	"fixed by the COPY": {copies: true},
	"schemaless":        {params: params{"flex": {"true"}}},
}

// effect says how to see that an option was honoured: the outcome matches shows, and does
// not match hides. Without the option it must not pass both.
type effect struct {
	value, shows, hides string
	// with has the other settings that it takes to see the effect.
	with params
	// moot reports whether a way has nothing that the option could act on.
	moot func(way) bool
}

func prints(w way) bool  { return !w.stores }
func queries(w way) bool { return w.queries }

var effects = map[string]effect{
	"table":       {value: "other", shows: `table other`, moot: func(w way) bool { return w.copies }},
	"mode":        {value: "replace", hides: `earlier`, moot: prints},
	"key":         {value: "k", shows: `key \[k`},
	"new_columns": {value: "ignore", hides: `tardy`, moot: prints},
	"new_types":   {value: "widen", shows: `"old":"?1\.5`, with: params{"rename": {"f=old"}}},
	// Its effect needs a source that keeps a ledger, and is tested with those.
	"if_dropped":      {value: "load", moot: func(way) bool { return true }},
	"names":           {value: "short", shows: `"late":`, with: params{"table": {"new"}}, moot: namesAreGiven},
	"columns":         {value: "k", hides: `alpha`},
	"rename":          {value: "w=word", shows: `"word":"alpha"`},
	"types":           {value: "text", shows: `"k":"?1"`, with: params{"table": {"new"}}, moot: valuesAreAsWritten},
	"type":            {value: "n=integer", shows: `"n[a-z_]*":"?7\b`, with: params{"table": {"new"}}},
	"repeats":         {value: "tables", shows: `row_id`, with: params{"limit": {"1"}}, moot: queries},
	"lists":           {value: "one", shows: `_one\b|\[\\?"solo`, moot: queries},
	"pick":            {value: "nothing", shows: `^refused`},
	"field_delimiter": {value: ";", shows: `red;blue`, moot: queries},
	"max_rejects":     {value: "1", shows: `1 rejected`, with: badValue, moot: func(w way) bool { return w.drains }},
	"rejects_file": {value: "kept.jsonl", shows: `in kept.jsonl`, moot: func(w way) bool { return w.drains },
		with: params{"type": badValue["type"], "max_rejects": {"1"}}},
	"null": {value: "007", hides: `"n":"?0*7`, with: params{"type": {"n=integer"}}},
	// Only PostgreSQL refuses the zero byte that the engine would replace, and the parsers have tests of their own.
	"bad_values": {value: "replace", moot: func(way) bool { return true }},
	"limit":      {value: "1", hides: `beta`},
	// Neither the file, by its name, nor the table, which has no partitions, falls to this share.
	"shard": {value: "2/1000", hides: `alpha`, moot: func(w way) bool { return w.drains }},
}

// badValue makes a bad record of the one whose word is alpha.
var badValue = params{"type": {"w=text(4)"}}

func namesAreGiven(w way) bool      { return w.queries || w.copies || w.params["columns"] != nil }
func valuesAreAsWritten(w way) bool { return w.copies || w.params != nil }

func TestEveryOptionWorksOrIsRefusedOnEveryRoute(t *testing.T) {
	for _, p := range rowchute.NewJob().Params() {
		e, ok := effects[p.Name]
		if !ok {
			t.Errorf("say in effects how to see that %s works", p.Flag())
			continue
		}
		honoured := func(outcome string) bool {
			return regexp.MustCompile(e.shows).MatchString(outcome) &&
				(e.hides == "" || !regexp.MustCompile(e.hides).MatchString(outcome))
		}
		for name, w := range ways {
			t.Run(p.Name+"/"+name, func(t *testing.T) {
				given := params{}
				maps.Copy(given, e.with)
				given[p.Name] = []string{e.value}
				with := w.run(t, given)
				switch {
				case strings.HasPrefix(with, "failed"):
					t.Errorf("the job %s", with)
				case strings.HasPrefix(with, "refused"), e.moot != nil && e.moot(w):
				case !honoured(with):
					t.Errorf("it is neither honoured nor refused:\n%s", with)
				case honoured(w.run(t, e.with)):
					t.Errorf("the outcome is the same without it, so this shows nothing:\n%s", with)
				}
			})
		}
	}
}

var dayTwo = []string{
	`<r k="1" w="alpha" n="007" f="1.5"><one>solo</one><late>tardy</late></r>`,
	`<r k="2" w="beta" n="008"><tag>red</tag><tag>blue</tag></r>`,
}

// run loads two records, into a database that has a row already, and describes all that came of it.
func (w way) run(t *testing.T, extra params) string {
	t.Chdir(t.TempDir())
	var out bytes.Buffer
	settings := rowchute.Settings{Sources: []string{"t.xml"}, Params: params{"document": {"r"}}}
	write(t, "t.xml", "<all>"+strings.Join(dayTwo, "")+"</all>")
	if w.queries {
		write(t, "t.csv", "k,w,n,f,late\n1,alpha,007,1.5,tardy\n2,beta,008,,\n")
		mustRun(t, rowchute.Settings{Sources: []string{"t.csv"}, To: "sqlite:source.db"})
		settings.Sources, settings.Params = []string{"sqlite:source.db"}, params{"from_table": {"t"}}
	}
	if w.stores {
		// Without its lineage, the table is a user's own.
		write(t, "before.csv", "k,w,old\n0,earlier,1\n")
		mustRun(t, rowchute.Settings{Sources: []string{"before.csv"}, Params: params{"table": {"t"}}})
		execute(t, "rowchute.db", "DROP TABLE rowchute_ledger")
	} else {
		printer := text.New()
		printer.Writer, printer.Format = &out, "jsonl"
		settings.Destination = printer
		if w.copies {
			settings.Destination = callingCopy{printer}
		}
	}
	maps.Copy(settings.Params, w.params)
	maps.Copy(settings.Params, extra)
	if !w.queries {
		settings.Params["rename"] = asInTheQuery(extra["rename"])
	}
	job, err := rowchute.NewRegistry(plugins.All()...).NewJob(settings)
	var summary rowchute.Summary
	if err == nil {
		if w.drains {
			job.Sources, job.Table = []udx.Source{&queue{[][]string{dayTwo}}}, append(extra["table"], "t")[0]
		}
		summary, err = job.Run(t.Context())
	}
	if errors.As(err, new(*udx.UsageError)) {
		return "refused: " + err.Error()
	} else if err != nil {
		return "failed: " + err.Error()
	}
	fmt.Fprintf(&out, "%d rejected, in %s\n", summary.Rejected, summary.RejectsFile)
	for _, table := range summary.Tables {
		fmt.Fprintf(&out, "table %s, key %v, %s\n", table.Name, table.Table.Key, table.DDL)
		if w.stores && len(table.Table.Columns) > 0 {
			printer := text.New()
			printer.Writer, printer.Format = &out, "jsonl"
			mustRun(t, rowchute.Settings{
				Sources: []string{"sqlite:rowchute.db"}, Destination: printer, Params: params{"from_table": {table.Name}},
			})
		}
	}
	return out.String()
}

// callingCopy prints rows for a table whose columns are settled, as a COPY inside Vertica has.
type callingCopy struct{ *text.Destination }

func (c callingCopy) Begin(ctx context.Context, opts udx.LoadOptions) (udx.Load, error) {
	load, err := c.Destination.Begin(ctx, opts)
	return callingLoad{load}, err
}

type callingLoad struct{ udx.Load }

func (callingLoad) Table(context.Context, string) (*udx.Table, error) {
	table := &udx.Table{Name: "data"}
	for _, name := range []string{"k", "w", "word", "n", "tag_text", "one_text", "late_text"} {
		table.Columns = append(table.Columns, udx.Column{Name: name, Type: udx.Type{Kind: udx.Text}})
	}
	return table, nil
}

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func mustRun(t *testing.T, settings rowchute.Settings) rowchute.Summary {
	t.Helper()
	job, err := rowchute.NewRegistry(plugins.All()...).NewJob(settings)
	if err != nil {
		t.Fatal(err)
	}
	summary, err := job.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

// execute runs SQL on an SQLite file, and returns what it prints.
func execute(t *testing.T, file, sql string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Need(t, "sqlite3"), file, sql).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", sql, err, out)
	}
	return strings.TrimSpace(string(out))
}

// asInTheQuery gives the attributes the names that the query's columns have after these renames.
func asInTheQuery(renames []string) (pairs []string) {
	names := map[string]string{"k": "k", "w": "w", "n": "n"}
	for _, pair := range renames {
		old, name, _ := strings.Cut(pair, "=")
		names[old] = name
	}
	for old, name := range names {
		pairs = append(pairs, "@"+old+"="+name)
	}
	return pairs
}
