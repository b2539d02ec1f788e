package hbasetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// Fault is something that goes wrong with one request.
type Fault string

// The faults.
const (
	// Unavailable is a 503, with nothing done.
	Unavailable Fault = "unavailable"
	// Lost does the work and then cuts the connection.
	Lost Fault = "lost"
	// Expired is a scanner whose lease at the region server has run out.
	Expired Fault = "expired"
	// Forgotten is a scanner that the gateway no longer has, as after a restart.
	Forgotten Fault = "forgotten"
	// FalseEnd is an I/O error in a scanner, which the gateway reports as the end.
	FalseEnd Fault = "false end"
	// Forbidden is a gateway that is read-only.
	Forbidden Fault = "forbidden"
)

// The operations that a hook is told of, besides HTTP's methods.
const (
	// Page is a GET on a scanner.
	Page = "page"
	// Write is a PUT of rows.
	Write = "write"
)

// fake is a gateway. It follows the resources of Apache HBase's hbase-rest module.
type fake struct {
	mu       sync.Mutex
	tables   map[string]*table
	scanners map[string]*scanner
	opened   int
	splits   []string
	corrupt  string
	hook     func(operation string, r *http.Request) Fault
	struck   map[Fault]int
}

type table struct {
	families []string
	rows     map[string]map[string][]byte
	// deleted has the millisecond of each tombstone, by row and column.
	deleted map[[2]string]int64
}

type scanner struct {
	table   *table
	keys    []string
	columns [][]byte
	batch   int
	// row is what is left of the row that a page ended in.
	row   row
	fault Fault
}

type cellSet struct {
	Rows []row `json:"Row"`
}

type row struct {
	Key   []byte `json:"key"`
	Cells []cell `json:"Cell"`
}

type cell struct {
	Column    []byte `json:"column"`
	Timestamp int64  `json:"timestamp,omitempty"`
	Value     []byte `json:"$"`
}

type schema struct {
	Name     string              `json:"name"`
	Families []map[string]string `json:"ColumnSchema"`
}

// request is one that names a table.
type request struct {
	*http.Request
	name, resource string
	table          *table
	fault          Fault
	reply          http.Header
}

// read decodes the body. The gateway refuses properties that it does not know.
func (r request) read(model any) bool {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	return r.Header.Get("Content-Type") == "application/json" && decoder.Decode(model) == nil
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	req := request{Request: r, reply: w.Header()}
	req.name, req.resource, _ = strings.Cut(r.URL.EscapedPath()[1:], "/")
	req.name, _ = url.PathUnescape(req.name) // net/http has checked it
	req.table = f.tables[req.name]
	if operation := r.Method; f.hook != nil {
		if r.Method == http.MethodGet && strings.HasPrefix(req.resource, "scanner/") {
			operation = Page
		} else if r.Method == http.MethodPut && req.resource != "scanner" {
			operation = Write
		}
		req.fault = f.hook(operation, r)
		f.struck[req.fault]++
	}
	status, model := f.route(req)
	if req.fault == Lost {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(status)
	if set, ok := model.(cellSet); ok && r.Header.Get("Accept") == protobuf {
		_, _ = w.Write(set.message()) // the client may have gone
	} else if model != nil {
		_ = json.NewEncoder(w).Encode(model)
	}
}

const protobuf = "application/x-protobuf"

// message is the set as CellSetMessage.proto lays it out.
func (s cellSet) message() (out []byte) {
	field := func(dst []byte, number protowire.Number, data []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(dst, number, protowire.BytesType), data)
	}
	for _, r := range s.Rows {
		cells := field(nil, 1, r.Key)
		for _, c := range r.Cells {
			stamped := protowire.AppendVarint(protowire.AppendTag(field(nil, 2, c.Column), 3, protowire.VarintType), uint64(c.Timestamp))
			cells = field(cells, 2, field(stamped, 4, c.Value))
		}
		out = field(out, 1, cells)
	}
	return out
}

