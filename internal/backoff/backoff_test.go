package backoff_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/rowchute/rowchute/internal/backoff"
)

func TestPausesDoubleUpToTheMaximum(t *testing.T) {
	policy := backoff.Policy{First: time.Second, Max: time.Minute}
	for failures, longest := range map[int]time.Duration{
		1: time.Second, 2: 2 * time.Second, 6: 32 * time.Second, 7: time.Minute, 1 << 30: time.Minute,
	} {
		seen := map[time.Duration]bool{}
		for range 100 {
			pause := policy.Pause(failures)
			if pause < longest*3/4 || pause > longest {
				t.Fatalf("after %d failures the pause is %v", failures, pause)
			}
			seen[pause] = true
		}
		if len(seen) == 1 {
			t.Errorf("after %d failures the pause is always the same", failures)
		}
	}
}

func TestWaitEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := (backoff.Policy{First: time.Hour, Max: time.Hour}).Wait(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
