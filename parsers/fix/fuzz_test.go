package fix

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// TestDamageSparesNeighbours damages every other line of a log at random.
func TestDamageSparesNeighbours(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	scraps := []string{"\x01", "|", "^A", "^", "=", "\n", "\r", "8=", "8=FIX.4.4\x01", "9=", "10=", "35=", "95=9\x0196=", "554=", "7", " ", "\xff"}
	for range 2000 {
		var log string
		var want []string
		for i := range 4 {
			line := framingCases[random.IntN(len(framingCases))].input
			if c := groupCases[random.IntN(len(groupCases))]; random.IntN(2) == 0 || strings.Contains(line, "\x00") {
				line = messageOf(c.version, c.row)
			}
			for range random.IntN(4) {
				from := random.IntN(len(line) + 1)
				to := min(len(line), from+random.IntN(3)*random.IntN(30))
				line = line[:from] + strings.Repeat(scraps[random.IntN(len(scraps))], random.IntN(2)) + line[to:]
			}
			log += "> " + line + "\n" + fix44(fmt.Sprintf("35=0|112=intact %d|", i)) + "\n"
			want = append(want, fmt.Sprintf("35=0 112=intact %d", i))
		}
		rows := show(mustParse(t, New(), log, 1+random.IntN(100)))
		rows = slices.DeleteFunc(rows, func(row string) bool { return !strings.Contains(row, "intact") })
		if !slices.Equal(rows, want) {
			t.Fatalf("%q gave %q", log, rows)
		}
	}
}

// FuzzParse checks that any input gives well-formed rows of UTF-8, however it is
// cut into chunks.
func FuzzParse(f *testing.F) {
	for _, c := range framingCases {
		f.Add(c.input, uint8(7), false)
	}
	for _, c := range faultCases {
		f.Add(c.input+"\n"+order, uint8(20), true)
	}
	for _, c := range groupCases {
		f.Add(messageOf(c.version, c.row), uint8(3), true)
	}
	f.Fuzz(func(t *testing.T, input string, size uint8, options bool) {
		p := New()
		if options {
			p.Enums, p.TablePerType, p.Strict = "names", true, size%2 == 0
		}
		sniff([]byte(input))
		out, err := parse(t, p, input, int(size)+1)
		if err != nil && !strings.Contains(err.Error(), "no FIX message") {
			t.Fatal(err)
		}
		for _, record := range out.Records {
			for _, v := range record.Values {
				if !utf8.ValidString(v.Text) || v.Path == "tag 554" && v.Text != masked && v.Text != "" {
					t.Fatalf("%s is %q", v.Path, v.Text)
				}
				if read := out.Fields[v.Field-1].Read; read != nil {
					read(nil, []byte(v.Text))
				}
			}
		}
	})
}
