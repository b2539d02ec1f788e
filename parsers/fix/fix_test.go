package fix

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func with(change func(*Parser)) *Parser {
	p := New()
	change(p)
	return p
}

func example(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "examples", "fix", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestContract(t *testing.T) {
	input := example(t, "orders.log") + "8=FIX.4.4|x\n" + example(t, "market-data.fix")
	udxtest.Parser(t, func() udx.Parser { return with(func(p *Parser) { p.chunkSize = 300 }) }, []byte(input))
}

func TestFields(t *testing.T) {
	out := mustParse(t, New(), frame("FIX.4.0", "35=8|17=1|38=5|43=Y|")+fix44("35=W|52=x|55=A|268=1|269=0|272=x|273=x|58=a|5001=1|"), 9)
	for tag, kind := range map[int]udx.Kind{
		9: udx.Integer, 10: udx.Text, 17: udx.Text, 38: udx.Decimal, 43: udx.Boolean, 52: udx.TimestampTZ,
		268: udx.Integer, 272: udx.Date, 273: udx.Time, 5001: udx.Unknown,
	} {
		f := field(t, out, fmt.Sprint("tag ", tag))
		equal(t, f.Path, []any{f.Name, f.Key, f.Type.Kind, f.Read != nil}, []any{fmt.Sprint("FIX", tag), fmt.Sprint(tag), kind, kind != udx.Text && kind != udx.Unknown})
	}
	if f := field(t, out, "group 268"); !f.Repeats || f.Group != "FIX268" {
		t.Errorf("the entries' field is %+v", f)
	}
}

func TestNames(t *testing.T) {
	p := with(func(p *Parser) { p.Names, p.Enums = "dictionary", "names" })
	out := mustParse(t, p, frame("FIX.4.2", "35=8|150=1|32=5|54=Z|18=1 ? G|43=Y|5001=1|")+fix44("35=W|39=1|268=1|269=0|"))
	equal(t, "rows", show(out), []string{
		"MsgType=ExecutionReport ExecType=PARTIAL_FILL LastQty=5 Side=Z ExecInst=NOT_HELD ? ALL_OR_NONE PossDupFlag=Y 5001=1",
		"MsgType=MarketDataSnapshotFullRefresh OrdStatus=PARTIALLY_FILLED NoMDEntries=1 [MDEntryType=BID]",
	})
}

func TestVenueDictionary(t *testing.T) {
	p := with(func(p *Parser) {
		p.Dictionaries, p.Names, p.Enums, p.Strict = []string{"testdata/venue.xml"}, "dictionary", "names", true
	})
	out := mustParse(t, p, fix44("35=U1|49=A|56=B|34=1|52=20260102-03:04:05|55=Z|6000=1|6001=C|6002=1.5|6003=07|6020=3|6010=a|b|"), 9)
	equal(t, "rejects", out.Rejects, nil)
	equal(t, "rows", show(out), []string{wire("MsgType=FeeReport SenderCompID=A TargetCompID=B MsgSeqNum=1 SendingTime=20260102-03:04:05 " +
		"Symbol=Z NoFees=1 [FeeCode=CLEARING FeeAmount=1.5] Desk=07 NoteLen=3 Note=a|b")})
	equal(t, "type", field(t, out, "tag 6002").Type.Kind, udx.Decimal)
}

func TestBadDictionary(t *testing.T) {
	const open = `<fix major="4" minor="4"><messages><message name="M" msgtype="U">`
	for content, want := range map[string]string{
		"":       "not XML",
		"<fix>":  "syntax error",
		"<rss/>": "names no version",
		open + `<field name="F"/></message></messages></fix>`: `field "F" is not defined`,
		open + `<component name="C"/></message></messages><components><component name="C"><component name="C"/></component></components></fix>`: "holds itself",
	} {
		path := filepath.Join(t.TempDir(), "venue.xml")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := with(func(p *Parser) { p.Dictionaries = []string{path} }).Open(new(udxtest.Recorder))
		if usage := new(udx.UsageError); !errors.As(err, &usage) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s gave: %v", content, err)
		}
	}
}

func TestMessageTypes(t *testing.T) {
	input := order + heartbeat + fix44("35=d|55=A|") + fix44("35=Ua|") + fix44("35=8|")
	out := mustParse(t, with(func(p *Parser) { p.MsgTypes = []string{"D", "executionreport"} }), input)
	equal(t, "rows", show(out), []string{orderRow, "35=8"})
	equal(t, "counts", out.Counts, counts{"messages of other types": 3})

	_, err := parse(t, with(func(p *Parser) { p.MsgTypes = []string{"AE"} }), input)
	if err == nil || !strings.Contains(err.Error(), "D (NewOrderSingle)") {
		t.Errorf("a type that is absent gave: %v", err)
	}

	out = mustParse(t, with(func(p *Parser) { p.TablePerType = true }), "> "+input+"\n> "+heartbeat)
	for i, part := range []string{"NewOrderSingle", "Heartbeat", "SecurityDefinition", "type_U_a", "ExecutionReport", "Heartbeat"} {
		for _, v := range out.Records[i].Values {
			equal(t, v.Path, out.Fields[v.Field-1].Part, part)
		}
	}
}

