package tail

import (
	"bytes"
	"testing"
)

// FuzzCuts wants a slice to end only at the end of a line or of a CheckSum field,
// and the noise before it to be whole lines with no message.
func FuzzCuts(f *testing.F) {
	f.Add([]byte("started\n8=FIX.4.4|9=5|58=a\nb|10=000|\n8=FIX.4.4|9=5|58=c\n"))
	f.Add([]byte("8=FIX.4.2^A9=5^A10=1^A8=FIX.4.2\x0110=00"))
	f.Add([]byte("\uFEFF{\"a\":\"8=FIX\"}\r\n{"))
	f.Fuzz(func(t *testing.T, data []byte) {
		whole := data[:wholeLength(data)]
		if len(whole) > 0 && !bytes.HasSuffix(whole, []byte("\n")) && checksumEnd(whole) != len(whole) {
			t.Fatalf("the slice is %q", whole)
		}
		noise := whole[:noiseLength(whole)]
		if bytes.Contains(noise, []byte(fixStart)) || len(noise) < len(whole) && lineStart(whole, len(noise)) != len(noise) {
			t.Fatalf("the noise is %q", noise)
		}
	})
}
