package hbaserest

import (
	"fmt"
	"testing"
)

// sample is a CellSet of two rows, with a timestamp and an empty value.
const sample = "\x0a\x19\x0a\x01a\x12\x0b\x12\x03f:x\x18\x80\x01\x22\x011\x12\x07\x12\x03f:y\x22\x00" + "\x0a\x0d\x0a\x01b\x12\x08\x12\x03f:x\x22\x012"

func TestPage(t *testing.T) {
	var p page
	if err := p.decode([]byte(sample)); err != nil || fmt.Sprintf("%s", p.rows) != "[{a [{f:x 1} {f:y }]} {b [{f:x 2}]}]" {
		t.Errorf("got %s (error: %v)", p.rows, err)
	}
	const firstRowBytes = 0x1b
	for n := 1; n < len(sample); n++ {
		if err := new(page).decode([]byte(sample[:n])); (err == nil) != (n == firstRowBytes) {
			t.Errorf("the first %d bytes gave the error %v", n, err)
		}
	}
}

func FuzzPage(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, message []byte) {
		var p page
		size := 0
		if p.decode(message) == nil {
			for _, row := range p.rows {
				size += row.bytes()
			}
		}
		if size > len(message) {
			t.Errorf("%d bytes gave %d", len(message), size)
		}
	})
}
