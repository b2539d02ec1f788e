package ordered

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"go.uber.org/goleak"

	"github.com/rowchute/rowchute/udx"
)

func TestItemsFinishInOrderUpToTheFirstFault(t *testing.T) {
	defer goleak.VerifyNone(t)
	errProduce := errors.New("no more")
	for faultAt, wantErr := range map[int]string{500: "item 500", 2000: "no more"} {
		var finished []int
		own := new(udx.Lane)
		err := Run(t.Context(), func(_ context.Context, submit Submit[int]) error {
			for i := range 1000 {
				var lane *udx.Lane
				if i%3 == 0 {
					lane = own
				}
				if err := cmp.Or(submit(i, lane), own.Finish()); err != nil {
					return err
				}
			}
			return errProduce
		}, func() Worker[int] {
			return Worker[int]{
				Work: func(i int) error {
					runtime.Gosched()
					if i >= faultAt {
						return fmt.Errorf("item %d", i)
					}
					return nil
				},
				Finish: func(i int) error { finished = append(finished, i); return nil },
			}
		})
		if err == nil || err.Error() != wantErr || len(finished) != min(faultAt, 1000) || !slices.IsSorted(finished) {
			t.Errorf("finished %d items, and: %v; want %s", len(finished), err, wantErr)
		}
	}
}
