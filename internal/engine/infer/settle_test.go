package infer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

var inCSV = Rule{Locale: udx.AnyLocale, Nulls: value.UsualNullWords}

// settled describes the first of several columns, whose values are separated by "|":
// its kind and values as they are read, or else its hint.
func settled(rule Rule, earlier Earlier, columns ...string) string {
	var evidence Evidence
	var first Stats
	for i, column := range columns {
		// One observer for each value also tests the merge.
		var observers []*Observer
		for v := range strings.SplitSeq(column, "|") {
			observers = append(observers, observerOf(rule, []byte(v)))
		}
		stats := Merge(observers, 1)
		stats.Rule = rule
		evidence.Add(&stats)
		if i == 0 {
			first = stats
		}
	}
	s := first.Settle(evidence, earlier)
	if s.Seen().Kind == udx.Text {
		hint, ok := s.Hint()
		if !ok {
			return "text"
		}
		return strings.TrimSpace(fmt.Sprintf("text, as %s: %s %s", hint.Value, strings.Join(hint.Types, " or "), strings.Join(hint.Null, ",")))
	}
	words := []string{s.Seen().Kind.String()}
	for v := range strings.SplitSeq(columns[0], "|") {
		if s.Nulls.Has([]byte(v)) {
			v = "NULL"
		} else if s.Read != nil {
			read, _ := s.Read(nil, []byte(v))
			v = string(read)
		}
		words = append(words, v)
	}
	return strings.Join(words, "|")
}

func TestAColumnGetsATypeIfOneReadingFits(t *testing.T) {
	for values, want := range map[string]string{
		"31.01.2026|1.2.2026":                 "date|2026-01-31|2026-02-01",
		"1/31/2026|02/03/2026":                "date|2026-01-31|2026-02-03",
		"2026/01/02|2026.01.03.|2026-01-04":   "date|2026-01-02|2026-01-03|2026-01-04",
		"2 Jan 2026|03-FEB-2026|May 5, 2026":  "date|2026-01-02|2026-02-03|2026-05-05",
		"1/31/2026 12:05 AM|1/2/2026 9:05:01": "timestamp|2026-01-31 00:05:00|2026-01-02 09:05:01",
		"31.01.2026|01.02.2026 10:00":         "timestamp|2026-01-31|2026-02-01 10:00:00",
		"31/01/2026 10:00 +0100":              "timestamptz|2026-01-31 10:00:00+01:00",
		"03/04/2026":                          "text, as 03/04/2026: date:dmy or date:mdy",
		"31/01/2026|01/31/2026":               "text, as 31/01/2026:",
		"31.01.2026|01/02/2026":               "text, as 31.01.2026: date:dmy",
		"22.02.18":                            "text, as 22.02.18: date:dmy or date:ymd",
		"31.01.2026|Pending":                  "text, as Pending: date:dmy Pending",
		"31.02.2026":                          "text",
		"1.2.10|1.3.11":                       "text",
		"12-05-4711":                          "text",
		"31/01/2026 10:00 EST":                "text",
		"1.234,50|7|-0,5":                     "decimal|1234.50|7|-0.5",
		"1,234.50|1.200":                      "decimal|1234.50|1.200",
		"1 234,5|+2,5":                        "decimal|1234.5|2.5",
		"1'234.5":                             "decimal|1234.5",
		" 12|7 | ":                            "integer|12|7|NULL",
		"1,234,567|1,200":                     "integer|1234567|1200",
		"1.200|15":                            "decimal|1.200|15",
		"1,200|15":                            "text, as 1,200: decimal:point or decimal:comma",
		"1,5|2.5":                             "text, as 1,5:",
		"601 123 456":                         "text, as 601 123 456: decimal",
		"192.168.100.200":                     "text",
		"1.5E+03|2.0E+00":                     "text, as 1.5E+03: decimal",
		"12|007":                              "text",
		"+4930123":                            "text",
		"$1,200.50|(6.97)":                    "text, as $1,200.50: decimal:point",
		"$5|€5":                               "text, as $5:",
		"8|NA|\\N":                            "integer|8|NULL|NULL",
		"2026-01-02|NULL":                     "date|2026-01-02|NULL",
		"NA|N/A":                              "text",
		"NA|DE":                               "text",
		"8|9|-|NA":                            `text, as -: decimal NULL,\N,NA,N/A,#N/A,-`,
	} {
		if got := settled(inCSV, Earlier{}, values); got != want {
			t.Errorf("%s:\n got %s\nwant %s", values, got, want)
		}
	}
}

func TestWhatElseIsKnownSettlesAReading(t *testing.T) {
	semicolons := Rule{Locale: udx.CommaLocale}
	declared := Rule{Type: udx.Type{Kind: udx.Decimal}, Read: value.Lenient(udx.Decimal), Declared: true, Unformatted: true, Locale: udx.AnyLocale}
	for _, c := range []struct {
		rule    Rule
		earlier Earlier
		columns []string
		want    string
	}{
		{inCSV, Earlier{}, []string{"1.200|15", "40,00"}, "integer|1200|15"},
		{inCSV, Earlier{}, []string{"1,200", "0.5"}, "integer|1200"},
		{inCSV, Earlier{}, []string{"1.200", "0.5", "0,5"}, "text, as 1.200: decimal:point or decimal:comma"},
		{inCSV, Earlier{}, []string{"1,2", "0.5"}, "text, as 1,2: decimal:comma"},
		{inCSV, Earlier{}, []string{"0.5", "1,2"}, "decimal|0.5"},
		{semicolons, Earlier{}, []string{"1.200"}, "text, as 1.200: decimal:point or decimal:comma"},
		{semicolons, Earlier{Kind: udx.Decimal}, []string{"1.200"}, "decimal|1.200"},
		{declared, Earlier{}, []string{"1.200|5 €", "40,00"}, "decimal|1200|5"},
		{Rule{}, Earlier{}, []string{"1,5|2,5"}, "text"},
		{Rule{}, Earlier{}, []string{"31.01.2026"}, "date|2026-01-31"},
		{Rule{Nulls: value.NullWords{"-999"}}, Earlier{}, []string{"-123|-999"}, "integer|-123|NULL"},
		{inCSV, Earlier{udx.Date, "mdy"}, []string{"03/04/2026"}, "date|2026-03-04"},
		{inCSV, Earlier{udx.Date, "mdy"}, []string{"31/01/2026"}, "text"},
		{inCSV, Earlier{udx.Decimal, "comma"}, []string{"1.200"}, "integer|1200"},
		{inCSV, Earlier{udx.Decimal, "comma"}, []string{"1.200", "0.5"}, "text, as 1.200: decimal:point or decimal:comma"},
	} {
		if got := settled(c.rule, c.earlier, c.columns...); got != c.want {
			t.Errorf("%q after %v:\n got %s\nwant %s", c.columns, c.earlier, got, c.want)
		}
	}
}
