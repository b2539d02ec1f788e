package wire_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/internal/sidecar"
	"github.com/rowchute/rowchute/internal/sidecar/wire"
	"github.com/rowchute/rowchute/parsers/csv"
	"github.com/rowchute/rowchute/parsers/fix"
	jsonparser "github.com/rowchute/rowchute/parsers/json"
	"github.com/rowchute/rowchute/parsers/xml"
	"github.com/rowchute/rowchute/sources/file"
	"github.com/rowchute/rowchute/udx"
)

func of[P udx.Plugin](plugin func() P) func() udx.Plugin {
	return func() udx.Plugin { return plugin() }
}

// serve starts a sidecar that has no plugin for the network, may read one folder,
// and runs one call at a time, so that a call that lingers fails the next.
func serve(f testing.TB) (dir string) {
	dir, err := os.MkdirTemp("", "udx") // a socket's path must be short
	must(f, err)
	cfg := &config.Config{Sidecar: &config.Sidecar{
		Socket: dir + "/socket", Journal: dir + "/journal", MaxLoads: 1, Wait: 30 * time.Second, Allow: config.Allow{Folders: []string{dir}},
	}}
	registry := rowchute.NewRegistry(of(file.New), of(xml.New), of(fix.New), of(jsonparser.New), of(csv.New))
	server, err := sidecar.Listen(f.Context(), cfg, registry, slog.New(slog.DiscardHandler))
	must(f, err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		server.Serve(ctx, 0)
	}()
	f.Cleanup(func() {
		stop()
		<-stopped
		os.RemoveAll(dir)
	})
	return dir
}

// readStatement reads lines of three forms: a function, NAME=VALUE, and a column's NAME TYPE SIZE SCALE.
func readStatement(text, dir string) *wire.Call {
	call := &wire.Call{Node: "n1", List: []string{"n1"}}
	for line := range strings.SplitSeq(text, "\n") {
		var c wire.Column
		if name, value, ok := strings.Cut(line, "="); ok {
			if name == "connect" || name == "jdbcuri" || name == "dictionary" {
				value = filepath.Join(dir, "input")
			}
			call.Params = append(call.Params, wire.Param{Name: name, Value: value})
		} else if n, _ := fmt.Sscan(line, &c.Name, &c.Type, &c.Size, &c.Scale); n > 1 {
			c.Size, c.Scale = int(int32(c.Size)), int(int32(c.Scale))
			call.Columns = append(call.Columns, c)
		} else if call.Function == "" {
			call.Function = line
		} else {
			call.Plan = line == "plan"
		}
	}
	return call
}

// checkRows fails unless the shim could write the rows, and Vertica store them.
func checkRows(t *testing.T, rows []byte, columns []wire.Column) {
	take := func(n int) (b []byte) {
		if n > len(rows) {
			t.Fatal("a row is cut short")
		}
		b, rows = rows[:n], rows[n:]
		return b
	}
	for len(rows) > 0 {
		var seen []int
		for range binary.LittleEndian.Uint16(take(2)) {
			i := int(binary.LittleEndian.Uint16(take(2)))
			if i >= len(columns) || slices.Contains(seen, i) {
				t.Fatalf("a row has column %d after %v", i, seen)
			}
			seen = append(seen, i)
			c, size := columns[i], 8
			if text := strings.Contains(c.Type, "char") || c.Type == "varbinary"; text || c.Type == "numeric" {
				size = int(binary.LittleEndian.Uint32(take(4)))
				if text && size > c.Size || !text && size != 8*(c.Size/19+1) {
					t.Fatalf("%+v got %d bytes", c, size)
				}
			}
			take(size)
		}
	}
}

// Any other step of a script sends that many bytes, squared.
const (
	garble = 0xfd + iota
	cancel
	garbleAfterTheEnd
)

// play sends the input as a script says, and reports whether it kept to the protocol.
func play(s *shim, input, script []byte) (proper bool) {
	for i, step := range script {
		switch step {
		case cancel:
			s.conn.Close()
			return false
		case garbleAfterTheEnd:
			s.offer(input)
			s.endInput()
			fallthrough
		case garble:
			s.garble(script[i+1:])
			return false
		}
		n := min(len(input), int(step)*int(step))
		s.offer(input[:n])
		input = input[n:]
	}
	s.offer(input)
	s.endInput()
	return true
}

