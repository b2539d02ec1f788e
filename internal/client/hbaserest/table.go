package hbaserest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/udx"
)

const (
	maxKeyBytes = 32767
	// maxCellBytes is the default of hbase.client.keyvalue.maxsize, which counts
	// the key and cellOverhead too.
	maxCellBytes, cellOverhead = 10 << 20, 24
	maxBatchRows               = 500
	// keySeparator joins the columns of a composite key.
	keySeparator = '|'
)

// Store is a kv.Store.
type Store struct {
	*Client
	*Layout
}

// Connect returns the store of a table behind the URL's gateway, for writing.
func (s *Settings) Connect(table, passwordFile string) (store Store, err error) {
	location, err := Parse(s.URL)
	if err != nil {
		return store, err
	}
	if store.Layout, err = s.Layout(); err != nil {
		return store, err
	}
	location.Table = table
	store.Client, err = location.Connect(nil, passwordFile, "ROWCHUTE_PASSWORD")
	return store, err
}

// Describe implements kv.Store.
func (s Store) Describe(ctx context.Context) (*udx.Table, error) {
	families, err := s.Families(ctx)
	if families == nil {
		return nil, err
	}
	return &udx.Table{Name: s.Table}, nil
}

// table is a kv.Table. Its key columns have cells as well, so that a row whose
// other columns are all NULL exists; only one named as KeyColumn has none.
type table struct {
	*Client
	columns []column
	byCell  map[string]int
	key     []int
	// keyEncoding is that of a key of one column. A composite key is text.
	keyEncoding Encoding
}

type column struct {
	name     string
	cell     []byte
	encoding Encoding
}

// Open implements kv.Store.
func (s Store) Open(ctx context.Context, shape udx.Table) (kv.Table, error) {
	t, err := s.arrange(shape)
	if err != nil {
		return nil, err
	}
	needed := map[string]bool{}
	for cell := range t.byCell {
		needed[cell[:strings.IndexByte(cell, ':')]] = true
	}
	families, err := s.Families(ctx)
	if err == nil && families == nil {
		families, err = s.create(ctx, slices.Sorted(maps.Keys(needed)))
	}
	if err != nil {
		return nil, err
	}
	for family := range needed {
		if !slices.Contains(families, family) {
			// The gateway would take the table offline to add it.
			return nil, fmt.Errorf("the HBase table %s has no column family %s, only %s; choose one with --hbase-family, "+
				"or add it with alter in the HBase shell", s.Table, family, strings.Join(families, ", "))
		}
	}
	return t, nil
}

func (s Store) arrange(shape udx.Table) (*table, error) {
	t := &table{Client: s.Client, byCell: map[string]int{}}
	for i, c := range shape.Columns {
		placed := column{name: c.Name, encoding: s.Encoding(c.Name)}
		if placed.encoding == "" {
			placed.encoding = "text"
			if c.Type.Kind == udx.Binary {
				placed.encoding = "binary"
			}
		}
		if !udx.SameName(c.Name, KeyColumn) || !slices.Equal(shape.Key, []string{c.Name}) {
			cell := s.cell(c.Name)
			if other, taken := t.byCell[cell]; taken {
				return nil, udx.Usagef("the columns %s and %s would share the cell %s", t.columns[other].name, c.Name, cell)
			}
			placed.cell, t.byCell[cell] = []byte(cell), i
		}
		t.columns = append(t.columns, placed)
	}
	for name := range s.encodings {
		// A slip here would store text where other programs expect numbers.
		if name != KeyColumn && !slices.ContainsFunc(shape.Columns, func(c udx.Column) bool { return udx.SameName(c.Name, name) }) {
			return nil, udx.Usagef("the input has no column %s, which --hbase-encodings names; if it is optional, list it in --columns", name)
		}
	}
	for _, name := range shape.Key {
		t.key = append(t.key, slices.IndexFunc(shape.Columns, func(c udx.Column) bool { return c.Name == name }))
	}
	if len(t.key) == 0 {
		return nil, udx.Usagef("HBase needs a row key: name its columns with --key")
	}
	t.keyEncoding = cmp.Or(s.Encoding(KeyColumn), t.columns[t.key[0]].encoding)
	if len(t.key) > 1 && s.Encoding(KeyColumn) != "" {
		return nil, udx.Usagef("a row key of several columns is text, and takes no encoding")
	}
	return t, nil
}

func (t *table) BatchItems() int { return maxBatchRows }

