package value

import (
	"testing"

	"github.com/rowchute/rowchute/udx"
)

func TestADeclaredNumberReadsAmounts(t *testing.T) {
	for written, want := range map[string]string{
		"$420.10": "420.10", "(6.97)": "-6.97", "5.00-": "-5.00", "−3.00": "-3.00", "9.50 €": "9.50", "-$1,200.5": "-1200.5",
		"$-5": "-5", "($5)": "-5", "+ £1,100.00": "1100.00", "50.00 SEK": "50.00", "R$ 5": "5", "USD 5": "5",
		"5 CR": "", "5 PCS": "", "(5": "", "-5-": "", "-(5)": "", "$5€": "", "5%": "", "$": "", "$.": "", "1,20": "", "1-2": "",
	} {
		if got, ok := Point.ReadAmount(nil, []byte(written)); string(got) != want || ok != (want != "") {
			t.Errorf("%q gave %q, want %q", written, got, want)
		}
	}
	if got, ok := Lenient(udx.Decimal)(nil, []byte("$1,200")); ok {
		t.Errorf("with no mark named, a comma was read as %s", got)
	}
}

func TestADeclaredOrderReadsShortYears(t *testing.T) {
	for declaration, want := range map[string]string{"date:dmy": "2003-02-01", "date:mdy": "2003-01-02", "date:ymd": "2001-02-03"} {
		_, read, err := ParseType(declaration)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := read(nil, []byte("01/02/03")); string(got) != want {
			t.Errorf("%s gave %s, want %s", declaration, got, want)
		}
	}
}

// FuzzReadings holds every reader to the spelling of its kind.
func FuzzReadings(f *testing.F) {
	for _, seed := range []string{"31.01.2026 9:05 PM +0100", "Mon, Jan 5, 26", "($1,200.50)", "1 234,5", "-0,0"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, v []byte) {
		for _, read := range []udx.Reader{Point.ReadNumber, Comma.ReadNumber, Point.ReadAmount, Comma.ReadAmount} {
			number, ok := read(nil, v)
			if _, _, plain := Plain(number); ok != plain {
				t.Fatalf("%q gave %q, %t", v, number, ok)
			}
		}
		for _, order := range Orders {
			if date, ok := DateReader(true, order)(nil, v); ok != new(Moment).Parse(date) {
				t.Fatalf("%q gave %q, %t", v, date, ok)
			}
		}
	})
}
