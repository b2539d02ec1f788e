// Package hbase reads an HBase table through its REST gateway, with its regions
// side by side. Each row is a record of the row key and the latest cells.
package hbase

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/rowchute/rowchute/internal/client/hbaserest"
	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/udx"
)

const maxScanners = 256

// Source is an HBase table. Its Spec explains each setting.
type Source struct {
	hbaserest.Settings
	StartKey, StopKey, KeyPrefix string
	Scanners                     int
	PasswordFile                 string

	guard udx.Guard
}

// New returns a source with the default settings.
func New() *Source {
	return &Source{Settings: hbaserest.Settings{Family: hbaserest.DefaultFamily}, Scanners: kv.Lanes}
}

// Spec implements udx.Plugin.
func (s *Source) Spec() udx.Spec {
	return udx.Spec{
		Name:    "hbase",
		Summary: "Scan an HBase table through the REST gateway",
		Examples: []string{
			"rowchute load hbase://gateway:8080/events --key-prefix 2024- --to vertica://dbadmin@warehouse/dw",
			"rowchute rows hbase://gateway:8080/employees --hbase-columns cf,dept=ext:dpt --hbase-encodings row_key=long,salary=int",
		},
		Location: &s.URL,
		Schemes:  hbaserest.Schemes(),
		Params: append(s.Params(), []udx.Param{
			{Name: "start_key", Value: &s.StartKey, Help: "Start at this row `KEY`; a binary key takes \\xNN, as in the HBase shell"},
			{Name: "stop_key", Value: &s.StopKey, Help: "Stop before this row `KEY`"},
			{Name: "key_prefix", Value: &s.KeyPrefix, Help: "Read only the rows whose keys start with `TEXT`"},
			{Name: "scanners", Value: &s.Scanners, Help: "Scan up to `N` regions side by side"},
			secret.SourceParam(&s.PasswordFile),
		}...),
	}
}

// Confine implements udx.Confinable.
func (s *Source) Confine(guard udx.Guard) { s.guard = guard }

// Open implements udx.Source.
func (s *Source) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	if s.Scanners < 1 || s.Scanners > maxScanners {
		return nil, udx.Usagef("--scanners must be from 1 to %d", maxScanners)
	}
	location, err := hbaserest.Parse(s.URL)
	if err != nil {
		return nil, err
	}
	f := &feed{request: req, scanners: s.Scanners}
	if f.layout, err = s.Layout(); err != nil {
		return nil, err
	}
	keys, err := s.keys(f.layout.Encoding(hbaserest.KeyColumn), req.Predicates)
	if err != nil {
		return nil, err
	}
	if f.Client, err = location.Connect(s.guard, s.PasswordFile, secret.SourceVariable); err != nil {
		return nil, err
	}
	if err := f.divide(ctx, keys); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

type feed struct {
	*hbaserest.Client
	layout   *hbaserest.Layout
	request  udx.Request
	scanners int
	ranges   []hbaserest.Range
}

func (f *feed) divide(ctx context.Context, keys []hbaserest.Range) error {
	families, err := f.Families(ctx)
	if err != nil {
		return err
	} else if families == nil {
		return f.Absent()
	}
	for _, cell := range f.layout.Chosen {
		// A scanner would take the mistake for an empty table.
		if family, _, _ := strings.Cut(string(cell), ":"); !slices.Contains(families, family) {
			return udx.Usagef("the HBase table %s has no column family %s, only %s", f.Table, family, strings.Join(families, ", "))
		}
	}
	var regions []hbaserest.Range
	for _, r := range keys {
		cut, err := f.Regions(ctx, r)
		if err != nil {
			return err
		}
		regions = append(regions, cut...)
	}
	for i, region := range regions {
		if f.request.Shard.Owns(i) {
			f.ranges = append(f.ranges, region)
		}
	}
	return nil
}

func (f *feed) Describe() udx.Description {
	return udx.Description{Name: f.Table[strings.IndexByte(f.Table, ':')+1:]}
}

func (f *feed) Read(ctx context.Context, _ string, out udx.Output) error {
	key, err := f.declare(out, udx.Field{Path: "row key", Name: hbaserest.KeyColumn, Primary: 1, Always: true})
	if err != nil {
		return err
	}
	return kv.Read(ctx, out, f.request.Limit, f.ranges, f.scanners, func(ctx context.Context, keys hbaserest.Range, records *kv.Records) error {
		w := &reader{feed: f, Records: records, key: key, columns: map[string]column{}}
		return f.Scan(ctx, keys, f.layout.Chosen, w.row)
	})
}

// column is where a cell goes. Its id is zero if nobody wants it.
type column struct {
	id       udx.FieldID
	name     string
	encoding hbaserest.Encoding
}

func (f *feed) declare(out udx.Sink, field udx.Field) (c column, err error) {
	c = column{name: field.Name, encoding: f.layout.Encoding(field.Name)}
	field.Type = c.encoding.Type()
	if field.Primary > 0 && c.encoding == "" {
		field.Type.Kind = udx.Text // keys such as 1.0 and 1.00 must stay apart
	}
	if field.Type.Kind == udx.Text {
		// Text that is only expected is measured, where a promise would get the widest column.
		field.Read = func(dst, value []byte) ([]byte, bool) { return append(dst, value...), true }
	}
	if field.Primary > 0 || kv.Wanted(f.request.Columns, field.Name) {
		c.id, err = out.Declare(field)
	}
	return c, err
}

// reader turns one region's rows into records.
type reader struct {
	*feed
	*kv.Records
	key     column
	columns map[string]column
}

func (r *reader) row(row hbaserest.Row) error {
	c, fault := r.key, r.add(r.key, row.Key)
	for i := 0; fault == nil && i < len(row.Cells); i++ {
		cell := row.Cells[i]
		var known bool
		c, known = r.columns[string(cell.Column)]
		if !known {
			var err error
			// Quoting keeps apart the qualifiers that are not text.
			path := strings.Trim(strconv.Quote(string(cell.Column)), `"`)
			if c, err = r.declare(r.Out, udx.Field{Path: path, Name: strings.ToValidUTF8(r.layout.Name(string(cell.Column)), "_")}); err != nil {
				return err
			}
			r.columns[string(cell.Column)] = c
		}
		fault = r.add(c, cell.Value)
	}
	if fault == nil {
		return r.End()
	}
	r.Drop()
	raw, _ := json.Marshal(row) // it holds only bytes
	return r.Out.Reject(&udx.DataError{
		Position: udx.Position{Stream: r.Table}, Raw: raw,
		Reason: fmt.Sprintf("row %q, column %s: %v", row.Key, c.name, fault),
		Fix:    fmt.Sprintf("say what it holds with --hbase-encodings %s=ENCODING, such as long or binary", udx.CleanName(c.name)),
	})
}

func (r *reader) add(c column, value []byte) (err error) {
	// An empty cell is NULL in any type that has no empty value.
	if kind := c.encoding.Type().Kind; c.id == 0 || len(value) == 0 && kind != udx.Unknown && kind != udx.Text && kind != udx.Binary {
		return nil
	}
	start := len(r.Data)
	if r.Data, err = c.encoding.Decode(r.Data, value); err == nil {
		r.Mark(c.id, start, len(r.Data))
	}
	return err
}
