package infer

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// readCompact reads "20060102-15:04:05" as a timestamp, and keeps any other value.
func readCompact(dst, v []byte) ([]byte, bool) {
	if len(v) < 17 || v[8] != '-' {
		return append(dst, v...), true
	}
	return append(dst, bytes.Join([][]byte{v[:4], v[4:6], slices.Concat(v[6:8], []byte{' '}, v[9:])}, []byte{'-'})...), true
}

func observerOf(rule Rule, v []byte) *Observer {
	o, b := &Observer{Rule: func(udx.FieldID) Rule { return rule }}, new(udx.Batch)
	b.Add(1, v)
	b.EndRow(0)
	o.Observe(b, 2)
	return o
}

func TestAValueThatMatchesAPatternWouldHaveTaughtNothing(t *testing.T) {
	const (
		clock  = `(00:00|23:59|19:30):[0-5][0-9](\.[01]{1,10})?`
		moment = `((2026|0001|9999|02026)-(01-01|12-31|02-20)[ T])?` + clock + `(Z|[+-]00:00:30|\+01)?`
		values = moment + `|202[46]-(02|12)-[0-2]9|20260220-` + clock + `|-?[019]{1,3}(\.[01]{1,3})?|-?922337203685477580[07]|true|-?[019]{1,3}([. ]00[01])?,[01]{1,3}`
	)
	matched, other := 0, &Observer{known: new(patterns)}
	rapid.Check(t, func(t *rapid.T) {
		var rule Rule
		if rapid.Bool().Draw(t, "read") {
			rule.Read = readCompact
		} else {
			rule.Locale = udx.AnyLocale
		}
		first := []byte(rapid.StringMatching(values).Draw(t, "value"))
		o := observerOf(rule, first)
		want := Merge([]*Observer{o}, 1)
		for at := range first {
			for _, c := range []byte("0123569:./-\xb1") {
				second := slices.Clone(first)
				second[at] = c
				cells, data := []udx.Cell{{Field: 1, End: uint32(len(second))}}, slices.Grow(second, block.Size)
				skipped := skipUsual(cells, data, make([]tally, 2), o.known)
				if portable := skipPortable(cells, data, make([]tally, 2), o.known); skipped != portable {
					t.Fatalf("after %s, %s is skipped by one loop and not by the other", first, second)
				}
				if skipped == 0 {
					continue
				}
				matched++
				got := want
				got.Rule = rule
				other.classify(&got, second, cells[0])
				got.Rule = want.Rule
				if !reflect.DeepEqual(got, want) {
					t.Fatalf("after %s, %s is skipped, but changes %+v to %+v", first, second, want, got)
				}
			}
		}
	})
	if matched == 0 {
		t.Error("no value matched a pattern")
	}
}

func TestBothLoopsCountAndStopAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o, b := &Observer{Rule: func(udx.FieldID) Rule { return Rule{} }}, new(udx.Batch)
		for range 40 {
			field := udx.FieldID(rapid.IntRange(1, 3).Draw(t, "field"))
			b.Add(field, []byte(rapid.StringMatching([]string{`[0-9]{0,3}`, `a{0,40}`, `-?[01]\.5`}[field-1]).Draw(t, "value")))
			b.Cells[len(b.Cells)-1].Flags = rapid.SampledFrom([]udx.Flags{0, 0, 0, 0, 0, udx.Null, udx.Quoted, udx.Joined}).Draw(t, "flags")
			b.EndRow(0)
		}
		o.Observe(&udx.Batch{Data: b.Data, Cells: b.Cells[:10], Rows: b.Rows[:10]}, 4)
		data := slices.Grow(b.Data, block.Size)
		for i := range len(b.Cells) + 1 {
			got, want := slices.Clone(o.tallies), slices.Clone(o.tallies)
			if skipUsual(b.Cells[i:], data, got, o.known) != skipPortable(b.Cells[i:], data, want, o.known) || !slices.Equal(got, want) {
				t.Fatalf("the loops differ from cell %d on: %v, want %v", i, got, want)
			}
		}
	})
}
