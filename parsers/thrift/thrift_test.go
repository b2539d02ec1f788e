package thrift_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/format/seqfile"
	idl "github.com/rowchute/rowchute/internal/format/thriftidl"
	"github.com/rowchute/rowchute/parsers/thrift"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

const shop = "testdata/shop.thrift"

func parser(name, protocol string) *thrift.Parser {
	return &thrift.Parser{IDL: shop, Struct: name, Protocol: protocol}
}

// sequence makes a file of compact records, which carries an IDL if one is given.
func sequence(carried string, records ...string) []byte {
	var file bytes.Buffer
	w := seqfile.NewWriter(&file, seqfile.Header{Metadata: map[string]string{idl.MetadataIDL: carried}}, math.MaxInt)
	for _, r := range records {
		_ = w.Append(nil, append(seqfile.AppendVInt(nil, len(r)), r...))
	}
	_ = w.Close()
	return file.Bytes()
}

func TestConformance(t *testing.T) {
	udxtest.Parser(t, func() udx.Parser { return parser("Line", "auto") }, sequence("", "\x18\x01a\x16\x02\x00", "\x00", "\x18\x01b\x00"))
}

func TestRecords(t *testing.T) {
	for _, c := range []struct{ fields, record, want string }{
		{"1: uuid u", "\x1d0123456789abcdef\x00", "u:[30313233-3435-3637-3839-616263646566]"},
		{"1: E e", "\x15\x0e\x00", "e:[7]"},
		{`1: string s = "", 2: bool b = true, 3: double d = 1.5, 4: E e = 0`, "\x00", "b:[true] d:[1.5] e:[A] s:[]"},
		{"1: map<E, S> m", "\x1b\x01\x5c\x00\x1b\x01\x5c\x00\x00\x00\x00", `m.value:[{"m":[{"key":"A","value":{}}]}]`},
		{"1: i32 n", "\x18\x01a\x00", "field 1 is string in the record, but the IDL has i32 n"},
		{"1: list<i32> n", "\x19\x18\x00\x00", "the entries of n have another type"},
		{"1: required i32 n", "\x00", "the required field n is missing"},
		{"1: i32 n", "\x15\x02\x05\x02\x02\x00", "the field n comes twice"},
		{"1: i16 n", "\x14\xff\xff\x7f\x00", "too large for its type"},
		{"1: string s", "\x18\x01\xff\x00", "s is not UTF-8"},
		{"1: string s", "\x18\xff\xff\xff\xff\x07a\x00", "runs past the end"},
		{"1: list<i8> n", "\x19\xf3\xff\xff\xff\xff\x07\x00", "runs past the end"},
		{"1: string s, 2: binary b", "\x18\x09abcdefgh\xff\x18\x28" + strings.Repeat("x", 40) + "\x00", "s is not UTF-8"},
		{"1: i32 n", "\x00\x00", "bytes follow the end"},
		{"1: S s", strings.Repeat("\x1c", 1000), "nested deeper"},
		{"2: i32 n", strings.Repeat("\x1c", 1000), "nested deeper"},
	} {
		got, err := udxtest.Parse(t.Context(), thrift.New(), sequence("enum E { A } struct S { "+c.fields+" }", c.record))
		if err != nil || len(got.Records)+len(got.Rejects) != 1 {
			t.Fatalf("%s: %+v, %v", c.fields, got, err)
		}
		var text string
		if len(got.Records) > 0 {
			text = fmt.Sprint(got.Records[0].Texts())
		} else {
			text = got.Rejects[0].Reason
		}
		if !strings.Contains(text, c.want) {
			t.Errorf("%s: got %s, want %s", c.fields, text, c.want)
		}
	}
}

func TestOrderAndRejectNumbersHoldAcrossPieces(t *testing.T) {
	records := make([]string, 60000)
	for i := range records {
		records[i] = fmt.Sprintf("\x18\x05%05d\x00", i)
		if i%10 == 9 {
			records[i] = "\x00"
		}
	}
	got, err := udxtest.Parse(t.Context(), parser("Line", "auto"), sequence("", records...))
	if err != nil || len(got.Records) != 54000 || len(got.Rejects) != 6000 {
		t.Fatalf("%d records, %d rejects, error %v", len(got.Records), len(got.Rejects), err)
	}
	for i, r := range got.Records {
		if want := fmt.Sprintf("%05d", i+i/9); r.Values[0].Text != want {
			t.Fatalf("row %d is %v, want %s", i, r.Values, want)
		}
	}
	for i, r := range got.Rejects {
		if r.Record != int64(10*i+10) {
			t.Fatalf("reject %d is record %d", i, r.Record)
		}
	}
}

