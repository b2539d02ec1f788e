package sqlload_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/verticatest"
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
