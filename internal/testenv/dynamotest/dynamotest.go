// Package dynamotest runs dynalite, a DynamoDB server, on loopback. A proxy in
// front of it adds what only Amazon's does: throttling, unprocessed items, empty
// pages and lost replies.
package dynamotest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/s3test"
)

var shared struct {
	sync.Once
	process          *testenv.Process
	folder, endpoint string
	err              error
	tables           int
}

// Main runs a package's tests, and then stops the server if they started it.
func Main(m *testing.M) {
	m.Run()
	Stop()
}

// Endpoint is the server's own URL, past the proxy.
func Endpoint() string { return shared.endpoint }

// Stop ends the server.
func Stop() {
	if shared.process != nil {
		shared.process.Stop(syscall.SIGKILL)
	}
	os.RemoveAll(shared.folder)
}

func launch(node, script string) (err error) {
	if shared.folder, err = os.MkdirTemp("", "dynamotest"); err != nil {
		return err
	}
	port, err := testenv.FreePort()
	if err != nil {
		return err
	}
	address := fmt.Sprint("127.0.0.1:", port)
	shared.endpoint = "http://" + address
	cmd := exec.Command(node, script, "--host", "127.0.0.1", "--port", fmt.Sprint(port), "--createTableMs", "20")
	shared.process, err = testenv.Start(cmd, filepath.Join(shared.folder, "log"), testenv.Listening(address))
	return err
}

// Object is a JSON object of DynamoDB's protocol.
type Object = map[string]any

// Server is one test's proxy, and a table name of its own.
type Server struct {
	Table, URL string

	t      testing.TB
	client *http.Client
	mu     sync.Mutex
	faulty bool
	hook   func(operation string, request Object) (refusal string)
	counts map[string]int
}

// New starts a proxy, and points the test's AWS settings at it.
func New(t testing.TB) *Server {
	t.Helper()
	node, script := testenv.Need(t, "node"), testenv.Need(t, testenv.Tool("npm", "node_modules", "dynalite", "cli.js"))
	shared.Do(func() { shared.err = launch(node, script) })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	shared.tables++
	s := &Server{
		Table: fmt.Sprint("table-", shared.tables), t: t, counts: map[string]int{},
		client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
	}
	s.URL = "dynamodb://" + s.Table
	proxy := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(proxy.Close)
	s3test.Isolate(t, proxy.URL)
	return s
}

// Misbehave makes most scans, queries and batches meet some fault from now on.
func (s *Server) Misbehave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faulty = true
}

// OnRequest shows each request to hook, one at a time. If it returns the name of
// an exception, that is the reply.
func (s *Server) OnRequest(hook func(operation string, request Object) (refusal string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// Count says how often an operation was asked for, or one of these faults struck:
// throttled, lost, unprocessed and empty.
func (s *Server) Count(what string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts[what]
}

func (s *Server) choose(operation string, request Object) (fault, refusal string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[operation]++
	if s.hook != nil {
		refusal = s.hook(operation, request)
	}
	if !s.faulty || refusal != "" {
		return "", refusal
	}
	switch n := s.counts[operation] % 5; {
	case n == 1:
		fault, refusal = "throttled", "ProvisionedThroughputExceededException"
	case n == 2 && operation != "CreateTable":
		fault = "lost"
	case n == 3 && operation == "BatchWriteItem":
		fault = "unprocessed"
	case n == 3 && request["ExclusiveStartKey"] != nil:
		fault = "empty"
	}
	if operation == "Scan" || operation == "Query" {
		request["Limit"] = 50
	}
	s.counts[fault]++
	return fault, refusal
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	var request Object
	if json.NewDecoder(r.Body).Decode(&request) != nil {
		return // the client has gone
	}
	status, reply := http.StatusOK, Object{}
	switch fault, refusal := s.choose(operation, request); {
	case refusal != "":
		status, reply = http.StatusBadRequest, Object{"__type": "com.amazonaws.dynamodb.v20120810#" + refusal, "message": "refused on purpose"}
	case fault == "empty":
		reply = Object{"Items": []any{}, "Count": 0, "LastEvaluatedKey": request["ExclusiveStartKey"]}
	case fault == "unprocessed":
		tables := request["RequestItems"].(Object)
		for name, all := range tables {
			writes := all.([]any)
			tables[name] = writes[:len(writes)/2]
			if len(writes) > 1 {
				status, reply = s.call(operation, request)
			}
			reply["UnprocessedItems"] = Object{name: writes[len(writes)/2:]}
		}
	default:
		status, reply = s.call(operation, request)
		if fault == "lost" {
			panic(http.ErrAbortHandler)
		}
	}
	w.Header().Set("Content-Type", "application/x-amz-json-1.0")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // the client may have gone
}

func (s *Server) call(operation string, request any) (status int, reply Object) {
	body, _ := json.Marshal(request) // it came from JSON
	r, _ := http.NewRequest(http.MethodPost, shared.endpoint, bytes.NewReader(body))
	r.Header.Set("Content-Type", "application/x-amz-json-1.0")
	r.Header.Set("X-Amz-Target", "DynamoDB_20120810."+operation)
	r.Header.Set("X-Amz-Date", "20240101T000000Z")
	r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test, SignedHeaders=host, Signature=unchecked")
	response, err := s.client.Do(r)
	if err == nil {
		defer response.Body.Close()
		if body, err = io.ReadAll(response.Body); err == nil {
			err = json.Unmarshal(body, &reply)
		}
	}
	if err != nil {
		return http.StatusInternalServerError, Object{"message": err.Error()}
	}
	return response.StatusCode, reply
}

// Call sends a request about the test's table past the proxy.
func (s *Server) Call(operation string, request Object) Object {
	s.t.Helper()
	request["TableName"] = s.Table
	status, reply := s.call(operation, request)
	if status != http.StatusOK {
		s.t.Fatalf("%s: %v", operation, reply)
	}
	return reply
}

// Create makes the table. Each key is NAME:TYPE, such as "id:N".
func (s *Server) Create(keys ...string) {
	s.t.Helper()
	var schema, definitions []Object
	for i, key := range keys {
		name, kind, _ := strings.Cut(key, ":")
		schema = append(schema, Object{"AttributeName": name, "KeyType": []string{"HASH", "RANGE"}[i]})
		definitions = append(definitions, Object{"AttributeName": name, "AttributeType": kind})
	}
	s.Call("CreateTable", Object{"KeySchema": schema, "AttributeDefinitions": definitions, "BillingMode": "PAY_PER_REQUEST"})
	for s.Call("DescribeTable", Object{})["Table"].(Object)["TableStatus"] != "ACTIVE" {
		continue
	}
}

// Put stores items, given in DynamoDB's JSON.
func (s *Server) Put(items ...string) {
	s.t.Helper()
	for len(items) > 0 {
		var writes []Object
		for _, item := range items[:min(len(items), 25)] {
			writes = append(writes, Object{"PutRequest": Object{"Item": json.RawMessage(item)}})
		}
		s.Call("BatchWriteItem", Object{"RequestItems": Object{s.Table: writes}})
		items = items[len(writes):]
	}
}

// Items returns all the items in DynamoDB's JSON, with their names in order.
func (s *Server) Items() (items []string) {
	s.t.Helper()
	for request := (Object{}); ; {
		reply := s.Call("Scan", request)
		for _, item := range reply["Items"].([]any) {
			text, _ := json.Marshal(item) // it came from JSON
			items = append(items, string(text))
		}
		request["ExclusiveStartKey"] = reply["LastEvaluatedKey"]
		if reply["LastEvaluatedKey"] == nil {
			return items
		}
	}
}
