package document_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/sources/tail"
	"github.com/rowchute/rowchute/udx"
)

func TestTheGuessDecidesOnlyTheNames(t *testing.T) {
	for name, c := range map[string]struct{ input, record, tables string }{
		"a plain export":       {`<d xsi:schemaLocation="u x.xsd"><o>1</o><o>2</o></d>`, "o", "t:2"},
		"a header and trailer": {`<d><h>x</h><s><o>1</o><o>2</o><o>3</o></s><n>3</n></d>`, "o", "t:3 t_document:1"},
		"a list in the header": {`<d><h><p>x</p><p>y</p></h><o>1</o><o>2</o><o>3</o></d>`, "o", "t:3 t_document:1 t_document_h_p:2"},
		"a list of few values": {`<i><no>1</no><to>A</to><l>1</l><l>2</l></i>`, "i", "t:1 t_l:2"},
		"two lists":            {`<d><a>1</a><b>2</b><a>3</a><b>4</b></d>`, "d", "t:1 t_a:2 t_b:2"},
		"no list":              {`<d><a>1</a><b>2</b></d>`, "d", "t:1"},
		"one item":             {`<rss><c><t>x</t><l>y</l><item>1</item></c></rss>`, "item", "t:1 t_document:1"},
		"a list in one item":   {`<rss><item><t>1</t><t>2</t></item></rss>`, "item", "t:1 t_t:2"},
		"items of orders":      {`<d><o n="1"><item>a</item><item>b</item></o><o n="2"/></d>`, "o", "t:2 t_item:2"},
		"several roots":        {`<a><b>1</b><b>2</b></a><a><b>3</b></a>`, "a", "t:2 t_b:3"},
		"a name inside itself": {`<a><a>1</a><a><a>2</a></a></a>`, "a", "t:2"},

		"a JSON reply":          {`{"data":{"o":[{"a":1},{"a":2}]},"page":1}`, "data.o", "t:2 t_document:1"},
		"a JSON wrapper":        {`{"o":[{"a":1}]}`, "o", "t:1"},
		"a list of scalars":     {`{"id":1,"tags":["a","b","c"]}`, "", "t:1 t_tags:3"},
		"scalars beside a list": {`{"box":[1,2],"o":[{"a":1},{"a":2},{"a":3}]}`, "o", "t:3 t_document:1 t_document_box:2"},
		"JSON lines":            {`{"o":[{"a":1},{"a":2}]}` + "\n" + `{"o":[]}`, "", "t:2 t_o:2"},
		"an array of one":       {`[{"o":[{"a":1},{"a":2}]}]`, "", "t:1 t_o:2"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t)
			if got := d.load(c.input).Notes["record"]; got != c.record {
				t.Errorf("the record is %q, want %q", got, c.record)
			}
			d.wantTables(c.tables)
		})
	}
}

const withDocument = `SELECT t.text, t.row_position, d.h_text FROM t LEFT JOIN t_document d ON d.row_id = t.parent_row_id
	ORDER BY t.row_id`

func TestEachFileHasItsOwnDocumentRow(t *testing.T) {
	d := newDatabase(t)
	_, err := d.job([]string{`<d><o>1</o><o>2</o><h>x</h></d>`, `<d><o>3</o></d>`, `<d><h>y</h><o>4</o></d>`}).Run(t.Context())
	d.must(err)
	d.want(withDocument, "1|1|x 2|2|x 3|| 4|1|y")
}

func TestTheTableRemembersItsRecord(t *testing.T) {
	d := newDatabase(t)
	d.load(`<d><h>x</h><o>1</o><o>2</o></d>`)
	d.load(`<d><h>y</h><note>a</note><note>b</note><note>c</note><o k="new">3</o></d>`)
	d.want(withDocument, "1|1|x 2|2|x 3|1|y")
	d.wantTables("t:3 t_document:2 t_document_note:3")

	invoices := newDatabase(t)
	invoices.load(`<i><no>1</no><to>A</to><l>1</l><l>2</l></i>`)
	invoices.load(`<i><no>2</no><l>1</l><l>2</l><l>3</l></i>`)
	invoices.wantTables("t:2 t_l:5")
	if _, err := invoices.try(`<error><no>500</no></error>`); !strings.Contains(fmt.Sprint(err), "the table holds i records") {
		t.Errorf("another root gave %v", err)
	}
}

func TestANamedRecordLeavesTheRestOutAndCountsIt(t *testing.T) {
	for flag, input := range map[string]string{
		"document=o":    `<d v="1" xsi:schemaLocation="u"><h>x</h><o>1</o><o>2</o><n k="3"/></d>`,
		"record_path=o": `{"v":1,"h":{"x":[2,null]},"o":[{"text":1},{"text":2}],"n":"3"}`,
	} {
		d := newDatabase(t)
		if left := d.load(input, flag).Counts[udx.LeftOutside]; left != 3 {
			t.Errorf("with %s, %d values were counted", flag, left)
		}
		d.load(input)
		d.wantTables("t:4")
	}
}

