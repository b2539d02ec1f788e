// The stores suite times the sources and destinations that have no peer to race.
// Their servers share the machine, and most are stand-ins, so the figure to watch
// is rowchute's own CPU time.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"encoding/pem"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/internal/testenv/dynamotest"
	"github.com/rowchute/rowchute/internal/testenv/hbasetest"
	"github.com/rowchute/rowchute/internal/testenv/s3test"
	"github.com/rowchute/rowchute/internal/testenv/verticatest"
)

const (
	rounds = 3
	// latency is about what Amazon takes to start sending an object within a region.
	latency = 20 * time.Millisecond
)

// The servers' packages are written for tests, so each part runs as one; -test.run picks some.
func main() {
	testing.Init()
	flag.Parse()
	fmt.Printf("%-40s %8s %8s %12s %8s %14s %7s\n", "", "wall s", "CPU s", "rows/s", "MB/s", "rows/CPU s", "mem MB")
	testing.Main(regexp.MatchString, []testing.InternalTest{
		{Name: "https", F: https}, {Name: "s3", F: s3}, {Name: "sqlite", F: sqlite},
		{Name: "vertica", F: vertica}, {Name: "dynamodb", F: dynamodb}, {Name: "hbase", F: hbase},
	}, nil, nil)
}

// input is a CSV file of orders. Every line's MB are of this form of its rows.
type input struct {
	path string
	rows int
	data []byte
}

func orders(rows int) input {
	in := input{rows: rows, path: harness.Generate(fmt.Sprintf("stores-%d.csv", rows), func(w *bufio.Writer) {
		fmt.Fprintln(w, "id,customer,total,placed,paid,note")
		for i := range rows {
			placed := time.Unix(1577836800+int64(i)*37, 0).UTC().Format(time.DateTime)
			fmt.Fprintf(w, "%d,%d,%d.%02d,%s,%t,order %032x\n", i, i*7919%100003, i*37%99991, i%100, placed, i%3 == 0, uint64(i)*0x9E3779B97F4A7C15)
		}
	})}
	var err error
	in.data, err = os.ReadFile(in.path)
	harness.Must(err)
	return in
}

// measure prints the best of a few runs, each of which must give the input's rows that many times.
func (in input) measure(name string, copies int, args ...string) {
	var best harness.Result
	for round := range rounds {
		result := harness.Measure(harness.Contender{Args: slices.Concat([]string{harness.Rowchute}, args, []string{"--json"})})
		var summary struct{ Rows int }
		harness.Must(json.Unmarshal(result.Log[bytes.LastIndex(result.Log, []byte("\n{"))+1:], &summary))
		if summary.Rows != copies*in.rows {
			harness.Must(fmt.Errorf("%s gave %d rows of %d", name, summary.Rows, copies*in.rows))
		}
		if round == 0 || result.Seconds < best.Seconds {
			best = result
		}
	}
	rows, mb := float64(copies*in.rows), float64(copies*len(in.data))/1e6
	fmt.Printf("%-40s %8.3f %8.3f %12.0f %8.1f %14.0f %7.0f\n", name, best.Seconds, best.CPUSeconds, rows/best.Seconds, mb/best.Seconds, rows/best.CPUSeconds, best.MemoryMB)
}

// read times a source to CSV, with inference.
func (in input) read(name string, copies int, source ...string) {
	in.measure(name, copies, append([]string{"rows", "--format", "csv"}, source...)...)
}

// load times a destination. Reading it back afterwards checks what it holds.
func (in input) load(name, to string, flags ...string) {
	in.measure(name, 1, append([]string{"load", in.path, "--to", to}, flags...)...)
}

func https(t *testing.T) {
	in := orders(1_000_000)
	server := httptest.NewTLSServer(http.FileServer(http.Dir(filepath.Dir(in.path))))
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	harness.Must(os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	t.Setenv("SSL_CERT_FILE", authority)
	in.read("from a local file, for scale", 1, in.path)
	in.read("from HTTPS", 1, server.URL+"/"+filepath.Base(in.path))
}

func s3(t *testing.T) {
	defer s3test.Stop()
	const objects = 200
	bucket, large, small := s3test.New(t), orders(1_000_000), orders(100)
	bucket.Put("large.csv", large.data)
	for i := range objects {
		bucket.Put(fmt.Sprintf("small/%d.csv", i), small.data)
	}
	large.read("from S3, one object", 1, bucket.URL("large.csv"))

	store, err := url.Parse(bucket.Endpoint)
	harness.Must(err)
	relay := httputil.NewSingleHostReverseProxy(store)
	far := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		relay.ServeHTTP(w, r)
	}))
	defer far.Close()
	small.read(fmt.Sprintf("from S3, %d objects, %v away", objects, latency), objects, bucket.URL("small"), "--aws-endpoint", far.URL)
}

func sqlite(t *testing.T) {
	in, database := orders(300_000), "sqlite:"+filepath.Join(t.TempDir(), "orders.db")
	harness.Output(harness.Rowchute, "load", in.path, "--to", database, "--table", "orders")
	in.read("from SQLite", 1, database, "--from-table", "orders")
}

func vertica(t *testing.T) {
	in, database := orders(50_000), verticatest.URL(t)
	in.load("into the Vertica stand-in", database, "--table", "orders", "--mode", "replace")
	in.read("from the Vertica stand-in", 1, database, "--from-table", "orders")
}

func dynamodb(t *testing.T) {
	defer dynamotest.Stop()
	in, server := orders(10_000), dynamotest.New(t)
	in.load("into DynamoDB (dynalite)", server.URL, "--key", "id", "--aws-endpoint", dynamotest.Endpoint())
	in.read("from DynamoDB (dynalite)", 1, server.URL, "--aws-endpoint", dynamotest.Endpoint())
}

func hbase(t *testing.T) {
	in, gateway := orders(50_000), hbasetest.New(t)
	gateway.Create(nil, "2", "3", "4")
	in.load("into HBase", gateway.URL, "--key", "id")
	in.read("from HBase", 1, gateway.URL)
}
