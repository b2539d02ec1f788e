package dynamo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/udx"
)

const (
	maxItemBytes  = 400 << 10
	maxBatchItems = 25
)

// MaxKeyBytes bounds part 0 of a key, the hash key, or part 1.
func MaxKeyBytes(part int) int { return [...]int{2048, 1024}[part] }

// table is a kv.Table whose columns are attributes.
type table struct {
	*Client
	columns []udx.Column
	key     []int
	// keyBytes is zero but for the columns that are in the table's key or an index's.
	keyBytes []int
}

// Open implements kv.Store.
func (c *Client) Open(ctx context.Context, shape udx.Table) (kv.Table, error) {
	existing, err := c.Inspect(ctx)
	if err == nil && existing == nil {
		existing, err = c.create(ctx, shape)
	}
	if err != nil {
		return nil, err
	}
	if len(shape.Key) > 0 && !slices.Equal(slices.Sorted(slices.Values(shape.Key)), slices.Sorted(slices.Values(existing.Key))) {
		key := strings.Join(existing.Key, ",")
		return nil, udx.Usagef("the DynamoDB table %s has the key %s, and the rows have the key %s; if the table's tells them apart, say --key %s",
			c.Name, key, strings.Join(shape.Key, ","), key)
	}
	t := &table{Client: c, columns: shape.Columns, keyBytes: make([]int, len(shape.Columns))}
	for _, key := range existing.Columns {
		i := slices.IndexFunc(shape.Columns, func(c udx.Column) bool { return c.Name == key.Name })
		if i < 0 && !key.NotNull {
			continue // the items stay out of that index
		}
		if want := keyType(key.Type.Kind); i < 0 || keyType(shape.Columns[i].Type.Kind) != want {
			return nil, fmt.Errorf("the DynamoDB table %s needs a key column %s of type %s", c.Name, key.Name, want)
		}
		t.keyBytes[i] = existing.keyBytes[key.Name]
		if key.NotNull {
			t.key = append(t.key, i)
		}
	}
	return t, nil
}

func (t *table) BatchItems() int { return maxBatchItems }

func (t *table) checkKey(column int, v []byte) error {
	switch name, most := t.columns[column].Name, t.keyBytes[column]; {
	case most > 0 && len(v) == 0:
		return fmt.Errorf("the key %s is empty", name)
	case most > 0 && len(v) > most:
		return fmt.Errorf("the key %s has %d bytes, and DynamoDB allows %d", name, len(v), most)
	}
	return nil
}

func (t *table) Key(row kv.Row) (kv.Item, error) {
	attributes := make(Item, len(row))
	item := kv.Item{Value: attributes}
	for _, i := range t.key {
		c, v := &t.columns[i], row[i]
		if err := t.checkKey(i, v); err != nil {
			return item, err
		}
		attribute, size, err := encode(v, &udx.Type{Kind: keyKind(c.Type.Kind)}, 0)
		if err != nil {
			return item, fmt.Errorf("the key %s: %w", c.Name, err)
		}
		if number, ok := attribute.(*types.AttributeValueMemberN); ok {
			v = []byte(number.Value) // 1.0 and 1 are one key
		}
		attributes[c.Name] = attribute
		item.Key += string([]byte{byte(len(v) >> 8), byte(len(v))}) + string(v)
		item.Bytes += len(c.Name) + size
	}
	return item, nil
}

func (t *table) Encode(row kv.Row) (kv.Item, error) {
	item, err := t.Key(row)
	if err != nil {
		return item, err
	}
	attributes := item.Value.(Item)
	for i, v := range row {
		if v == nil || slices.Contains(t.key, i) {
			continue
		}
		if err := t.checkKey(i, v); err != nil {
			return item, err
		}
		c := &t.columns[i]
		attribute, size, err := encode(v, &c.Type, 0)
		if err != nil {
			return item, fmt.Errorf("column %s: %w", c.Name, err)
		}
		attributes[c.Name] = attribute
		item.Bytes += len(c.Name) + size
	}
	if item.Bytes > maxItemBytes {
		return item, fmt.Errorf("the item has %d bytes, and DynamoDB allows %d", item.Bytes, maxItemBytes)
	}
	return item, nil
}

func (t *table) Put(ctx context.Context, items []kv.Item) error {
	requests := make([]types.WriteRequest, len(items))
	for i, item := range items {
		requests[i].PutRequest = &types.PutRequest{Item: item.Value.(Item)}
	}
	return t.write(ctx, requests)
}

func (t *table) Delete(ctx context.Context, keys []kv.Item) error {
	requests := make([]types.WriteRequest, len(keys))
	for i, key := range keys {
		requests[i].DeleteRequest = &types.DeleteRequest{Key: key.Value.(Item)}
	}
	return t.write(ctx, requests)
}

func (t *table) Get(ctx context.Context, key kv.Item) (kv.Row, error) {
	out, err := t.api.GetItem(ctx, &dynamodb.GetItemInput{TableName: &t.Name, Key: key.Value.(Item), ConsistentRead: new(true)})
	if err != nil {
		return nil, t.fail("read", err)
	}
	if len(out.Item) == 0 {
		return nil, nil
	}
	return t.decode(out.Item)
}

func (t *table) Keys(ctx context.Context, visit func(kv.Item) error) error {
	return t.Each(ctx, Read{Segments: 1}, func(item Item) error {
		row := make(kv.Row, len(t.columns))
		for _, i := range t.key {
			row[i], _ = AppendScalar(nil, item[t.columns[i].Name])
		}
		key, err := t.Key(row)
		if err != nil {
			return err
		}
		return visit(key)
	})
}

func (t *table) Shares(context.Context) ([]kv.Scan, error) {
	scans := make([]kv.Scan, kv.Lanes)
	for i := range scans {
		scans[i] = func(ctx context.Context, visit func(kv.Row) error) error {
			return t.Each(ctx, Read{Segment: i, Segments: len(scans)}, func(item Item) error {
				row, err := t.decode(item)
				if err != nil {
					return err
				}
				return visit(row)
			})
		}
	}
	return scans, nil
}

func (t *table) decode(item Item) (kv.Row, error) {
	row := make(kv.Row, len(t.columns))
	for i, c := range t.columns {
		if slices.Contains(t.key, i) {
			c.Type = udx.Type{Kind: keyKind(c.Type.Kind)}
		}
		var err error
		if row[i], err = decode(item[c.Name], &c.Type); err != nil {
			key, _ := AppendScalar(nil, item[t.columns[t.key[0]].Name])
			return nil, t.fail("read", fmt.Errorf("item %.60q, attribute %s: %w", key, c.Name, err))
		}
	}
	return row, nil
}
