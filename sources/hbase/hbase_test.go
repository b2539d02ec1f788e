package hbase_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/internal/testenv/hbasetest"
	"github.com/rowchute/rowchute/internal/testenv/storetest"
	"github.com/rowchute/rowchute/sources/hbase"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestMain(m *testing.M) {
	defer hbasetest.Keep()()
	m.Run()
}

func source(g *hbasetest.Gateway) *hbase.Source {
	s := hbase.New()
	s.URL = g.URL
	return s
}

// splits make regions of which one is empty.
var splits = []string{"k0010", "k0010a", "k0010b", "k0500", "k1000"}

// numbered has rows k0000 and so on, of 7 cells so that pages end inside them.
func numbered(t *testing.T, n int, splits ...string) (g *hbasetest.Gateway, lines []string) {
	rows := hbasetest.Rows{}
	for i := range n {
		key := fmt.Sprintf("k%04d", i)
		rows[key] = map[string]string{"ext:x": "y"}
		line := fmt.Sprintf(`{"row_key":%q,"ext_x":"y"`, key)
		for c := range 6 {
			rows[key][fmt.Sprint("cf:c", c)] = fmt.Sprint(i + c)
			line += fmt.Sprintf(`,"c%d":%d`, c, i+c)
		}
		lines = append(lines, line+"}")
	}
	g = hbasetest.New(t)
	g.Create(rows, splits...)
	return g, lines
}

func TestContract(t *testing.T) {
	g, _ := numbered(t, 40, splits...)
	udxtest.Source(t, func() udx.Source { return source(g) })
}

func TestRowsSpanPagesAndRegions(t *testing.T) {
	g, lines := numbered(t, 1500, splits...)
	storetest.Equal(t, storetest.Rows(t, source(g)), lines...)
	if n := g.OpenScanners(); n > 0 {
		t.Errorf("%d scanners were left open", n)
	}
	if rows := storetest.Rows(t, source(g), "limit=3"); len(rows) != 3 {
		t.Errorf("got %d rows", len(rows))
	}
}

func TestFaultsLoseAndDoubleNothing(t *testing.T) {
	for _, fault := range []hbasetest.Fault{hbasetest.Lost, hbasetest.Expired, hbasetest.Forgotten, hbasetest.FalseEnd, hbasetest.Unavailable} {
		t.Run(string(fault), func(t *testing.T) {
			g, lines := numbered(t, 1500, splits...)
			pages := 0
			g.OnRequest(func(operation string, _ *http.Request) hbasetest.Fault {
				if operation == hbasetest.Page {
					pages++
					if pages%4 == 2 {
						return fault
					}
				}
				return ""
			})
			s := source(g)
			s.Scanners = 1
			storetest.Equal(t, storetest.Rows(t, s), lines...)
			if g.Struck(fault) == 0 {
				t.Error("the fault never struck")
			}
		})
	}
}

func TestAnErrorThatPassesForTheEnd(t *testing.T) {
	g, lines := numbered(t, 400)
	for falseEnd := 1; falseEnd <= 3; falseEnd++ {
		pages := 0
		g.OnRequest(func(operation string, _ *http.Request) hbasetest.Fault {
			if operation == hbasetest.Page {
				pages++
				if pages == falseEnd {
					return hbasetest.FalseEnd
				}
			}
			return ""
		})
		storetest.Equal(t, storetest.Rows(t, source(g)), lines...)
	}
}

func TestAnErrorThatStrikesEveryScannerIsNoEnd(t *testing.T) {
	for _, key := range []string{"k0000", "k0200", "k0399"} {
		g, _ := numbered(t, 400)
		g.Corrupt(key)
		// Giving up takes a while, so the test only sees that it does not end in success.
		ctx, cancel := context.WithCancel(t.Context())
		scanners := 0
		g.OnRequest(func(operation string, _ *http.Request) hbasetest.Fault {
			if operation == http.MethodPut {
				scanners++
				if scanners == 4 {
					cancel()
				}
			}
			return ""
		})
		if out, err := udxtest.Read(ctx, source(g), udx.Request{}); !errors.Is(err, context.Canceled) {
			t.Errorf("damage at %s gave %d rows and %v", key, len(out.Records), err)
		}
		cancel()
	}
}

func TestAScanOutlastsADisabledTable(t *testing.T) {
	g, lines := numbered(t, 40)
	g.DisableDuringFirst(hbasetest.Page)
	storetest.Equal(t, storetest.Rows(t, source(g)), lines...)
}

