package value

import (
	"math/big"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/udx"
)

func TestReadNumberKeepsTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		written := rapid.StringMatching(`[-+]?([0-9]{1,25}(\.[0-9]{0,9})?|\.[0-9]{1,9})([eE][-+]?[0-9]{1,2})?`).Draw(t, "number")
		plain, ok := ReadNumber(nil, []byte(written))
		if _, _, isPlain := Plain(plain); !ok || !isPlain {
			t.Fatalf("%s became %q", written, plain)
		}
		want, _ := new(big.Rat).SetString(written)
		if got, _ := new(big.Rat).SetString(string(plain)); got.Cmp(want) != 0 {
			t.Fatalf("%s became %s", written, plain)
		}
	})
}

func TestTimesSurviveTheirSpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", rapid.IntRange(-15*3600, 15*3600).Draw(t, "offset"))
		want := time.Unix(rapid.Int64Range(-2e11, 1e12).Draw(t, "seconds"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanos")).In(zone)
		var m Moment
		if text := AppendTime(nil, want, udx.TimestampTZ); !m.Parse(text) || m.Kind != udx.TimestampTZ || !m.Time().Equal(want) {
			t.Fatalf("%s was read as %v", text, m.Time())
		}
	})
}

func TestDeclaredFormats(t *testing.T) {
	for _, c := range []struct{ declared, written, want string }{
		{"date:DD/MM/YYYY", "03/04/2026", "2026-04-03"},
		{"date:dd.mm.yyyy", "3.4.2026", "2026-04-03"},
		{"date:MM/DD/YYYY", "13/04/2026", ""},
		{"date:YYYYMMDD", "20260403", "2026-04-03"},
		{`date:"MON DD, YYYY"`, "Apr 3, 2026", "2026-04-03"},
		{"timestamp:DD/MM/YY HH:MI:SS", "03/04/26 17:05:06.25", "2026-04-03 17:05:06.25"},
		{"timestamp:MM/DD/YYYY HH:MI AM", "04/03/2026 5:05 PM", "2026-04-03 17:05:00"},
		{"timestamptz:DD.MM.YYYY HH:MI TZ", "03.04.2026 17:05 +02:00", "2026-04-03 17:05:00+02:00"},
		{"timestamptz:epoch_ms", "1500", "1970-01-01 00:00:01.5+00:00"},
		{"timestamp:epoch", "1767225600.25", "2026-01-01 00:00:00.25"},
		{"timestamp:epoch", "-0.5", "1969-12-31 23:59:59.5"},
		{"timestamp:epoch_ms", "-1500.5", "1969-12-31 23:59:58.4995"},
		{"timestamp:epoch", "1.0000000001", ""},
		{"timestamp:epoch", "1767225600000", ""},
		{"date:YYYY_MM_DD", "2026_04_03", "2026-04-03"},
		{"timestamp:DD MON YYYY HH:MI AM", "3 Apr 2026 5:05 pm", "2026-04-03 17:05:00"},
		{"timestamptz:DD/MON/YYYY:HH:MI:SS TZ", "03/Apr/2026:17:05:06 -0730", "2026-04-03 17:05:06-07:30"},
		{"timetz:HH:MITZ", "17:05+02", "17:05:00+02:00"},
		{"decimal(12,2):comma", "-1.234,50", "-1234.50"},
		{"decimal:comma", "1 234,5", "1234.5"},
		{"decimal:comma", "1.5", ""},
		{"decimal:point", "1,234.5", "1234.5"},
		{"decimal:point", "1,5", ""},
	} {
		_, read, err := ParseType(c.declared)
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := read(nil, []byte(c.written)); ok != (c.want != "") || ok && string(got) != c.want {
			t.Errorf("%s as %s: got %q, %v; want %q", c.written, c.declared, got, ok, c.want)
		}
	}
	for _, declared := range []string{"money", "integer(3)", "decimal(2,5)", "text:DD", "date:DD/MM", "timestamptz:YYYY-MM-DD HH:MI"} {
		if _, _, err := ParseType(declared); err == nil {
			t.Errorf("%s was accepted", declared)
		}
	}
}

func TestGroupedNumbersHaveTheirShape(t *testing.T) {
	shape := regexp.MustCompile(`^ *[-+]?(\d*|[1-9]\d{0,2}([.'’ \x{a0}]\d{3})+)(,\d*)? *$`)
	parts := rapid.SampledFrom([]string{"0", "1", "25", "000", "347", ".", ".", ",", "-", "+", "'", "’", " ", ".500", "\u00a0120", "e"})
	rapid.Check(t, func(t *rapid.T) {
		written := strings.Join(rapid.SliceOfN(parts, 0, 5).Draw(t, "parts"), "")
		if first := strings.IndexAny(written, "0123456789.,"); first >= 0 &&
			(strings.ContainsAny(written[first:], "+-") || strings.Contains(written[:first], "\u00a0") || strings.Contains(written, "+ ") || strings.Contains(written, "- ")) {
			return // an amount's sign may stand apart, or behind it
		}
		bare := strings.NewReplacer(".", "", "'", "", "’", "", " ", "", "\u00a0", "", ",", ".").Replace(written)
		want, isNumber := ReadNumber(nil, []byte(bare))
		got, ok := Comma.ReadAmount(nil, []byte(written))
		if ok != (isNumber && shape.MatchString(strings.TrimSpace(written))) || ok && string(got) != string(want) {
			t.Fatalf("%q gave %q, %v", written, got, ok)
		}
	})
}

func TestZoneNamesAreReadOnlyWhereTheyAreCertain(t *testing.T) {
	for written, want := range map[string]string{
		"Mon, 2 Mar 2026 10:00:00 CST": "2026-03-02 10:00:00-06:00",
		"2026-03-02 10:00:00 UTC":      "2026-03-02 10:00:00+00:00",
		"2026-03-02 10:00:00 CST":      "",
	} {
		if got, ok := ReadOtherTime(nil, []byte(written)); ok != (want != "") || ok && string(got) != want {
			t.Errorf("%s gave %s, %v", written, got, ok)
		}
	}
}

func FuzzReaders(f *testing.F) {
	for _, seed := range []string{"-1.5e3", "2024-01-02T03:04:05.6+02:00", "Tue, 02 Jan 2024 03:04:05 GMT", "0044-03-15 BC"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, v []byte) {
		if plain, ok := ReadNumber(nil, v); ok && !IsOddNumber(plain) {
			if _, _, ok := Plain(plain); !ok {
				t.Errorf("%q became %q, which is not plain", v, plain)
			}
		}
		if respelled, ok := ReadOtherTime(nil, v); ok {
			v = respelled
		}
		var m, again Moment
		if m.Parse(v) && (!again.Parse(AppendTime(nil, m.Local(), m.Kind)) || !again.Time().Equal(m.Time())) {
			t.Errorf("%q does not survive being respelled", v)
		}
	})
}
