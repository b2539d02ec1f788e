package tail

import (
	"bytes"
	"testing"
)

// FuzzCuts wants a slice to end only at the end of a line or of a CheckSum field.
func FuzzCuts(f *testing.F) {
	f.Add([]byte("started\n8=FIX.4.4|9=5|58=a\nb|10=000|\n8=FIX.4.4|9=5|58=c\n"))
	f.Add([]byte("8=FIX.4.2^A9=5^A10=1^A8=FIX.4.2\x0110=00"))
	f.Add([]byte("\uFEFF{\"a\":\"8=FIX\"}\r\n{"))
	f.Fuzz(func(t *testing.T, data []byte) {
		whole := data[:wholeLength(data, parserOf(data))]
		if len(whole) > 0 && !bytes.HasSuffix(whole, []byte("\n")) && checksumEnd(whole) != len(whole) {
			t.Fatalf("the slice is %q", whole)
		}
	})
}
