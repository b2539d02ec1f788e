package vertica

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// The stand-in prints floats in full, so this plays the server's part.
func TestFifteenDigitsAndTheRemainderGiveEveryBit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.Float64Range(-1e308, 1e308).Draw(t, "f")
		printed := strconv.FormatFloat(f, 'g', 15, 64)
		near, _ := strconv.ParseFloat(printed, 64)
		spelled, ok := spellFloat(nil, []byte(printed+" "+strconv.FormatFloat(f-near, 'g', 15, 64)))
		if back, err := strconv.ParseFloat(string(spelled), 64); !ok || err != nil || back != f {
			t.Errorf("%v came back as %s", f, spelled)
		}
	})
}
