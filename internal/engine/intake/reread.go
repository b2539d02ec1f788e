package intake

import (
	"context"
	"fmt"

	"github.com/rowchute/rowchute/udx"
)

// wordy reports whether a stream that starts with this batch is quicker to parse
// again than to spool. Parsing costs by the value, and spooling by the byte.
func wordy(b *udx.Batch) bool {
	const longValue = 128
	size := 0
	for _, c := range b.Cells {
		size += int(c.End - c.Start)
	}
	return size >= udx.BatchBytes/2 && size >= longValue*len(b.Cells)
}

// Reread parses a stream whose origin is Rereadable again, after Read has
// returned, and gives emit the same records under the same numbers.
func (in *Intake) Reread(ctx context.Context, origin *Origin, emit func(*udx.Batch) error) error {
	again := &Intake{
		Schema: in.Schema, emit: emit, rows: origin.First - 1,
		OnReject: func(*udx.DataError) error { return nil }, // they were set aside the first time
	}
	// The parsers keep their sink, and with it what they learnt of the input.
	in.sink.Intake, in.sink.origin = again, &Origin{Stream: origin.Stream}
	defer func() { in.sink.Intake = in }()

	fields := len(in.Schema.View().Valued)
	r, err := origin.Open(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := origin.parsing.Parse(ctx, udx.Input{Name: origin.Name, Reader: r}); err != nil {
		return locate(err, origin.Name, origin.Line)
	}
	if again.rows != origin.Last || len(in.Schema.View().Valued) != fields {
		return fmt.Errorf("%s changed while it was being loaded; run the job again once it is complete", origin.Name)
	}
	return again.flush()
}
