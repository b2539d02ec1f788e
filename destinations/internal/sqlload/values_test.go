package sqlload_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/destinations/internal/sqlcheck"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// Every type's extremes and all awkward text are cases of package sqlcheck, which TestCheck runs.

func TestContract(t *testing.T) {
	eachDatabase(t, func(db database) {
		udxtest.Destination(db.T, func() udx.Destination { return db.destination() }, "notes", func() int { return len(db.query(allNotes)) })
	})
}

func TestAwkwardNames(t *testing.T) {
	names := sqlcheck.AwkwardNames
	eachDatabase(t, func(db database) {
		for i, name := range names {
			other := names[(i+1)%len(names)] + ".x"
			table := udx.Table{Name: name, Key: []string{name}, Columns: []udx.Column{db.column(name, text), db.column(other, integer)}}
			table.Columns[0].Comment = `it's a "note"? /* @a`
			db.load(table, udx.Replace, [][]any{{"a", "1"}})
			db.load(table, udx.Merge, [][]any{{"a", "2"}})
			db.expect(fmt.Sprintf("SELECT %s FROM %s", sqldialect.QuoteAll([]string{name, other}), sqldialect.Quote(name)), [][]any{{"a", "2"}})
		}
		db.fails(db.try(udx.Table{Name: "a\x00b"}, udx.Append, nil), "--table")
	})
	eachServer(t, func(db database) {
		db.fails(db.try(udx.Table{Name: strings.Repeat("n", 129)}, udx.Append, nil), "longer than", "--table")
	})
}
