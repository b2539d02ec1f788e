package sql

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// maxWitnesses bounds the rows of a window that a mark remembers in full.
const maxWitnesses = 256

// restarted reports whether the source's numbers have started again, in a way that
// would hide new rows. That takes three signs together:
//
//   - the highest number has fallen, even among the rows that --where leaves out;
//   - some row would be passed over, being below the floor or having a loaded key;
//   - no witness is left. If one is, the newest rows have merely been deleted.
func (w *window) restarted(ctx context.Context, conn dbms.Conn, highest point) (bool, error) {
	c := &w.relation.columns[w.column]
	reached := w.past.Floor
	if w.past.Highest != nil {
		reached = *w.past.Highest
	}
	if hasDate(c.Type.Kind) || reached == math.MinInt64 || highest.whole >= reached {
		return false, nil
	}
	unfiltered := *w.relation
	unfiltered.conditions = nil
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	err := unfiltered.eachPoint(ctx, conn, c, "", func(p point) {
		if p.kind == udx.Decimal {
			least, greatest = min(least, p.whole), max(greatest, p.whole)
		}
	}, unfiltered.extremes(c, "MIN", "MAX")...)
	empty, hidesRows := least > greatest, least < w.past.Floor || w.byKey
	if err != nil || empty || greatest >= reached || !hidesRows {
		return false, err
	}
	if len(w.past.Witnesses) == 0 {
		return greatest < w.past.Floor, nil
	}
	found, err := w.findWitness(ctx, conn, &unfiltered)
	return !found, err
}

// findWitness reports whether any witness is still in the source, unchanged.
func (w *window) findWitness(ctx context.Context, conn dbms.Conn, r *relation) (found bool, err error) {
	statement, result := r.selection(w.abovePastFloor(), 0)
	sieve := w.newSieve(result)
	err = conn.Query(ctx, statement, r.columnsAt(result), func(row [][]byte) error {
		found = found || slices.Contains(w.past.Witnesses, sieve.hash(row, sieve.chosen))
		return nil
	})
	return found, err
}

// sample picks witnesses by their hashes, so that the same rows give the same choice.
func sample(hashes []uint64) []uint64 {
	slices.Sort(hashes)
	return hashes[:min(len(hashes), maxWitnesses)]
}

func (w *window) restartError() error {
	return fmt.Errorf("%s: the numbers in %q seem to have started again, so new rows would pass for loaded ones: "+
		"the highest has fallen, and the rows that were loaded last have gone. "+
		"Run once with --if-restarted load to read all that the source has now; "+
		"or, if the new numbers repeat the old rows' keys, give the job a new --table. "+
		"If rows were only deleted, add --if-restarted skip", w.relation, w.relation.columns[w.column].Path)
}
