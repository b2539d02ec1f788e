package sqlload_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/sources/tail"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func (db database) sent(server *verticatest.Server, pattern string) []string {
	db.Helper()
	all := strings.Join(server.Statements(), ";\n")
	found := regexp.MustCompile(pattern).FindAllString(all, -1)
	if found == nil {
		db.Errorf("nothing matches %s in\n%s", pattern, all)
	}
	return found
}

func TestEachLoadsCopyIsLabelled(t *testing.T) {
	server, db := standIn(t, verticatest.Options{})
	table := db.notes()
	table.Name = "o'*/ü"
	for range 2 {
		db.must(db.try(table, udx.Append, numbered(1, "a"), "resource_pool=general"))
	}
	db.sent(server, `SET SESSION RESOURCE_POOL = "general"`)
	db.sent(server, `COPY /\*\+LABEL\(rowchute_o_+[0-9a-f]{32}\)\*/ "`)
	if streams := db.sent(server, `STREAM NAME 'rowchute_\w+'`); len(streams) != 2 || streams[0] == streams[1] {
		t.Errorf("the streams are %q", streams)
	}
	db.fails(db.try(table, udx.Append, nil, "resource_pool=absent"), `"absent" does not exist`)
}

func TestTheUsersDesignIsForTheirTableAndNotTheLedger(t *testing.T) {
	server, db := standIn(t, verticatest.Options{})
	input := db.file("a.csv", "id,shop,day\n1,a,2024-01-31\n")
	db.command("", input, "--segment-by=absent").ends(1, `"absent" does not exist`)
	db.command("", input, "--partition-by=day,shop").ends(2, "one column")
	db.command("", input, "--segment-by=shop", "--order-by=day,id", "--partition-by=day").ends(0, "1 row")
	db.sent(server, `ORDER BY "day", "id"\nSEGMENTED BY HASH\("shop"\) ALL NODES\nPARTITION BY "day" GROUP BY`)
}

func TestAMergeStagesByItsKeyAndLeavesUnchangedRowsAlone(t *testing.T) {
	server, db := standIn(t, verticatest.Options{})
	db.load(db.notes(), udx.Append, [][]any{{"1", "same"}, {"2", nil}, {"3", "old"}, {"4", nil}, {"5", "old"}})
	fresh := [][]any{{"1", "same"}, {"2", nil}, {"3", "new"}, {"4", ""}, {"5", nil}, {"6", "added"}}
	ctx, load := t.Context(), db.begin(udx.Merge)
	db.describe(load, "notes")
	load.(udx.Merger).ExpectMerge(db.notes("id"))
	db.must(load.Apply(ctx, nil))
	_, err := load.Copy(ctx, db.notes("id"), udx.Merge, &udxtest.Rows{Values: fresh})
	db.must(err)
	db.must(load.Commit(ctx))

	db.sent(server, `rowchute_stage_1 .* ORDER BY "id" SEGMENTED BY HASH\("id"\) ALL NODES KSAFE 0`)
	if joins := db.sent(server, `"notes" AS t`); len(joins) != 2 {
		t.Errorf("the table was joined %d times", len(joins))
	}
	if n := server.Rewritten(); n != 3 {
		t.Errorf("%d rows were rewritten", n)
	}
	db.expect(allNotes, fresh)
}

func TestANewTableIsLaidOutByItsInput(t *testing.T) {
	server, db := standIn(t, verticatest.Options{})
	people := "built,country,name,email\n"
	for i := range 500 {
		people += fmt.Sprintf("%d,c%d,n%d,p%d@example.com\n", 1990+i%30, i%20, i%50, i)
	}
	db.command("", db.file("a.csv", people)).ends(0, "500 rows")
	db.sent(server, `"country" VARCHAR\(64\),(?s:.*)"email" VARCHAR\(256\)[^;]*HASH\("email"\)`)

	long := strings.Repeat("x", 300)
	db.command("", db.file("b.csv", "built,country,name,email\n2020,c,n,"+long+"\n")).ends(0, "1 row")
	db.expect("SELECT COUNT(*), MAX(email) FROM notes", [][]any{{"501", long}})

	orders := `<r n="1"><a>x</a><a>y</a></r><r n="2"><a>z</a></r>`
	db.day(orders, "--table=orders").ends(0, "5 rows")
	db.sent(server, `TABLE "orders" [^;]*HASH\("row_id"\)`)
	db.sent(server, `TABLE "orders_a" [^;]*HASH\("parent_row_id"\)`)
}

func TestAJobThatKeepsRunningCommitsToVerticaSeldom(t *testing.T) {
	_, db := standIn(t, verticatest.Options{})
	for _, c := range []struct {
		to     string
		params map[string][]string
		want   time.Duration
	}{
		{db.url, map[string][]string{"follow": {"true"}}, 30 * time.Second},
		{db.url, map[string][]string{"follow": {"true"}, "batch_age": {"1s"}}, time.Second},
		{db.url, nil, time.Second},
		{"sqlite:" + db.file("a.db", ""), map[string][]string{"follow": {"true"}}, time.Second},
	} {
		settings := rowchute.Settings{Sources: []string{"tail:" + db.file("a.jsonl", "")}, To: c.to, Params: c.params}
		job, err := rowchute.NewRegistry(plugins.All()...).NewJob(settings)
		db.must(err)
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		_, _ = job.Run(ended) // it has only to start
		if got := job.Sources[0].(*tail.Source).BatchAge; got != c.want {
			t.Errorf("%v into %.7s waits %s", c.params, c.to, got)
		}
	}
}
