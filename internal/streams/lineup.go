package streams

import (
	"context"

	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// maxPrepared bounds the memory of the files that are unpacked ahead of their turn.
const maxPrepared = 4

// lineup parses files in turn, and lets the output start on the next few.
type lineup struct {
	feed *feed
	out  udx.Output
	// waiting are the files that the output has been told of, in order.
	waiting []preparedStream
}

type preparedStream struct {
	udx.Stream
	stop func()
}

func (l *lineup) parse(ctx context.Context, file *fetched) error {
	preparer, prepares := l.out.(udx.Preparer)
	if !prepares {
		return l.out.Parse(ctx, l.feed.stream(file, l.out))
	}
	if len(l.waiting) == 0 {
		l.waiting = append(l.waiting, preparedStream{l.feed.stream(file, l.out), func() {}})
	}
	for len(l.waiting) <= min(len(file.following), ordered.Workers(), maxPrepared) {
		stream, stop := preparer.Prepare(ctx, l.feed.stream(&file.following[len(l.waiting)-1], l.out))
		l.waiting = append(l.waiting, preparedStream{stream, stop})
	}
	next := l.waiting[0]
	l.waiting = l.waiting[1:]
	defer next.stop()
	return l.out.Parse(ctx, next.Stream)
}

// stop ends the work on files whose turn has not come.
func (l *lineup) stop() {
	for _, stream := range l.waiting {
		stream.stop()
	}
}
