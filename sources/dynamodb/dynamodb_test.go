package dynamodb_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/dynamotest"
	"github.com/rowchute/rowchute/internal/testenv/storetest"
	"github.com/rowchute/rowchute/sources/dynamodb"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestMain(m *testing.M) { dynamotest.Main(m) }

func source(s *dynamotest.Server) *dynamodb.Source {
	source := dynamodb.New()
	source.URL = s.URL
	return source
}

func numbered(t *testing.T, n int) *dynamotest.Server {
	s := dynamotest.New(t)
	s.Create("Who:S", "n:N")
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(`{"Who":{"S":"u%d"},"n":{"N":"%d"},"note":{"S":"note %[2]d"}}`, i%5, i)
	}
	s.Put(items...)
	return s
}

func TestContract(t *testing.T) {
	s := numbered(t, 40)
	udxtest.Source(t, func() udx.Source { return source(s) })
}

func TestFaultsLoseAndDoubleNothing(t *testing.T) {
	s := numbered(t, 1500)
	s.Misbehave()
	for want, params := range map[int][]string{1500: nil, 300: {"hash_key=u1"}} {
		rows := storetest.Rows(t, source(s), params...)
		if len(rows) != want || len(slices.Compact(rows)) != want {
			t.Errorf("%v gave %d rows, want %d different ones", params, len(rows), want)
		}
	}
	for _, fault := range []string{"throttled", "lost", "empty"} {
		if s.Count(fault) == 0 {
			t.Errorf("no request was %s", fault)
		}
	}
}

func TestEveryType(t *testing.T) {
	s := dynamotest.New(t)
	s.Create("id:N")
	s.Put(`{"id":{"N":"1"},"big":{"N":"1234567890123456789.0123456789012345678"},"zip":{"S":"10115"},"b":{"B":"AP8="},
		"ok":{"BOOL":true},"none":{"NULL":true},"ns":{"NS":["2","1"]},"ss":{"SS":["b","a"]},"bs":{"BS":["AQ==","AA=="]},
		"m":{"M":{"city":{"S":"Oslo"}}},"l":{"L":[{"M":{"q":{"N":"1"}}},{"NULL":true},{"M":{"q":{"N":"3"}}}]},
		"ll":{"L":[{"L":[{"N":"1"},{"N":"2"}]},{"L":[{"N":"3"}]}]},"mixed":{"N":"7"},"tiny":{"N":"1E-20"}}`,
		`{"id":{"N":"2"},"mixed":{"S":"007"},"ok":{"BOOL":false},"zip":{"S":""}}`)
	storetest.Equal(t, storetest.Rows(t, source(s), "repeats=join"),
		`{"id":1,"b":"AP8=","big":1234567890123456789.0123456789012345678,"bs":"AA==,AQ==","l_q":"1,,3","ll_value":"1,2,3",`+
			`"m_city":"Oslo","mixed":"7","ns":"1,2","ok":true,"ss":"a,b","tiny":0.00000000000000000001,"zip":"10115"}`,
		`{"id":2,"mixed":"007","ok":false,"zip":""}`)
	storetest.Equal(t, storetest.Rows(t, source(s), "repeats=json", "columns=ss,bs,ns,l_q,ll_value", "hash_key=1"),
		`{"ss":["a","b"],"bs":["AA==","AQ=="],"ns":[1,2],"l_q":[1,null,3],"ll_value":[[1,2],[3]]}`)
}

func TestBytesAndTextInOneAttributeStayApart(t *testing.T) {
	s := dynamotest.New(t)
	s.Create("id:B")
	s.Put(`{"id":{"B":"AQ=="},"x":{"B":"/w=="}}`, `{"id":{"B":"Ag=="},"x":{"S":"text"}}`)
	out, err := udxtest.Read(t.Context(), source(s), udx.Request{})
	got := map[string]udx.Kind{}
	for _, r := range out.Records {
		got[r.Values[1].Text] = out.Fields[r.Values[1].Field-1].Type.Kind
	}
	if want := map[string]udx.Kind{"\xff": udx.Binary, "text": udx.Unknown}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q and %v", got, err)
	}
	storetest.Equal(t, storetest.Rows(t, source(s), "hash_key=Ag=="), `{"id":"Ag==","x":"text"}`)
}

