package json

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// show spells a result: rows as LINE:name=value…, with strings in quotes, then
// rejects as !LINE.COLUMN:raw, then the error.
func show(out *udxtest.Recorder, err error) string {
	var parts []string
	for _, r := range out.Records {
		var values []string
		for _, v := range r.Values {
			switch {
			case v.Flags&udx.Null != 0:
				values = append(values, v.Name)
			case v.Flags&udx.Quoted != 0:
				values = append(values, v.Name+"='"+v.Text+"'")
			default:
				values = append(values, v.Name+"="+v.Text)
			}
		}
		parts = append(parts, fmt.Sprint(r.Line, ":", strings.Join(values, ",")))
	}
	for _, e := range out.Rejects {
		parts = append(parts, fmt.Sprintf("!%d.%d:%s", e.Line, e.Column, e.Raw))
	}
	if err != nil {
		return err.Error()
	}
	return strings.Join(parts, " ")
}

var cases = []struct{ name, path, input, want string }{
	{"lines", "", "{\"a\":1}\r\n\r\n{\"a\":2}", "1:a=1 3:a=2"},
	{"concatenated", "", "{\"a\":1}{\"a\":2} {\n \"a\": 3\n}\n", "1:a=1 1:a=2 1:a=3"},
	{"an array", "", "[\n{\"a\":1} ,\n{}\n]", "2:a=1 3:"},
	{"an array of scalars", "", `[12,"b",null,[3,4]]`, "1:value=12 1:value='b' 1: 1:value=3,value=4"},
	{"nothing", "", " \n[]", ""},
	{"numbers keep their digits", "", `{"a":1.50,"b":-12345678901234567890123,"c":1E400,"d":"007","e":true}`,
		"1:a=1.50,b=-12345678901234567890123,c=1E400,d='007',e=true"},
	{"escapes", "", `{"\u00e9":"\"\\\n\ud83d\ude00\\","":""}`, "1:é='\"\\\n😀\\',blank=''"},
	{"other scripts", "", `{"имя":"склад\u0410\/\u00E9"}`, "1:имя='складА/é'"},
	{"a name in two spellings", "", `{"a":1 , "b":  "long enough for a guess"}{"\u0061":2,"b":"long enough for a guess"}`,
		"1:a=1,b='long enough for a guess' 1:a=2,b='long enough for a guess'"},
	{"nesting", "", `{"a":{"b":{"c":1}},"n":null,"e":[]}`, "1:a,a_b,a_b_c=1"},
	{"lists keep their slots", "", `{"p":[{"n":"A"},null,{"w":2}],"m":[[1,2],[]]}`, "1:p,p_n='A',p,p,p_w=2,m,m_value=1,m_value=2,m"},
	{"a repeated name", "", `{"a":1,"a":2}`, "1:a=1,a=2"},
	{"byte order marks", "", "\ufeff{\"a\":1}\ufeff{\"a\":2}\n\ufeff{\"a\":3}", "1:a=1 1:a=2 2:a=3"},
	{"UTF-16", "", "\xff\xfe[\x001\x00]\x00", "1:value=1"},

	{"a path", "d.r", `{"x":{"r":[{"a":0}]},"d":{"n":[1,{}],"r":[{"a":1},{"a":2}]},"z":"}"}`, "1:a=1 1:a=2"},
	{"a path through arrays", "$.d[*].r", `[{"d":[{"r":{"a":1}},{"r":null},{"r":[{"a":2}]}]}]`, "1:a=1 1:a=2"},
	{"a path with a dotted name", ".d.r", `{"d.r":[{"a":1}]}`, "1:a=1"},
	{"a path to an empty list", "r", `{"r":[]}`, ""},
	{"a path in some lines", "r", "{\"x\":1}\n{\"r\":{\"a\":1}}", "2:a=1"},
	{"a wrong path", "d.row", `{"n":1,"d":{"rows":[]}}`, `nothing is at the record path "d.row"; the input holds "n", "d.rows"`},

	{"a bad line", "", "{\"é\":x}\n{\"a\":2}\n", `2:a=2 !1.6:{"é":x}`},
	{"a line cut before a value", "", "{\"a\":1}\n{\"a\":\r\n{\"a\":3}\n{\"a\":4}", `1:a=1 3:a=3 4:a=4 !2.6:{"a":`},
	{"a cut last line", "", "{\"a\":1}\n{\"a\":\"b", `1:a=1 !2.8:{"a":"b`},
	{"a stray bracket", "", "{\"a\":1},\"b\":2}\n{\"a\":2}", `2:a=2 !1.8:{"a":1},"b":2}`},
	{"a log's lines", "", "[INFO] up\n12\n{\"a\":1}\n[1] done", "3:a=1 !1.2:[INFO] up !2.1:12 !4.5:[1] done"},
	{"a bad line under a path", "r", "{\"r\":[1]}\n{\"r\":[2,3}\n{\"r\":[4]}", `1:value=1 3:value=4 !2.10:{"r":[2,3}`},
	{"bad text in an array", "", "[{\"a\":\"\xe9\"},{\"a\":\"\\ud83d\"},{\"a\":3}]", "1:a=3 !1.2:{\"a\":\"\xe9\"} !1.12:{\"a\":\"\\ud83d\"}"},
	{"too deep", "", deep, "!1.1:" + deep},

	{"half characters", "", `[{"\udc00":1},"\ud83d\u0041","\ud83d\n"]`, `!1.2:{"\udc00":1} !1.15:"\ud83d\u0041" !1.30:"\ud83d\n"`},

	{"a word outside quotes", "", "[\n\"склад\", склад]", "line 2, column 10: invalid JSON: invalid character 'с' at start of value"},
	{"NaN", "", "[\n1,NaN]", "line 2, column 3: invalid JSON: invalid character 'N' at start of value; JSON has no NaN or Infinity, so write null, or have --bad-values replace read it as that"},
	{"a trailing comma", "", "[\n1,\n]", "line 3, column 1: invalid JSON: invalid character ']' at start of value; remove any comma before it"},
	{"a comment", "", "[\n1 // one\n]", "line 2, column 3: invalid JSON: expected a comma or ], but found '/'; JSON has no comments"},
	{"a bad document after a line", "", "[0]\n[\n" + strings.Repeat("[1],\n", maxOverrun) + "[2]\n[3]", "line 104, column 1: invalid JSON: expected a comma or ], but found '['"},
	{"a cut array", "", `[{"a":1},{"a":2}`, "line 1, column 17: the JSON is cut short"},
	{"a cut document", "", "{\"r\":[\n{\"a\":1}\n", "line 3, column 1: the JSON is cut short"},
	{"a missing comma", "", "[\n{\"a\":1}\n{\"a\":2}\n]", "line 3, column 1: invalid JSON: expected a comma or ], but found '{'"},
	{"a bad start of a document", "", "{\"a\":x,\"r\":[\n {\"b\":1}\n]}", "line 1, column 6: invalid JSON: invalid character 'x' at start of value"},
}

