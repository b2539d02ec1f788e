// Package dynamodb reads a DynamoDB table by a parallel scan, or by a query on
// its key. Items have no fixed schema, so their attributes are declared as they
// are met, and nest as JSON does.
package dynamodb

import (
	"cmp"
	"context"

	"github.com/rowchute/rowchute/internal/client/dynamo"
	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/udx"
)

const maxSegments = 256

// Source is a DynamoDB table. Its Spec explains each setting.
type Source struct {
	dynamo.Settings
	Segments                        int
	HashKey                         string
	RangeFrom, RangeTo, RangePrefix string
	Eventual                        bool

	guard udx.Guard
}

// New returns a source with the default settings.
func New() *Source { return &Source{Segments: kv.Lanes} }

// Spec implements udx.Plugin.
func (s *Source) Spec() udx.Spec {
	return udx.Spec{
		Name:    "dynamodb",
		Summary: "Scan a DynamoDB table, or query it by key",
		Examples: []string{
			"rowchute load dynamodb://orders --repeats json --max-capacity 200 --to vertica://dbadmin@warehouse/dw",
			"rowchute rows dynamodb://orders --hash-key ada --range-prefix 2024-",
		},
		Location: &s.URL,
		Schemes:  []string{"dynamodb:"},
		Params: append([]udx.Param{
			{Name: "segments", Value: &s.Segments, Help: "Scan `N` segments of the table side by side"},
			{Name: "hash_key", Value: &s.HashKey, Help: "Read only the items whose hash (partition) key is `VALUE`; base64 for a binary key"},
			{Name: "range_from", Value: &s.RangeFrom, Help: "With --hash-key, start at this `VALUE` of the range (sort) key"},
			{Name: "range_to", Value: &s.RangeTo, Help: "With --hash-key, end with this `VALUE` of the range key"},
			{Name: "range_prefix", Value: &s.RangePrefix, Help: "With --hash-key, read only the range keys that start with `TEXT`"},
			{Name: "eventual_reads", Value: &s.Eventual, Help: "Halve the capacity used, at the risk of missing the latest writes"},
		}, s.Params()...),
	}
}

// Confine implements udx.Confinable.
func (s *Source) Confine(guard udx.Guard) { s.guard = guard }

// Open implements udx.Source.
func (s *Source) Open(ctx context.Context, req udx.Request) (_ udx.Feed, err error) {
	if s.Segments < 1 || s.Segments > maxSegments {
		return nil, udx.Usagef("--segments must be from 1 to %d", maxSegments)
	}
	if s.guard != nil {
		if err := s.guard.Cloud(dynamo.Scheme + s.TableName()); err != nil {
			return nil, err
		}
	}
	shards, settings := max(req.Shard.Count, 1), s.Settings
	settings.MaxCapacity /= float64(shards)
	f := &feed{request: req}
	if f.Client, err = settings.Connect(ctx, s.TableName()); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			f.Close()
		}
	}()
	schema, err := f.Inspect(ctx)
	if schema == nil {
		return nil, cmp.Or(err, f.Absent())
	}
	f.key, f.items = schema.Columns[:len(schema.Key)], schema.Items
	read, err := s.plan(f.key, req.Predicates)
	if err != nil {
		return nil, err
	}
	read.Eventual = s.Eventual
	if read.Filter == nil {
		read.PageItems = int(min(req.Limit, 1<<20))
	}
	read.Segments = s.Segments * shards
	if read.KeyCondition != nil {
		read.Segments, f.items = 1, 0
	}
	for ; read.Segment < read.Segments; read.Segment++ {
		if req.Shard.Owns(read.Segment) {
			f.reads = append(f.reads, read)
		}
	}
	f.items /= int64(shards)
	return f, nil
}

type feed struct {
	*dynamo.Client
	request udx.Request
	key     []udx.Column
	items   int64
	reads   []dynamo.Read
}

func (f *feed) Describe() udx.Description { return udx.Description{Name: f.Name, Records: f.items} }

func (f *feed) Read(ctx context.Context, _ string, out udx.Output) error {
	// Declaring the key first makes it the first columns, also of an empty table.
	for _, key := range f.key {
		field := f.fieldOf(nil, key.Name).field(key.Type.Kind == udx.Binary, false)
		if _, err := out.Declare(field); err != nil {
			return err
		}
	}
	return kv.Read(ctx, out, f.request.Limit, f.reads, maxSegments, func(ctx context.Context, read dynamo.Read, records *kv.Records) error {
		w := &flattener{feed: f, Records: records}
		return f.Each(ctx, read, w.item)
	})
}
