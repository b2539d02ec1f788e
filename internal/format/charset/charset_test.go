package charset_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/rowchute/rowchute/internal/format/charset"
)

const bad = "\xff\xff\xff"

func TestEveryUnicodeFormReadsAsUTF8(t *testing.T) {
	text := strings.Repeat("<é a='\ufffd'>😀\ufeff</é>", 500)
	for name, enc := range map[string]encoding.Encoding{
		"8":    encoding.Nop,
		"16LE": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"16BE": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"32LE": utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
		"32BE": utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
	} {
		for marks := range 3 {
			data, _ := enc.NewEncoder().String(strings.Repeat(charset.BOM, marks) + text)
			for _, in := range []io.Reader{strings.NewReader(data), iotest.OneByteReader(strings.NewReader(data))} {
				r := charset.NewReader(in)
				if got, err := io.ReadAll(r); string(got) != text || err != nil || r.Wide != (name != "8") || r.Marked != (marks > 0) {
					t.Errorf("UTF-%s with %d marks: %.30q, %v, wide %v, marked %v", name, marks, got, err, r.Wide, r.Marked)
				}
			}
			if got := charset.Head([]byte(data)); string(got) != text {
				t.Errorf("the head of UTF-%s with %d marks: %.30q", name, marks, got)
			}
		}
	}
}

func TestUTF16AgreesWithTheStandardLibrary(t *testing.T) {
	random, some := rand.New(rand.NewPCG(1, 6)), []uint16{'a', 'b', 'c', 'd', 0x7F, 0x80, 0x100, 0x7FF, 0x800, 0x6100, 0xFFFF, 0xD83D, 0xDE00}
	for i := range 2000 {
		units := []uint16{'<', 'a'}
		for range random.IntN(40) {
			units = append(units, some[random.IntN(4+i%10)])
		}
		want := strings.ReplaceAll(string(utf16.Decode(units)), "\ufffd", bad)
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			data, _ := binary.Append(nil, order, units)
			if got, err := io.ReadAll(charset.NewReader(bytes.NewReader(data))); string(got) != want || err != nil {
				t.Fatalf("%x gave %q and %v, want %q", data, got, err, want)
			}
		}
	}
}

func TestOddStreams(t *testing.T) {
	for data, want := range map[string]string{
		"": "", "a": "a", charset.BOM: "", "\xff\xfe": "", "\x00\x00\x00\x00a": "\x00\x00\x00\x00a",
		"a\x00\x00\xd8b\x00\xfd\xff\x00\xdcc\x00d": "a" + bad + "b\ufffd" + bad + "c" + bad,
	} {
		if got, err := io.ReadAll(charset.NewReader(strings.NewReader(data))); string(got) != want || err != nil {
			t.Errorf("%q gave %q, %v", data, got, err)
		}
	}
}

func TestAFailedReadIsNotTheEnd(t *testing.T) {
	for _, start := range []string{"", "a", "abcde", "\xff\xfe", "a\x00b\x00c"} {
		in := io.MultiReader(strings.NewReader(start), iotest.ErrReader(io.ErrUnexpectedEOF))
		if _, err := io.ReadAll(charset.NewReader(in)); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("after %q: %v", start, err)
		}
	}
}

func TestLabels(t *testing.T) {
	for _, c := range []struct{ label, data, want string }{
		{"ISO-8859-1", "\xe9\x80", "é\u0080"},
		{"cp1252", "\xe9\x80\x81", "é€" + bad},
		{"US-ASCII", "a\xe9", "a" + bad},
		{"Shift_JIS", "\x93\xfa\x93", "日" + bad},
		{"GB2312", "\xd6\xd0", "中"},
		{"GB18030", "\xff\x84\x31\xa4\x37", bad + "\ufffd"},
		{"utf8", "é\xe9", "é\xe9"},
		{"UTF-16LE", "é", "é"},
	} {
		decode, err := charset.Lookup(c.label)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(decode(strings.NewReader(c.data))); string(got) != c.want || err != nil {
			t.Errorf("%s: %q, %v", c.label, got, err)
		}
	}
	for _, label := range []string{"", "klingon", "iso-2022-kr", "utf-7"} {
		if _, err := charset.Lookup(label); err == nil {
			t.Errorf("%q was accepted", label)
		}
	}
}
