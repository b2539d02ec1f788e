package write

import (
	"context"
	"fmt"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/udx"
)

// Memory is what a writer needs in order to keep the lineage.
type Memory struct {
	Catalog *catalog.Catalog
	// Family is the name of the main table, and Recalled what the plan knew of it.
	Family   string
	Recalled plan.Memory
	Mode     udx.Mode
	// UsesLedger is set if a source keeps its own memory in the ledger.
	UsesLedger bool
}

func (w *Writer) createLedger(ctx context.Context, memory Memory) error {
	store, ok := w.Load.(udx.LedgerStore)
	switch {
	case ok && memory.UsesLedger:
		return store.CreateLedger(ctx)
	case ok && len(w.Plan.Lineage) > 0:
		return memory.Catalog.IgnoreDenied(store.CreateLedger(ctx))
	}
	return nil
}

func (w *Writer) writeLineage(ctx context.Context, memory Memory) error {
	for _, update := range w.Plan.Lineage {
		if !memory.Catalog.Known.Remembers {
			break
		}
		err := w.Load.(udx.LineageStore).WriteLineage(ctx, update.Family, update.Apply)
		if err := memory.Catalog.IgnoreDenied(err); err != nil {
			return err
		}
	}
	return nil
}

// checkFamily sees whether the loads that had their turn first have added tables, which
// this plan would not empty.
func (w *Writer) checkFamily(ctx context.Context, memory Memory) error {
	now, err := w.Load.(udx.LineageStore).ReadLineage(ctx, memory.Family)
	if err == nil && memory.Recalled.HasGrown(now, w.Plan.Tables) {
		return fmt.Errorf("the child tables of %s: %w", memory.Family, udx.ErrConflict)
	}
	return err
}