func FuzzSession(f *testing.F) {
	const (
		items   = `<item id="1"><at>2024-02-29 10:00:00.5</at><n>-1.5</n><n>2</n></item><item id="x"><t>é</t></item>`
		columns = "\nattr_id integer\nat_text timestamp 0 3\nn_text varchar 8\nt_text char 2"
		message = "8=FIX.4.4|9=5|35=D|34=7|44=1.50|52=20240301-10:00:00.000|10=163|\n"
	)
	for _, seed := range [][3]string{
		{"XmlParser" + columns, "<r>" + items + "</r>", "\x01\x02"},
		{"XmlParser\nlimit=1\nrepeats=json\nprofile=false" + columns, items, "\x03\xfe"},
		{"XmlFilter\nfield_delimiter=;\ndocument=item\nmax_rejects=1", items, "\xfdd\x05\x00\x00\x00E\x00\x00\x00\x00"},
		{"FixParser\nstrict=false\nFIX34 integer\nFIX44 numeric 18 4\nFIX52 timestamptz 0 6", message, "\xffF\x01\x00\x00\x00"},
		{"FIXFilter\nnames=dictionary\nrename=Price=p", message, "\xfdT\x00\x00\x00\x00"},
		{"RowchuteParser\ntype=d=date\na float\nb boolean\nc numeric 40 2\nd date\ne timetz\nf interval 0 6\ng varbinary 2\nh time 0 0\ni intervalym", "a,b,c,d,e,f,g,h,i\n1e3,true,7,2024-01-31,10:00:00+02,PT1.5S,x,23:59:59,P1Y\n", ""},
		{"RowchuteParser\nparser=json\nrecord_path=r\na varchar 9\nb_c integer", `{"r":[{"a":[1,2],"b":{"c":3}}]}`, "\x02"},
		{"RowchuteParser\nparser=csv\na numeric 2000000000 0", "a\n1\n", ""},
		{"RowchuteFilter\nfilter=xml-to-json\nlists=n_text", items, "\x04"},
		{"RowchuteSource\nconnect=\ncolumns=attr_id\ntypes=text", items, ""},
		{"RowchuteSource\nplan\nnodes=ALL NODES", "", ""},
		{"RowchuteLoader\nconnect=\n__query_col_idx__=0\n__pred_0__=(attr_id > 0)" + columns, items, "\x01"},
	} {
		f.Add(seed[0], []byte(seed[1]), []byte(seed[2]))
	}
	dir := serve(f)
	f.Fuzz(func(t *testing.T, statement string, input, script []byte) {
		callTwice(t, dir, statement, input, script)
	})
}

func TestLongInputsGoRoundTheRings(t *testing.T) {
	dir := serve(t)
	for statement, record := range map[string]string{
		"FIXFilter":                  "8=FIX.4.4|9=5|35=D|34=7|10=163|\n",
		"XmlParser\nattr_id integer": `<item id="x"/>` + strings.Repeat(`<item id="1"/>`, 99),
		"RowchuteParser\nparser=csv\ncsv_header=none\ncolumn_1 integer": "1\n", // its rows outgrow a ring's payload
	} {
		input := bytes.Repeat([]byte(record), 2*wire.RingBytes/len(record))
		if got := callTwice(t, dir, statement, input, []byte("\xfc\xfc\x07")); got.end != wire.Done || len(got.rows)+len(got.data) < wire.RingBytes {
			t.Errorf("%q gave %d bytes: %s", statement, len(got.rows)+len(got.data), got.message)
		}
	}
}

// callTwice makes a call with its frames cut, cancelled or garbled by a script,
// and then properly.
func callTwice(t *testing.T, dir, statement string, input, script []byte) outcome {
	call := readStatement(statement, dir)
	if strings.Contains(statement, "connect=") || strings.Contains(statement, "jdbcuri=") || strings.Contains(statement, "dictionary=") {
		must(t, os.WriteFile(filepath.Join(dir, "input"), input, 0o600))
	}
	if strings.HasSuffix(call.Function, "Loader") {
		input = []byte("rowchute shard 0 of 1\n")
	}
	scripted := dial(t, dir+"/socket", call)
	proper := play(scripted, input, script)
	first := scripted.finish()
	plain := dial(t, dir+"/socket", call)
	play(plain, input, nil)
	got := plain.finish()

	for _, message := range []string{first.message, got.message} {
		if strings.Contains(message, "internal error") || strings.Contains(message, "were still running") {
			t.Fatal(message)
		}
	}
	// A limit aside, only the shim's end frame may pass for the end of the input.
	if !proper && first.end == wire.Done && scripted.ready && !slices.Contains(script, 'E') &&
		!slices.Contains(script, garbleAfterTheEnd) && !strings.Contains(statement, "limit=") {
		t.Fatal("the call was done before its input was")
	}
	if got.end == 0 || proper && first.end != got.end {
		t.Fatalf("the call ended with %q %s, and then with %q %s", first.end, first.message, got.end, got.message)
	}
	if proper && got.end == wire.Done && (!bytes.Equal(first.rows, got.rows) || !bytes.Equal(first.data, got.data) || first.rejects != got.rejects) {
		t.Fatalf("the output depends on the frames:\n%.300v\n%.300v", first, got)
	}
	checkRows(t, got.rows, call.Columns)
	for line := range bytes.Lines(got.data) {
		if got.end == wire.Done && strings.HasSuffix(call.Function, "Filter") && !json.Valid(line) {
			t.Fatalf("a filter gave %q", line)
		}
	}
	return got
}
