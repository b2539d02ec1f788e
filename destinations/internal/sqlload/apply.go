package sqlload

import (
	"context"
	"fmt"
	"reflect"

	"github.com/rowchute/rowchute/udx"
)

// Apply implements udx.Load.
func (l *Load) Apply(ctx context.Context, changes []udx.Change) error {
	if err := l.exec(ctx, l.flavor.Begin); err != nil {
		return err
	}
	for _, change := range changes {
		name := change.Table.Name
		planned := l.tables[name]
		now, err := l.describe(ctx, name)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(planned, now) {
			return fmt.Errorf("table %s: %w", name, udx.ErrConflict)
		}
		if err := l.exec(ctx, l.flavor.Dialect.DDL(change)...); err != nil {
			return fmt.Errorf("table %s: %w", name, err)
		}
		if _, err := l.describe(ctx, name); err != nil {
			return err
		}
	}
	if l.mode == udx.Merge {
		// Made now, since in Vertica any later DDL would commit half a load.
		return l.createStages(ctx)
	}
	return nil
}
