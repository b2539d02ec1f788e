package structs_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/parquet"
	"github.com/rowchute/rowchute/structs"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

type colour int

func (c colour) String() string { return [...]string{"red", "green"}[c] }

type audit struct{ By string }

type Place struct{ City string }

type point struct {
	X    float64
	Tags []string `rowchute:"tags"`
}

type everything struct {
	audit
	*Place
	ID      int64  `rowchute:"id,key,hbase=ext:id"`
	Name    string `rowchute:",key,length=3"`
	Small   uint8
	Huge    uint64
	Ratio   float32
	OK      bool
	Price   structs.Decimal `rowchute:",precision=6,scale=2"`
	Rate    float64         `rowchute:",decimal"`
	Exact   *big.Rat
	Whole   *big.Int
	At      time.Time
	Day     time.Time `rowchute:",date"`
	Clock   time.Time `rowchute:",timestamp,scale=3"`
	Wait    time.Duration
	Colour  colour
	Code    colour `rowchute:",convert=code"`
	Address netip.Addr
	Blob    []byte
	Hash    [2]byte
	Maybe   sql.NullInt32
	Absent  *string
	Points  []*point
	Counts  map[int16][]byte
	Pair    [2]colour
	Skipped chan int `rowchute:"-"`
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// spell returns the columns of v that are not NULL, and what they read back as.
func spell[T any](t rapid.TB, schema *structs.Schema[T], v T) (texts map[int]string, back T) {
	t.Helper()
	var b udx.Batch
	if err := schema.AppendRow(&b, &v); err != nil {
		t.Fatal(err)
	}
	texts = map[int]string{}
	for _, c := range b.Row(0) {
		texts[int(c.Field-1)] = string(b.Value(c))
		if err := schema.Set(&back, int(c.Field-1), b.Value(c)); err != nil {
			t.Fatal(err)
		}
	}
	return texts, back
}

func TestEveryTypeIsSpelledAndReadBack(t *testing.T) {
	schema := must(structs.Of[everything](structs.Enum(colour.String, 0, 1),
		structs.Enum(func(c colour) int8 { return int8(10 + c) }, 0, 1).Named("code")))
	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	v := everything{
		audit: audit{"me"}, Place: &Place{"Oslo"}, ID: math.MinInt64, Name: "äöü", Small: 255, Huge: math.MaxUint64, Ratio: 0.1,
		OK: true, Price: "-9999.50", Rate: 1e-7, Exact: big.NewRat(1, 8), Whole: big.NewInt(-7), At: day.Add(1), Day: day,
		Clock: day.Add(time.Millisecond), Wait: time.Second, Colour: 1, Code: 1, Address: netip.MustParseAddr("::1"),
		Blob: []byte{}, Hash: [2]byte{'a', 'b'}, Maybe: sql.NullInt32{Valid: true},
		Points: []*point{{math.Inf(-1), []string{"a\"\n", ""}}, nil, {1, nil}},
		Counts: map[int16][]byte{2: {255}, 1: nil}, Pair: [2]colour{1, 0},
	}
	want := `By text me
City text Oslo
id integer -9223372036854775808
Name text(3) äöü
Small 16-bit integer 255
Huge decimal(20,0) 18446744073709551615
Ratio 32-bit float 0.1
OK boolean true
Price decimal(6,2) -9999.50
Rate decimal(38,10) 0.0000001
Exact decimal(38,10) 0.125
Whole decimal(38,0) -7
At timestamptz(9) 2024-02-29 00:00:00.000000001+00:00
Day date 2024-02-29
Clock timestamp(3) 2024-02-29 00:00:00.001
Wait integer 1000000000
Colour text green
Code 8-bit integer 11
Address text ::1
Blob binary
Hash binary(2) ab
Maybe 32-bit integer 0
Absent text
Points list<struct<X float, tags list<text>>> [{"X":"-Infinity","tags":["a\"\n",""]},null,{"X":1,"tags":null}]
Counts map<16-bit integer, binary> {"1":null,"2":"/w=="}
Pair list<text> ["green","red"]`
	texts, back := spell(t, schema, v)
	var lines []string
	columns := schema.Columns()
	for i, c := range columns {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(c.Name, " ", c.Type, " ", texts[i])))
	}
	if got := strings.Join(lines, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if !reflect.DeepEqual(back, v) {
		t.Errorf("read back\n%+v\nwant\n%+v", back, v)
	}
	if id := columns[2]; id.Key != 1 || columns[3].Key != 2 || id.Options["hbase"] != "ext:id" || !id.NotNull || columns[1].NotNull {
		t.Errorf("the marks are wrong: %+v", columns[:4])
	}
}

func TestAnyValueReadsBack(t *testing.T) {
	type inner struct {
		Text  string
		Bytes []byte
		Small *int8
	}
	type outer struct {
		N     uint32
		F     float64
		List  [][]inner
		ByKey map[string]map[bool]*inner
	}
	schema := must(structs.Of[outer]())
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Make[outer]().Draw(t, "value")
		if _, back := spell(t, schema, v); !reflect.DeepEqual(back, v) {
			t.Fatalf("read back %+v", back)
		}
	})
}

