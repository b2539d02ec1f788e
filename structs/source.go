package structs

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// Slice returns a source of the values, whose table is called name by default.
func (s *Schema[T]) Slice(name string, values []T) udx.Source {
	return &source[T]{schema: s, name: name, values: infallible(slices.Values(values)), count: int64(len(values)), repeatable: true}
}

// Seq is Slice for an iterator, which is run at most once.
func (s *Schema[T]) Seq(name string, values iter.Seq[T]) udx.Source {
	return s.Seq2(name, infallible(values))
}

// Seq2 is Seq for an iterator that can fail. Its first error fails the load.
func (s *Schema[T]) Seq2(name string, values iter.Seq2[T, error]) udx.Source {
	return &source[T]{schema: s, name: name, values: values}
}

func infallible[T any](values iter.Seq[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) { values(func(v T) bool { return yield(v, nil) }) }
}

type source[T any] struct {
	schema            *Schema[T]
	name              string
	values            iter.Seq2[T, error]
	count             int64
	repeatable, begun bool
}

func (s *source[T]) Spec() udx.Spec {
	return udx.Spec{Name: "structs", Summary: "Values in a Go program"}
}

func (s *source[T]) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	return &feed[T]{s, req}, ctx.Err()
}

type feed[T any] struct {
	*source[T]
	request udx.Request
}

func (f *feed[T]) Describe() udx.Description {
	d := udx.Description{Name: f.name, Records: f.count}
	for _, c := range f.schema.columns {
		field := udx.Field{Path: c.Name, Name: c.Name, Type: c.Type, NotNull: c.NotNull, Primary: c.Key}
		if c.Type.Kind.HasFraction() && c.Type.Scale > 6 {
			// A promise of nanoseconds would make this text in most databases. An
			// expectation keeps it a time, with any further digits in a column beside it.
			field.Read = func(dst, value []byte) ([]byte, bool) { return append(dst, value...), true }
		}
		d.Fields = append(d.Fields, field)
	}
	return d
}

func (f *feed[T]) Read(ctx context.Context, _ string, out udx.Output) error {
	if f.begun && !f.repeatable {
		// A second run might yield only what the first one left.
		return errors.New("the iterator has been run already: start the load again with a new one")
	}
	f.begun = true
	var ids []udx.FieldID
	for _, field := range f.Describe().Fields {
		id, err := out.Declare(field)
		if err != nil {
			return err
		}
		ids = append(ids, id)
	}
	b := udx.NewBatch()
	flush := func() error {
		for i, c := range b.Cells {
			b.Cells[i].Field = ids[c.Field-1]
		}
		full := b
		b = udx.NewBatch()
		return out.Write(full)
	}
	var v T // outside the loop, so that it is allocated once
	var record, taken int64
	for next, err := range f.values {
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		record++
		if !f.request.Shard.Owns(int(record - 1)) {
			continue
		}
		v = next
		if err = f.schema.AppendRow(b, &v); err != nil {
			err = out.Reject(&udx.DataError{Position: udx.Position{Stream: f.name, Record: record}, Reason: err.Error()})
		} else if taken++; taken == f.request.Limit {
			break
		} else if b.Full() {
			err = flush()
		}
		if err != nil {
			return err
		}
	}
	return flush()
}

func (f *feed[T]) Close() error { return nil }
