package fit

import (
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

func TestNothingIsRoundedCutOrReinterpreted(t *testing.T) {
	var (
		integer   = udx.Type{Kind: udx.Integer}
		money     = udx.Type{Kind: udx.Decimal, Precision: 5, Scale: 2}
		fifteen   = udx.Type{Kind: udx.Decimal, Precision: 15, Scale: udx.AnyScale}
		single    = udx.Type{Kind: udx.Float, Bits: 32}
		timestamp = udx.Type{Kind: udx.Timestamp, Scale: 6}
		zoned     = udx.Type{Kind: udx.TimestampTZ, Scale: 6}
	)
	for _, c := range []struct {
		to       udx.Type
		declared bool
		in       string
		// want is the value, or "!" and a part of the reason.
		want string
	}{
		{to: integer, in: "12.00", want: "12"},
		{to: integer, in: "12.5", want: "!rounded"},
		{to: integer, in: "007", want: "!spelling"},
		{to: integer, in: "007", declared: true, want: "7"},
		{to: integer, in: "12E3", want: "!spelling"},
		{to: integer, in: "", want: "NULL"},
		{to: integer, in: "-9223372036854775808", want: "!range"},
		{to: udx.Type{Kind: udx.Integer, Bits: 16}, in: "32768", want: "!range"},
		{to: money, in: "999.990", want: "999.99"},
		{to: money, in: "1.005", want: "!rounded"},
		{to: money, in: "1000", want: "!range"},
		{to: money, in: "NaN", want: "!no such value"},
		{to: fifteen, in: "0.000000123456789012345", want: "0.000000123456789012345"},
		{to: fifteen, in: "1234567890123456", want: "!rounded"},
		{to: single, in: "0.1", want: "0.1"},
		{to: single, in: "1e-3", want: "1e-3"},
		{to: single, in: "16777217", want: "!rounded"},
		{to: udx.Type{Kind: udx.Boolean}, in: "TRUE", want: "true"},
		{to: udx.Type{Kind: udx.Boolean}, in: "1", want: "!not of that type"},
		{to: udx.Type{Kind: udx.Text, Length: 4}, in: "ééé", want: "!6 bytes"},
		{to: udx.Type{Kind: udx.Text, Chars: 3}, in: "ééé", want: "ééé"},
		{to: udx.Type{Kind: udx.Text}, in: "a\x00", want: "!zero byte"},
		{to: udx.Type{Kind: udx.Text}, in: "", want: ""},
		{to: udx.Type{Kind: udx.JSON}, in: "{", want: "!not of that type"},
		{to: udx.Type{Kind: udx.Date}, in: "2024-01-02 03:04:05", want: "!not of that type"},
		{to: udx.Type{Kind: udx.Date}, in: "infinity", want: "!no such value"},
		{to: timestamp, in: "2024-01-02", want: "2024-01-02 00:00:00"},
		{to: timestamp, in: "2024-01-02T03:04:05+02:00", want: "!zone would be lost"},
		{to: timestamp, in: "2024-01-02T03:04:05.1234567", want: "!rounded"},
		{to: zoned, in: "2024-01-02T03:04:05", want: "!no zone"},
		{to: zoned, in: "Tue, 02 Jan 2024 03:04:05 PST", want: "2024-01-02 03:04:05-08:00"},
	} {
		column := Column{Column: udx.Column{Type: c.to}, Care: Check}
		if c.declared {
			column.Read = value.Lenient(c.to.Kind)
		}
		f := Fitter{Columns: []Column{column}, Limits: udx.Limits{NoNUL: true, NoMinInt: true, NoOddDecimals: true, NoOddDates: true}}
		b, got := new(udx.Batch), "NULL"
		b.Add(1, []byte(c.in))
		b.EndRow(1)
		f.Fit(b, nil, func(_ udx.Row, _ []udx.Cell, m *Misfit) { got = "!" + m.Reason() })
		if len(b.Cells) > 0 {
			got = string(b.Value(b.Cells[0]))
		}
		reason, refused := strings.CutPrefix(c.want, "!")
		if refused && (got[0] != '!' || !strings.Contains(got, reason)) || !refused && got != c.want {
			t.Errorf("%q into %s: got %q, want %q", c.in, c.to, got, c.want)
		}
	}
}

func TestAValueIsConvertedOnlyOnce(t *testing.T) {
	double := func(dst, v []byte) ([]byte, bool) { return append(append(dst, v...), v...), true }
	f := Fitter{Columns: []Column{{Column: udx.Column{Type: udx.Type{Kind: udx.Integer}}, Care: Convert, Read: double}}}
	b := new(udx.Batch)
	for _, v := range []string{"1", "", "2"} {
		b.Add(1, []byte(v))
		b.EndRow(1)
	}
	f.Fit(b, nil, nil)
	if len(b.Rows) != 3 || len(b.Cells) != 2 || string(b.Value(b.Cells[0])) != "11" || string(b.Value(b.Cells[1])) != "22" {
		t.Errorf("got %+v", b)
	}
}

func explained(m *Misfit) string {
	var fault udx.DataError
	m.Explain(&fault)
	return fault.Error()
}

func TestTheAdviceSuitsTheColumn(t *testing.T) {
	for _, c := range []struct {
		to       udx.Type
		in, want string
	}{
		{udx.Type{Kind: udx.Integer}, "AB-9", "widen it"},
		{udx.Type{Kind: udx.Text}, "a\x00", "=binary"},
		{udx.Type{Kind: udx.Text, Length: 2}, "abc", "lengthen"},
	} {
		b, got := udx.NewBatch(), ""
		b.Add(1, []byte(c.in))
		b.EndRow(1)
		f := Fitter{Columns: []Column{{Column: udx.Column{Type: c.to}, Care: Check, Advice: "widen it"}}, Limits: udx.Limits{NoNUL: true}}
		f.Fit(b, nil, func(_ udx.Row, _ []udx.Cell, m *Misfit) { got = explained(m) })
		if !strings.Contains(got, c.want) {
			t.Errorf("%q into %s: got %q, want %q", c.in, c.to, got, c.want)
		}
	}
}

func TestAColumnOfNumbersGoesOnTakingDatesThatAreWrittenAsNumbers(t *testing.T) {
	column := Column{Column: udx.Column{Type: udx.Type{Kind: udx.Integer}}, Care: Check, Read: value.Lenient(udx.Date)}
	f, b := Fitter{Columns: []Column{column}}, new(udx.Batch)
	b.Add(1, []byte("20260131"))
	b.EndRow(1)
	f.Fit(b, nil, func(_ udx.Row, _ []udx.Cell, m *Misfit) { t.Fatal(m.Reason()) })
	if got := string(b.Value(b.Cells[0])); got != "20260131" {
		t.Errorf("got %s", got)
	}
}
