package plan

import (
	"github.com/dustin/go-humanize"

	"github.com/rowchute/rowchute/udx"
)

// profile tells a destination that lays a new table out by its values what a field's are like.
func (b *builder) profile(f *field) udx.Profile {
	switch {
	case !b.limits.Profiles || b.existing != nil:
	case f.isLink() && f.Name == udx.ParentRowID && b.parent != nil:
		return udx.Profile{Values: b.rows, Distinct: int(min(b.parent.rows, b.rows))}
	case f.stats != nil && !f.isLink():
		return f.stats.Profile()
	}
	return udx.Profile{}
}

// checkRowSize refuses changes that would make the columns' lengths add up to more than the
// destination allows. One huge message is then set aside, where the DDL would fail for all.
func (b *builder) checkRowSize() error {
	if b.limits.RowBytes == 0 || b.closed {
		return nil
	}
	const otherTypes = 8
	lengths := map[string]int{}
	for _, columns := range [][]udx.Column{b.existingColumns(), b.table.Columns} {
		for _, c := range columns {
			lengths[c.Name] = max(c.Type.Length, otherTypes)
		}
	}
	size := 0
	for _, length := range lengths {
		size += length
	}
	if size <= b.limits.RowBytes {
		return nil
	}
	return unfitf("the columns of table %s would be %s long in all, and the destination allows %s; "+
		"leave the longest out with --columns",
		b.table.Name, humanize.Bytes(uint64(size)), humanize.Bytes(uint64(b.limits.RowBytes)))
}
