package mend

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestOnlyBadValuesAreReplaced(t *testing.T) {
	for _, c := range []struct {
		mend     func(io.Reader, udx.Sink) io.Reader
		in, want string
		count    int64
	}{
		{JSON, `{"NaN":NaN,"a\"NaN":[-Infinity,-1]}` + "\n", `{"NaN":null,"a\"NaN":[null,-1]}` + "\n", 2},
		{JSON, "{\"a\":\"cut\n{\"a\":\"x\x01é\",\t\"b\":NaN}\n", "{\"a\":\"cut\n{\"a\":\"x\ufffdé\",\t\"b\":null}\n", 2},
		{XML, "<a b='&#x0E;&#10;'>é\x00&#1;\xff</a>", "<a b='\ufffd&#10;'>é\ufffd\ufffd\xff</a>", 3},
		{XML, "<a><![CDATA[&#1;\x01]]><!--<![CDATA[-->&#1;</a>", "<a><![CDATA[&#1;\ufffd]]><!--<![CDATA[-->\ufffd</a>", 2},
	} {
		const times = 500 // past the size of a buffer
		out := new(udxtest.Recorder)
		got, err := io.ReadAll(c.mend(iotest.HalfReader(strings.NewReader(strings.Repeat(c.in, times))), out))
		if err != nil || string(got) != strings.Repeat(c.want, times) || out.Counts[udx.ReplacedValues] != c.count*times {
			t.Errorf("%q gave %.80q, %v and %v", c.in, got, out.Counts, err)
		}
	}
}
