package udx

import "context"

// Merger is a Load that can merge a table that has Children, and count what it did.
type Merger interface {
	Load
	// ExpectMerge may be called before Apply, with each table as Copy will get it for a merge.
	// A destination that must make its temporary tables first can then suit them to the key.
	ExpectMerge(table Table)
	// FinishMerge is called for each merged table after the load's last Copy, when
	// the new rows of its Children are stored too. It leaves no descendant of a row
	// that the merge replaced, or of one that lost to a later row with its key.
	// The table has the Children that it had in Copy. A replaced row keeps its RowID.
	FinishMerge(ctx context.Context, table Table) (MergeCounts, error)
}

// MergeCounts say what became of a merge's rows. They add up to the rows copied.
type MergeCounts struct {
	// Added rows had a new key, and Updated rows one that the table had.
	Added   int64 `json:"added"`
	Updated int64 `json:"updated"`
	// Collapsed rows lost to a later row with the same key.
	Collapsed int64 `json:"collapsed"`
}