func TestNoMessageIsAnError(t *testing.T) {
	if _, err := parse(t, New(), "a,b\n1,2\n"); err == nil || !strings.Contains(err.Error(), "no FIX message, only 2 line") {
		t.Errorf("got: %v", err)
	}
}

func TestTooManyTags(t *testing.T) {
	var input strings.Builder
	for tag := range 3 * udx.MaxFields {
		fmt.Fprintf(&input, "%d=1|", 10000+tag)
	}
	if _, err := udxtest.Parse(t.Context(), New(), []byte("35=0|"+input.String())); err == nil || !strings.Contains(err.Error(), "different tags") {
		t.Errorf("got: %v", err)
	}
}

func TestPasswords(t *testing.T) {
	logon := fix44("35=A|554=SECRET|925=SECRET|1401=10|1402=S|1=SECRET|")
	out := mustParse(t, New(), logon)
	equal(t, "row", show(out), []string{"35=A 554=*** 925=*** 1401=10 1402=***"})
	equal(t, "counts", out.Counts, nil)

	for _, input := range []string{
		fix44(fmt.Sprintf("35=n|212=%d|213=%s|", len(logon), logon)),
		fix44("35=5|58=bad logon 35=A¦554=SECRET¦10=001¦|"),
		fix44("35=5|58=bad value 554=SECRET|"),
		fix44("35=A|554=x¦1=SECRET|?|"),
		"login 554=SECRET " + logon,
		"8=FIX.4.4|9=9|35=A|554=x|SECRET|10=000|",
		"8=FIX.4.4^A9=9^A35=A^A554=SECRET",
		"8=FIX.4.4|9=999|35=A|554=x\nSECRET|10=000|",
		separated(logon, ";"),
		strings.Replace(logon, "35=A", "35A", 1),
		logon[strings.Index(logon, "554="):],
	} {
		for _, strict := range []bool{false, true} {
			out, err := parse(t, with(func(p *Parser) { p.Strict = strict }), input, 9)
			all := fmt.Sprint(show(out), err)
			for _, e := range out.Rejects {
				all += e.Error() + string(e.Raw)
			}
			if strings.Contains(all, "SECRET") || !strings.Contains(all, masked) {
				t.Errorf("%q gave %q", input, all)
			}
		}
	}

	p := with(func(p *Parser) { p.ShowPasswords, p.MaskTags = true, []string{"96", "34"} })
	out = mustParse(t, p, fix44("35=A|34=1|554=pw|95=3|96=a|b|"))
	equal(t, "chosen tags", show(out), []string{"35=A 34=*** 554=pw 95=3 96=***"})
	equal(t, "masked type", field(t, out, "tag 34").Type.Kind, udx.Text)
}

func TestStrict(t *testing.T) {
	strict := with(func(p *Parser) { p.Strict = true })
	out := mustParse(t, strict, example(t, "orders.log")+example(t, "market-data.fix"), 100)
	equal(t, "rejects of the examples", out.Rejects, nil)

	const good = "35=D|49=A|56=B|34=1|52=20260102-03:04:05|11=1|453=1|448=A|452=01|18=1 G|55=Z|54=1|60=20260102-03:04:05|40=1|"
	changed := func(old, new string) string { return fix44(strings.Replace(good, old, new, 1)) }
	for input, want := range map[string]string{
		strings.Replace(fix44(good), "55=Z", "55=ZZ", 1): "BodyLength",
		strings.Replace(fix44(good), "55=Z", "55=Y", 1):  "CheckSum",
		fix44(good)[:len(fix44(good))-7]:                 "no CheckSum",
		fix44("49=A|" + good):                            "does not start",
		changed("35=D", "35=ZZ"):                         `no message of type "ZZ"`,
		changed("54=1|", ""):                             "Side (tag 54) is required",
		changed("49=A|", ""):                             "SenderCompID (tag 49) is required",
		changed("54=1", "54=Z"):                          `Side (tag 54) is "Z", which FIX.4.4 does not allow`,
		changed("18=1 G", "18=1 ?"):                      `ExecInst (tag 18) is "?"`,
		changed("34=1", "34=x"):                          "is no SEQNUM",
		changed("60=20260102", "60=20260230"):            "is no UTCTIMESTAMP",
		changed("55=Z", "55="):                           "is empty",
		changed("55=Z", "55=Z|55=Y"):                     "comes twice",
		changed("55=Z", "55=Z|5001=1"):                   "tag 5001 has no place",
		changed("453=1", "453=2"):                        "counts 2 entries, but 1",
		frame("FIX.4.2", good):                           "(tag 453) has no place here in a FIX.4.2",
	} {
		out := mustParse(t, strict, input+"\n"+fix44(good), 50)
		if len(out.Records) != 1 || len(out.Rejects) != 1 || !strings.Contains(out.Rejects[0].Reason, want) {
			t.Errorf("%q gave %d rows and %+v, want %q", input, len(out.Records), out.Rejects, want)
		}
	}
}

