package table

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/internal/testenv/dynamotest"
	"github.com/rowchute/rowchute/internal/testenv/hbasetest"
	"github.com/rowchute/rowchute/structs"
)

func TestMain(m *testing.M) {
	defer hbasetest.Keep()()
	dynamotest.Main(m)
}

type Employee struct {
	ID         int64  `rowchute:"id,key"`
	Department string `rowchute:"department,hbase=ext:dpt"`
	Salary     int32  `rowchute:"salary"`
	Grade      *int16 `rowchute:"grade,encoding=text"`
}

func must[V any](v V, err error) func(*testing.T) V {
	return func(t *testing.T) V {
		t.Helper()
		check(t, err)
		return v
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[V any](t *testing.T, got, want V) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func open[T any](t *testing.T, location string, converters ...structs.Converter) *Table[T] {
	t.Helper()
	table := must(Open[T](t.Context(), location, converters...))(t)
	t.Cleanup(func() { table.Close() })
	return table
}

func inBothStores(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("dynamodb", func(t *testing.T) {
		s := dynamotest.New(t)
		s.Misbehave()
		test(t, s.URL)
	})
	t.Run("hbase", func(t *testing.T) {
		g := hbasetest.New(t)
		g.Create(nil, "\x00\x00\x00\x00\x00\x00\x00\x20", "\x00\x00\x00\x00\x00\x00\x00\x80", "m")
		test(t, g.URL)
	})
}

func TestPutGetDelete(t *testing.T) {
	inBothStores(t, func(t *testing.T, location string) {
		ctx, employees := t.Context(), open[Employee](t, location)
		graded, plain := Employee{1, "Sales", 10, new(int16(3))}, Employee{1, "", 20, nil}
		for _, e := range []Employee{graded, plain, graded} {
			check(t, employees.Put(ctx, Employee{ID: 1}, e, Employee{ID: -2}))
			equal(t, must(employees.Get(ctx, Employee{ID: 1}))(t), e)
		}
		check(t, employees.Delete(ctx, Employee{ID: 1}, Employee{ID: 1}, Employee{ID: 99}))
		if _, err := employees.Get(ctx, Employee{ID: 1}); !errors.Is(err, ErrNotFound) {
			t.Errorf("a deleted row gave %v", err)
		}
		check(t, employees.Put(ctx, plain))
		equal(t, must(employees.Stream().Count(ctx))(t), 2)
		check(t, employees.DeleteAll(ctx))
		equal(t, must(employees.Stream().Count(ctx))(t), 0)
	})
}

func TestKeysThatURLsMisread(t *testing.T) {
	type Word struct {
		Text string `rowchute:"text,key"`
	}
	inBothStores(t, func(t *testing.T, location string) {
		ctx, words := t.Context(), open[Word](t, location)
		odd := []Word{{"a*"}, {"a,b"}, {"a/b"}, {"%61"}, {"a+"}, {"schema"}, {"é ?#"}}
		check(t, words.Put(ctx, append(odd, Word{"a"}, Word{"a "})...))
		for _, w := range odd {
			equal(t, must(words.Get(ctx, w))(t), w)
		}
		check(t, words.Delete(ctx, odd...))
		equal(t, must(PartitionBy(words.Stream(), func(w Word) string { return w.Text }).Count(ctx))(t), map[string]int64{"a": 1, "a ": 1})
	})
}

func TestEveryType(t *testing.T) {
	type Line struct {
		Data []byte
		N    *int
	}
	type Order struct {
		Customer string    `rowchute:",key"`
		At       time.Time `rowchute:",key"`
		Big      uint64
		Small    uint8
		Ratio    float32
		Huge     float64
		Price    string `rowchute:",precision=12,scale=2"`
		Paid     bool
		Data     []byte
		From     netip.Addr
		Link     url.URL
		Lines    []Line
		Counts   map[int]float64
	}
	links := structs.Convert(func(u url.URL) string { return u.String() }, func(text string) (url.URL, error) {
		u, err := url.Parse(text)
		return *u, err
	})
	order := Order{
		"ada", time.Date(2024, 1, 31, 1, 2, 3, 4, time.UTC), math.MaxUint64, 255, 0.1, 1e100, "-12.55", true, []byte{0, 255},
		netip.MustParseAddr("127.0.0.1"), url.URL{Path: "/a"}, []Line{{[]byte{1}, new(7)}, {}}, map[int]float64{3: 1.5},
	}
	inBothStores(t, func(t *testing.T, location string) {
		orders := open[Order](t, location, links)
		check(t, orders.Put(t.Context(), order))
		equal(t, must(orders.Get(t.Context(), Order{Customer: order.Customer, At: order.At}))(t), order)
		if err := orders.Put(t.Context(), Order{Customer: "first"}, Order{Customer: "big", Data: make([]byte, 11<<20)}); err == nil {
			t.Error("an oversize value was taken")
		}
		check(t, orders.Delete(t.Context(), order))
		equal(t, must(orders.Stream().Count(t.Context()))(t), 0)
	})
}

func TestComputations(t *testing.T) {
	inBothStores(t, func(t *testing.T, location string) {
		ctx, employees := t.Context(), open[Employee](t, location)
		var all []Employee
		nested := map[Pair[string, bool]]int32{}
		for i := range int32(300) {
			e := Employee{ID: int64(i), Department: fmt.Sprint("d", i%3), Salary: i}
			all = append(all, e)
			nested[Pair[string, bool]{e.Department, i >= 100}] += i
		}
		check(t, employees.Put(ctx, all...))
		salary := func(e Employee) int32 { return e.Salary }
		equal(t, must(Sum(ctx, Map(employees.Stream(), salary)))(t), 299*300/2)
		equal(t, must(Map(employees.Stream(), salary).Reduce(ctx, func(a, b int32) int32 { return max(a, b) }))(t), 299)
		departments := PartitionBy(employees.Stream(), func(e Employee) string { return e.Department })
		equal(t, must(departments.Count(ctx))(t), map[string]int64{"d0": 100, "d1": 100, "d2": 100})
		equal(t, must(SumEach(ctx, ThenBy(MapEach(departments, salary), func(pay int32) bool { return pay >= 100 })))(t), nested)

		seen := make([]Employee, len(all))
		for e, err := range employees.All(ctx) {
			check(t, err)
			seen[e.ID] = e
		}
		equal(t, seen, all)
		for _, err := range employees.All(ctx) {
			check(t, err)
			break // the runtime panics if the iterator goes on
		}
	})
}

func TestAValueOfAnotherTypeIsAnError(t *testing.T) {
	type Other struct {
		ID     int64  `rowchute:"id,key"`
		Salary string `rowchute:"salary"`
	}
	inBothStores(t, func(t *testing.T, location string) {
		employees := open[Employee](t, location)
		check(t, open[Other](t, location).Put(t.Context(), Other{1, "50000"}))
		if n, err := employees.Stream().Count(t.Context()); err == nil || !strings.Contains(err.Error(), "salary") {
			t.Errorf("got %d and %v", n, err)
		}
		check(t, employees.DeleteAll(t.Context()))
	})
}

func TestHBaseCellsAreAsJavaWritesThem(t *testing.T) {
	g := hbasetest.New(t)
	const one, two = "\x00\x00\x00\x00\x00\x00\x00\x01", "\x00\x00\x00\x00\x00\x00\x00\x02"
	g.Create(hbasetest.Rows{one: {"cf:salary": "\x00\x00\x01\x00"}})
	employees := open[Employee](t, g.URL)
	equal(t, must(employees.Get(t.Context(), Employee{ID: 1}))(t), Employee{ID: 1, Salary: 256})
	check(t, employees.Put(t.Context(), Employee{2, "Sales", -1, new(int16(3))}))
	equal(t, g.Rows()[two], map[string]string{"cf:id": two, "ext:dpt": "Sales", "cf:salary": "\xff\xff\xff\xff", "cf:grade": "3"})
}

func TestTheDefaultNameIsAPlural(t *testing.T) {
	for name, want := range map[string]string{"Company": "companies", "Day": "days", "Address": "addresses", "Batch": "batches"} {
		equal(t, plural(name), want)
	}
	g := hbasetest.New(t)
	for _, base := range []string{g.Base + "/", "dynamodb://"} {
		dynamotest.New(t)
		check(t, open[Employee](t, base).Put(t.Context(), Employee{ID: 1}))
		must(open[Employee](t, base+"employees").Get(t.Context(), Employee{ID: 1}))(t)
	}
}

func TestADeclaredSchema(t *testing.T) {
	schema := must(structs.Declare(
		structs.Field("path,key", func(u *url.URL) *string { return &u.Path }),
		structs.Field("query", func(u *url.URL) *string { return &u.RawQuery })))(t)
	inBothStores(t, func(t *testing.T, location string) {
		links := must(OpenSchema(t.Context(), location, schema))(t)
		defer links.Close()
		link := url.URL{Path: "a", RawQuery: "b"}
		check(t, links.Put(t.Context(), link))
		equal(t, must(links.Get(t.Context(), url.URL{Path: "a"}))(t), link)
	})
}
