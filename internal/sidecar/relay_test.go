package sidecar_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
)

func TestRowsEqualTheCommandLinesAtAnyBufferSize(t *testing.T) {
	n := start(t, "")
	fixLog := filepath.Join(testenv.Root(), "examples", "fix", "orders.log")
	wantFIX := printed(t, "rows", fixLog, "--format", "jsonl", "--columns", "FIX34,FIX11,FIX448,FIX52")
	wantFIX = regexp.MustCompile(`\.?0*\+00:00`).ReplaceAllString(wantFIX, "+00:00") // a stored time has no spelling
	wantFlex := printed(t, "rows", fixLog, "--format", "jsonl", "--flex")
	for buffer, records := range map[int]int{1: 30, 2: 30, 7: 100, 4096: 2000, 1 << 20: 12000, 999_983: 60_000} {
		t.Run(strconv.Itoa(buffer), func(t *testing.T) {
			size, file := option("buffer", buffer), write(t, t.TempDir(), "a.xml", items(0, records))
			want := rows(t, printed(t, "rows", file, "--format", "jsonl", "--field-delimiter", ";"))
			same(t, rows(t, n.copy(t, size, itemTable, from(file), parser("XmlParser", "field_delimiter=;")).out), want...)
			same(t, rows(t, n.copy(t, size, from(file), filter("XmlFilter", "field_delimiter=;")).out), want...)
			same(t, rows(t, n.copy(t, size, itemTable, from(file),
				filter("RowchuteFilter", "parser=xml", "field_delimiter=;"), parser("RowchuteParser", "parser=json")).out), want...)

			fixTable := table("FIX34 int", "FIX11 varchar", "FIX448 varchar", "FIX52 timestamptz")
			same(t, rows(t, n.copy(t, size, fixTable, from(fixLog), parser("FixParser")).out), rows(t, wantFIX)...)
			same(t, rows(t, n.copy(t, size, from(fixLog), filter("FIXFilter")).out), rows(t, wantFlex)...)
		})
	}
}

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	must(t, err)
	must(t, w.Close())
	return packed.String()
}

func TestAParserServesOneInputAfterAnother(t *testing.T) {
	n, dir := start(t, ""), t.TempDir()
	zipped := write(t, dir, "c", gzipped(t, items(2, 1)))
	files := from(write(t, dir, "a", items(1, 1)), write(t, dir, "empty", ""), zipped)
	same(t, rows(t, n.copy(t, table("attr_id int"), files, parser("XmlParser")).out), "map[attr_id:1]", "map[attr_id:2]")
	if got := n.copy(t, from(zipped, zipped), option("buffer", 3), filter("RowchuteFilter", "filter=gzip")).out; got != items(2, 1)+items(2, 1) {
		t.Errorf("the gzip filter gave %q", got)
	}
}

func TestEveryTypeArrivesExactly(t *testing.T) {
	n, long := start(t, ""), strings.Repeat("é", 1_500_000)
	for _, c := range [][3]string{
		{"boolean", "true", "true"},
		{"int", "007", "7"},
		{"int", "-9223372036854775807", "-9223372036854775807"},
		{"float", "1e300", "1.0000000000000001e+300"},
		{"numeric(18,4)", "-0.5", "-0.5000"},
		{"numeric(19,0)", "9999999999999999999", "9999999999999999999"},
		{"numeric(60,25)", "-12345678901234567890123456789012345.1", "-12345678901234567890123456789012345.1000000000000000000000000"},
		{"char(3)", "abc", "abc"},
		{"varchar(3)", "", ""},
		{"long varchar(3000000)", long, long},
		{"date", "0001-01-01", "0001-01-01"},
		{"time(3)", "23:59:59.999", "23:59:59.999"},
		{"timetz", "00:30:00+05:30", "00:30:00+05:30"},
		{"timestamp", "1969-12-31T23:59:59.000001", "1969-12-31 23:59:59.000001"},
		{"timestamptz", "Tue, 10 Jun 2003 04:00:00 -0500", "2003-06-10 09:00:00+00:00"},
		{"interval day to minute", "P1DT1M", "86460000000"},
		{"interval year", "P24M", "24"},
	} {
		file := write(t, t.TempDir(), "a", "<item><v>"+c[1]+"</v></item>")
		want := "map[v_text:" + c[2] + "]"
		same(t, rows(t, n.copy(t, table("v_text "+c[0], "absent "+c[0]), from(file), parser("XmlParser")).out), want)
	}
	for typ, v := range map[string]string{"interval day to minute": "PT61S", "interval year": "P13M", "timetz": "10:00:00+14:01"} {
		file := write(t, t.TempDir(), "a", "<item><v>"+v+"</v></item>")
		contains(t, n.copy(t, table("v_text "+typ), from(file), parser("XmlParser")).log, "0 rows, 1 rejected")
	}
	n.refuses(t, "FILLER", table("id uuid"), from(os.DevNull), parser("XmlParser"))
	n.refuses(t, "leave it out of the COPY's list", table("place row"), from(os.DevNull), parser("XmlParser"))
}

