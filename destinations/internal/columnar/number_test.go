package columnar

import (
	"cmp"
	"math/big"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// among returns a text that other digits follow, as in a batch.
func among(text string) []byte { return []byte(text + "12345678"[len(text)%3:])[:len(text)] }

func TestDecimalsAreExactOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,40}(\.[0-9]{1,20}0{0,30})?`).Draw(t, "text")
		precision := rapid.IntRange(1, MaxPrecision).Draw(t, "precision")
		scale := rapid.IntRange(0, precision).Draw(t, "scale")
		power := func(n int) *big.Rat {
			return new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil))
		}
		want, _ := new(big.Rat).SetString(text)
		unscaled := new(big.Rat).Mul(want, power(scale))
		fits := unscaled.IsInt() && unscaled.Abs(unscaled).Cmp(power(precision)) < 0
		if got, ok := parseDecimal(among(text), precision, scale); ok != fits || ok && got.Text(scale) != want.FloatString(scale) {
			t.Fatalf("got %s, %v", got.Text(scale), ok)
		}
	})
	for _, text := range []string{"", "-", ".", "1.2.3", "1e5", "NaN"} {
		if _, ok := parseDecimal([]byte(text), 10, 2); ok {
			t.Errorf("%q passed for a decimal", text)
		}
	}
}

func TestIntegersAreExactOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{0,21}[.x]?`).Draw(t, "text")
		bits := rapid.SampledFrom([]int{0, 8, 16, 32}).Draw(t, "bits")
		want, err := strconv.ParseInt(text, 10, cmp.Or(bits, 64))
		if got, ok := parseInteger(among(text), bits); ok != (err == nil) || ok && got != want {
			t.Fatalf("got %d, %v", got, ok)
		}
	})
}