func TestChoosingItems(t *testing.T) {
	s := numbered(t, 20)
	for params, want := range map[string]int{
		"hash_key=u1": 4, "hash_key=u1 range_from=6": 3, "hash_key=u1 range_to=6": 2, "hash_key=u1 range_from=6 range_to=11": 2,
		"hash_key=nobody": 0, "limit=3": 3, "max_capacity=1000": 20,
	} {
		if rows := storetest.Rows(t, source(s), strings.Fields(params)...); len(rows) != want {
			t.Errorf("%s gave %v", params, rows)
		}
	}
	out, err := udxtest.Read(t.Context(), source(s), udx.Request{Columns: []string{"N"}, Limit: 2})
	if err != nil || len(out.Records) != 2 || out.Records[0].Texts()["note"] != nil {
		t.Errorf("got %v and %v", out.Records, err)
	}
}

func TestPushdown(t *testing.T) {
	s := numbered(t, 20)
	s.Put(`{"Who":{"S":"x"},"n":{"N":"100"},"total":{"N":"5"}}`, `{"Who":{"S":"x"},"n":{"N":"101"},"total":{"N":"50"}}`,
		`{"Who":{"S":"x"},"n":{"N":"102"},"total":{"S":"50"}}`, `{"Who":{"S":"x"},"n":{"N":"103"},"Total":{"N":"50"}}`)
	on := func(column, op string, kind udx.Kind, values ...string) udx.Predicate {
		return udx.Predicate{Column: column, Op: op, Kind: kind, Values: values}
	}
	x := on("who", "=", udx.Text, "x")
	for _, c := range []struct {
		predicates []udx.Predicate
		rows       int
		query      bool
	}{
		{[]udx.Predicate{x}, 4, true},
		{[]udx.Predicate{on("n", ">", udx.Integer, "101"), x, on("n", "<>", udx.Integer, "0")}, 2, true},
		{[]udx.Predicate{x, on("total", ">", udx.Integer, "10")}, 3, true},
		{[]udx.Predicate{x, on("total", ">", udx.Float, "10")}, 4, true},
		{[]udx.Predicate{on("n", "in", udx.Integer, "1", "2")}, 2, false},
		{[]udx.Predicate{on("n", "<", udx.Text, "2")}, 24, false},
		{[]udx.Predicate{on("who", "like", udx.Text, "u%")}, 20, false},
		{[]udx.Predicate{on("who", "like", udx.Text, "_1%")}, 24, false},
		{[]udx.Predicate{on("note", "=", udx.Text, ") OR #n0")}, 4, false},
	} {
		before := s.Count("Query")
		out, err := udxtest.Read(t.Context(), source(s), udx.Request{Predicates: c.predicates})
		if query := s.Count("Query") > before; err != nil || len(out.Records) != c.rows || query != c.query {
			t.Errorf("%v gave %d rows (by a query: %v) and %v", c.predicates, len(out.Records), query, err)
		}
	}
}

func TestCapacityCapKeepsPagesSmall(t *testing.T) {
	s := numbered(t, 100)
	s.OnRequest(func(operation string, request dynamotest.Object) string {
		if limit, _ := request["Limit"].(float64); operation == "Scan" && (limit < 1 || limit > 1000) {
			t.Errorf("a page of %v items", limit)
		}
		return ""
	})
	if rows := storetest.Rows(t, source(s), "max_capacity=20", "segments=1"); len(rows) != 100 {
		t.Errorf("got %d rows", len(rows))
	}
}

func TestRefusals(t *testing.T) {
	s := numbered(t, 1)
	for want, change := range map[string]func(*dynamodb.Source){
		"cannot find the DynamoDB table absent": func(s *dynamodb.Source) { s.URL = "dynamodb://absent" },
		"expected dynamodb://TABLE":             func(s *dynamodb.Source) { s.URL += "?region=x" },
		"need --hash-key":                       func(s *dynamodb.Source) { s.RangeTo = "1" },
		"the key n is decimal":                  func(s *dynamodb.Source) { s.HashKey, s.RangeTo = "u", "ten" },
		"--segments":                            func(s *dynamodb.Source) { s.Segments = 0 },
	} {
		wrong := source(s)
		change(wrong)
		if _, err := udxtest.Read(t.Context(), wrong, udx.Request{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	confined, before := source(s), s.Count("DescribeTable")
	confined.Confine(storetest.Closed{})
	if _, err := udxtest.Read(t.Context(), confined, udx.Request{}); !errors.Is(err, storetest.ErrClosed) || s.Count("DescribeTable") > before {
		t.Errorf("a confined source gave %v", err)
	}
}
