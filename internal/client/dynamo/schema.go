package dynamo

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/udx"
)

// Schema is what a table declares.
type Schema struct {
	// Table has the key's columns, and then those of the indexes' keys.
	udx.Table
	// Items is roughly how many there are.
	Items int64
	// keyBytes bounds each column.
	keyBytes map[string]int
}

// Inspect returns nil if there is no such table.
func (c *Client) Inspect(ctx context.Context) (*Schema, error) {
	// This is the first request, so a wrong endpoint must not take long to fail.
	impatient := func(o *dynamodb.Options) { o.Retryer = retry.AddWithMaxAttempts(o.Retryer, 6) }
	for wait := 1; ; wait++ {
		out, err := c.api.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &c.Name}, impatient)
		if _, absent := errors.AsType[*types.ResourceNotFoundException](err); absent {
			return nil, nil
		} else if err != nil {
			return nil, c.fail("describe", err)
		}
		if out.Table.TableStatus != types.TableStatusCreating {
			return schemaOf(c.Name, out.Table), nil
		}
		if err := backoff.Sleep(ctx, kv.Backoff(min(wait, 6))); err != nil {
			return nil, err
		}
	}
}

func schemaOf(name string, d *types.TableDescription) *Schema {
	s := &Schema{Table: udx.Table{Name: name}, Items: aws.ToInt64(d.ItemCount), keyBytes: map[string]int{}}
	declared := map[string]udx.Type{}
	for _, a := range d.AttributeDefinitions {
		declared[*a.AttributeName] = map[types.ScalarAttributeType]udx.Type{
			types.ScalarAttributeTypeS: {Kind: udx.Text},
			types.ScalarAttributeTypeN: {Kind: udx.Decimal, Scale: udx.AnyScale},
			types.ScalarAttributeTypeB: {Kind: udx.Binary},
		}[a.AttributeType]
	}
	keys := slices.Clone(d.KeySchema) // the hash key is always first
	for _, index := range d.GlobalSecondaryIndexes {
		keys = append(keys, index.KeySchema...)
	}
	for _, index := range d.LocalSecondaryIndexes {
		keys = append(keys, index.KeySchema...)
	}
	for i, key := range keys {
		name, own := *key.AttributeName, i < len(d.KeySchema)
		if own {
			s.Key = append(s.Key, name)
		}
		if s.keyBytes[name] == 0 {
			s.Columns = append(s.Columns, udx.Column{Name: name, Type: declared[name], NotNull: own})
		}
		s.keyBytes[name] = cmp.Or(s.keyBytes[name], MaxKeyBytes(0))
		if key.KeyType == types.KeyTypeRange {
			s.keyBytes[name] = MaxKeyBytes(1)
		}
	}
	return s
}

// Describe implements kv.Store.
func (c *Client) Describe(ctx context.Context) (*udx.Table, error) {
	s, err := c.Inspect(ctx)
	if s == nil {
		return nil, err
	}
	return &s.Table, nil
}

func (c *Client) create(ctx context.Context, shape udx.Table) (*Schema, error) {
	if n := len(shape.Key); n < 1 || n > 2 {
		return nil, udx.Usagef("the new DynamoDB table %s needs a key of one or two columns: --key HASH[,RANGE]", c.Name)
	}
	in := &dynamodb.CreateTableInput{TableName: &c.Name, BillingMode: types.BillingModePayPerRequest}
	for i, name := range shape.Key {
		column := shape.Columns[slices.IndexFunc(shape.Columns, func(c udx.Column) bool { return c.Name == name })]
		in.KeySchema = append(in.KeySchema, types.KeySchemaElement{AttributeName: &name, KeyType: []types.KeyType{types.KeyTypeHash, types.KeyTypeRange}[i]})
		in.AttributeDefinitions = append(in.AttributeDefinitions, types.AttributeDefinition{AttributeName: &name, AttributeType: keyType(column.Type.Kind)})
	}
	_, err := c.api.CreateTable(ctx, in)
	if _, raced := errors.AsType[*types.ResourceInUseException](err); err != nil && !raced {
		return nil, c.fail("create", err)
	}
	// A new table may be unknown to DescribeTable for a moment.
	for n := 1; n < attempts; n++ {
		if s, err := c.Inspect(ctx); s != nil || err != nil {
			return s, err
		}
		if err := backoff.Sleep(ctx, kv.Backoff(n)); err != nil {
			return nil, err
		}
	}
	return nil, c.Absent()
}
