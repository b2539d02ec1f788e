package vertica

import (
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/verticatest"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// The tests that all the SQL destinations share are in destinations/internal/sqlload.

var notes = udx.Table{Name: "notes", Columns: []udx.Column{
	{Name: "id", Type: udx.Type{Kind: udx.Integer}}, {Name: "note", Type: udx.Type{Kind: udx.Text, Length: 200}},
}}

func at(url string) *Destination {
	d := New()
	d.URL = url
	return d
}

func expect(t *testing.T, url, sql string, want [][]any) {
	t.Helper()
	if got := verticatest.Query(t, url, sql); !reflect.DeepEqual(got, want) {
		t.Errorf("%s\n got %q\nwant %q", sql, got, want)
	}
}

func fails(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func TestTheLoadDoesNotInheritTheServersIsolationLevel(t *testing.T) {
	server := verticatest.Start(t, verticatest.Options{Serializable: true})
	if _, err := udxtest.Load(t.Context(), at(server.URL), notes, udx.Replace, &udxtest.Rows{Values: [][]any{{"1", "a"}}}); err != nil {
		t.Error(err)
	}
}

func TestServerFaults(t *testing.T) {
	server := verticatest.Start(t, verticatest.Options{})
	load := func(f verticatest.Fault) (int64, error) {
		server.Inject(f)
		return udxtest.Load(t.Context(), at(server.URL), notes, udx.Append, &udxtest.Rows{Values: [][]any{{"1", "a"}, {"2", "b"}}})
	}
	if _, err := load(verticatest.Fault{Match: "CREATE TABLE", Refuse: "42710"}); !errors.Is(err, udx.ErrConflict) {
		t.Errorf("a table that another load created gave %v", err)
	}
	if _, err := load(verticatest.Fault{Match: "COPY", Refuse: "53100"}); err == nil {
		t.Error("a refused COPY gave no error")
	}
	_, err := load(verticatest.Fault{Match: "COPY", Refuse: lockNotAvailable})
	fails(t, err, "LockTimeout")
	if n, err := load(verticatest.Fault{Match: "COPY", LoseRows: 1}); n != 1 || err != nil {
		t.Errorf("a COPY that lost one of two rows counted %d (error: %v)", n, err)
	}
}

func TestFlex(t *testing.T) {
	url := verticatest.URL(t)
	d := at(url)
	d.Flex = true
	text := udx.Type{Kind: udx.Text}
	load := func(d *Destination, table string, mode udx.Mode, values ...[]any) error {
		ctx := t.Context()
		load, err := d.Begin(ctx, udx.LoadOptions{Mode: mode, Log: slog.New(slog.DiscardHandler)})
		if err != nil {
			return err
		}
		defer load.Close()
		existing, err := load.Table(ctx, table)
		if err != nil {
			return err
		}
		var changes []udx.Change
		if existing == nil {
			changes = append(changes, udx.Change{Table: udx.Table{Name: table}, Create: true})
		}
		if err := errors.Join(load.(udx.LedgerStore).CreateLedger(ctx), load.Apply(ctx, changes)); err != nil {
			return err
		}
		rows := &udxtest.Rows{Columns: []udx.Column{{Name: "FIX11", Key: "11", Type: text}, {Name: "note", Type: text}}, Values: values}
		if n, err := load.Copy(ctx, udx.Table{Name: table}, mode, rows); err != nil || n != int64(len(values)) {
			return fmt.Errorf("%d rows were accepted: %w", n, err)
		}
		return load.Commit(ctx)
	}
	const awkward = "a|'\"\\N\n\t😀"
	if err := errors.Join(load(d, "f", udx.Append, []any{"old"}), load(d, "f", udx.Replace, []any{"007", awkward}, []any{"8", nil}, []any{"9", ""})); err != nil {
		t.Fatal(err)
	}
	fails(t, load(d, "f", udx.Replace, []any{"1", strings.Repeat("x", 130001)}), "rejected")
	expect(t, url, "SELECT MAPLOOKUP(__raw__, '11'), MAPLOOKUP(__raw__, 'note') FROM f ORDER BY 1", [][]any{{"007", awkward}, {"8", nil}, {"9", ""}})

	verticatest.Query(t, url, "CREATE TABLE plain (note VARCHAR)", "CREATE FLEX TABLE typed (note INT)")
	fails(t, load(d, "plain", udx.Append), "not a flex table")
	fails(t, load(d, "typed", udx.Append, []any{"1", "no number"}), "rejected")
	verticatest.Query(t, url, "CREATE FLEX TABLE short (note VARCHAR(3))")
	fails(t, load(d, "short", udx.Append, []any{"1", "four"}), "rejected")
	fails(t, load(d, "f", udx.Merge), "--flex")
	fails(t, load(at(url), "f", udx.Append), "add --flex")
}

func TestSegmentedColumnsAreFixed(t *testing.T) {
	url := verticatest.URL(t)
	verticatest.Query(t, url, `CREATE TABLE "my t" (a VARCHAR, "b ""c""" VARCHAR, ab VARCHAR) SEGMENTED BY HASH(a, "b ""c""") ALL NODES`)
	load, err := at(url).Begin(t.Context(), udx.LoadOptions{Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer load.Close()
	table, err := load.Table(t.Context(), "my t")
	if err != nil || !table.Columns[0].Fixed || !table.Columns[1].Fixed || table.Columns[2].Fixed {
		t.Errorf("got %+v (error: %v)", table, err)
	}
}
