package chunk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// toy scans a format with state. Each item ends in ";". "[name" opens a section,
// "!" is a fault, "*" swells, and any other item is a record of its section's field.
type toy struct {
	fields           *Fields
	ids              map[string]udx.FieldID
	settled          *string
	assumed, section string
	faulty           bool
}

var errFaulty = errors.New("a faulty item")

func (s *toy) Scan(c Chunk) (done int) {
	s.assumed, s.faulty = "a", false
	if c.Exact {
		s.assumed = *s.settled
	}
	s.section = s.assumed
	for !c.Swollen() {
		item, _, whole := bytes.Cut(c.Data[done:c.Size], []byte(";"))
		if !whole {
			break
		}
		s.faulty = s.faulty || string(item) == "!"
		if name, ok := bytes.CutPrefix(item, []byte("[")); ok {
			s.section = string(name)
		} else {
			if s.ids[s.section] == 0 {
				s.ids[s.section] = s.fields.Add(udx.Field{Path: s.section})
			}
			c.Mark(s.ids[s.section], done, done+len(item))
			c.EndRow(int64(bytes.Count(c.Data[:done], []byte("\n"))))
		}
		if string(item) == "*" {
			c.Data = append(c.Data, make([]byte, 17*udx.BatchBytes)...)
		}
		done += len(item) + 1
	}
	return done
}

func (s *toy) Holds() bool { return s.assumed == *s.settled }

func (s *toy) Settle(Chunk, int64) error {
	*s.settled = s.section
	if s.faulty {
		return errFaulty
	}
	return nil
}

// run cuts after the last of some bytes, of which only ";" is right.
func run(t *testing.T, in io.Reader, size int, cutAfter string) (rows, fields []string, err error) {
	out, section := new(udxtest.Recorder), "a"
	err = (&Runner{
		Out: out, Size: size,
		NewScanner: func(f *Fields) Scanner { return &toy{fields: f, ids: map[string]udx.FieldID{}, settled: &section} },
		Cut:        func(data []byte) int { return bytes.LastIndexAny(data, cutAfter) + 1 },
	}).Run(t.Context(), in)
	for _, r := range out.Records {
		rows = append(rows, fmt.Sprint(r.Line, r.Values[0].Path, "=", r.Values[0].Text))
	}
	for _, f := range out.Fields {
		fields = append(fields, f.Path)
	}
	return rows, fields, err
}

func TestRowsAndFieldsComeInInputOrder(t *testing.T) {
	defer goleak.VerifyNone(t)
	rapid.Check(t, func(r *rapid.T) {
		items := rapid.SliceOfN(rapid.SampledFrom([]string{"[a", "[b", "[c", "1", "x\ny", "a long one, with x and x"}), 0, 60).Draw(r, "items")
		var input string
		var wantRows, wantFields []string
		section := "a"
		for _, item := range items {
			if item[0] == '[' {
				section = item[1:]
			} else if wantRows = append(wantRows, fmt.Sprint(1+strings.Count(input, "\n"), section, "=", item)); !slices.Contains(wantFields, section) {
				wantFields = append(wantFields, section)
			}
			input += item + ";"
		}
		cutAfter := rapid.SampledFrom([]string{";", ";x", ""}).Draw(r, "cut")
		rows, fields, err := run(t, strings.NewReader(input), rapid.IntRange(1, 40).Draw(r, "size"), cutAfter)
		if err != nil || !slices.Equal(rows, wantRows) || !slices.Equal(fields, wantFields) {
			r.Fatalf("got %q in the fields %q (error: %v), want %q in %q", rows, fields, err, wantRows, wantFields)
		}
	})
}

func TestSwollenChunkIsFinished(t *testing.T) {
	for _, size := range []int{0, 4} {
		rows, _, err := run(t, strings.NewReader("*;1;*;*;2;"), size, ";")
		if got := strings.Join(rows, " "); got != "1a=* 1a=1 1a=* 1a=* 1a=2" || err != nil {
			t.Errorf("chunks of %d gave %s, and %v", size, got, err)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestFailuresEndTheStream(t *testing.T) {
	defer goleak.VerifyNone(t)
	good := strings.Repeat("1;", 100)
	if rows, _, err := run(t, strings.NewReader(good+"!;"+good), 8, ";"); !errors.Is(err, errFaulty) || len(rows) != 100 {
		t.Errorf("a fault gave %d rows, and %v", len(rows), err)
	}
	if _, _, err := run(t, io.MultiReader(strings.NewReader(good), iotest.ErrReader(io.ErrUnexpectedEOF)), 8, ";"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a reader that was cut short gave %v", err)
	}
	_, _, err := run(t, io.MultiReader(strings.NewReader("\n;"), endless{}), 0, "")
	if want := "line 2: the record that starts here is over the limit of 128 MiB"; !strings.HasPrefix(fmt.Sprint(err), want) {
		t.Errorf("an endless record gave %v, want %s", err, want)
	}
}