func (t *table) rowKey(row kv.Row) ([]byte, error) {
	if len(t.key) == 1 && len(row[t.key[0]]) > 0 {
		return t.keyEncoding.Encode(row[t.key[0]])
	}
	var key []byte
	for n, i := range t.key {
		if n > 0 {
			key = append(key, keySeparator)
		}
		if row[i] == nil || n < len(t.key)-1 && bytes.IndexByte(row[i], keySeparator) >= 0 {
			return nil, fmt.Errorf("its part %s is NULL or holds the separator %c", t.columns[i].name, keySeparator)
		}
		key = append(key, row[i]...)
	}
	return key, nil
}

func (t *table) Key(row kv.Row) (kv.Item, error) {
	key, err := t.rowKey(row)
	if err == nil && (len(key) == 0 || len(key) > maxKeyBytes) {
		err = fmt.Errorf("it has %d bytes, and HBase allows 1 to %d", len(key), maxKeyBytes)
	}
	if err != nil {
		return kv.Item{}, fmt.Errorf("the row key: %w", err)
	}
	return kv.Item{Key: string(key), Bytes: len(key)}, nil
}

func (t *table) Encode(row kv.Row) (kv.Item, error) {
	item, err := t.Key(row)
	if err != nil {
		return item, err
	}
	p := put{Row: Row{Key: []byte(item.Key)}}
	for i, c := range t.columns {
		switch {
		case c.cell == nil:
		case row[i] == nil:
			p.nulls = append(p.nulls, c.cell)
		default:
			v, err := c.encoding.Encode(row[i])
			if size := len(p.Key) + len(c.cell) + len(v) + cellOverhead; size > maxCellBytes {
				err = fmt.Errorf("its cell has %d bytes, and HBase allows %d", size, maxCellBytes)
			}
			if err != nil {
				return item, fmt.Errorf("column %s: %w", c.name, err)
			}
			p.Cells = append(p.Cells, Cell{c.cell, v})
		}
	}
	if len(p.Cells) == 0 {
		return item, errors.New("the row has nothing but its key, and HBase needs a cell")
	}
	item.Bytes, item.Value = p.bytes(), p
	return item, nil
}

func (t *table) Put(ctx context.Context, items []kv.Item) error {
	puts := make([]put, len(items))
	for i, item := range items {
		puts[i] = item.Value.(put)
	}
	return t.put(ctx, puts)
}

func (t *table) Delete(ctx context.Context, keys []kv.Item) error {
	for _, key := range keys {
		if err := t.deleteRow(ctx, []byte(key.Key)); err != nil {
			return err
		}
	}
	return outlastDelete(ctx)
}

func (t *table) Get(ctx context.Context, key kv.Item) (kv.Row, error) {
	rows, err := t.fetch(ctx, [][]byte{[]byte(key.Key)})
	if len(rows) == 0 {
		return nil, err
	}
	return t.decode(rows[0])
}

func (t *table) Keys(ctx context.Context, visit func(kv.Item) error) error {
	return t.Scan(ctx, Range{}, nil, func(row Row) error { return visit(kv.Item{Key: string(row.Key), Bytes: len(row.Key)}) })
}

func (t *table) Shares(ctx context.Context) ([]kv.Scan, error) {
	regions, err := t.Regions(ctx, Range{})
	scans := make([]kv.Scan, len(regions))
	for i, region := range regions {
		scans[i] = func(ctx context.Context, visit func(kv.Row) error) error {
			return t.Scan(ctx, region, nil, func(found Row) error {
				row, err := t.decode(found)
				if err != nil {
					return err
				}
				return visit(row)
			})
		}
	}
	return scans, err
}

func (t *table) decode(found Row) (row kv.Row, err error) {
	row = make(kv.Row, len(t.columns))
	for _, cell := range found.Cells {
		if i, ok := t.byCell[string(cell.Column)]; ok {
			if row[i], err = t.columns[i].encoding.Decode([]byte{}, cell.Value); err != nil {
				return nil, t.fail("read", fmt.Errorf("row %q, cell %q: %w", found.Key, cell.Column, err))
			}
		}
	}
	if len(t.key) == 1 {
		if row[t.key[0]], err = t.keyEncoding.Decode(nil, found.Key); err != nil {
			return nil, t.fail("read", fmt.Errorf("the row key %q: %w", found.Key, err))
		}
	}
	return row, nil
}