func (f *fake) route(r request) (status int, model any) {
	switch {
	case r.fault == Unavailable:
		return http.StatusServiceUnavailable, nil
	case r.fault == Forbidden:
		return http.StatusForbidden, nil
	case r.Header.Get("Accept") != "application/json" && (r.Header.Get("Accept") != protobuf || !strings.HasPrefix(r.resource, "scanner/")):
		return http.StatusNotAcceptable, nil
	case r.resource == "schema":
		return f.schema(r)
	case r.table == nil:
		return http.StatusNotFound, nil
	case r.resource == "regions":
		bounds := slices.Concat([]string{""}, f.splits, []string{""})
		var regions []map[string]any
		for i := range len(bounds) - 1 {
			regions = append(regions, map[string]any{"id": i, "location": "region:16020", "startKey": []byte(bounds[i]), "endKey": []byte(bounds[i+1])})
		}
		return http.StatusOK, map[string]any{"name": r.name, "Region": regions}
	case r.resource == "scanner":
		return f.open(r), nil
	case strings.HasPrefix(r.resource, "scanner/"):
		return f.page(r)
	case r.resource == "*":
		return r.table.scan(r, f.corrupt)
	case strings.HasPrefix(r.resource, "multiget"):
		return r.table.get(r.URL.Query()["row"]...)
	case r.Method == http.MethodGet:
		return r.table.get(r.resource)
	case r.Method == http.MethodDelete:
		key := rowSpec(r.resource)
		for column := range r.table.rows[key] {
			r.table.delete(key, column)
		}
		return http.StatusOK, nil
	}
	return r.table.put(r), nil
}

func (f *fake) schema(r request) (int, any) {
	s := schema{Name: r.name}
	switch {
	case r.Method == http.MethodPut || r.Method == http.MethodPost:
		if !r.read(&s) || len(s.Families) == 0 {
			return http.StatusBadRequest, nil
		}
		if r.table == nil {
			r.table = &table{rows: map[string]map[string][]byte{}, deleted: map[[2]string]int64{}}
			f.tables[r.name] = r.table
		} else if r.Method == http.MethodPut {
			r.table.families = nil
		}
		for _, family := range s.Families {
			r.table.families = append(r.table.families, family["name"])
		}
		return http.StatusCreated, nil
	case r.table == nil:
		return http.StatusNotFound, nil
	case r.Method == http.MethodDelete:
		delete(f.tables, r.name)
		return http.StatusOK, nil
	}
	for _, name := range r.table.families {
		s.Families = append(s.Families, map[string]string{"name": name, "VERSIONS": "1"})
	}
	return http.StatusOK, s
}

func (f *fake) open(r request) int {
	model := struct {
		StartRow, EndRow            []byte
		Column                      [][]byte
		Batch, MaxVersions, Caching int
		CacheBlocks                 bool
	}{Batch: math.MaxInt32}
	if !r.read(&model) {
		return http.StatusBadRequest
	}
	s := &scanner{table: r.table, columns: model.Column, batch: model.Batch, keys: r.table.keys(string(model.StartRow), string(model.EndRow))}
	f.opened++
	resource := fmt.Sprint("scanner/", f.opened)
	f.scanners[resource] = s
	// The gateway gives the address that it knows itself by, which may be no use to a client.
	r.reply.Set("Location", "http://127.0.0.1:0/"+r.name+"/"+resource)
	return http.StatusCreated
}

// page sends a number of cells, and so may end in the middle of a row.
func (f *fake) page(r request) (int, any) {
	s := f.scanners[r.resource]
	if r.Method == http.MethodDelete || r.fault == Forgotten {
		delete(f.scanners, r.resource)
	}
	switch {
	case r.Method == http.MethodDelete:
		return http.StatusOK, nil
	case f.scanners[r.resource] == nil:
		return http.StatusNotFound, nil
	case r.fault == Expired || r.fault == FalseEnd:
		s.fault = r.fault
	}
	room := s.batch
	if c, _ := strconv.Atoi(r.URL.Query().Get("c")); c > 0 {
		room = c
	}
	var set cellSet
	for room > 0 {
		// A scanner holds one whole row, so faults strike between rows.
		if len(s.row.Cells) == 0 {
			if s.fault == Expired {
				return http.StatusInternalServerError, nil
			} else if s.fault == FalseEnd || len(s.keys) == 0 || s.keys[0] == f.corrupt {
				break
			}
			s.row, s.keys = s.table.row(s.keys[0], s.columns), s.keys[1:]
			continue
		}
		n := min(room, len(s.row.Cells))
		set.Rows = append(set.Rows, row{s.row.Key, s.row.Cells[:n]})
		s.row.Cells, room = s.row.Cells[n:], room-n
	}
	if set.Rows == nil {
		return http.StatusNoContent, nil
	}
	return http.StatusOK, set
}

