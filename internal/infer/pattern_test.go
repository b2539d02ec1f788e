package infer

import (
	"testing"

	"pgregory.net/rapid"
)

func TestATimeThatFitsThePatternIsClassedAsIfParsed(t *testing.T) {
	held := 0
	rapid.Check(t, func(t *rapid.T) {
		v := []byte(rapid.StringMatching(`((2026|0001|9999|02026)-(01-01|12-31)[ T])?(00:00|23:59):[0-5][0-9](\.[01]{1,10})?(Z|[+-]00:00:30|\+01)?`).Draw(t, "time"))
		var quick, plain Stats
		for range 30 {
			if quick.pattern.holds(v) {
				held++
			}
			plain.pattern.size = 0
			if got, want := quick.moment(v), plain.moment(v); got != want || quick.Scale != plain.Scale {
				t.Fatalf("%s has class %d and scale %d, want %d and %d", v, got, quick.Scale, want, plain.Scale)
			}
			at := rapid.IntRange(0, len(v)-1).Draw(t, "at")
			old := v[at]
			plain.pattern.size = 0
			if v[at] = rapid.SampledFrom([]byte("01569:./\xb1")).Draw(t, "byte"); quick.moment(v) != plain.moment(v) {
				t.Fatalf("%s is classed otherwise than when it is parsed", v)
			}
			if plain.pattern.size = 0; plain.moment(v) == 0 {
				v[at] = old
			}
		}
	})
	if held == 0 {
		t.Error("no time fitted the pattern")
	}
}
