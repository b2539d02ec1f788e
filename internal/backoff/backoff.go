// Package backoff says how long to wait before something that failed is tried again.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Policy is a series of pauses that double from First up to Max.
type Policy struct{ First, Max time.Duration }

// Pause returns the pause after the nth failure in a row, counting from 1. Up to a
// quarter is taken off at random, so that those who failed together do not return together.
func (p Policy) Pause(failures int) time.Duration {
	pause := p.First
	for n := 1; n < failures && pause < p.Max; n++ {
		pause *= 2
	}
	pause = min(pause, p.Max)
	return pause - rand.N(pause/4+1)
}

// Wait sleeps for Pause(failures), and returns the context's error if that ends first.
func (p Policy) Wait(ctx context.Context, failures int) error { return Sleep(ctx, p.Pause(failures)) }

// Sleep waits for d to pass, and returns the context's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
