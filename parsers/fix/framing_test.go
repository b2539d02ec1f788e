package fix

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
)

var (
	order     = fix44("35=D|11=007|55=IBM|")
	heartbeat = fix44("35=0|")
)

const orderRow = "35=D 11=007 55=IBM"

func separated(message, by string) string { return strings.ReplaceAll(message, "\x01", by) }

func utf16LE(s string) string {
	var b []byte
	for _, u := range utf16.Encode([]rune(s)) {
		b = append(b, byte(u), byte(u>>8))
	}
	return string(b)
}

type counts = map[string]int64

var framingCases = []struct {
	name, input string
	rows        []string
	counts      counts
}{
	{"empty", "", nil, nil},
	{"blank", "\r\n \n", nil, nil},
	{"prefix and suffix", "09:00 FIX.4.4:A->B: " + order + " (sent)\nLogon of 8=FIX.4.4 failed\n2024|INFO|a=1|7=x\n",
		[]string{"log_prefix=09:00 FIX.4.4:A->B: " + orderRow}, counts{"lines with no message": 2}},
	{"prefix with pipes", "1|INFO|7=x|" + separated(order, "|"), []string{"log_prefix=1|INFO|7=x| " + orderRow}, nil},
	{"prefix that ends in a digit", "09:00" + order, []string{"log_prefix=09:00 " + orderRow}, nil},
	{"separators", order + "\n" + separated(order, "|") + "\r\n" + separated(order, "^A") + "\r", []string{orderRow, orderRow, orderRow}, nil},
	{"other separators are data", fix44("35=B|58=a¦10=1¦^A^|"), []string{"35=B 58=a|10=1|^A^"}, nil},
	{"no line breaks", order + frame("FIXT.1.1", "35=0|") + order, []string{orderRow, "35=0", orderRow}, nil},
	{"no last separators", strings.Repeat(strings.TrimSuffix(order, "\x01"), 2) + " (sent)", []string{orderRow, orderRow}, nil},
	{"no tag 8", wire("1128=9|35=d|55=ZZ|10=003|1128=9|35=d|55=Y|10=003|\n> 35=d¦55=X¦\n35=d|55=W"),
		[]string{"1128=9 35=d 55=ZZ", "1128=9 35=d 55=Y", "log_prefix=> 35=d 55=X", "35=d 55=W"}, counts{"messages with a wrong CheckSum": 2, "messages with no CheckSum": 2}},
	{"no tag 9 or 10", wire("8=FIX.4.2|35=0|\n8=FIX.4.2|9=5|35=1|8=FIX.4.2|9=5|35=2\n8=FIX.4.2|9=5|35=3| (sent)"), []string{"35=0", "35=1", "35=2", "35=3"}, counts{"messages with no CheckSum": 4}},
	{"look-alikes", fix44("35=D|58=limit=5|58=FIX down|110=5|58=FIX.4.4|20417=|123456789=x|"), []string{"35=D 58=limit=5 58=FIX down 110=5 58=FIX.4.4 20417= 123456789=x"}, nil},
	{"data by length", fix44("35=B|95=8|96=a|10=9|b|93=3|89=\n|\n|"), []string{wire("35=B 95=8 96=a|10=9|b 93=3 89=\n|\n")}, nil},
	{"data with ^A", separated(fix44("35=B|95=8|96=a|10=9|b|"), "^A"), []string{wire("35=B 95=8 96=a|10=9|b")}, nil},
	{"data with pipes", separated(fix44("35=B|95=8|96=a|10=9|b|"), "|"), []string{"35=B 95=8 96=a|10=9|b"}, nil},
	{"data with no length", fix44("35=B|96=abc|"), []string{"35=B 96=abc"}, nil},
	{"message in a message", fix44(fmt.Sprintf("35=n|212=%d|213=%s|", len(order), order)), []string{fmt.Sprintf("35=n 212=%d 213=%s", len(order), order)}, nil},
	{"wrong length and sum", wire("8=FIX.4.4|9=0|35=0|10=0|\n8=FIX.4.4|9=000005|35=0|10=xxx|"), []string{"35=0", "35=0"},
		counts{"messages with a wrong BodyLength": 1, "messages with a wrong CheckSum": 2}},
	{"line break in a value", fix44("35=B|58=a\r\nb|") + "\n" + separated(fix44("35=B|58=c\nd|"), "^A"), []string{"35=B 58=a\r\nb", "35=B 58=c\nd"}, nil},
	{"line break in a value, and no separator before the next message", strings.TrimSuffix(fix44("35=B|58=a\r\nb|"), "\x01") + separated(order, "^A"),
		[]string{"35=B 58=a\r\nb", orderRow}, nil},
	{"wrapped", "10:01 IN " + order[:24] + "\r\n10:02 IN " + order[24:31] + "\r\n10:02 IN " + order[31:] + "\r\n" + heartbeat,
		[]string{"log_prefix=10:01 IN " + orderRow, "35=0"}, counts{"wrapped messages rejoined": 1}},
	{"BOMs and NULs", "\ufeff" + order + "\n\x00\x00\ufeff" + order, []string{orderRow, orderRow}, nil},
	{"UTF-16", utf16LE("\ufeffé " + order + "\r\n"), []string{"log_prefix=é " + orderRow}, nil},
	{"Latin-1", "\xe9 " + fix44("35=B|58=caf\xe9|148=café|"), []string{"log_prefix=é 35=B 58=café 148=café"}, counts{"values read as Latin-1": 2}},
	{"binary", fix44("35=B|95=2|96=\xff\x01|90=1|91=\x00|"), []string{`35=B 95=2 96=\xff01 90=1 91=\x00`}, counts{"binary values given in hex": 2}},
	{"MessageEncoding", fix44("35=B|347=Shift_JIS|354=2|355=\x93\xfa|"), []string{"35=B 347=Shift_JIS 354=2 355=日"}, nil},
}

