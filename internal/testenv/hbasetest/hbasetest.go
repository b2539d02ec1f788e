// Package hbasetest gives a test a table in a private HBase, behind the real REST
// gateway and a proxy that can make requests fail.
//
// HBase takes some seconds to start, and stops when the test ends. A package with
// several such tests calls [Keep] from its TestMain.
package hbasetest

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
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

	t       testing.TB
	cluster *cluster
	proxy   *proxy
}

// New returns a gateway. Its table does not exist yet.
func New(t testing.TB) *Gateway {
	t.Helper()
	g := &Gateway{Table: "rowchute_" + strings.ToLower(rand.Text()[:10]), t: t, cluster: holdCluster(t)}
	g.proxy = newProxy(g.cluster.gateway, func() { g.control("fail-once") })
	server := httptest.NewServer(g.proxy)
	t.Cleanup(server.Close)
	g.Base = "hbase://" + server.Listener.Addr().String()
	g.URL = g.Base + "/" + g.Table
	return g
}

// control asks Cluster.java to do something to the table. A hook may call it.
func (g *Gateway) control(action string, keys ...string) {
	var body bytes.Buffer
	for _, key := range keys {
		fmt.Fprintln(&body, base64.StdEncoding.EncodeToString([]byte(key)))
	}
	if _, err := send(http.MethodPost, "http://"+g.cluster.control+"/"+action+"/"+g.Table, body.Bytes(), nil); err != nil {
		g.t.Errorf("%v\n%s", err, g.cluster.process.Log())
	}
}

// call makes a request for a resource of the table, past the proxy, and returns the reply's header.
func (g *Gateway) call(method, resource string, model, reply any) http.Header {
	g.t.Helper()
	var body []byte
	if model != nil {
		body, _ = json.Marshal(model) // it holds only bytes and numbers
	}
	header, err := send(method, "http://"+g.cluster.gateway+"/"+g.Table+"/"+resource, body, reply)
	if err != nil {
		g.t.Fatal(err)
	}
	return header
}

// send leaves reply alone if there is no content.
func send(method, url string, body []byte, reply any) (http.Header, error) {
	r, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}}
	r.Close = true
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		err = fmt.Errorf("%s %s: %s", method, url, response.Status)
	case reply != nil && response.StatusCode != http.StatusNoContent:
		err = json.NewDecoder(response.Body).Decode(reply)
	}
	return response.Header, err
}

type cellSet struct {
	Rows []row `json:"Row"`
}

type row struct {
	Key   []byte `json:"key"`
	Cells []cell `json:"Cell"`
}

type cell struct {
	Column []byte `json:"column"`
	Value  []byte `json:"$"`
}

// Create makes the table with the families cf and ext, and stores the rows. A new
// region starts at each of the splits.
func (g *Gateway) Create(rows Rows, splits ...string) {
	g.t.Helper()
	g.control("create", splits...)
	var set cellSet
	for key, cells := range rows {
		r := row{Key: []byte(key)}
		for column, value := range cells {
			r.Cells = append(r.Cells, cell{[]byte(column), []byte(value)})
		}
		set.Rows = append(set.Rows, r)
	}
	if set.Rows != nil {
		g.call(http.MethodPut, "any", set, nil)
	}
}

// Rows returns all that the table holds, and ends the faults.
func (g *Gateway) Rows() Rows {
	g.t.Helper()
	g.OnRequest(nil)
	header := g.call(http.MethodPut, "scanner", map[string]int{"batch": 10000, "maxVersions": 1}, nil)
	scanner, rows := "scanner/"+path.Base(header.Get("Location")), Rows{}
	defer g.call(http.MethodDelete, scanner, nil, nil)
	for {
		var set cellSet
		g.call(http.MethodGet, scanner, nil, &set)
		if len(set.Rows) == 0 {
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
