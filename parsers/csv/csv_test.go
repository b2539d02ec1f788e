package csv

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// show spells a result: rows as LINE:name=value…, then rejects as !LINE:raw; or
// else the error.
func show(out *udxtest.Recorder, err error) string {
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, r := range out.Records {
		var values []string
		for _, v := range r.Values {
			values = append(values, v.Name+"="+v.Text)
		}
		parts = append(parts, fmt.Sprint(r.Line, ":", strings.Join(values, "/")))
	}
	for _, e := range out.Rejects {
		parts = append(parts, fmt.Sprintf("!%d:%s", e.Line, e.Raw))
	}
	return strings.Join(parts, " ")
}

// parser takes settings as name=value.
func parser(t *testing.T, chunkSize int, settings string) *Parser {
	p := New()
	p.chunkSize = chunkSize
	for _, param := range p.Spec().Params {
		if value, ok := strings.CutPrefix(settings, param.Name+"="); ok {
			if err := param.Set(value); err != nil {
				t.Fatal(err)
			}
		}
	}
	return p
}

const askForHeader = "; give the header's line, as in --csv-header %d, or --csv-header none"

const notCSV = "this is HTML, XML or JSON, not CSV; check that the download did not fetch an error page, or name another --parser"

var cases = []struct{ name, settings, input, want string }{
	{"plain", "", "a,b\n1,x\n2,y", "2:a=1/b=x 3:a=2/b=y"},
	{"nothing", "", "\n \n", ""},
	{"a header alone", "", "a,b", ""},
	{"NULL and the empty string", "", "a,b,c\n1,\"\",\n\"1,\",,\"\"", "2:a=1/b= 3:a=1,/c="},
	{"quotes", "", "a,b\r\n\"x,\"\"y\"\"\",\"l1\r\n\r\nl2\nl3\"\r\n5\" disk,\"z\"\r\n", "2:a=x,\"y\"/b=l1\r\n\r\nl2\nl3 6:a=5\" disk/b=z"},
	{"semicolons and decimal commas", "", "a;b\n1,5;2,5\n3,5;4\n", "2:a=1,5/b=2,5 3:a=3,5/b=4"},
	{"tabs", "", "a\tb, c\n1\tx, y\n", "2:a=1/b, c=x, y"},
	{"pipes", "", "a|b\n1|x,y\n", "2:a=1/b=x,y"},
	{"pipes in values", "", "a,b\n1,x|y|z\n2,u|v|w\n", "2:a=1/b=x|y|z 3:a=2/b=u|v|w"},
	{"sep=", "", "sep=:\r\na:b,c\r\n1:2,3\r\n", "3:a=1/b,c=2,3"},
	{"a given delimiter", "csv_delimiter=~", "a~b,c\n1~2,3", "2:a=1/b,c=2,3"},
	{"spaces after commas", "", "a, b\n1, \"x, y\"\n2, z\n3,\"w\"\n", "2:a=1/b=x, y 3:a=2/b=z 4:a=3/b=w"},
	{"spaces in values", "", "a,b\n1, x \n", "2:a=1/b= x "},
	{"one column", "", "a\nx;y\n\"\"\na\n\nz\n", "2:a=x;y 3:a= 4:a=a 6:a=z"},
	{"carriage returns alone", "", "a,b\r1,x\r2,y", "2:a=1/b=x 3:a=2/b=y"},
	{"doubled carriage returns", "", "a,b\r\r\n1,x\r\r\n", "2:a=1/b=x"},
	{"empty rows", "", "\n,\na,b\n\n1,x\n,\n \n\x1a", "5:a=1/b=x"},
	{"files joined by cat", "", "\ufeff\"a\",b\n1,x\n\ufeff\"a\",b\r\n2,y\n", "2:a=1/b=x 4:a=2/b=y"},
	{"UTF-16", "encoding=cp1252", "\xff\xfea\x00\t\x00b\x00\n\x001\x00\t\x00\xe9\x00", "2:a=1/b=é"},
	{"a legacy charset", "encoding=cp1252", "a,b\n\x80,\x81\n\xe9,x\n", "3:a=é/b=x !2:€,\xff\xff\xff"},
	{"no quotes", "csv_no_quotes=true", "a\tb\n\"x\" y\t\"\n", "2:a=\"x\" y/b=\""},

	{"odd names", "", " a ,,A,\"b\nc\"\n1,2,3,4\n", "3:a=1/column_2=2/A_2=3/b c=4"},
	{"mostly blank names", "", "a,,\n1,2,3\n", "2:a=1/column_2=2/column_3=3"},
	{"years as names", "", "land,2019,2020\nx,1,2\n", "2:land=x/2019=1/2020=2"},
	{"a delimiter after each name", "", "a,b,\n1,x\n2,y,\n", "2:a=1/b=x 3:a=2/b=y"},
	{"a delimiter after each row", "", "a,b\n1,x,\n2,y,\n", "2:a=1/b=x 3:a=2/b=y"},
	{"a title", "", "Sales\na,b\n1,x\n", "3:a=1/b=x"},
	{"a padded title", "", "Sales, 2030;;\n;;\na;b;c\nx;y;z\n", "4:a=x/b=y/c=z"},
	{"a block of titles", "", "Account;12\nFrom;2030-01-01\nTo;2030-02-01\n\na;b;c\n1;y;z\n2;y;z\n", "6:a=1/b=y/c=z 7:a=2/b=y/c=z"},
	{"titles that outnumber the rows", "", "Sales\nFrom;x\nTo;y\n\na;b;c\n1;y;z\n", "6:a=1/b=y/c=z"},
	{"a given header", "csv_header=2", "x,y\n1,2\n3,4\n", "3:1=3/2=4"},
	{"no header", "csv_header=none", "1,x\n2,y\n3\n", "1:column_1=1/column_2=x 2:column_1=2/column_2=y !3:3"},

	{"ragged rows", "", "a,b\n1\n2,x\n3,4,\n5,y\n", "3:a=2/b=x 5:a=5/b=y !2:1 !4:3,4,"},
	{"a header that is too short", "", "a,b\n1,x,y\n2,x,y\n", "!2:1,x,y !3:2,x,y"},
	{"a stray quote", "", "a,b\n1,\"x\n2,y\n3,\"z\"\n4,\"cut", "3:a=2/b=y 4:a=3/b=z !2:1,\"x !5:4,\"cut"},
	{"totals", "", "a,b\n1,2\nTotal:,2\n", "2:a=1/b=2 !3:Total:,2"},
	{"other words for totals", "", "a,b\n1,2\nGrand Total,2\n", "2:a=1/b=2 !3:Grand Total,2"},
	{"a sum", "", "a,b\n1,2\nSUM,2\n", "2:a=1/b=2 !3:SUM,2"},
	{"totals that are asked for", "csv_footer=0", "a,b\n1,2\nTotal,2\n", "2:a=1/b=2 3:a=Total/b=2"},
	{"units", "", "a,b\n,kg\n1,2\n3,4\n5,6", "3:a=1/b=2 4:a=3/b=4 5:a=5/b=6 !2:,kg"},
	{"units that are asked for", "csv_header=1", "a,b\n,kg\n1,2\n3,4\n5,6", "2:b=kg 3:a=1/b=2 4:a=3/b=4 5:a=5/b=6"},
	{"a name like a total", "", "a,b\nx,2\nTotal,2\n\ny,3\nSum,z", "2:a=x/b=2 3:a=Total/b=2 5:a=y/b=3 6:a=Sum/b=z"},
	{"totals under names", "", "a,b\nx,2\nTotal,2\r\n,\n\n", "2:a=x/b=2 !3:Total,2"},
	{"units beside names", "", "a,b\n,kg\nx,2\ny,4\nz,6", "3:a=x/b=2 4:a=y/b=4 5:a=z/b=6 !2:,kg"},
	{"a second header", "", "A,B\na,b\nx,2\ny,4\nz,6", "3:A=x/B=2 4:A=y/B=4 5:A=z/B=6 !2:a,b"},
	{"an odd first number", "", "a,b\nw,<1\nx,2\ny,4\nz,6", "2:a=w/b=<1 3:a=x/b=2 4:a=y/b=4 5:a=z/b=6"},
	{"a missing first number", "", "a,b\nw,NA\nx,2\ny,4\nz,6", "2:a=w/b=NA 3:a=x/b=2 4:a=y/b=4 5:a=z/b=6"},
	{"a total with a gap", "", "d,a,n\n2030-01-05,Buy,-10\n2030-01-06,Sell,4\n合計,,7\n", "2:d=2030-01-05/a=Buy/n=-10 3:d=2030-01-06/a=Sell/n=4 !4:合計,,7"},
	{"a total that adds up", "", "a;n\nx;1.200,5\ny;20,25\nGesamt;1.220,75\n", "2:a=x/n=1.200,5 3:a=y/n=20,25 !4:Gesamt;1.220,75"},
	{"a total with no label", "", "d,n\n2030-01-05,1\n2030-01-06,4\n,5\n", "2:d=2030-01-05/n=1 3:d=2030-01-06/n=4 !4:,5"},
	{"a total under a given header", "csv_header=2", "x\nd,a,n\n1,b,2\nSuma,,2\n", "3:d=1/a=b/n=2 !4:Suma,,2"},
	{"a series is no total", "", "a,n\nx,125\ny,250\nz,375\n", "2:a=x/n=125 3:a=y/n=250 4:a=z/n=375"},
	{"one odd value in the last row", "", "d,a,n\n1,x,2\n3,y,4\nopen,z,9\n", "2:d=1/a=x/n=2 3:d=3/a=y/n=4 4:d=open/a=z/n=9"},
	{"a sparse last row", "", "d,a,n\n1,x,2\n3,y,4\n5,,\n", "2:d=1/a=x/n=2 3:d=3/a=y/n=4 4:d=5"},
	{"a subtotal", "", "d,a,n\n1,x,2\nMai,,2\n3,y,4\n", "2:d=1/a=x/n=2 4:d=3/a=y/n=4 !3:Mai,,2"},
	{"notes", "", "y;t;n\n1;a;2\n;;\nSource: us;;\nFree;;\n", "2:y=1/t=a/n=2"},
	{"a trailer", "", "d,n\n1,2\n-- end of report --\n", "2:d=1/n=2"},
	{"a last row that was cut", "", "a,n\nAnn Lee,2\nBob Ra", "2:a=Ann Lee/n=2 !3:Bob Ra"},
	{"a date that was cut", "", "d,n\n1 Jan 2030,2\n2 Ja", "2:d=1 Jan 2030/n=2 !3:2 Ja"},
	{"a given footer", "csv_footer=2", "d,n\n1,2\n3,4\n\n\"x\n\n", "2:d=1/n=2"},
	{"a row of widths", "", "a,b,c\n4s,9d,8n\nx,1,2\ny,3,4\n", "3:a=x/b=1/c=2 4:a=y/b=3/c=4 !2:4s,9d,8n"},
	{"a header of two lines", "csv_header=1-2", "a,b\n,kg\n1,2\n", "3:a=1/b=2"},
	{"a preamble as wide as the table", "", "Bank,Ours\nName,Lee\nday,sum\n1,2\n3,4\n", "4:Bank=1/Ours=2 5:Bank=3/Ours=4 !2:Name,Lee !3:day,sum"},
	{"comments on top", "", "# Use it, cite us\n#\na,b\n1,2\n", "4:a=1/b=2"},
	{"comments between rows", "csv_comment=//", "// \"x\na,b\n1,2\n// y,z\n3,4\n", "3:a=1/b=2 5:a=3/b=4"},
	{"short rows", "csv_short_rows=true", "a,b,c\n1,x,2\n3\n4,y,5,6\n7,z,8", "2:a=1/b=x/c=2 3:a=3 5:a=7/b=z/c=8 !4:4,y,5,6"},
	{"long rows", "csv_long_rows=true", "a,column_3\n1,x,2\n3,y,4\n", "2:a=1/column_3=x/column_3_2=2 3:a=3/column_3=y/column_3_2=4"},
	{"backslashes", "csv_backslash=true", "a,b,c\n1,\"x \\\"y\\\"\\\\\",\\N\r\n2,3\\,\\\n\\t,\"\"\n", "2:a=1/b=x \"y\"\\ 3:a=2/b=3,\n\t/c="},
	{"a bad byte", "", "a,b\n1,\xe9\n2,é\n", "3:a=2/b=é !2:1,\xe9"},

	{"a bad byte in the header", "", "\xe9,b\n1,2\n", "line 1: " + "the text is not valid UTF-8: it has the bytes E9" + "; " + charset.Fix},
	{"two delimiters", "", "a,b;c\n1,2;3\n", "line 1: the delimiter could be ',' or ';'; choose with --csv-delimiter"},
	{"a missing header", "", "1,x\n2,y\n", "line 1: this row has numbers or dates, so it may not be a header" + fmt.Sprintf(askForHeader, 1)},
	{"a year over years", "", "x,1989\ny,1983\n", "line 1: this row has numbers or dates, so it may not be a header" + fmt.Sprintf(askForHeader, 1)},
	{"a number in a header under comments", "", "# x,,\n# y,,\nd,t,2.5\n1,2,3\n", "line 3: this row has numbers or dates, so it may not be a header" + fmt.Sprintf(askForHeader, 3)},
	{"a blank name or a title", "", ",b\nx,y\nz,5\n", "line 2: this row could be the header under a title, or data" + fmt.Sprintf(askForHeader, 2)},
	{"a title over one column", "", "Sales\n\na\nx\n", "line 1: this row could be the header of one column, or a title" + fmt.Sprintf(askForHeader, 1)},
	{"a comment over one column", "", "# Sales\na\nx\n", "line 1: this row could be the header of one column, or a title" + fmt.Sprintf(askForHeader, 1)},
	{"an error page", "", "<!DOCTYPE html>\n<p>Sign in</p>\n", notCSV},
	{"an error reply", "", `{"error":"expired"}`, notCSV},
	{"one column or a title", "", "name\nDoe, J\nRoe, K\n", "line 2: this row could be the header under a title, or data" + fmt.Sprintf(askForHeader, 2)},
}

