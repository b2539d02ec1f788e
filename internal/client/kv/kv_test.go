package kv

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestLargeItemsGoFewerAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var added, sent atomic.Int64
		err := Write(t.Context(), 25, func(_ context.Context, items []Item) error {
			time.Sleep(time.Second)
			if held := added.Load() - sent.Load(); held > 2 {
				t.Errorf("%d items are held at once", held)
			}
			sent.Add(int64(len(items)))
			return nil
		}, func(_ context.Context, add func(Item) error) (err error) {
			for i := 0; i < 40 && err == nil; i++ {
				added.Add(1)
				err = add(Item{Key: fmt.Sprint(i), Bytes: sendingBytes + 1})
			}
			return err
		})
		if err != nil || sent.Load() != 40 {
			t.Errorf("%d items were sent, and: %v", sent.Load(), err)
		}
	})
}
