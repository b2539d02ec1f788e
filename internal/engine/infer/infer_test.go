package infer

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/udx"
)

func observe(values ...string) *Observer {
	o, b := &Observer{Rule: func(udx.FieldID) Rule { return Rule{} }}, new(udx.Batch)
	for _, v := range values {
		b.Add(1, []byte(v))
		b.EndRow(0)
	}
	o.Observe(b, 2)
	return o
}

func TestTheTypeIsOneThatEveryValueSurvives(t *testing.T) {
	for values, want := range map[string]string{
		"0|-12|9223372036854775807": "integer",
		"1||2":                      "integer",
		"|":                         "unknown",
		"-9223372036854775808":      "decimal(19,0)",
		"12345678901234567890":      "decimal(20,0)",
		"1.50|-123|0.5":             "decimal(5,2)",
		"1.5|1E5|2.5e-3":            "decimal(10,4)",
		"1E5":                       "text(3)",
		"12|12E3":                   "text(4)",
		"1.5|1e999999999":           "text(11)",
		"100|007":                   "text(3)",
		"10|-0":                     "text(2)",
		"1.25|.5":                   "text(4)",
		"1.25|5.":                   "text(4)",
		"1.25|1.2.":                 "text(4)",
		"+4930123":                  "text(8)",
		"1,5":                       "text(3)",
		"NaN|1.5":                   "text(3)",
		"true|FALSE":                "boolean",
		"true|1":                    "text(4)",
		"2024-02-29":                "date",
		"2023-02-29":                "text(10)",
		"0000-00-00":                "text(10)",
		"03/04/2026":                "text(10)",
		"23:59:59.25":               "time(2)",
		"24:00:00":                  "text(8)",

		"2024-01-02|2024-01-02T03:04:05":                      "timestamp(0)",
		"2024-01-02 03:04:05.120000000|2024-01-02T03:04":      "timestamp(2)",
		"2024-01-02T03:04:05Z|2024-01-02T03:04:05+0530":       "timestamptz(0)",
		"2024-01-02T03:04:05Z|2024-01-02T03:04:05":            "text(20)",
		"2024-01-02T03:04:05.1234567891":                      "text(30)",
		"Tue, 02 Jan 2024 03:04:05 +0000|2 Jan 24 03:04 EST":  "timestamptz(0)",
		"Tue, 02 Jan 2024 03:04:05 IST":                       "text(29)",
		"Tue, 31 Feb 2024 03:04:05 GMT|2024-01-02T03:04:05Z|": "text(29)",
	} {
		stats := Merge([]*Observer{observe(strings.Split(values, "|")...)}, 1)
		if got := stats.Seen().String(); got != want {
			t.Errorf("%s: got %s, want %s", values, got, want)
		}
	}
}

// A value seen alone takes the full path, so this also holds the quick path to it.
func TestTheTypeDoesNotDependOnWhoSawWhat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.OneOf(
			rapid.StringMatching(`-?(0|[1-9][0-9]{0,3})(\.[0-9]{1,3})?`),
			rapid.StringMatching(`-?[1-9][0-9]{0,20}`),
			rapid.StringMatching(`[-01.]{0,4}`),
		), 1, 6).Draw(t, "values")
		var alone []*Observer
		for _, v := range values {
			alone = append(alone, observe(v))
		}
		got, want := Merge([]*Observer{observe(values...)}, 1), Merge(alone, 1)
		if !reflect.DeepEqual(got.Seen(), want.Seen()) || got.Empty != want.Empty || got.Values != want.Values ||
			got.Seen().Kind == udx.Decimal && got.Digits != want.Digits {
			t.Fatalf("together: %+v\nalone: %+v", got, want)
		}
	})
}

func TestHeadroom(t *testing.T) {
	for n, want := range map[int]int{0: 64, 32: 64, 33: 128, 40000: 65000, 65001: 131072} {
		if got := RoomyLength(n); got != want {
			t.Errorf("RoomyLength(%d) = %d, want %d", n, got, want)
		}
	}
	if got := Roomy(udx.Type{Kind: udx.Decimal, Precision: 14, Scale: 2}).String(); got != "decimal(37,6)" {
		t.Errorf("got %s", got)
	}
}

func TestATimeIsJudgedTheSameAfterAnyOther(t *testing.T) {
	const odd = `(20[0-9]{2}|0000|9999)-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[056][0-9]:[056][0-9]`
	rapid.Check(t, func(t *rapid.T) {
		for _, v := range rapid.SliceOfN(rapid.StringMatching(odd), 30, 30).Draw(t, "times") {
			for first, second := range map[string]string{"2024-01-02T03:04:05": v, "03:04:05": v[11:]} {
				got, want := Merge([]*Observer{observe(first, second)}, 1), Merge([]*Observer{observe(first), observe(second)}, 1)
				if got.Seen().Kind != want.Seen().Kind {
					t.Fatalf("%s is %s after %s, and %s alone", second, got.Seen(), first, want.Seen())
				}
			}
		}
	})
}