func TestAColumnsOptionsAreNotPassedOver(t *testing.T) {
	n := start(t, "")
	file := from(write(t, t.TempDir(), "a", "<item><d>2024-01-02</d></item>"))
	day := slices.Concat(file, table("d_text date"))
	n.refuses(t, "type='d_text=TYPE:FORMAT'", day, option("format", "YYYY-DD-MM"), parser("XmlParser"))
	n.refuses(t, "FILLER", day, option("null", "2024-01-02"), parser("XmlParser"))
	same(t, rows(t, n.copy(t, day, option("null", ""), parser("XmlParser", "type=d_text=date:YYYY-DD-MM")).out), "map[d_text:2024-02-01]")
	same(t, rows(t, n.copy(t, file, table("d_text varchar"), option("null", "-"), parser("XmlParser")).out), "map[d_text:2024-01-02]")
}

func TestBadRecordsBecomeRejections(t *testing.T) {
	n := start(t, "")
	file := from(write(t, t.TempDir(), "a", `<r>
<item><n>1</n><d><![CDATA[a]]></d></item>
<item><n>1.5</n></item>
<item><n>3</n><d>--limit</d></item>
<item><n>4</n><extra>2024-01-31</extra></item></r>`))
	columns := table("n_text int", "d_cdata-section varchar(3)")
	r := n.copy(t, columns, file, parser("XmlParser"))
	same(t, rows(t, r.out), "map[d_cdata-section:a n_text:1]", "map[n_text:4]")
	if strings.Count(r.log, "REJECT ") != 2 {
		t.Errorf("want two rejections:\n%s", r.log)
	}
	contains(t, r.log, "line 3", "1.5", "line 4", `\u0022--limit\u0022 does not fit`, "fields with no column: extra_text", "CREATE TABLE", `"extra_text" DATE`)
	contains(t, r.log, "lengthen the column")
	if strings.Contains(r.log, "rename") || strings.Contains(r.log, "with columns") {
		t.Errorf("a rejection advises what a parser cannot do:\n%s", r.log)
	}
	n.refuses(t, "a record was rejected", columns, file, parser("XmlParser"), option("rejects", "abort"))

	r = n.copy(t, table("attr_id date"), from(write(t, t.TempDir(), "c", items(0, 3000))), parser("XmlParser"))
	if got := strings.Count(r.log, "REJECT "); got != 3000 {
		t.Errorf("got %d of 3000 rejections", got)
	}

	garbled := from(write(t, t.TempDir(), "b", "8=FIX.4.4|9=5|35=0|10=163|\n8=FIX.4.4|9=50|35=D|11=cu\n8=FIX.4.4|9=5|35=0|10=163|\n"))
	n.refuses(t, "max_rejects=N", garbled, filter("FIXFilter"))
	r = n.copy(t, garbled, filter("FIXFilter", "max_rejects=1"))
	contains(t, r.log, "11=cu")
	if len(rows(t, r.out)) != 2 {
		t.Errorf("got %s", r.out)
	}
}

func TestAdviceGetsAKeyToSQLAndTheUsersTextStaysAsItIs(t *testing.T) {
	n := start(t, "")
	file := from(write(t, t.TempDir(), "a", "8=FIX.4.4|9=5|35=0|10=163|\n"))
	n.refuses(t, "(in SQL, --msg-type is msg_type)", table("FIX35 varchar"), file, parser("FixParser", "msg_type=D"))
	n.refuses(t, `cannot be "a --limit b"`, table("FIX35 varchar"), file, parser("FixParser", "enums=a --limit b"))
}

func TestBadInputFailsTheCopy(t *testing.T) {
	n, dir := start(t, ""), t.TempDir()
	whole := items(0, 20000)
	for _, function := range []statement{parser("XmlParser"), filter("XmlFilter")} {
		n.refuses(t, "the COPY's input, line", itemTable, from(write(t, dir, "cut", whole[:len(whole)-9])), function)
		// The sidecar stops listening while the shim still has much to send.
		n.refuses(t, "line 1", itemTable, from(write(t, dir, "early", "<a></b>"+strings.Repeat(whole, 4))), function)
	}
	n.refuses(t, "book", itemTable, from(write(t, dir, "books", "<l><book/><book/></l>")), parser("XmlParser"))
	n.refuses(t, `XmlParser: --repeats cannot be "x": choose from join, json, tables (in SQL, --repeats is repeats)`,
		itemTable, from(os.DevNull), parser("XmlParser", "repeats=x"))
	n.refuses(t, "RowchuteSource()", itemTable, from(write(t, dir, "x", "x")), parser("JDBCLoader", "connect=@a"))
	got := n.copy(t, itemTable, from(write(t, dir, "whole", strings.Repeat(whole, 4))), parser("XmlParser", "limit=2"))
	if len(rows(t, got.out)) != 2 {
		t.Errorf("a limit of 2 gave %s", got.out)
	}
}

