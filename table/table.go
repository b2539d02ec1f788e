// Package table keeps Go structs in DynamoDB or HBase.
//
//	type Employee struct {
//		ID         int64  `rowchute:"id,key"`
//		Department string `rowchute:"department,hbase=ext:dpt"`
//		Salary     int32  `rowchute:"salary"`
//	}
//
//	employees, err := table.Open[Employee](ctx, "hbase://gateway:8080")
//	err = employees.Put(ctx, Employee{1, "Sales", 50000})
//	first, err := employees.Get(ctx, Employee{ID: 1})
//
// Fields map to columns as package structs describes, and those tagged "key" are
// the key. HBase takes two more options:
//
//	hbase=FAMILY:QUALIFIER  the field's cell; the default is cf and the column's name
//	encoding=NAME           text, binary, boolean, byte, short, int, long, float, double
//	                        or bigdecimal; the default is what Java gives such a type
//
// [Table.All] iterates over a table. [Table.Stream] starts a computation that runs
// on its regions or segments side by side.
//
// Neither store has transactions. A call that fails may have done some of its
// work, and repeating it is harmless.
package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"regexp"
	"strings"

	"github.com/rowchute/rowchute/internal/client/dynamo"
	"github.com/rowchute/rowchute/internal/client/hbaserest"
	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/structs"
	"github.com/rowchute/rowchute/udx"
)

// ErrNotFound is what Get returns for a key that has no row.
var ErrNotFound = errors.New("no row has that key")

// Table holds values of type T. It is safe for concurrent use.
type Table[T any] struct {
	schema  *structs.Schema[T]
	columns []structs.Column
	store   kv.Store
	rows    kv.Table
}

// Open connects to a table, and creates it if it is absent. The location is
// dynamodb://TABLE or hbase://HOST:PORT/TABLE. Without TABLE, the name is the
// plural of T's, in lower case. AWS settings come from the SDK's usual chain.
func Open[T any](ctx context.Context, location string, converters ...structs.Converter) (*Table[T], error) {
	schema, err := structs.Of[T](converters...)
	if err != nil {
		return nil, err
	}
	return OpenSchema(ctx, location, schema)
}