func TestSniff(t *testing.T) {
	piped := separated(order, "|")
	for head, want := range map[string]bool{
		order: true, piped: true, separated(order, "^A"): true, utf16LE("\ufeff" + order): true,
		"started\n[09:00] " + order:                   true,
		"<20260102-03:04:05, A->B>\n (" + order + ")": true,
		"09:00,IN," + order:                           true,
		wire("1128=9|35=d|55=ZZ|"):                    true,
		"":                                            false,
		"1=a|2=b|\n":                                  false,
		"talks 8=FIX.4.4":                             false,
		"<FIXML><Txt>" + piped + "</Txt></FIXML>": false,
		`{"m":"` + piped + `"}`:                   false,
		`[ "` + piped + `"]`:                      false,
		"time,message\n09:00,\"" + piped + "\"\n": false,
	} {
		equal(t, fmt.Sprintf("%q", head), sniff([]byte(head)), want)
	}
}

func TestReaders(t *testing.T) {
	for kind, cases := range map[udx.Kind]map[string]string{
		udx.Integer: {"007": "7", "-0": "0", "-012": "-12", "9223372036854775807": "9223372036854775807", "9223372036854775808": "", "1.0": "", "-": "", "+1": "", "": ""},
		udx.Decimal: {"0023.230": "23.230", "23.": "23", ".5": "0.5", "-.5": "-0.5", "-0.0": "0.0", "1": "1", ".": "", "-": "", "1e5": "", "1.2.3": "", "1,5": "", "": ""},
		udx.Boolean: {"Y": "true", "N": "false", "y": "", "": ""},
		udx.Date:    {"20240229": "2024-02-29", "20230229": "", "20241301": "", "20240100": "", "00000101": "", "2024010:": "", "202401": "", "2024\xfa101": ""},
		udx.Time:    {"23:59:59.5": "23:59:59.5", "07:39": "07:39:00", "214900000": "21:49:00.000", "24:00:00": "", "23:59:60": "00:00:00", "12:30:60": "", "10:00:00.": "", "214900": "", "": ""},
		udx.TimeTZ:  {"07:39Z": "07:39:00+00:00", "02:39-05": "02:39:00-05", "13:09:01+05:30": "13:09:01+05:30", "13:09+99": ""},
		udx.TimestampTZ: {
			"20300102-03:04:05.123456789": "2030-01-02 03:04:05.123456789+00:00", "20300102030405123": "2030-01-02 03:04:05.123+00:00",
			"20300102-03:04:05": "2030-01-02 03:04:05+00:00", "20060901-02:39-05": "2006-09-01 02:39:00-05",
			"20161231-23:59:60.250": "2017-01-01 00:00:00.25+00:00", "20161231-18:59:60-05": "2016-12-31 19:00:00-05:00",
			"20161231-12:00:60": "", "20161231-23:60:60": "",
			"20300102": "", "20300102-03:04:05 ": "", "20300102-03:61:05": "", "214900000": "",
		},
	} {
		for written, want := range cases {
			got, ok := reader(kind)([]byte("<"), []byte(written))
			equal(t, fmt.Sprintf("%s %q", kind, written), []any{string(got), ok}, []any{"<" + want, want != ""})
		}
	}
}

// The short cut for times in milliseconds must agree with the long way, which a
// fourth digit forces.
func TestUsualTimestamp(t *testing.T) {
	for _, good := range []string{"20241228-23:59:59.999", "19990101-10:00:00.000"} {
		for i := range len(good) {
			for c := range 256 {
				v := []byte(good)
				v[i] = byte(c)
				if got, ok := readUsualTimestamp(nil, (*[21]byte)(v)); ok || string(v) == good {
					want, _ := readTimestamp(nil, append(v, '0'))
					equal(t, string(v), strings.Replace(string(got), "+", "0+", 1), string(want))
				}
			}
		}
	}
}
