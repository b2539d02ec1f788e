package seqfile

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/hadooptest"
	"github.com/rowchute/rowchute/parsers/thrift"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func holding(kind udx.Kind, members ...udx.Type) udx.Type {
	t := udx.Type{Kind: kind}
	for i, m := range members {
		t.Members = append(t.Members, udx.Member{Name: string(rune('a' + i)), Type: m})
	}
	return t
}

var (
	text, boolean = udx.Type{Kind: udx.Text}, udx.Type{Kind: udx.Boolean}
	table         = udx.Table{Name: "it`s", Columns: []udx.Column{
		{Name: "id", Type: udx.Type{Kind: udx.Integer}},
		{Name: "class", Type: text},
		{Name: "1é", Type: boolean},
		{Name: "tiny", Type: udx.Type{Kind: udx.Integer, Bits: 8}},
		{Name: "end", Type: udx.Type{Kind: udx.Integer, Bits: 16}},
		{Name: "ratio", Type: udx.Type{Kind: udx.Float}},
		{Name: "raw", Type: udx.Type{Kind: udx.Binary}},
		{Name: "flags", Type: holding(udx.List, boolean)},
		{Name: "stock", Type: holding(udx.Map, udx.Type{Kind: udx.Integer, Bits: 32}, text)},
		{Name: "place", Type: holding(udx.Struct, text, boolean)},
	}}
)

// sample returns rows, and how Java prints them.
func sample(n int) (rows [][]any, printed string) {
	var java strings.Builder
	for i := range n {
		id, note, flags := fmt.Sprint(int64(i)<<52-1<<62), strings.Repeat("né😀", i%300), strings.Repeat("false, ", i%20)+"true"
		if i%2 == 0 {
			rows = append(rows, []any{id, nil, "false", nil, nil, nil, nil, "[]", "{}", nil})
			fmt.Fprintf(&java, "Row(id:%s, _1u00e9:false, flags:[], stock:{})\n", id)
			continue
		}
		rows = append(rows, []any{id, note, "true", "-128", "-300", "-Infinity", "\x00\xff", "[" + flags + "]", `{"-7":"x"}`, `{"b":false,"a":"y"}`})
		fmt.Fprintf(&java, "Row(id:%s, class_:%s, _1u00e9:true, tiny:-128, end_:-300, ratio:-Infinity, raw:00 FF, flags:[%s], stock:{-7=x}, place:RowPart1(a:y, b:false))\n", id, note, flags)
	}
	return rows, java.String()
}

func load(t *testing.T, d *Destination, values [][]any) *udxtest.Rows {
	t.Helper()
	d.Path = filepath.Join(t.TempDir(), "t.seq")
	rows := &udxtest.Rows{Columns: table.Columns, Values: values}
	if n, err := udxtest.Load(t.Context(), d, table, udx.Append, rows); err != nil || int(n) != len(values)-len(rows.Rejected) {
		t.Fatalf("%d rows, error %v", n, err)
	}
	return rows
}

func save(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestConformance(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.seq") + "/"
	udxtest.Destination(t, func() udx.Destination {
		d := New()
		d.Path = path
		return d
	}, "t", nil)
}

func TestHadoopAndHiveReadTheFiles(t *testing.T) {
	rows, want := sample(2500)
	var paths, names []string
	for _, framing := range []struct{ name, class string }{{"hive", ""}, {"thadoop", "Read$Compact"}} {
		// Hadoop has no Zstandard without its native library.
		for _, layout := range [][2]string{{"none", "block"}, {"zlib", "block"}, {"zlib", "record"}, {"snappy", "block"}, {"snappy", "record"}} {
			d := &Destination{Compression: layout[0], CompressEach: layout[1], Framing: framing.name, ValueClass: framing.class}
			load(t, d, rows)
			paths, names = append(paths, d.Path), append(names, fmt.Sprint(framing.name, layout))
		}
	}
	folder := New()
	folder.Path, folder.PartitionBy = "s3://lake/it's.seq/", []string{"class"}
	paths = append(paths, save(t, "t.sql", folder.Dialect().DDL(udx.Change{Create: true, Table: table})[0]))

	got := strings.SplitAfter(hadooptest.Run(t, save(t, "row.thrift", describe(table.Columns)), "testdata/Read.java", paths...), "\n\n")
	for i, name := range names {
		if got[i] != want+"\n" {
			t.Errorf("%s: Java read %d rows, starting %.500s", name, strings.Count(got[i], "\n")-1, got[i])
		}
	}
}

func TestFilesReadBackWithTheirOwnIDL(t *testing.T) {
	rows, _ := sample(2)
	d := New()
	d.Framing, d.Compression = "elephant-bird", "zstd"
	loaded := load(t, d, append(rows, []any{"3", nil, nil, nil, nil, nil, nil, "[null]", nil, nil}))
	if len(loaded.Rejected) != 1 || !strings.Contains(loaded.Rejected[0].Error(), "column flags: a Thrift list") {
		t.Errorf("rejects: %v", loaded.Rejected)
	}
	file, err := os.ReadFile(d.Path)
	if err != nil {
		t.Fatal(err)
	}
	got, err := udxtest.Parse(t.Context(), thrift.New(), file)
	want := map[string][]string{
		"id": {rows[1][0].(string)}, "class": {"né😀"}, "1é": {"true"}, "tiny": {"-128"}, "end": {"-300"}, "ratio": {"-Infinity"},
		"raw": {"\x00\xff"}, "flags": {"false", "true"}, "stock.key": {"-7"}, "stock.value": {"x"}, "place.a": {"y"}, "place.b": {"false"},
	}
	if err != nil || len(got.Records) != 2 || !reflect.DeepEqual(got.Records[1].Texts(), want) {
		t.Errorf("%+v, %v", got.Records, err)
	}
}
