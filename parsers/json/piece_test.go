package json

import (
	stdjson "encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/parsers/internal/piecetest"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestPiecesHoldTheSameValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input, _ := stdjson.MarshalIndent(anyObject(4).Draw(t, "document"), "", " ")
		cut := &Parser{chunkSize: rapid.IntRange(1, 100).Draw(t, "chunk")}
		layout := udx.Layout{PieceBytes: rapid.IntRange(1, 60).Draw(t, "piece"), SplitRecords: true}
		// As the records, the items of a list have no cell of their own. So they are left empty.
		if rapid.Bool().Draw(t, "outside") {
			layout.Record, layout.Outside = "$.records", true
			input = fmt.Appendf(nil, `{"before":%s,"records":[],"after":[%[1]s]}`, input)
		}
		if err := piecetest.Compare(New(), cut, layout, string(input)); err != nil {
			t.Fatalf("%s: %v", input, err)
		}
	})
}

func checkCuts(t *testing.T, p Parser, input, want string) {
	t.Helper()
	for p.chunkSize = range len(input) {
		if got := show(udxtest.Parse(t.Context(), &p, []byte(input))); got != want {
			t.Fatalf("%s, in chunks of %d:\n got %s\nwant %s", input, p.chunkSize, got, want)
		}
	}
}

func TestAStarMakesAColumnOfTheKey(t *testing.T) {
	checkCuts(t, Parser{RecordPath: "*"}, `{"k1":{"n":2},"007":{},"k3":5}`, "1:key='k1',n=2 1:key='007' 1:key='k3',value=5")
	checkCuts(t, Parser{RecordPath: "d.*.r.*"}, `{"x":1,"d":{"a":{"r":{"b":[{"n":1},{"n":2}]}},"c":{"r":{"e":{"n":3}}}}}`,
		"1:key='a',key_2='b',n=1 1:key='a',key_2='b',n=2 1:key='c',key_2='e',n=3")
}

func TestAnObjectKeyedByIDIsPointedOut(t *testing.T) {
	out, err := udxtest.Parse(t.Context(), New(), []byte(`{"n":3,"d":{"a":{"v":1},"b":{"v":2},"c":{"v":3,"w":4}}}`))
	if !strings.Contains(fmt.Sprint(out.Notes), "--record-path 'd.*' makes a row of each of the 3") || err != nil {
		t.Errorf("got %v, and: %v", out.Notes, err)
	}
}

func TestAncestors(t *testing.T) {
	with := func(paths ...string) Parser { return Parser{RecordPath: "acct.r", Ancestors: paths} }
	const input = `{"meta":{"at":1,"by":"x"},"acct":[{"no":9,"r":[{"v":1},{"v":2}]},{"no":8},{"r":[{"v":3}]}],"sum":6}`
	const top = "1:object,meta,meta_at=1,acct,"
	checkCuts(t, with("meta.at", "acct.no"), input, top+"acct_no=9,v=1 "+top+"acct_no=9,v=2 "+top+"v=3")
	checkCuts(t, with("acct"), input, "1:object,acct,acct_no=9,v=1 1:object,acct,acct_no=9,v=2 1:object,acct,v=3")

	late := with("sum")
	if _, err := udxtest.Parse(t.Context(), &late, []byte(input)); !strings.Contains(fmt.Sprint(err), "sum, which comes after") {
		t.Errorf("a late value gave %v", err)
	}
	absent := with("meta.at", "meta.ta")
	if out, _ := udxtest.Parse(t.Context(), &absent, []byte(input)); out.Notes["ancestor values not found"] != "meta.ta" {
		t.Errorf("the notes are %v", out.Notes)
	}
}