func TestBareRecord(t *testing.T) {
	record := []byte("\x0b\x00\x01\x00\x00\x00\x02ab\x00")
	got, err := udxtest.Parse(t.Context(), parser("Line", "binary"), record)
	if err != nil || len(got.Records) != 1 || got.Records[0].Values[0].Text != "ab" {
		t.Errorf("%+v, %v", got.Records, err)
	}
	if _, err := udxtest.Parse(t.Context(), parser("Line", "auto"), record); err == nil || !strings.Contains(err.Error(), "--thrift-protocol") {
		t.Errorf("with no protocol: %v", err)
	}
}

func TestFilesThatDisagreeOnATypeAreRefused(t *testing.T) {
	_, err := udxtest.Parse(t.Context(), thrift.New(), sequence("struct S { 1: i32 n }", "\x00"), sequence("struct S { 1: string n }", "\x00"))
	if err == nil || !strings.Contains(err.Error(), "n is text here") {
		t.Error(err)
	}
}

func TestBadIDL(t *testing.T) {
	for text, want := range map[string]string{
		"struct A {}\nstruct B {}":                       "one of the structs in",
		"struct A {\n1: i32 a\n2: secret! }":             "near line 3",
		"struct A { 1: Nope a }":                         `A.a: the type "Nope" is not declared`,
		"typedef B C typedef C B struct A { 1: B a }":    "defined by itself",
		"struct A { 1: i32 a, 1: i32 b }":                "A.b has the ID",
		"struct A { 1: " + strings.Repeat("list<", 2000): "brackets open at once",
		`include "notes.txt"`:                            "does not end in .thrift",
		`include "absent.thrift"`:                        "absent.thrift",
		`struct A { 1: i32 a = "x" }`:                    "no value of its type",
	} {
		p := thrift.New()
		p.IDL = filepath.Join(t.TempDir(), "a.thrift")
		if err := os.WriteFile(p.IDL, []byte("\ufeff"+text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := udxtest.Parse(t.Context(), p, sequence(""))
		if _, usage := errors.AsType[*udx.UsageError](err); !usage || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// noFiles is a guard that allows no path.
type noFiles struct{ udx.Guard }

func (noFiles) Path(path string) error { return errors.New("not allowed: " + path) }

func TestAConfinedParserAsksBeforeEachInclude(t *testing.T) {
	p := parser("Order", "auto")
	p.Confine(noFiles{})
	if _, err := udxtest.Parse(t.Context(), p); err == nil || !strings.Contains(err.Error(), "not allowed: testdata/common.thrift") {
		t.Error(err)
	}
}

// FuzzCarriedIDL wants any IDL in a file's header to give an error, or else a row
// or a reject for the record.
func FuzzCarriedIDL(f *testing.F) {
	f.Add("enum E { A = 1 } typedef list<E> L const i32 N = 3 struct S { 1: L l, 2: i32 n = N, map<string, S> m, 4: E e = E.A }", "\x19\x15\x02\x00")
	f.Add(`union U { 1: string s = "a\n" (rowchute.name = "%41"), 2: set<list<uuid>> u, -3: double d = 1e3 }`, "\x18\x01a\x00")
	f.Fuzz(func(t *testing.T, text, record string) {
		out, err := udxtest.Parse(t.Context(), thrift.New(), sequence(text, record))
		if err == nil && len(out.Records)+len(out.Rejects) != 1 {
			t.Fatalf("%d rows and %d rejects", len(out.Records), len(out.Rejects))
		}
		if err != nil && strings.Contains(err.Error(), "a cell ") {
			t.Fatal(err)
		}
	})
}

// FuzzRecord wants each record to end as one row or one reject, in which the
// Recorder finds no broken rule.
func FuzzRecord(f *testing.F) {
	f.Add([]byte("\x16\x02\x18\x01a\x11\x69\x1c\x18\x01s\x00\x2b\x01\x89\x01k\x11\x01\x5c\x15\x02\x19\x1c\x00\x00\x00"), true)
	f.Add([]byte("\x0a\x00\x01\x00\x00\x00\x00\x00\x00\x00\x01\x0f\x00\x0d\x0f\x00\x00\x00\x01\x06\x00\x00\x00\x01\x00\x07\x00"), false)
	var out udxtest.Recorder
	jobs := map[bool]udx.Parsing{}
	for compact, protocol := range map[bool]string{true: "compact", false: "binary"} {
		var err error
		if jobs[compact], err = parser("Order", protocol).Open(&out); err != nil {
			f.Fatal(err)
		}
	}
	f.Fuzz(func(t *testing.T, record []byte, compact bool) {
		out.Records, out.Rejects = nil, nil
		err := jobs[compact].Parse(t.Context(), udx.Input{Reader: bytes.NewReader(sequence("", string(record)))})
		if err != nil || len(out.Records)+len(out.Rejects) != 1 {
			t.Fatalf("%d rows, %d rejects, error %v", len(out.Records), len(out.Rejects), err)
		}
	})
}