var deep = strings.Repeat(`{"a":`, 101) + "1" + strings.Repeat("}", 101)

func TestCases(t *testing.T) {
	for _, c := range cases {
		for size := range min(len(c.input), 60) {
			if got := show(udxtest.Parse(t.Context(), &Parser{RecordPath: c.path, chunkSize: size}, []byte(c.input))); got != c.want {
				t.Errorf("%s, in chunks of %d:\n got %s\nwant %s", c.name, size, got, c.want)
				break
			}
		}
	}
}

func TestContract(t *testing.T) {
	udxtest.Parser(t, func() udx.Parser { return &Parser{BadValues: "refuse", chunkSize: 64} }, []byte(strings.Repeat("{\"a\":[1,{\"b\":\"é\"}]}\nbad\n", 30)))
}

func TestFields(t *testing.T) {
	out, err := udxtest.Parse(t.Context(), New(), []byte(`{"a":{"b":1},"a.b":2,"t":["x"]}`), []byte(`{"t":"y","\u0061":{"b":3}}`))
	var got []string
	for _, f := range out.Fields {
		got = append(got, fmt.Sprint(f.Path, " ", f.Parent, f.Repeats))
	}
	if want := `a 0 false|a.b 1 false|"a.b" 0 false|t 0 true`; strings.Join(got, "|") != want || err != nil {
		t.Errorf("got %q, and: %v", got, err)
	}
}

// largest notes the size of the largest batch.
type largest struct {
	udxtest.Recorder
	bytes int
}

func (l *largest) Write(b *udx.Batch) error {
	l.bytes = max(l.bytes, len(b.Data))
	return l.Recorder.Write(b)
}

func TestALargeDocumentStreams(t *testing.T) {
	const n = 30000
	record := `{"id":1,"é":[{"id":2},{"id":3}],"pad":"` + strings.Repeat("x", 150) + `"},`
	start := `{"other":[` + strings.Repeat(record, n) + `0],"r":[` + strings.Repeat(record, n)
	for end, want := range map[string]string{
		"{}]}": "<nil>",
		"{]":   fmt.Sprintf("line 1, column %d: invalid JSON", len(start)-2*n+2),
		"{}]":  "cut short",
	} {
		out := new(largest)
		parsing, _ := (&Parser{RecordPath: "r"}).Open(out)
		err := parsing.Parse(t.Context(), udx.Input{Reader: strings.NewReader(start + end)})
		if !strings.Contains(fmt.Sprint(err), want) || err == nil && len(out.Records) != n+1 || out.bytes > 3*wholeBytes {
			t.Errorf("ending in %s: %d rows, a batch of %d bytes, and: %v", end, len(out.Records), out.bytes, err)
		}
	}
}

func TestAWrapperIsPointedOut(t *testing.T) {
	const wrapper = `{"ids":[1,2,3,4],"d":{"rows":[{"a":[{"b":1},{"b":2}]},{},{}]}}`
	for input, want := range map[string]string{
		wrapper:           "map[the input is one record:--record-path d.rows makes a row of each of the 3 objects there]",
		wrapper + wrapper: "map[]",
	} {
		if out, err := udxtest.Parse(t.Context(), New(), []byte(input)); fmt.Sprint(out.Notes) != want || err != nil {
			t.Errorf("got %v, and: %v", out.Notes, err)
		}
	}
}

func TestARecordOfTooManyValuesIsAReject(t *testing.T) {
	out, err := udxtest.Parse(t.Context(), New(), []byte(`{"a":[`+strings.Repeat("1,", udx.MaxRecordCells)+"1]}\n{}"))
	if err != nil || len(out.Records) != 1 || len(out.Rejects) != 1 || out.Rejects[0].Reason != errOverfull.Error() {
		t.Errorf("%d rows, %d rejects, and: %v", len(out.Records), len(out.Rejects), err)
	}
}

func TestSniff(t *testing.T) {
	for head, want := range map[string]bool{
		`{"a":`: true, "\ufeff [\n {": true, "[1,2]\n[3": true, "{}": true, "[\x00{\x00": true, `[{"a":x`: true,
		"": false, "[INFO] x": false, "[12] 8=FIX.4.4": false, "[2030-01-02 03:04] x": false, "{a}": false, `"a","b"`: false,
	} {
		if sniff([]byte(head)) != want {
			t.Errorf("%q: want %v", head, want)
		}
	}
}
