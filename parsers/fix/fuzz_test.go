package fix

import (
	"strings"
	"testing"
	"unicode/utf8"
)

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
