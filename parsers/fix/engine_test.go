package fix_test

import (
	"strings"
	"testing"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/parsers/fix"
	"github.com/rowchute/rowchute/udx"
)

// TestRows checks what the engine makes of the parser's fields.
func TestRows(t *testing.T) {
	const (
		order  = "35=D|11=007|38=0100|43=Y|44=.50|52=20300102-03:04:05.123|5001=42|"
		book   = "35=W|268=2|269=0|270=5|269=1|270=6|271=9|"
		nested = "35=8|453=3|448=A|448=B|802=2|523=x|523=y|448=C|802=1|523=z|"
	)
	join := func(j *rowchute.Job, _ *text.Destination) { j.Repeats = "join" }
	for _, c := range []struct {
		name, log string
		set       func(*rowchute.Job, *text.Destination)
		want      string
	}{
		{"types", order, nil,
			`{"FIX35":"D","FIX11":"007","FIX38":100,"FIX43":true,"FIX44":0.50,"FIX52":"2030-01-02 03:04:05.123+00:00","FIX5001":42}`},
		{"a value that breaks its type", "35=D|44=01|\n35=D|44=MKT|", nil, `{"FIX35":"D","FIX44":"01"}` + "\n" + `{"FIX35":"D","FIX44":"MKT"}`},
		{"flex", order, func(_ *rowchute.Job, d *text.Destination) { d.Flex = true },
			`{"35":"D","11":"007","38":"0100","43":"Y","44":".50","52":"20300102-03:04:05.123","5001":"42"}`},
		{"nanoseconds", "35=0|52=20300102-03:04:05.123456789|", func(_ *rowchute.Job, d *text.Destination) { d.Format = "vertica" },
			`'0'|'2030-01-02 03:04:05.123456+00:00'|789`},
		{"joined", book, join, `{"FIX35":"W","FIX268":2,"FIX269":"0,1","FIX270":"5,6","FIX271":",9"}`},
		{"nested", nested, join, `{"FIX35":"8","FIX453":3,"FIX448":"A,B,C","FIX802":",2,1","FIX523":",x,y,z"}`},
		{"arrays", book, func(j *rowchute.Job, _ *text.Destination) { j.Repeats = "json" },
			`{"FIX35":"W","FIX268":2,"FIX269":["0","1"],"FIX270":["5","6"],"FIX271":[null,"9"]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			var out strings.Builder
			job, lines := rowchute.NewJob(), text.New()
			lines.Format, lines.Writer = "jsonl", &out
			job.Sources, job.Parsers, job.Destination = []udx.Source{rowchute.Reader("log.fix", strings.NewReader(c.log))}, []udx.Parser{fix.New()}, lines
			if c.set != nil {
				c.set(job, lines)
			}
			if _, err := job.Run(t.Context()); err != nil || out.String() != c.want+"\n" {
				t.Errorf("got %swant %s\nerror: %v", &out, c.want, err)
			}
		})
	}
}