// The first guess is made from the start of the input.
func TestAWrongFirstGuessChangesNothing(t *testing.T) {
	const n = 60_000
	input := "<d><h>x</h><a>\x01</a>" + numbered("<a>%d</a>\n", n) + numbered("<b>%d</b>\n", 3) + "</d>"
	for _, piped := range []bool{false, true} {
		d := newDatabase(t)
		job := d.job([]string{input}, "max_rejects=1")
		if piped {
			job.Sources = []udx.Source{rowchute.Reader("pipe", strings.NewReader(input))}
		}
		summary, err := job.Run(t.Context())
		d.must(err)
		if summary.Rejected != 1 || summary.Bytes != int64(len(input)) || summary.Notes["record"] != "d" {
			t.Errorf("the summary is %+v", summary)
		}
		d.wantTables(fmt.Sprintf("t:1 t_a:%d t_b:3", n))
	}

	d := newDatabase(t)
	_, err := d.job([]string{`<d><o>1</o></d>`, `<d><o>2</o><o>3</o></d>`}).Run(t.Context())
	d.must(err)
	d.want("SELECT text FROM t", "1 2 3")
}

func statements(entry string, n int) string {
	return "<d>" + numbered("<s>"+numbered(entry, n)+"<id>%d</id></s>", 3) + "</d>"
}

func TestALargeListInsideARecord(t *testing.T) {
	const n = 50_000
	d := newDatabase(t)
	d.load(statements("<e><amount>%d</amount></e>", n))
	sum := n * (n + 1) / 2
	d.want(`SELECT t.id_text, sum(e_amount_text), sum(e_amount_text = e.row_position) FROM t
		JOIN t_e e ON e.parent_row_id = t.row_id GROUP BY 1`, fmt.Sprintf("1|%d|%d 2|%[1]d|%[2]d 3|%[1]d|%[2]d", sum, n))
}

func TestManyTablesThatEachOccurOnce(t *testing.T) {
	rows := numbered(`<row n="%d">`+strings.Repeat("x", 1000)+"</row>", 300)
	d := newDatabase(t)
	d.load("<d>" + numbered(`<w%[1]d k="%[1]d">`+rows+"</w%[1]d>", 20) + "</d>")
	d.want(`SELECT w20_attr_k, count(*), sum(w20_row_attr_n = r.row_position) FROM t
		JOIN t_w20_row r ON r.parent_row_id = t.row_id`, "20|300|300")
}

func TestALimitLeavesNoOrphan(t *testing.T) {
	d := newDatabase(t)
	d.load("<d><h>x</h>"+numbered("<o>%d</o>", 100_000)+"</d>", "limit=2")
	d.want(withDocument, "1|1|x 2|2|x")

	root := newDatabase(t)
	root.load("<d><h>x</h>"+numbered("<a>%[1]d</a><b>%[1]d</b>", 100_000)+"</d>", "limit=10")
	root.wantTables("t:1 t_a:5 t_b:5")
	root.want("SELECT count(*) FROM t JOIN t_b ON parent_row_id = t.row_id", "5")
}

func TestRejects(t *testing.T) {
	d := newDatabase(t)
	summary := d.load(`<d><h>x</h><o>1</o><o>two</o><o>&no;</o><o>4</o></d>`, "max_rejects=2", "type=text=integer")
	d.want("SELECT text FROM t", "1 4")
	if summary.Rejected != 2 {
		t.Errorf("%d records were rejected", summary.Rejected)
	}

	for _, input := range []string{"<d><o>&no;</o><o>2</o></d>", "{\"o\":[{\"text\":\"\xff\"},{\"text\":2}]}"} {
		d := newDatabase(t)
		d.load(input, "max_rejects=1")
		d.want("SELECT text FROM t", "2")
	}

	_, err := newDatabase(t).try(`<d><h>x</h><o>1</o><o>2</o></d>`, "max_rejects=9", "type=h_text=integer")
	if !strings.Contains(fmt.Sprint(err), "other rows are linked to") {
		t.Errorf("a bad value around the records gave %v", err)
	}
}

func TestAnElementAroundTheRecordsBeginsToRepeat(t *testing.T) {
	d := newDatabase(t)
	d.load(`<d><h>x</h><s><o>1</o><o>2</o></s></d>`)
	d.load(`<d><h>y</h><s><o>3</o></s><s id="B"><o>4</o></s></d>`)
	d.want(`SELECT t.text, s.row_position, s.s_attr_id, d.h_text FROM t JOIN t_document_s s ON s.row_id = t.parent_row_id
		JOIN t_document d ON d.row_id = s.parent_row_id ORDER BY 1`, "1|1||x 2|1||x 3|1||y 4|2|B|y")
}