func TestCases(t *testing.T) {
	for _, c := range cases {
		for size := range len(c.input) {
			if got := show(udxtest.Parse(t.Context(), parser(t, size, c.settings), []byte(c.input))); got != c.want {
				t.Errorf("%s, in chunks of %d:\n got %q\nwant %q", c.name, size, got, c.want)
				break
			}
		}
	}
}

func TestContract(t *testing.T) {
	udxtest.Parser(t, func() udx.Parser { return parser(t, 64, "") }, []byte("a,b\n"+strings.Repeat("1,\"x\ny\"\n2,é\n\nbad\n", 30)))
}

func TestFilesShareColumnsInTheHeadersOrder(t *testing.T) {
	out, err := udxtest.Parse(t.Context(), New(), []byte("Id,Name\n,x\n"), []byte("NAME;extra;id\ny;e;2\n"))
	if got := show(out, err); got != "2:Name=x 2:Name=y/extra=e/Id=2" || len(out.Fields) != 3 || out.Fields[0].Name != "Id" {
		t.Errorf("got %s, with the fields %v", got, out.Fields)
	}
}

func TestWhatIsSkippedIsCounted(t *testing.T) {
	out, _ := udxtest.Parse(t.Context(), New(), []byte("Title\n\na,b\n1,x\n,\n\na,b\n"))
	if got := fmt.Sprint(out.Counts); got != "map[CSV rows above the header:1 empty CSV rows:2 repeated CSV headers:1]" {
		t.Error(got)
	}
}

