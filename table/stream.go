package table

import "context"

// Stream is a table's values on their way through a computation. Its functions
// are called from many goroutines, one for each region or segment under way.
// Each reduction reads the table anew.
type Stream[V any] struct{ values flow[V] }

// flow calls newConsumer for each share of the table in order, and then feeds them.
type flow[V any] func(ctx context.Context, newConsumer func() func(V)) error

func through[V, W any](from flow[V], fn func(V) W) flow[W] {
	return func(ctx context.Context, newConsumer func() func(W)) error {
		return from(ctx, func() func(V) {
			consume := newConsumer()
			return func(v V) { consume(fn(v)) }
		})
	}
}

// Partitions is a stream whose values each belong to the partition of a key.
type Partitions[K comparable, V any] struct{ pairs flow[Pair[K, V]] }

// Pair is the key of a partition within a partition.
type Pair[A, B any] struct {
	Outer A
	Inner B
}

// Number is what can be summed, by Go's own arithmetic.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Map replaces each value with what fn returns for it.
func Map[V, W any](s Stream[V], fn func(V) W) Stream[W] {
	return Stream[W]{through(s.values, fn)}
}

// PartitionBy divides a stream by the key of each value.
func PartitionBy[V any, K comparable](s Stream[V], key func(V) K) Partitions[K, V] {
	return Partitions[K, V]{through(s.values, func(v V) Pair[K, V] { return Pair[K, V]{key(v), v} })}
}

// ThenBy is PartitionBy within each partition.
func ThenBy[K, L comparable, V any](p Partitions[K, V], key func(V) L) Partitions[Pair[K, L], V] {
	return Partitions[Pair[K, L], V]{through(p.pairs, func(e Pair[K, V]) Pair[Pair[K, L], V] {
		return Pair[Pair[K, L], V]{Pair[K, L]{e.Outer, key(e.Inner)}, e.Inner}
	})}
}

// MapEach is Map within each partition.
func MapEach[K comparable, V, W any](p Partitions[K, V], fn func(V) W) Partitions[K, W] {
	return Partitions[K, W]{through(p.pairs, func(e Pair[K, V]) Pair[K, W] { return Pair[K, W]{e.Outer, fn(e.Inner)} })}
}

// Reduce combines each partition's values into one. Combine must be associative,
// since each share of the table is reduced on its own first.
func (p Partitions[K, V]) Reduce(ctx context.Context, combine func(V, V) V) (map[K]V, error) {
	add := func(results map[K]V, key K, v V) {
		if sofar, ok := results[key]; ok {
			v = combine(sofar, v)
		}
		results[key] = v
	}
	var shares []map[K]V
	err := p.pairs(ctx, func() func(Pair[K, V]) {
		share := map[K]V{}
		shares = append(shares, share)
		return func(e Pair[K, V]) { add(share, e.Outer, e.Inner) }
	})
	if err != nil {
		return nil, err
	}
	results := map[K]V{}
	for _, share := range shares {
		for key, v := range share {
			add(results, key, v)
		}
	}
	return results, nil
}

// Count returns the number of values in each partition.
func (p Partitions[K, V]) Count(ctx context.Context) (map[K]int64, error) {
	return SumEach(ctx, MapEach(p, one))
}

// SumEach returns the sum of each partition.
func SumEach[K comparable, N Number](ctx context.Context, p Partitions[K, N]) (map[K]N, error) {
	return p.Reduce(ctx, plus)
}

// Reduce combines all the values into one, as Partitions.Reduce does. If there is
// none, it returns V's zero.
func (s Stream[V]) Reduce(ctx context.Context, combine func(V, V) V) (V, error) {
	results, err := PartitionBy(s, func(V) (whole struct{}) { return }).Reduce(ctx, combine)
	return results[struct{}{}], err
}

// Count returns the number of values.
func (s Stream[V]) Count(ctx context.Context) (int64, error) { return Sum(ctx, Map(s, one)) }

// Sum returns the sum of the values.
func Sum[N Number](ctx context.Context, s Stream[N]) (N, error) { return s.Reduce(ctx, plus) }

func one[V any](V) int64 { return 1 }

func plus[N Number](a, b N) N { return a + b }
