package seqfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/udx"
)

var layouts = []Header{
	{}, {Codec: Zlib}, {Codec: Snappy}, {Codec: Zstd},
	{Codec: Zlib, Block: true}, {Codec: Snappy, Block: true}, {Codec: Zstd, Block: true},
}

// write takes keys and values by turns.
func write(h Header, maxBuffer int, items ...string) []byte {
	var file bytes.Buffer
	w := NewWriter(&file, h, maxBuffer)
	for pair := range slices.Chunk(items, 2) {
		_ = w.Append([]byte(pair[0]), []byte(pair[1]))
	}
	_ = w.Close()
	return file.Bytes()
}

func read(file []byte) (items []string, err error) {
	var piece Piece
	var u Unpacker
	r, err := NewReader(bytes.NewReader(file))
	for err == nil {
		if err = r.Next(&piece); errors.Is(err, io.EOF) {
			return items, nil
		} else if err == nil {
			u.Start(&r.Header, &piece)
			for key, value, ok := u.Next(); ok; key, value, ok = u.Next() {
				items = append(items, string(key), string(value))
			}
			err = u.Err()
		}
	}
	return items, err
}

func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	items := make([]string, 1000)
	for i := range items {
		items[i] = strings.Repeat(fmt.Sprint(i), random.IntN(1<<random.IntN(17)))
	}
	for _, h := range layouts {
		for _, maxBuffer := range []int{1000, 1 << 30} {
			if got, err := read(write(h, maxBuffer, items...)); err != nil || !slices.Equal(got, items) {
				t.Errorf("%+v: %d items, error %v", h, len(got), err)
			}
		}
	}
}

func TestCutFilesFailUnlessCutBetweenRecords(t *testing.T) {
	items := []string{"k", "one", "l", "two"}
	for _, h := range layouts {
		file, whole := write(h, 1000, items...), 0
		for n := range len(file) {
			if got, err := read(file[:n]); err == nil && slices.Equal(got, items[:len(got)]) {
				whole++
			} else if !strings.Contains(fmt.Sprint(err), "cut short") {
				t.Errorf("%+v, cut at %d: %q, %v", h, n, got, err)
			}
		}
		// Those are after the header, after the sync mark and after a lone record.
		if want := map[bool]int{true: 2, false: 3}[h.Block]; whole != want {
			t.Errorf("%+v: %d cuts pass, want %d", h, whole, want)
		}
	}
}

func TestFalseLengthsCostNoMemory(t *testing.T) {
	const long, longVInt = "\x07\x00\x00\x00", "\x8c\x07\x00\x00\x00" // 112 MiB
	header := func(h Header) string { return string(h.appendTo(nil)) }
	sync := escape + strings.Repeat("\x00", syncSize)
	record := func(value string) string {
		return "\x00\x00\x00" + string(rune(len(value))) + "\x00\x00\x00\x00" + value
	}
	for name, file := range map[string]string{
		"class":        "SEQ\x06" + longVInt,
		"metadata":     "SEQ\x06\x00\x00\x00\x00\x7f\xff\xff\xff",
		"record":       header(Header{}) + long + "\x00\x00\x00\x00abc",
		"key":          header(Header{}) + "\x00\x00\x00\x01" + long + "a",
		"sync mark":    header(Header{}) + escape + strings.Repeat("x", syncSize),
		"block part":   header(Header{Codec: Zlib, Block: true}) + sync + "\x01" + longVInt,
		"block count":  header(Header{Codec: Zlib, Block: true}) + sync + longVInt + "\x00\x00\x00\x00",
		"Snappy frame": header(Header{Codec: Snappy}) + record(long+"\x00\x00\x00\x04\x80\x80\x80\x38"),
		"LZ4 frame":    header(Header{Codec: LZ4}) + record(long+"\x00\x00\x00\x02\x10a"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := read([]byte(file))
		runtime.ReadMemStats(&after)
		if _, ok := errors.AsType[*udx.DataError](err); !ok || after.TotalAlloc-before.TotalAlloc > 1<<20 {
			t.Errorf("%s: %d bytes allocated, error %v", name, after.TotalAlloc-before.TotalAlloc, err)
		}
	}
}

func TestValueThatInflatesPastTheLimit(t *testing.T) {
	var d decompressor
	for _, codec := range []Codec{Zlib, Snappy, Zstd} {
		nearlyFull := make([]byte, MaxBytes-100, MaxBytes+1<<10)
		if _, err := d.append(nearlyFull, codec, new(compressor).compress(codec, make([]byte, 1<<20))); !errors.Is(err, errTooLarge) {
			t.Errorf("%s: %v", codec, err)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, h := range layouts {
		f.Add(write(h, 1000, "k", "one", "", strings.Repeat("two", 50)))
	}
	f.Add(bytes.Replace(write(Header{Codec: Snappy}, 1000, "k", "one"), appendText(nil, string(Snappy)), appendText(nil, string(LZ4)), 1))
	f.Fuzz(func(t *testing.T, file []byte) {
		items, err := read(file)
		if _, ok := errors.AsType[*udx.DataError](err); err != nil && !ok {
			t.Fatal(err)
		}
		if again, err := read(write(Header{}, 1000, items...)); err != nil || !slices.Equal(again, items) {
			t.Fatalf("the records changed when written again: %v", err)
		}
	})
}