func TestDeclaredColumns(t *testing.T) {
	schema := must(structs.Declare(
		structs.Field("x", func(p *point) *float64 { return &p.X }),
		structs.Get("count", func(p *point) int { return len(p.Tags) }),
		structs.Get("upper,length=2", func(p *point) []string { return p.Tags }, structs.Convert(strings.ToUpper, nil)),
		structs.Get("colour,number", func(*point) colour { return 1 }),
	))
	texts, back := spell(t, schema, point{1.5, []string{"ab"}})
	if got := fmt.Sprint(texts, back); got != `map[0:1.5 1:1 2:["AB"] 3:1] {1.5 []}` {
		t.Error(got)
	}
}

func column[V any](tag string, v V) error {
	schema, err := structs.Declare(structs.Get("first", func(*V) int { return 1 }), structs.Get(tag, func(v *V) V { return *v }))
	if err != nil {
		return err
	}
	var b udx.Batch
	if err = schema.AppendRow(&b, &v); len(b.Data)+len(b.Cells) > 0 && err != nil {
		return errors.New("a failed row was left in the batch")
	}
	return err
}

func TestMistakesAreRefused(t *testing.T) {
	type node struct{ Next *node }
	for want, err := range map[string]error{
		`"abc" does not fit text(2)`:            column("v,length=2", "abc"),
		`"\xff" does not fit text`:              column("v", []string{"\xff"}),
		`"1.005" does not fit decimal(4,2)`:     column("v,precision=4,scale=2", 1.005),
		`"100" does not fit decimal(4,2)`:       column("v,precision=4,scale=2", "100"),
		`"1e3" does not fit decimal(38,10)`:     column("v", structs.Decimal("1e3")),
		`"1/3" does not fit`:                    column("v", big.NewRat(1, 3)),
		"is finer than timestamptz(6)":          column("v,scale=6", time.Unix(0, 1)),
		"contains itself":                       column("v", node{}),
		"has no column type":                    column("v", any(1)),
		"the option date does not apply to int": column("v,date", 1),
		"the option length needs a whole":       column("v,length=x", ""),
		"more digits after the point":           column("v,precision=5", 1.5),
		`no converter named "x" takes int`:      column("v,convert=x", []int{}),
		`the name "First" is empty or taken`:    column("First", 1),
		"exported fields":                       column("v", struct{ hidden int }{1}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSetRefusesWhatDoesNotFit(t *testing.T) {
	type row struct {
		Small  int8
		Colour colour
		Pair   [1]int
		Point  point
	}
	schema := must(structs.Of[row]())
	for i, text := range []string{"128", "red", "[1,2]", `{"Y":1}`} {
		if err := schema.Set(new(row), i, []byte(text)); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestWritingAllocatesNothing(t *testing.T) {
	type row struct {
		Colour colour
		At     time.Time
		Price  structs.Decimal
		Points []point
		Wait   time.Duration
	}
	schema := must(structs.Of[row](structs.Convert(time.Duration.Seconds, nil)))
	v, b := &row{Price: "1.5", Points: []point{{1, []string{"a"}}}}, new(udx.Batch)
	if n := testing.AllocsPerRun(100, func() { b.Reset(); must(0, schema.AppendRow(b, v)) }); n > 0 {
		t.Errorf("%v allocations a row", n)
	}
}

func TestSource(t *testing.T) {
	schema := must(structs.Of[Place]())
	places := []Place{{"a"}, {"b"}, {"\xff"}, {"c"}}
	udxtest.Source(t, func() udx.Source { return schema.Slice("places", places) })

	once := schema.Seq("places", slices.Values(places))
	out := must(udxtest.Read(t.Context(), once, udx.Request{}))
	if len(out.Records) != 3 || len(out.Rejects) != 1 || out.Rejects[0].Record != 3 {
		t.Errorf("got %v and the rejects %v", out.Records, out.Rejects)
	}
	if _, err := udxtest.Read(t.Context(), once, udx.Request{}); err == nil {
		t.Error("an iterator was run twice")
	}
	broken := errors.New("broken")
	failing := schema.Seq2("places", func(yield func(Place, error) bool) { yield(Place{}, broken) })
	if _, err := udxtest.Read(t.Context(), failing, udx.Request{}); !errors.Is(err, broken) {
		t.Errorf("a failing iterator gave %v", err)
	}
}

func TestTimesStayTimesInADestinationOfMicroseconds(t *testing.T) {
	type event struct{ At time.Time }
	job, d := rowchute.NewJob(), parquet.New()
	d.Path = filepath.Join(t.TempDir(), "events.parquet")
	job.Sources, job.Destination = []udx.Source{must(structs.Of[event]()).Slice("events", []event{{time.Unix(5, 1000)}})}, d
	if columns := must(job.Run(t.Context())).Tables[0].Table.Columns; len(columns) != 1 || columns[0].Type.Kind != udx.TimestampTZ {
		t.Errorf("the columns are %v", columns)
	}
	job.Sources, job.Mode = []udx.Source{must(structs.Of[event]()).Slice("events", []event{{time.Unix(5, 1001)}})}, udx.Replace
	if columns := must(job.Run(t.Context())).Tables[0].Table.Columns; len(columns) != 2 || columns[0].Type.Kind != udx.TimestampTZ || columns[1].Name != "At_nanos" {
		t.Errorf("the columns are %v", columns)
	}
}