func TestAReplyWithNoFieldOfTheTableReplacesNothing(t *testing.T) {
	d := newDatabase(t)
	d.load(`[{"v":1},{"v":2}]`)
	if _, err := d.try(`{"error":"timeout"}`, "mode=replace"); err == nil {
		t.Error("an error reply replaced the table")
	}
	d.want("SELECT * FROM t", "1 2")
	d.load(`{"v":3}`, "mode=replace")
	d.want("SELECT * FROM t", "3")
}

func TestAMergeKeepsEachRecordWithItsDocument(t *testing.T) {
	d := newDatabase(t)
	d.load(`<d><h>x</h><o id="1">a</o><o id="2">b</o></d>`, "mode=merge", "key=attr_id")
	d.load(`<d><h>y</h><o id="2">c</o></d>`, "mode=merge", "key=attr_id")
	d.want(withDocument, "a|1|x c|1|y")
}

func TestOnlyAnEmptyListEmptiesATable(t *testing.T) {
	const xmlDay, jsonDay = `<r><at>1</at><data><o>1</o><o>2</o></data></r>`, `{"at":1,"data":[{"v":1},{"v":2}]}`
	for reply, empties := range map[string]bool{
		`<r><at>2</at><data/></r>`:                  true,
		`<r><error>timeout</error><data/></r>`:      false,
		`<r><at>2</at></r>`:                         false,
		`<r status="500"/>`:                         false,
		`<html><body/></html>`:                      false,
		`{"at":2,"data":[]}`:                        true,
		`{"at":2,"errors":[],"data":[]}`:            true,
		`{"data":null}`:                             false,
		`{"data":{}}`:                               false,
		`{"at":2}`:                                  false,
		`{"message":"Forbidden"}`:                   false,
		`{"data":[],"errors":[{"message":"late"}]}`: false,
		`{"status":"error","data":[]}`:              false,
	} {
		day, flag := xmlDay, "document=o"
		if reply[0] == '{' {
			day, flag = jsonDay, "record_path=data"
		}
		for _, flag := range []string{flag, "mode=replace"} {
			d := newDatabase(t)
			d.load(day, flag)
			_, err := d.try(reply, flag, "mode=replace")
			if rows := d.text("SELECT count(*) FROM t"); empties != (err == nil) || empties != (rows == "0") {
				t.Errorf("with %s, %s left %s rows, and gave: %v", flag, reply, rows, err)
			}
		}
	}
}

func TestAQuietDayIsNoFailure(t *testing.T) {
	for _, c := range []struct{ flag, busy, quiet, foreign string }{
		{"document=e", `<s><id>1</id><e>1</e><e>2</e></s>`, `<s><id>2</id><b>5</b><b>5</b></s>`, `<x><id>2</id></x>`},
		{"record_path=e", `{"id":1,"e":[{"v":1},{"v":2}]}`, `{"id":2}`, `{"message":"Forbidden"}`},
	} {
		for _, flag := range []string{c.flag, "mode=append"} {
			d := newDatabase(t)
			d.load(c.busy, flag)
			if notes := d.load(c.quiet, flag).Notes; notes["no records"] == "" {
				t.Errorf("%s gave the notes %v", c.quiet, notes)
			}
			if _, err := d.try(c.foreign, flag); err == nil {
				t.Errorf("%s passed for a quiet day", c.foreign)
			}
			d.want("SELECT count(*) FROM t", "2")
		}
	}
}

func TestAnElementOrObjectKeptWhole(t *testing.T) {
	d := newDatabase(t)
	d.load(`<d><o><p id="7">x<n>A</n><n>B</n></p><q>1</q></o><o><p>y</p></o></d>`, "type=p=json")
	d.want("SELECT p_text FROM t", `{"#text":"xAB","@id":"7","n":["A","B"]} "y"`)

	features := newDatabase(t)
	features.load(`{"f":[{"n":1,"g":{"c": [[1.50, 2]]}},{"n":2,"g":[3]},{"n":3,"g":"x"}]}`, "type=g=json")
	features.want("SELECT g FROM t", `{"c":[[1.50,2]]} [3] "x"`)
	features.load(`{"f":[{"n":4,"g":{"d":5}}]}`)
	features.want("SELECT g FROM t WHERE n = 4", `{"d":5}`)
}

func TestASingleLineOfALogIsARecord(t *testing.T) {
	const line = `{"id":1,"o":[{"a":1},{"a":2}]}` + "\n"
	for _, newSource := range []func(dir string) udx.Source{
		func(string) udx.Source { return rowchute.Reader("day.jsonl", strings.NewReader(line)) },
		func(dir string) udx.Source {
			log := tail.New()
			log.Location = "tail:" + filepath.Join(dir, "app.log")
			if err := os.WriteFile(filepath.Join(dir, "app.log"), []byte(line), 0o600); err != nil {
				t.Fatal(err)
			}
			return log
		},
	} {
		d := newDatabase(t)
		job := d.job(nil)
		job.Sources = []udx.Source{newSource(d.dir)}
		_, err := job.Run(t.Context())
		d.must(err)
		d.wantTables("t:1 t_o:2")
	}
}
