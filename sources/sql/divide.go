package sql

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// divide finds the column to divide by, and narrows the relation to a shard.
//
// Shards run at different moments and would not agree on ranges, so a row's shard
// depends on its own value alone.
func (r *relation) divide(s *Source, shard udx.Shard) error {
	i := slices.IndexFunc(r.columns, func(c dbms.Column) bool { return c.Primary == 1 })
	if s.PartitionColumn != "" {
		var err error
		if i, err = r.need("--partition-column", s.PartitionColumn); err != nil {
			return err
		}
	}
	if i >= 0 {
		r.divider = &r.columns[i]
	}
	// Of a pattern's tables, those that have no ranges are read whole.
	if s.Partitions > 1 && !r.dialect.Serial && (i < 0 || !r.divider.Ordered) && (r.part == "" || s.PartitionColumn != "") {
		return udx.Usagef("--partitions needs a number, date or time column: name one with --partition-column")
	}
	r.skipped = i < 0 && !shard.Owns(0)
	if i < 0 || shard.Count <= 1 {
		return nil
	}
	bucket := r.dialect.Bucket(r.quote(r.divider), r.divider.Type.Kind, shard.Count)
	r.conditions = append(r.conditions, fmt.Sprintf("COALESCE(%s, 0) = %d", bucket, shard.Index))
	return nil
}

// ranges returns up to n conditions, of which each row meets exactly one. The
// first and the last are open, so the least and greatest values only guide the balance.
func (r *relation) ranges(ctx context.Context, conn dbms.Conn, n int) ([]string, error) {
	c := r.divider
	if c == nil || !c.Ordered {
		return []string{""}, nil
	}
	name := r.quote(c)
	var ends []point
	err := r.eachPoint(ctx, conn, c, r.finite(c), func(p point) { ends = append(ends, p) }, "MIN("+name+")", "MAX("+name+")")
	if err != nil || len(ends) < 2 {
		return []string{""}, err
	}
	var cuts []string
	low, high := big.NewInt(ends[0].whole), big.NewInt(ends[1].whole)
	span := high.Sub(high, low).Add(high, big.NewInt(1))
	for i := 1; i < n; i++ {
		offset := new(big.Int).Mul(span, big.NewInt(int64(i)))
		cut := offset.Div(offset, big.NewInt(int64(n))).Add(offset, low).Int64()
		if literal := r.bound(c, cut); literal != "" && cut > ends[0].whole {
			cuts = append(cuts, literal)
		}
	}
	cuts = slices.Compact(cuts)
	if len(cuts) == 0 {
		return []string{""}, nil
	}
	conditions := []string{orNull(c, name, name+" < "+cuts[0])}
	for i, cut := range cuts {
		conditions = append(conditions, name+" >= "+cut)
		if i+1 < len(cuts) {
			conditions[i+1] += " AND " + name + " < " + cuts[i+1]
		}
	}
	return conditions, nil
}

// finite returns a condition that keeps infinite and zero dates from stretching
// the ranges until one of them has all the rows.
func (r *relation) finite(c *dbms.Column) string {
	if !hasDate(c.Type.Kind) {
		return ""
	}
	year := func(y int) string { return r.moment(c.Type.Kind, time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC)) }
	return r.quote(c) + " BETWEEN " + year(1900) + " AND " + year(2900)
}

func orNull(c *dbms.Column, name, condition string) string {
	if c.NotNull {
		return condition
	}
	return "(" + condition + " OR " + name + " IS NULL)"
}

func hasDate(kind udx.Kind) bool {
	return kind == udx.Date || kind == udx.Timestamp || kind == udx.TimestampTZ
}

// bound spells the whole part of a point as a constant for an Ordered column, or
// returns "".
func (r *relation) bound(c *dbms.Column, whole int64) string {
	if kind := c.Type.Kind; hasDate(kind) || kind == udx.Time {
		return r.moment(kind, time.Unix(whole, 0).UTC())
	}
	return fmt.Sprint(whole)
}

// eachPoint selects expressions of a column's type, and calls fn with each value
// that is a point.
func (r *relation) eachPoint(ctx context.Context, conn dbms.Conn, c *dbms.Column, condition string, fn func(point), expressions ...string) error {
	for i := range expressions {
		expressions[i] = exactly(c, expressions[i])
	}
	reader := pointReader{column: c}
	err := conn.Query(ctx, r.statement(expressions, condition), slices.Repeat([]dbms.Column{*c}, len(expressions)), func(row [][]byte) error {
		for _, v := range row {
			if p, ok := reader.read(v); ok {
				fn(p)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot find the range of column %q: %w", c.Path, err)
	}
	return nil
}
