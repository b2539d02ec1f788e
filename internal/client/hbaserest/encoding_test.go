package hbaserest

import (
	"encoding/hex"
	"strings"
	"testing"
)

// The bytes are those of Java's ByteBuffer, and of BigDecimal's scale and unscaled value.
func TestEncodings(t *testing.T) {
	for _, c := range []struct {
		encoding   Encoding
		text, cell string
	}{
		{"boolean", "true", "ff"}, {"boolean", "false", "00"}, {"byte", "-128", "80"}, {"short", "-2", "fffe"},
		{"int", "100000", "000186a0"}, {"long", "-9223372036854775808", "8000000000000000"},
		{"float", "0.1", "3dcccccd"}, {"double", "-1.5", "bff8000000000000"},
		{"double", "Infinity", "7ff0000000000000"}, {"float", "-Infinity", "ff800000"},
		{"bigdecimal", "0", "0000000000"}, {"bigdecimal", "1.28", "000000020080"}, {"bigdecimal", "-1.28", "0000000280"},
		{"bigdecimal", "-0.0129", "00000004ff7f"}, {"text", "é", "c3a9"},
	} {
		cell, err := c.encoding.Encode([]byte(c.text))
		text, decodeErr := c.encoding.Decode(nil, cell)
		if err != nil || decodeErr != nil || hex.EncodeToString(cell) != c.cell || string(text) != c.text {
			t.Errorf("%v gave %x and %s, with %v and %v", c, cell, text, err, decodeErr)
		}
	}
	if text, err := Encoding("bigdecimal").Decode(nil, []byte{0xff, 0xff, 0xff, 0xfe, 12}); string(text) != "1200" || err != nil {
		t.Errorf("a negative scale gave %s and %v", text, err)
	}
}

func TestNothingIsRoundedToFit(t *testing.T) {
	for encoding, text := range map[Encoding]string{
		"boolean": "1", "short": "32768", "long": "1.5", "float": "16777217", "double": "9007199254740993", "bigdecimal": "NaN",
	} {
		if cell, err := encoding.Encode([]byte(text)); err == nil {
			t.Errorf("%s as %s gave %x", text, encoding, cell)
		}
	}
}

func FuzzDecodedCellsCanBeWrittenBack(f *testing.F) {
	for _, cell := range []string{"\x00\x00\x00\x02\x80", "\x7f\xff\xff\xff\x01", "\x3d\xcc\xcc\xcd", "\x7f\xf8\x00\x00\x00\x00\x00\x00", "\xff"} {
		f.Add([]byte(cell))
	}
	f.Fuzz(func(t *testing.T, cell []byte) {
		for name := range strings.SplitSeq(encodingNames, ", ") {
			e := Encoding(name)
			text, err := e.Decode(nil, cell)
			if err != nil || len(text) > maxDecimalDigits {
				continue
			}
			again, err := e.Encode(text)
			if same, _ := e.Decode(nil, again); err != nil || string(same) != string(text) {
				t.Errorf("%x as %s gave %s, then %s and %v", cell, e, text, same, err)
			}
		}
	})
}