func TestTheAdviceFitsTheCause(t *testing.T) {
	for input, want := range map[string]string{
		"a,b\n1\n2,x\n":               "--csv-short-rows",
		"a,b\n1,x,y\n2,x\n3,x\n":      "--csv-long-rows",
		"a,b\n1,x\n# no\n2,x\n":       "--csv-comment '#'",
		"a,b\n1,\"\\\"x\\\"\"\n2,x\n": "--csv-backslash",
		"a,b,c\n1,x,2\nEnde,2\nx\n":   "--csv-footer 2",
		"a,b\ncm,kg\n1,2\n3,4\n":      "--csv-header 1-2",
	} {
		out, err := udxtest.Parse(t.Context(), New(), []byte(input))
		if err != nil || len(out.Rejects) == 0 || !strings.Contains(out.Rejects[0].Fix, want) {
			t.Errorf("%q gave %v and %v, with no advice of %s", input, out.Rejects, err, want)
		}
	}
}

func TestAnUnusualDelimiterIsPointedOut(t *testing.T) {
	out, _ := udxtest.Parse(t.Context(), New(), []byte("a~b\n1~x\n"))
	if !strings.Contains(out.Notes["CSV delimiter"], "--csv-delimiter '~'") {
		t.Error(out.Notes)
	}
}

