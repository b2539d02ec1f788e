package hbaserest

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// sample is a CellSet of two rows, with a timestamp and an empty value.
const sample = "\x0a\x19\x0a\x01a\x12\x0b\x12\x03f:x\x18\x80\x01\x22\x011\x12\x07\x12\x03f:y\x22\x00" + "\x0a\x0d\x0a\x01b\x12\x08\x12\x03f:x\x22\x012"

func readPage(message string) (rows []Row, err error) {
	err = page(func(row Row) error {
		rows = append(rows, row)
		return nil
	}).read(strings.NewReader(message))
	return rows, err
}

func TestPage(t *testing.T) {
	if rows, err := readPage(sample); err != nil || fmt.Sprintf("%s", rows) != "[{a [{f:x 1} {f:y }]} {b [{f:x 2}]}]" {
		t.Errorf("got %s (error: %v)", rows, err)
	}
	const firstRowBytes = 0x1b
	for n := 1; n < len(sample); n++ {
		if rows, err := readPage(sample[:n]); (err == nil) != (n == firstRowBytes) || len(rows) != n/firstRowBytes {
			t.Errorf("the first %d bytes gave %d rows and the error %v", n, len(rows), err)
		}
	}
	if _, err := readPage("\x0a\x81\x80\x80\x40"); !errors.Is(err, errLargeRow) {
		t.Errorf("a row of 128 MiB and a byte gave %v", err)
	}
}

func FuzzPage(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, message string) {
		rows, _ := readPage(message)
		size := 0
		for _, row := range rows {
			size += row.bytes()
		}
		if size > len(message) {
			t.Errorf("%d bytes gave %d", len(message), size)
		}
	})
}
