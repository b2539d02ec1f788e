package typed

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/internal/sidecar/wire"
	"github.com/rowchute/rowchute/udx"
)

func column(t testing.TB, index int, typ string) Column {
	c, err := Describe(index, wire.Column{Name: typ, Type: typ, Size: 80, Scale: -1})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestStoredValues(t *testing.T) {
	const refused = 42
	for _, c := range []struct {
		typ, value string
		want       int64
	}{
		{"boolean", "true", 1},
		{"boolean", "false", 0},
		{"integer", "-9223372036854775807", -9223372036854775807},
		{"integer", "-9223372036854775808", refused},
		{"float", "-2", -0x4000000000000000},
		{"float", "NaN", -1 << 51},
		{"date", "1999-01-08", -358},
		{"date", "0001-01-01", -730119},
		{"date", "infinity", refused},
		{"time", "07:09:23.5", 25763_500000},
		{"timetz", "15:12:34-05", (15*3600+12*60+34+5*3600)*1e6<<24 | (86400 + 5*3600)},
		{"timetz", "00:00:00+01:00", -3600*1e6<<24 | (86400 - 3600)},
		{"timetz", "14:00:00+14:00", 86400 - 14*3600},
		{"timetz", "00:00:00-14:01", refused},
		{"timestamp", "1999-12-31 23:59:59.999999", -1},
		{"timestamp", "2000-01-01 00:00:00.0000001", refused},
		{"timestamptz", "2000-01-01T02:00:01+02:00", 1e6},
		{"interval", "P1DT-1H2M3.5S", (23*3600 + 123.5) * 1e6},
		{"interval", "P0Y0M0DT0S", 0},
		{"interval", "P1M", refused},
		{"interval", "P106751991DT24H", refused},
		{"interval", "P999999999999D", refused},
		{"intervalym", "P1Y-2M", 10},
		{"intervalym", "PT1M", refused},
	} {
		col := column(t, 0, c.typ)
		stored, ok := col.appendValue(nil, []byte(c.value))
		if got := int64(binary.LittleEndian.Uint64(stored)); ok == (c.want == refused) || ok && got != c.want {
			t.Errorf("%s %s: got %d, %v; want %d", c.typ, c.value, got, ok, c.want)
		}
	}
}

func TestNumericsAgreeWithBigInt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?([0-9]{1,9}(\.[0-9]{1,6})?|[0-9]{1,60}(\.[0-9]{1,20}0{0,9})?)`).Draw(t, "value")
		count, scale := rapid.IntRange(1, 5).Draw(t, "words"), rapid.IntRange(0, 25).Draw(t, "scale")
		want, _ := new(big.Rat).SetString(text + "e" + big.NewInt(int64(scale)).String())
		stored, ok := appendNumeric(nil, []byte(text), count, scale)
		if ok != (want.IsInt() && want.Num().BitLen() < 64*count) {
			t.Fatalf("fits: %v", ok)
		} else if !ok {
			return
		}
		words := make([]uint64, count)
		if n, err := binary.Decode(stored[4:], binary.LittleEndian, words); err != nil || n != len(stored)-4 {
			t.Fatalf("%d bytes for %d words", len(stored)-4, count)
		}
		got := big.NewInt(int64(words[0]))
		for _, word := range words[1:] {
			got.Add(got.Lsh(got, 64), new(big.Int).SetUint64(word))
		}
		if got.Cmp(want.Num()) != 0 {
			t.Fatalf("got %s", got)
		}
	})
}

func TestARejectedRowLeavesNoBytes(t *testing.T) {
	long := strings.Repeat("x", short+1)
	b := new(udx.Batch)
	for _, row := range [][2]string{{"a", "PT1S"}, {"b", "P1M"}, {long, "PT0S"}} {
		b.Add(1, []byte(row[0]))
		b.Add(2, []byte(row[1]))
		b.EndRow(0)
	}
	var rejected []int
	reject := func(_ *udx.Batch, row int, _ error) { rejected = append(rejected, row) }
	got := NewEncoder([]Column{column(t, 3, "varchar"), column(t, 5, "interval")}, reject)(nil, b)
	want := []byte("\x02\x00" + "\x03\x00\x01\x00\x00\x00a" + "\x05\x00\x40\x42\x0f\x00\x00\x00\x00\x00" +
		"\x02\x00" + "\x03\x00\x21\x00\x00\x00" + long + "\x05\x00\x00\x00\x00\x00\x00\x00\x00\x00")
	if len(rejected) != 1 || rejected[0] != 1 {
		t.Errorf("rejected rows %v", rejected)
	}
	if !bytes.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestShortCutsAgreeWithTheLongWay(t *testing.T) {
	const clock = `(000[1-9]|[1-9][09][0-9]{2}|12345)-(0[1-9]|1[0-2])-(0[1-9]|2[0-8])[ T](0[0-9]|23):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,8})?`
	for typ, pattern := range map[string]string{
		"integer": `-?[0-9]{1,10}(\.0)?`, "numeric": `-?[0-9]{1,9}(\.[0-9]{1,8})?|NaN|Infinity`, "varchar": `.{0,40}`,
		"timestamp": clock + `( BC)?|infinity`, "timestamptz": clock + `(Z|[+-]0[01](:00){0,2})( BC)?`,
	} {
		values := rapid.SliceOfN(rapid.StringMatching(pattern), 50, 50)
		rapid.Check(t, func(t *rapid.T) {
			c, _ := Describe(0, wire.Column{Type: typ, Size: rapid.IntRange(17, 20).Draw(t, "size"), Scale: rapid.IntRange(0, 12).Draw(t, "scale")})
			b, want := new(udx.Batch), []byte(nil)
			for _, v := range values.Draw(t, "values") {
				b.Add(1, []byte(v))
				b.EndRow(0)
				if row, ok := c.appendValue([]byte{1, 0, 0, 0}, []byte(v)); ok {
					want = append(want, row...)
				}
			}
			if got := NewEncoder([]Column{c}, func(*udx.Batch, int, error) {})(nil, b); !bytes.Equal(got, want) {
				t.Fatalf("%s:\n got %x\nwant %x", typ, got, want)
			}
		})
	}
}

func TestLongerNumbersAgreeWithTheLongWay(t *testing.T) {
	taken := 0
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(rapid.StringMatching(`-?[0-9]{1,18}(\.[0-9]{1,10})?`), 100, 100).Draw(t, "numbers") {
			var v [short]byte
			copy(v[:], text+".9.9.9.9") // what follows a value is another's
			for scale := 0; scale <= maxUsualScale && len(text) > 8; scale++ {
				got, ok := longerNumber(&v, uint32(len(text)), scale)
				if !ok {
					continue
				}
				taken++
				if want, fits := scaled([]byte(text), scale); got != want || !fits {
					t.Fatalf("%s at scale %d gave %d, want %d", text, scale, got, want)
				}
			}
		}
	})
	if taken == 0 {
		t.Error("no number took the short cut")
	}
}
