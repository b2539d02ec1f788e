package hbase_test

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/destinations/hbase"
	"github.com/rowchute/rowchute/internal/testenv/hbasetest"
	"github.com/rowchute/rowchute/internal/testenv/storetest"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestMain(m *testing.M) {
	defer hbasetest.Keep()()
	m.Run()
}

func to(g *hbasetest.Gateway) udx.Destination {
	d := hbase.New()
	d.URL = g.URL
	return d
}

func load(t *testing.T, g *hbasetest.Gateway, lines []string, params ...string) error {
	_, err := storetest.Run(t.Context(), t, storetest.JSON(lines...), to(g), params...)
	return err
}

func expect(t *testing.T, g *hbasetest.Gateway, err error, want hbasetest.Rows) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if got := g.Rows(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %d rows, want %d:\n%.600s", len(got), len(want), fmt.Sprintf("%q", got))
	}
}

func TestContract(t *testing.T) {
	g := hbasetest.New(t)
	udxtest.Destination(t, func() udx.Destination { return to(g) }, g.Table, nil)
}

func TestCellsAndEncodings(t *testing.T) {
	g := hbasetest.New(t)
	err := load(t, g, []string{`{"id":1,"name":"","dept":"R&D","pay":-2}`}, "key=id", "hbase_columns=dept=ext:dpt", "hbase_encodings=pay=short,row_key=int")
	expect(t, g, err, hbasetest.Rows{"\x00\x00\x00\x01": {"cf:id": "1", "cf:name": "", "ext:dpt": "R&D", "cf:pay": "\xff\xfe"}})
}

func TestANullDeletesTheOldCellWhateverTheKey(t *testing.T) {
	g, old, want := hbasetest.New(t), hbasetest.Rows{}, hbasetest.Rows{}
	lines := []string{`{"row_key":"full","a":"1","b":"2"}`}
	for _, key := range []string{"plain key", "é&?#=", "a,b", "a/b", "a+b", "a%41", "a*", "schema", "multiget1", "..", "a\x00", "a"} {
		old[key] = map[string]string{"cf:a": "old", "cf:b": "old", "ext:other": "kept"}
		want[key] = map[string]string{"cf:a": "1", "ext:other": "kept"}
		lines = append(lines, strings.ReplaceAll(fmt.Sprintf(`{"row_key":%q,"a":"1"}`, key), `\x00`, `\u0000`))
	}
	want["full"] = map[string]string{"cf:a": "1", "cf:b": "2"}
	g.Create(old)
	expect(t, g, load(t, g, lines, "key=row_key"), want)
}

func TestAChosenColumnThatNoRecordHasIsNull(t *testing.T) {
	g := hbasetest.New(t)
	g.Create(hbasetest.Rows{"k": {"cf:a": "old", "cf:b": "old", "cf:c": "kept"}})
	err := load(t, g, []string{`{"row_key":"k","a":"new","b":null}`}, "key=row_key", "columns=row_key,a,b")
	expect(t, g, err, hbasetest.Rows{"k": {"cf:a": "new", "cf:c": "kept"}})
}

// versions returns two rows for each of n keys, and what they leave.
func versions(n int) (lines []string, want hbasetest.Rows) {
	want = hbasetest.Rows{}
	for i := range 2 * n {
		line := fmt.Sprintf(`{"id":%d,"v":%d}`, i%n, i)
		if i < 50 {
			line = fmt.Sprintf(`{"id":%d,"old":true}`, i)
		}
		lines, want[fmt.Sprint(i%n)] = append(lines, line), map[string]string{"cf:id": fmt.Sprint(i % n), "cf:v": fmt.Sprint(i)}
	}
	return lines, want
}

func TestFaultsLoseNothingAndTheLastRowWins(t *testing.T) {
	g, writes := hbasetest.New(t), 0
	g.OnRequest(func(operation string, _ *http.Request) hbasetest.Fault {
		if operation != hbasetest.Write {
			return ""
		}
		writes++
		return map[int]hbasetest.Fault{1: hbasetest.Lost, 4: hbasetest.Unavailable}[writes%7]
	})
	lines, want := versions(6000)
	expect(t, g, load(t, g, lines, "key=id"), want)
}

func TestARerunCompletesAFailedLoad(t *testing.T) {
	g, writes := hbasetest.New(t), 0
	g.OnRequest(func(operation string, _ *http.Request) hbasetest.Fault {
		if operation == hbasetest.Write {
			writes++
			if writes > 3 {
				return hbasetest.Forbidden
			}
		}
		return ""
	})
	lines, want := versions(500)
	if err := load(t, g, lines, "key=id"); !errors.Is(err, udx.ErrPartlyLoaded) || len(g.Rows()) == 0 {
		t.Fatalf("got %v", err)
	}
	expect(t, g, load(t, g, lines, "key=id"), want)
}

func TestRowsThatCannotBeStoredAreRejects(t *testing.T) {
	g := hbasetest.New(t)
	lines := []string{
		`{"a":"x","b":"y|z"}`, `{"a":"x|y","b":"z"}`, `{"a":"x","b":"n","n":128}`, `{"a":"x"}`,
		fmt.Sprintf(`{"a":"x","b":%q}`, strings.Repeat("k", 32767)), fmt.Sprintf(`{"a":"x","b":"big","v":%q}`, strings.Repeat("v", 10<<20)),
	}
	expect(t, g, load(t, g, lines, "key=a,b", "hbase_encodings=n=byte", "max_rejects=5"), hbasetest.Rows{"x|y|z": {"cf:a": "x", "cf:b": "y|z"}})
}

func TestRefusalsWriteNothing(t *testing.T) {
	g := hbasetest.New(t)
	g.Create(nil)
	for params, want := range map[string]string{
		"mode=append": "needs a row key", "key=a mode=replace": "needs a transaction", "key=a hbase_family=d": "has no column family d",
		"key=a hbase_columns=a=cf:b": "would share the cell", "key=a hbase_encodings=bb=int": "has no column bb",
	} {
		err := load(t, g, []string{`{"a":1,"b":2}`}, strings.Fields(params)...)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, udx.ErrPartlyLoaded) || len(g.Rows()) > 0 {
			t.Errorf("%s gave %v, want %q", params, err, want)
		}
	}
}