// scan is the kind that needs no scanner. It lets an I/O error end the request.
func (t *table) scan(r request, corrupt string) (int, any) {
	query, set := r.URL.Query(), cellSet{Rows: []row{}}
	var columns [][]byte
	for _, column := range query["column"] {
		columns = append(columns, []byte(column))
	}
	limit, _ := strconv.Atoi(query.Get("limit")) // without one, there is none
	for _, key := range t.keys(strings.ToValidUTF8(query.Get("startrow"), "\uFFFD"), strings.ToValidUTF8(query.Get("endrow"), "\uFFFD")) {
		if key == corrupt {
			return http.StatusInternalServerError, nil
		}
		if found := t.row(key, columns); found.Cells != nil {
			if set.Rows = append(set.Rows, found); len(set.Rows) == limit {
				break
			}
		}
	}
	return http.StatusOK, set
}

func (t *table) keys(start, stop string) (keys []string) {
	for key := range t.rows {
		if key >= start && (stop == "" || key < stop) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (t *table) row(key string, chosen [][]byte) row {
	r := row{Key: []byte(key)}
	for _, column := range slices.Sorted(maps.Keys(t.rows[key])) {
		family, _, _ := strings.Cut(column, ":")
		if len(chosen) == 0 || slices.ContainsFunc(chosen, func(c []byte) bool { return string(c) == column || string(c) == family }) {
			r.Cells = append(r.Cells, cell{[]byte(column), 1, t.rows[key][column]})
		}
	}
	return r
}

// rowSpec reads a key as the gateway does: up to a slash or a comma, as a form's
// value in UTF-8, and less a final star.
func rowSpec(spec string) string {
	key, _ := url.QueryUnescape(spec[:strings.IndexAny(spec+"/", "/,")]) // a bad one is no row's
	return strings.ToValidUTF8(strings.TrimSuffix(key, "*"), "\uFFFD")
}

func (t *table) get(specs ...string) (int, any) {
	var set cellSet
	for _, spec := range specs {
		if r := t.row(rowSpec(spec), nil); r.Cells != nil {
			set.Rows = append(set.Rows, r)
		}
	}
	if set.Rows == nil {
		return http.StatusNotFound, nil
	}
	return http.StatusOK, set
}

func (t *table) delete(key, column string) {
	t.deleted[[2]string{key, column}] = time.Now().UnixMilli()
	if delete(t.rows[key], column); len(t.rows[key]) == 0 {
		delete(t.rows, key)
	}
}

func (t *table) put(r request) int {
	var set cellSet
	if !r.read(&set) {
		return http.StatusBadRequest
	}
	for _, row := range set.Rows {
		key := string(row.Key)
		if key == "" || len(row.Cells) == 0 {
			return http.StatusBadRequest
		}
		for _, c := range row.Cells {
			column := string(c.Column)
			if family, _, ok := strings.Cut(column, ":"); !ok || !slices.Contains(t.families, family) {
				return http.StatusNotFound
			}
			if r.URL.Query().Get("check") == "delete" {
				if !bytes.Equal(t.rows[key][column], c.Value) {
					return http.StatusNotModified
				}
				t.delete(key, column)
			} else if t.deleted[[2]string{key, column}] < time.Now().UnixMilli() {
				if t.rows[key] == nil {
					t.rows[key] = map[string][]byte{}
				}
				t.rows[key][column] = c.Value
			}
		}
	}
	return http.StatusOK
}
