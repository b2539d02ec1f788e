// Package hbasetest gives a test a table behind an HBase REST gateway: the one
// that ROWCHUTE_TEST_HBASE names, as in hbase://HOST:8080, or else a stand-in on
// loopback. Only the stand-in has chosen regions and faults.
package hbasetest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"testing"
)

// Rows are cells by row key and column.
type Rows = map[string]map[string]string

// Gateway has a table name of one test's own.
type Gateway struct {
	// Base is the gateway's location, and URL the table's.
	Base, Table, URL string

	t      testing.TB
	fake   *fake
	real   bool
	direct string
}

// New returns a gateway. The table is dropped when the test ends.
func New(t testing.TB) *Gateway {
	g := &Gateway{
		Base: strings.TrimSuffix(os.Getenv("ROWCHUTE_TEST_HBASE"), "/"), Table: "rowchute_" + strings.ToLower(rand.Text()[:10]), t: t,
		fake: &fake{tables: map[string]*table{}, scanners: map[string]*scanner{}, struck: map[Fault]int{}},
	}
	if g.real = g.Base != ""; !g.real {
		server := httptest.NewServer(g.fake)
		t.Cleanup(server.Close)
		g.Base = "hbase://" + server.Listener.Addr().String()
	}
	g.URL = g.Base + "/" + g.Table
	g.direct = strings.NewReplacer("hbase+https:", "https:", "hbase:", "http:").Replace(g.URL) + "/"
	t.Cleanup(func() { g.call(http.MethodDelete, "schema", nil, nil) })
	return g
}

// NeedStandIn skips a test that cannot run on a real gateway.
func (g *Gateway) NeedStandIn() {
	if g.real {
		g.t.Skip("the test needs the stand-in's faults")
	}
}

// Split has regions start at the keys, which are in order.
func (g *Gateway) Split(keys ...string) {
	g.fake.mu.Lock()
	defer g.fake.mu.Unlock()
	g.fake.splits = keys
}

// Corrupt makes every scan meet an I/O error at the row, as a damaged store file would.
func (g *Gateway) Corrupt(key string) {
	g.fake.mu.Lock()
	defer g.fake.mu.Unlock()
	g.fake.corrupt = key
}

// OnRequest lets hook choose each request's fault, one request at a time, until
// the test itself next uses the gateway.
func (g *Gateway) OnRequest(hook func(operation string, r *http.Request) Fault) {
	g.fake.mu.Lock()
	defer g.fake.mu.Unlock()
	g.fake.hook = hook
}

// Struck says how often a fault has.
func (g *Gateway) Struck(fault Fault) int {
	g.fake.mu.Lock()
	defer g.fake.mu.Unlock()
	return g.fake.struck[fault]
}

// OpenScanners counts those that nobody has deleted.
func (g *Gateway) OpenScanners() int {
	g.fake.mu.Lock()
	defer g.fake.mu.Unlock()
	return len(g.fake.scanners)
}

func (g *Gateway) call(method, resource string, model, reply any) (status int, location string) {
	g.t.Helper()
	g.OnRequest(nil)
	var body []byte
	if model != nil {
		body, _ = json.Marshal(model) // it holds only bytes and strings
	}
	r, err := http.NewRequest(method, g.direct+resource, bytes.NewReader(body))
	if err != nil {
		g.t.Fatal(err)
	}
	r.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}, "X-Xsrf-Header": {"test"}}
	r.Close = true
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		g.t.Fatal(err)
	}
	defer response.Body.Close()
	if reply != nil && response.StatusCode == http.StatusOK {
		err = json.NewDecoder(response.Body).Decode(reply)
	}
	if err != nil || response.StatusCode >= http.StatusMultipleChoices && method != http.MethodDelete {
		g.t.Fatalf("%s %s: %s, %v", method, resource, response.Status, err)
	}
	return response.StatusCode, response.Header.Get("Location")
}

// Create makes the table with the families cf and ext, and stores the rows.
func (g *Gateway) Create(rows Rows) {
	g.t.Helper()
	g.call(http.MethodPut, "schema", schema{g.Table, []map[string]string{{"name": "cf"}, {"name": "ext"}}}, nil)
	var set cellSet
	for key, cells := range rows {
		r := row{Key: []byte(key)}
		for column, value := range cells {
			r.Cells = append(r.Cells, cell{Column: []byte(column), Value: []byte(value)})
		}
		set.Rows = append(set.Rows, r)
	}
	if set.Rows != nil {
		g.call(http.MethodPut, "any", set, nil)
	}
}

// Rows returns all that the table holds.
func (g *Gateway) Rows() Rows {
	g.t.Helper()
	_, location := g.call(http.MethodPut, "scanner", map[string]int{"batch": 10000, "maxVersions": 1}, nil)
	scanner, rows := "scanner/"+path.Base(location), Rows{}
	defer g.call(http.MethodDelete, scanner, nil, nil)
	for {
		var set cellSet
		if status, _ := g.call(http.MethodGet, scanner, nil, &set); status == http.StatusNoContent {
			return rows
		}
		for _, r := range set.Rows {
			if rows[string(r.Key)] == nil {
				rows[string(r.Key)] = map[string]string{}
			}
			for _, c := range r.Cells {
				rows[string(r.Key)][string(c.Column)] = string(c.Value)
			}
		}
	}
}
