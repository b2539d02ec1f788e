package udx

// Lane is one goroutine of a parser or a source that works on all cores.
//
// Such a goroutine writes its batches while it holds some lock that keeps them in
// order. If it sets Batch.Lane, the sink may leave the further work on the batch
// with the lane, to be done outside that lock by the core that has the batch in
// its cache. The goroutine must then call Finish after each Write, even a failed
// one, and before it waits for any other.
type Lane struct{ work func() error }

// Leave is for the sink: it has Finish call work.
func (l *Lane) Leave(work func() error) { l.work = work }

// Finish does the work that the last Write left, if any.
func (l *Lane) Finish() error {
	work := l.work
	l.work = nil
	if work == nil {
		return nil
	}
	return work()
}