func TestTheFooterOfALongFile(t *testing.T) {
	const rows = 40_000
	body := "d,a,n\n" + strings.Repeat("1,\"two\nlines\",2\n", rows)
	for _, chunkSize := range []int{0, 4099} {
		out, err := udxtest.Parse(t.Context(), parser(t, chunkSize, ""), []byte(body+"Summe,,5\n\nThe end\n"))
		if err != nil || len(out.Records) != rows || out.Records[rows-1].Line != 2*rows || out.Counts["CSV footer rows"] != 1 ||
			len(out.Rejects) != 1 || out.Rejects[0].Line != 2*rows+2 {
			t.Errorf("%d rows, the rejects %v, the counts %v, and: %v", len(out.Records), out.Rejects, out.Counts, err)
		}
	}
}

func TestPastTheHead(t *testing.T) {
	for _, end := range []string{"\n", "\r"} {
		out, err := udxtest.Parse(t.Context(), New(), []byte("a,b"+end+strings.Repeat("1,\""+strings.Repeat("é", 50)+"\""+end, 10000)))
		if len(out.Records) != 10000 || out.Records[9999].Line != 10001 || len(out.Rejects) > 0 || err != nil {
			t.Errorf("%d rows, %d rejects, and: %v", len(out.Records), len(out.Rejects), err)
		}
	}
	if _, err := udxtest.Parse(t.Context(), New(), []byte(strings.Repeat("a,", headBytes))); err == nil || !strings.Contains(err.Error(), "512 KiB") {
		t.Errorf("an endless header gave: %v", err)
	}
}