// stalled returns a COPY that holds a slot, and is waiting for the rest of its input.
func (n *node) stalled(t *testing.T, function statement) *running {
	r := n.begin(t, itemTable, from("/dev/stdin"), function, option("buffer", 4096))
	// Only a call that has its slot reads more than the pipe holds.
	_, err := io.WriteString(r.input, items(0, 2000))
	must(t, err)
	return r
}

func TestAKilledSidecarIsNotTheEndOfTheData(t *testing.T) {
	n := start(t, "")
	for _, function := range []statement{parser("XmlParser"), filter("XmlFilter")} {
		r := n.stalled(t, function)
		n.Stop(syscall.SIGKILL)
		contains(t, r.end(t, failed).log, "the sidecar went away")
		n.refuses(t, "start `rowchute serve`", itemTable, from(os.DevNull), function)
		n.restart(t, "") // over the socket that the last one left
	}
	output, err := rowchute(t, "serve", "--config", n.Config).CombinedOutput()
	contains(t, string(output), "another sidecar is listening")
	if err == nil {
		t.Error("two sidecars share a socket")
	}
}

func TestALoadOutlivesTheSignalToStop(t *testing.T) {
	n := start(t, "")
	r := n.stalled(t, parser("XmlParser"))
	must(t, syscall.Kill(n.PID, syscall.SIGTERM))
	eventually(t, "the socket to go", func() bool { _, err := os.Stat(n.Socket); return err != nil })
	if got := len(rows(t, r.end(t, done).out)); got != 2000 {
		t.Errorf("got %d rows", got)
	}
	n.logs(t, "stopped", 1)
}

func TestCancelFreesTheSlot(t *testing.T) {
	dir := t.TempDir()
	file := write(t, dir, "a.xml", items(0, 100_000))
	n := start(t, fmt.Sprintf("  max_loads: 1\n  allow: {folders: [%s]}\n", dir))
	n.begin(t, itemTable, from(file), parser("XmlParser"), option("cancel-after", 1)).end(t, cancelled)
	n.logs(t, "cancelled", 1)

	// A source that has nothing to say must be cancelled too, as must a call that awaits its turn.
	pipe := filepath.Join(dir, "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	idle := n.begin(t, itemTable, source("RowchuteSource"), parser("RowchuteLoader", "connect="+pipe, "parser=xml"))
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	must(t, err)
	defer writer.Close()
	waiting := n.begin(t, itemTable, from(file), parser("XmlParser"))
	n.logs(t, "waiting", 1)
	for i, r := range []*running{waiting, idle} {
		must(t, r.cmd.Process.Signal(os.Interrupt))
		r.end(t, cancelled)
		n.logs(t, "cancelled", 2+i)
	}
	n.copy(t, itemTable, from(os.DevNull), parser("XmlParser"))
}

func TestLoadsAreCapped(t *testing.T) {
	file := from(write(t, t.TempDir(), "a", items(0, 1)))
	n := start(t, "  max_loads: 1\n")
	first, second := n.stalled(t, parser("XmlParser")), n.begin(t, itemTable, file, parser("XmlParser"))
	n.logs(t, "waiting", 1)
	first.end(t, done)
	contains(t, second.end(t, done).out, `"attr_id":"0"`)

	n = start(t, "  max_loads: 1\n  wait: 1ms\n")
	first = n.stalled(t, parser("XmlParser"))
	n.refuses(t, "raise sidecar.max_loads", itemTable, file, parser("XmlParser"))
	first.end(t, done)
}

func TestAStatementsFunctionsDoNotWaitForEachOther(t *testing.T) {
	n := start(t, "  max_loads: 1\n  wait: 1ms\n")
	long := from(write(t, t.TempDir(), "a", gzipped(t, items(0, 60_000)))) // more than the rings hold
	contains(t, n.copy(t, itemTable, long, option("print", "count"),
		filter("RowchuteFilter", "filter=gzip"), filter("XmlFilter"), parser("RowchuteParser", "parser=json")).out, "60000")
}