func TestChoosingRowsAndCells(t *testing.T) {
	g, lines := numbered(t, 30, splits...)
	storetest.Equal(t, storetest.Rows(t, source(g), "start_key=k0008", "stop_key=k0012"), lines[8:12]...)
	storetest.Equal(t, storetest.Rows(t, source(g), "key_prefix=k001", "start_key=k0005"), lines[10:20]...)
	storetest.Equal(t, storetest.Rows(t, source(g), "start_key=k0020", "stop_key=k0010"))
	storetest.Equal(t, storetest.Rows(t, source(g), "key_prefix=k0007", "hbase_columns=ext,two=cf:c2"), `{"row_key":"k0007","ext_x":"y","two":9}`)
	for op, want := range map[string]int{"=": 1, "<": 10, "<=": 11, ">": 19, ">=": 20, "<>": 30, "like": 1} {
		req := udx.Request{Columns: []string{"C1"}, Predicates: []udx.Predicate{{Column: "ROW_KEY", Op: op, Kind: udx.Text, Values: []string{"k0010"}}}}
		if out, err := udxtest.Read(t.Context(), source(g), req); err != nil || len(out.Records) != want || len(out.Records[0].Values) != 2 {
			t.Errorf("%s gave %v and %v", op, out.Records, err)
		}
	}
}

func TestDeclaredEncodings(t *testing.T) {
	g, rows := hbasetest.New(t), hbasetest.Rows{}
	for _, n := range []int64{-2, -1, 0, 1, 2} {
		rows[string(binary.BigEndian.AppendUint64(nil, uint64(n)))] = map[string]string{"cf:pay": "\x00\x00\x00\x05", "cf:empty": ""}
	}
	g.Create(rows)
	declared := "hbase_encodings=row_key=long,cf:pay=int,empty=double"
	line := func(n int) string { return fmt.Sprintf(`{"row_key":%d,"pay":5}`, n) }
	storetest.Equal(t, storetest.Rows(t, source(g), declared), line(-2), line(-1), line(0), line(1), line(2))
	storetest.Equal(t, storetest.Rows(t, source(g), declared, "start_key=-1", "stop_key=2"), line(-1), line(0), line(1))
	storetest.Equal(t, storetest.Rows(t, source(g), declared, "stop_key=-1"), line(-2))
	storetest.Equal(t, storetest.Rows(t, source(g), declared, "start_key=2"), line(2))
	if rows := storetest.Rows(t, source(g), "hbase_encodings=row_key=binary,pay=binary", `key_prefix=\xff`); len(rows) != 2 {
		t.Errorf("got %v", rows)
	}
	for want, encodings := range map[string][]string{"is not text": {"row_key=long"}, "a long has 8": {"row_key=long", "pay=long"}} {
		s := source(g)
		s.Encodings = encodings
		out, err := udxtest.Read(t.Context(), s, udx.Request{})
		if err != nil || len(out.Records) > 0 || len(out.Rejects) != 5 || !strings.Contains(out.Rejects[0].Reason, want) {
			t.Errorf("%v gave %v, %v and %v", encodings, out.Records, out.Rejects, err)
		}
	}
}

func TestTheKeyIsTextOfAMeasuredLength(t *testing.T) {
	g := hbasetest.New(t)
	g.Create(hbasetest.Rows{"1.0": {"cf:a": "x"}, "1.00": {"cf:a": "y"}})
	summary, err := storetest.Run(t.Context(), t, source(g), text.New(), "output="+filepath.Join(t.TempDir(), "rows"))
	if err != nil {
		t.Fatal(err)
	}
	if key := summary.Tables[0].Table.Columns[0].Type; key.String() != "text(64)" {
		t.Errorf("the key is %s", key)
	}
}

func TestRefusals(t *testing.T) {
	g, _ := numbered(t, 1)
	for want, change := range map[string]func(*hbase.Source){
		"cannot find the HBase table": func(s *hbase.Source) { s.URL += "_absent" },
		"must end in the name":        func(s *hbase.Source) { s.URL = g.Base },
		"expected hbase://":           func(s *hbase.Source) { s.URL += "?x=1" },
		"no column family fc":         func(s *hbase.Source) { s.Cells = []string{"fc:a"} },
		"NAME=ENCODING":               func(s *hbase.Source) { s.Encodings = []string{"a=int64"} },
		"does not fit the encoding":   func(s *hbase.Source) { s.Encodings, s.StartKey = []string{"row_key=int"}, "x" },
		storetest.ErrClosed.Error():   func(s *hbase.Source) { s.Confine(storetest.Closed{}) },
	} {
		s := source(g)
		change(s)
		if _, err := udxtest.Read(t.Context(), s, udx.Request{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type anyHost struct{ storetest.Closed }

func (anyHost) Host(string) error { return nil }

func TestOnlyTheOwnerGetsThePasswordOfTheEnvironment(t *testing.T) {
	g, _ := numbered(t, 1)
	t.Setenv("ROWCHUTE_SOURCE_PASSWORD", "hush")
	for want, guard := range map[string]udx.Guard{"hush": nil, "": anyHost{}} {
		g.OnRequest(func(_ string, r *http.Request) hbasetest.Fault {
			if user, password, _ := r.BasicAuth(); user != "ada" || password != want {
				t.Errorf("%s came with the password %q", user, password)
			}
			return hbasetest.Forbidden
		})
		s := source(g)
		s.URL = strings.Replace(s.URL, "//", "//ada@", 1)
		s.Confine(guard)
		if _, err := udxtest.Read(t.Context(), s, udx.Request{}); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v", err)
		}
	}
}
