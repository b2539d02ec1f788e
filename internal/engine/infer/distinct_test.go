package infer

import (
	"fmt"
	"testing"

	"github.com/rowchute/rowchute/udx"
)

func TestDistinctValuesAreCountedAcrossObservers(t *testing.T) {
	for _, want := range []int{1, 7, 100, 2000} {
		var observers []*Observer
		for part := range 2 {
			o, b := &Observer{Rule: func(udx.FieldID) Rule { return Rule{} }, CountDistinct: true}, new(udx.Batch)
			for i := range 1000 {
				b.Add(1, fmt.Append(nil, (part*1000+i)%want))
				b.EndRow(0)
			}
			o.Observe(b, 2)
			observers = append(observers, o)
		}
		stats := Merge(observers, 1)
		if got := stats.Profile(); got.Values != 2000 || got.Distinct*20 < want*19 || got.Distinct*20 > want*21 {
			t.Errorf("%d different values gave %+v", want, got)
		}
	}
}