func TestFraming(t *testing.T) {
	for _, c := range framingCases {
		t.Run(c.name, func(t *testing.T) {
			out := mustParse(t, New(), c.input)
			equal(t, "rows", show(out), c.rows)
			equal(t, "rejects", out.Rejects, nil)
			equal(t, "counts", out.Counts, c.counts)
		})
	}
}

var faultCases = []struct{ name, input, reason string }{
	{"garbled tag", "8=FIX.4.4|9=9|35=D|4x9=A|10=000|", "the field after tag 35 is not"},
	{"garbled version", "8=FXI.4.4|9=5|35=0|10=000|", "tag 8 is not"},
	{"garbled first field", "4x9=A|35=d|55=Z|10=000|", "first field"},
	{"empty field", "8=FIX.4.4|9=9|35=D||55=A|10=000|", "the field after tag 35 is not"},
	{"cut in a value", "8=FIX.4.4|9=30|35=D|55=IB", "cut short"},
	{"cut after a field", "8=FIX.4.4|9=30|35=D|55=IBM|", "cut short"},
	{"cut in a tag", "8=FIX.4.4|9=30|35=D|5", "cut short"},
	{"cut with no length", "8=FIX.4.4|35=D|55=IB", "cut short"},
	{"cut in the version", "8=FIX.4.4|", "cut short"},
	{"tail", "55=IBM|10=000|", "only part"},
	{"run together", "8=FIX.4.4|9=30|35=D|55=IBM|35=8|10=000|", "tag 35 comes twice"},
	{"data too short", "8=FIX.4.4|9=20|35=B|95=5|96=abc|10=000|", "does not end after the 5 bytes"},
	{"data past the end", "8=FIX.4.4|9=20|35=B|95=900|96=abc|10=000|", "does not end after the 900 bytes"},
	{"data past the limit", "8=FIX.4.4|9=20|35=B|95=99999999|96=abc|10=000|", "not a number of up to"},
}

func TestFaultCostsOnlyItsMessage(t *testing.T) {
	for _, c := range faultCases {
		for _, sep := range []string{"\x01", "|", "^A"} {
			for _, gap := range []string{"\n", ""} {
				t.Run(fmt.Sprintf("%s/%q/%q", c.name, sep, gap), func(t *testing.T) {
					before, bad := separated(order, sep)+gap, strings.ReplaceAll(c.input, "|", sep)
					out := mustParse(t, New(), before+bad+gap+separated(heartbeat, sep), 1, 7, 30, 64)
					equal(t, "rows", show(out), []string{orderRow, "35=0"})
					if len(out.Rejects) != 1 || !strings.Contains(out.Rejects[0].Reason, c.reason) {
						t.Fatalf("rejects: %+v", out.Rejects)
					}
					reject := out.Rejects[0]
					equal(t, "record", string(reject.Raw), bad)
					if gap == "" {
						equal(t, "position", reject.String(), fmt.Sprintf("line 1, column %d", len(before)+1))
					} else {
						equal(t, "position", reject.String(), "line 2, column 1")
					}
				})
			}
		}
	}
}

// Whatever is left of a message, it is either whole or a reject.
func TestEveryCut(t *testing.T) {
	whole := strings.LastIndex(order, "\x0110=")
	for n := len("8="); n < len(order); n++ {
		out := mustParse(t, New(), "09:00 "+order[:n]+"\n09:01 "+heartbeat, 5)
		rows := show(out)
		equal(t, "last row", rows[len(rows)-1], "log_prefix=09:01 35=0")
		if len(rows)+len(out.Rejects) != 2 || len(rows) == 2 && (n < whole || rows[0] != "log_prefix=09:00 "+orderRow) {
			t.Errorf("%q gave %q and %v", order[:n], rows, out.Rejects)
		}
	}
}

func TestEveryWrap(t *testing.T) {
	for n := strings.Index(order, "35="); n < strings.LastIndex(order, "10=")-1; n++ {
		out := mustParse(t, New(), "09:00 "+order[:n]+"\n09:01 "+order[n:]+"\n", 5)
		equal(t, fmt.Sprintf("wrapped after %q", order[:n]), show(out), []string{"log_prefix=09:00 " + orderRow})
	}
}

func TestWrapThatCannotBeProvedIsOneReject(t *testing.T) {
	lines := wire("8=FIX.4.4|9=999|35=B|58=ab\n09:00 cd|148=x|10=000|")
	out := mustParse(t, New(), "09:00 "+lines+"\n"+heartbeat)
	equal(t, "rows", show(out), []string{"35=0"})
	equal(t, "line", out.Records[0].Line, 3)
	if len(out.Rejects) != 1 || string(out.Rejects[0].Raw) != lines {
		t.Errorf("rejects: %+v", out.Rejects)
	}
}

func TestASeparatorThatChangesIsNamed(t *testing.T) {
	out := mustParse(t, New(), "8=FIX.4.4;9=5,35=0,10=000,\n")
	if len(out.Rejects) != 1 || len(out.Records) != 0 || !strings.Contains(out.Rejects[0].Reason, "same separator") {
		t.Errorf("rejects: %+v", out.Rejects)
	}
}

func TestLines(t *testing.T) {
	out := mustParse(t, New(), "event\r\n"+fix44("35=B|95=2|96=\n\n|")+"\n\n"+order+order+"\n"+order)
	var lines []int64
	for _, r := range out.Records {
		lines = append(lines, r.Line)
	}
	equal(t, "lines", lines, []int64{2, 6, 6, 7})
}
