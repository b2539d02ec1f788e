package fit

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

func TestShortcutsAgreeWithTheFullCheck(t *testing.T) {
	types := rapid.SampledFrom([]udx.Type{
		{Kind: udx.Integer}, {Kind: udx.Integer, Bits: 8}, {Kind: udx.Decimal}, {Kind: udx.Decimal, Precision: 4, Scale: 2},
		{Kind: udx.Decimal, Precision: 3, Scale: udx.AnyScale}, {Kind: udx.Date}, {Kind: udx.Time, Scale: 1},
		{Kind: udx.Timestamp}, {Kind: udx.TimestampTZ, Scale: 1}, {Kind: udx.Text}, {Kind: udx.Text, Length: 3}, {Kind: udx.Text, Chars: 2},
	})
	values := rapid.SliceOfN(rapid.StringMatching(`-?[019]{1,4}(\.[05]{1,3})?|-?9{18,19}|20240229|[-.09é/:]{0,5}|-?[0-9]{1,17}\.[0-9]{0,9}|`+
		`((0001|2024|9999)-02-(01|29)[ T]?)?(00:00:00(\.[05]{1,2})?(Z|\+01)?)?`), 200, 200)
	taken := 0
	rapid.Check(t, func(t *rapid.T) {
		c := Column{Column: udx.Column{Type: types.Draw(t, "type")}, Care: Check, KeepsPlain: rapid.Bool().Draw(t, "keeps")}
		if rapid.Bool().Draw(t, "declared") {
			c.Declared = types.Draw(t, "as")
		}
		if rapid.Bool().Draw(t, "lenient") {
			c.Read = value.Lenient(c.Type.Kind)
		}
		f := Fitter{Columns: []Column{c}, Limits: udx.Limits{NoMinInt: true, NoOddDates: true}, shortcuts: []shortcut{c.shortcut()}}
		safe := []uint32{0, f.safeLength(&c)}
		for _, v := range values.Draw(t, "values") {
			b := new(udx.Batch)
			b.Add(1, []byte(v))
			b.Data = append(b.Data, "1.2-3é4567890123456"...) // what follows a value is another's
			cell := &b.Cells[0]
			if !isSafe(safe, *cell) && !f.shortcuts[0].keepsShortNumber(b.Data, *cell) && !f.fitQuickly(b, cell) {
				continue
			}
			taken++
			if want, err := f.fitValue(&c, []byte(v), 0); err != nil || string(want) != string(b.Value(b.Cells[0])) {
				t.Fatalf("%q became %q, and not %q, %v", v, b.Value(b.Cells[0]), want, err)
			}
		}
	})
	if taken == 0 {
		t.Error("no value took a shortcut")
	}
}

func TestADroppedRowIsShownAsItCame(t *testing.T) {
	f := Fitter{Columns: []Column{{Column: udx.Column{Type: udx.Type{Kind: udx.Date}}, Care: Check, Read: value.Lenient(udx.Date)}}}
	f.Columns = append(f.Columns, f.Columns[0])
	b, shown := new(udx.Batch), ""
	for _, second := range []string{"20240102", "soon"} {
		b.Add(1, []byte("20240101"))
		b.Add(2, []byte(second))
		b.EndRow(1)
	}
	f.Fit(b, nil, func(_ udx.Row, cells []udx.Cell, _ *Misfit) { shown += string(b.Value(cells[0])) })
	if shown != "20240101" || len(b.Cells) != 2 || string(b.Value(b.Cells[1])) != "2024-01-02" {
		t.Errorf("showed %q, and kept %+v", shown, b)
	}
}