func TestAnEndlessRowIsAReject(t *testing.T) {
	for _, start := range []string{"1", `""""`} {
		out, err := udxtest.Parse(t.Context(), New(), []byte("a,b\n"+strings.Repeat("1,2\n", 200)+start+strings.Repeat(",x", 70_000)+"\n3,4"))
		if err != nil || len(out.Records) != 201 || len(out.Rejects) != 1 || out.Rejects[0].Reason != errWide.Error() {
			t.Errorf("%d rows, %d rejects, and: %v", len(out.Records), len(out.Rejects), err)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for _, settings := range []string{"csv_delimiter=ab", `csv_delimiter="`, "csv_header=0", "csv_header=3-2", "csv_footer=-1", "encoding=klingon"} {
		var usage *udx.UsageError
		if _, err := parser(t, 0, settings).Open(new(udxtest.Recorder)); !errors.As(err, &usage) {
			t.Errorf("%s gave: %v", settings, err)
		}
	}
}

func TestSniff(t *testing.T) {
	for head, want := range map[string]bool{
		"a,b\n1,2\n": true, "a\tb\nx\ty\nu\tv\n": true, "sep=;\na;b": true,
		"": false, "a,b\n": false, "Hello, world\nBye, now\n": false, "a,b\n1,2\n3\n": false, "one\ntwo\nthree\n": false,
		"[08:46:45 DBG] Failed, will retry\n[08:46:46 DBG] Failed, will retry\n[08:46:47 DBG] Failed, will retry\n": false,
		"8=FIX.4.4|35=D\n8=FIX.4.4|35=8\n8=FIX.4.4|35=8\n":                                                          false, "2030-01-02 03:04:05,120 up\n2030-01-02 03:04:06,450 down\n": false,
	} {
		if sniff([]byte(head)) != want {
			t.Errorf("%q: want %v", head, want)
		}
	}
}
