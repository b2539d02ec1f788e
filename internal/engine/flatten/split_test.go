package flatten

import (
	"encoding/binary"
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestHexDigitsAreThoseOfPrintf(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Uint32().Draw(t, "n")
		if got, want := string(binary.BigEndian.AppendUint64(nil, hexDigits(n))), fmt.Sprintf("%08x", n); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
