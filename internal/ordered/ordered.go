// Package ordered works on items side by side, and finishes them in order.
package ordered

import (
	"context"
	"runtime"
	"sync"

	"github.com/rowchute/rowchute/udx"
)

// Worker is one goroutine's pair of steps. They are called by turns, so Work may
// leave its results in buffers that Finish then uses.
type Worker[T any] struct {
	// Work runs beside that of other workers.
	Work func(T) error
	// Finish runs alone, in the order in which the items were submitted.
	Finish func(T) error
	// Rest, if set, follows Finish, when no other worker waits for this one.
	Rest func()
}

// Waker is a writer whose reader is best woken as a worker's Rest. The reader may
// take the core of the thread that wakes it, and in Finish that would stall all.
type Waker interface{ Wake() }

// Workers is how many goroutines share a job. Two overlap reading with work even on
// one core; past sixteen, reading is the limit and more would only take memory.
func Workers() int { return min(max(runtime.GOMAXPROCS(0), 2), 16) }

type ticket[T any] struct {
	item       T
	turn, done chan struct{}
}

// Submit hands over an item. If there is a lane, the item is left for that lane's
// own goroutine. It is not for concurrent use.
type Submit[T any] func(item T, lane *udx.Lane) error

// Run calls produce, and returns when all that it submitted is finished. The first
// error stops everything. Workers are made as they are needed, during a Submit.
func Run[T any](ctx context.Context, produce func(context.Context, Submit[T]) error, newWorker func() Worker[T]) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		running sync.WaitGroup
		queue   = make(chan ticket[T], 1)
		last    = make(chan struct{})
		spare   = Workers()
		lanes   = map[*udx.Lane]Worker[T]{}
	)
	close(last)
	err := produce(ctx, func(item T, lane *udx.Lane) error {
		t := ticket[T]{item, last, make(chan struct{})}
		last = t.done
		if lane != nil {
			w, ok := lanes[lane]
			if !ok {
				w = newWorker()
				lanes[lane] = w
			}
			lane.Leave(func() error {
				err := w.do(ctx, t)
				if err != nil {
					stop(err)
				}
				return err
			})
			return nil
		}
		if spare > 0 {
			spare--
			w := newWorker()
			running.Go(func() {
				for t := range queue {
					if err := w.do(ctx, t); err != nil {
						stop(err)
						return
					}
				}
			})
		}
		select {
		case queue <- t:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
	// Earlier items are finished even if produce failed, so the first fault in
	// the input is the one reported.
	close(queue)
	running.Wait()
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return err
}

func (w Worker[T]) do(ctx context.Context, t ticket[T]) error {
	err := w.Work(t.item)
	select {
	case <-t.turn:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err == nil {
		err = w.Finish(t.item)
	}
	if err == nil {
		close(t.done)
		if w.Rest != nil {
			w.Rest()
		}
	}
	return err
}
