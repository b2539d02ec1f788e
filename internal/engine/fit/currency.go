package fit

import (
	"fmt"
	"sync/atomic"

	"github.com/rowchute/rowchute/internal/format/value"
)

// Currency is that of a column's amounts, which lose their signs as they are read. The
// sum of dollars and euros would mean nothing. All of a column's Fitters share one.
type Currency struct{ sign atomic.Pointer[string] }

func (c *Currency) admit(amount []byte) error {
	if c == nil {
		return nil
	}
	written := value.Currency(amount)
	if len(written) == 0 {
		return nil
	}
	if c.sign.Load() == nil {
		c.sign.CompareAndSwap(nil, new(string(written)))
	}
	if sign := *c.sign.Load(); sign != string(written) {
		return fmt.Errorf("the column mixes the currencies %s and %s, so it has to be text", sign, written)
	}
	return nil
}