// OpenSchema is Open for a type that cannot be tagged, whose columns come from
// structs.Declare.
func OpenSchema[T any](ctx context.Context, location string, schema *structs.Schema[T]) (*Table[T], error) {
	t := &Table[T]{schema: schema, columns: schema.Columns()}
	var shape udx.Table
	for _, c := range t.columns {
		shape.Columns = append(shape.Columns, udx.Column{Name: c.Name, Type: c.Type})
		if c.Key > 0 {
			shape.Key = append(shape.Key, c.Name)
		}
	}
	if len(shape.Key) == 0 {
		return nil, fmt.Errorf("%s has no key; tag a field as in `rowchute:\"id,key\"`", reflect.TypeFor[T]())
	}
	var err error
	if t.store, err = connect(ctx, location, plural(reflect.TypeFor[T]().Name()), t.columns); err != nil {
		return nil, err
	}
	if t.rows, err = t.store.Open(ctx, shape); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func connect(ctx context.Context, location, defaultName string, columns []structs.Column) (kv.Store, error) {
	if strings.HasPrefix(location, dynamo.Scheme) {
		s := dynamo.Settings{URL: location}
		return s.Connect(ctx, cmp.Or(s.TableName(), defaultName))
	}
	gateway, err := hbaserest.Parse(location)
	if err != nil {
		return nil, fmt.Errorf("%w, or else dynamodb://TABLE", err)
	}
	s := hbaserest.Settings{URL: location, Family: hbaserest.DefaultFamily}
	for _, c := range columns {
		if cell, ok := c.Options["hbase"]; ok {
			s.Cells = append(s.Cells, udx.CleanName(c.Name)+"="+cell)
		}
		s.Encodings = append(s.Encodings, udx.CleanName(c.Name)+"="+cmp.Or(c.Options["encoding"], string(hbaserest.JavaEncoding(c.Type))))
	}
	return s.Connect(cmp.Or(gateway.Table, defaultName), "")
}

// plural follows the regular rules of English only, so that a name can be foreseen.
func plural(name string) string {
	name = regexp.MustCompile(`([^aeiou])y$`).ReplaceAllString(strings.ToLower(name), "${1}ie")
	return regexp.MustCompile(`(s|x|z|ch|sh)$`).ReplaceAllString(name, "${1}e") + "s"
}

// Close releases the table's connections.
func (t *Table[T]) Close() error { return t.store.Close() }

// Put stores values in place of those that have their keys. If the store cannot
// hold one of them, none is written.
func (t *Table[T]) Put(ctx context.Context, values ...T) error {
	return t.write(ctx, values, t.item, t.rows.Put)
}

// Delete removes the rows that have the values' keys, if there are any.
func (t *Table[T]) Delete(ctx context.Context, keys ...T) error {
	return t.write(ctx, keys, t.key, t.rows.Delete)
}

func (t *Table[T]) write(ctx context.Context, values []T, encode func(*T) (kv.Item, error), send func(context.Context, []kv.Item) error) error {
	items := make([]kv.Item, len(values))
	for i := range values {
		var err error
		if items[i], err = encode(&values[i]); err != nil {
			return fmt.Errorf("value %d: %w", i+1, err)
		}
	}
	return kv.Write(ctx, t.rows.BatchItems(), send, func(_ context.Context, add func(kv.Item) error) error {
		for _, item := range items {
			if err := add(item); err != nil {
				return err
			}
		}
		return nil
	})
}

// DeleteAll removes every row, and keeps the table.
func (t *Table[T]) DeleteAll(ctx context.Context) error {
	return kv.Write(ctx, t.rows.BatchItems(), t.rows.Delete, t.rows.Keys)
}

// Get returns the value that has key's key fields, or ErrNotFound.
func (t *Table[T]) Get(ctx context.Context, key T) (v T, _ error) {
	item, err := t.key(&key)
	if err != nil {
		return v, err
	}
	row, err := t.rows.Get(ctx, item)
	if row == nil {
		return v, cmp.Or(err, ErrNotFound)
	}
	return t.value(row)
}

// All iterates over the values: in HBase by row key, and in DynamoDB in no order.
// An error is the last thing that it yields.
func (t *Table[T]) All(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		enough := errors.New("the loop has ended")
		shares, err := t.rows.Shares(ctx)
		for ; err == nil && len(shares) > 0; shares = shares[1:] {
			err = t.scan(ctx, shares[0], func(v T) error {
				if !yield(v, nil) {
					return enough
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, enough) {
			yield(*new(T), err)
		}
	}
}

// Stream returns the values as the start of a computation. Nothing is read
// before that is reduced.
func (t *Table[T]) Stream() Stream[T] {
	return Stream[T]{func(ctx context.Context, newConsumer func() func(T)) error {
		shares, err := t.rows.Shares(ctx)
		if err != nil {
			return err
		}
		work := make([]func(context.Context) error, len(shares))
		for i, share := range shares {
			consume := newConsumer()
			work[i] = func(ctx context.Context) error {
				return t.scan(ctx, share, func(v T) error { consume(v); return nil })
			}
		}
		return kv.SideBySide(ctx, work, kv.Lanes, func(ctx context.Context, do func(context.Context) error) error { return do(ctx) })
	}}
}

func (t *Table[T]) scan(ctx context.Context, share kv.Scan, visit func(T) error) error {
	return share(ctx, func(row kv.Row) error {
		v, err := t.value(row)
		if err != nil {
			return err
		}
		return visit(v)
	})
}

func (t *Table[T]) item(v *T) (kv.Item, error) { return t.encode(v, false, t.rows.Encode) }

func (t *Table[T]) key(v *T) (kv.Item, error) { return t.encode(v, true, t.rows.Key) }

func (t *Table[T]) encode(v *T, keyOnly bool, encode func(kv.Row) (kv.Item, error)) (kv.Item, error) {
	row := make(kv.Row, len(t.columns))
	for i, c := range t.columns {
		if keyOnly && c.Key == 0 {
			continue
		}
		text, null, err := t.schema.AppendValue([]byte{}, v, i)
		if err != nil {
			return kv.Item{}, err
		} else if !null {
			row[i] = text
		}
	}
	return encode(row)
}

func (t *Table[T]) value(row kv.Row) (v T, _ error) {
	for i, text := range row {
		if text != nil {
			if err := t.schema.Set(&v, i, text); err != nil {
				return *new(T), err
			}
		}
	}
	return v, nil
}
