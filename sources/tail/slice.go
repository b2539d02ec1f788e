package tail

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// readFile sends a file's next slice, or all of them when browsing. It reports
// whether the file has more already.
func (f *feed) readFile(ctx context.Context, file *logFile, out udx.Output) (more bool, err error) {
	log, err := f.openUnlessDone(ctx, file)
	if log == nil {
		if err == nil {
			f.finished[file.id] = finish{file: file}
		}
		return false, err
	}
	defer func() {
		if more && file.packed() {
			f.unpacked = log
		} else {
			log.text.Close()
		}
	}()
	m, err := f.match(ctx, log)
	if err != nil {
		return false, err
	}
	if m.place != nil {
		more, err = f.readOn(ctx, log, m.place, out)
	}
	if more || err != nil {
		return more, err
	}
	f.finished[file.id] = finish{file, m.original}
	if file.packed() && (m.place != nil || m.settled) {
		f.places.put(packedKey(file), "")
	}
	return false, nil
}

// openUnlessDone returns nil for a file that has nothing to give now. It spares
// most compressed files the unpacking.
func (f *feed) openUnlessDone(ctx context.Context, file *logFile) (*openLog, error) {
	if kept := f.unpacked; kept != nil && packedKey(kept.logFile) == packedKey(file) {
		f.unpacked, kept.logFile = nil, file
		return kept, nil
	}
	if file.packed() {
		marks, err := f.places.get(ctx, packedKey(file))
		if err != nil || len(marks) > 0 || f.predatesJob(file) {
			return nil, err
		}
		f.Close()
	}
	log, err := openText(ctx, file)
	switch {
	case errors.As(err, new(*udx.DataError)) && !file.still:
		return nil, nil // it is being compressed, and the original is still there
	case err != nil:
		return nil, err
	case log.text.size == 0:
		return nil, log.text.Close()
	}
	return log, nil
}

// readOn sends what a log has after its place.
func (f *feed) readOn(ctx context.Context, log *openLog, p *place, out udx.Output) (more bool, err error) {
	if p.key != "" && (p.File != log.id || p.rotated() == log.live()) {
		p.holder = holderOf(log.logFile)
		if err := f.save(ctx, log, p); err != nil {
			return false, err
		}
	}
	for p.Offset < log.text.size {
		more, err = f.readSlice(ctx, log, p, out)
		if err != nil || !more || !f.req.Browse {
			return more, err
		}
	}
	return false, nil
}

func (f *feed) readSlice(ctx context.Context, log *openLog, p *place, out udx.Output) (more bool, err error) {
	next := *p
	data, more, err := f.cutSlice(log, &next)
	if err != nil {
		return false, err
	}
	name := streams.Uncompressed(log.name)
	if !more && log.still && p.Offset+int64(len(data)) < log.text.size {
		out.Note("an unfinished last line waits in", name)
	}
	if len(data) == 0 {
		return false, nil
	}
	next.Lines += countLines(data)
	if err := next.moveTo(log, p.Offset+int64(len(data))); err != nil {
		return false, err
	}
	if err := checkUnchanged(log, p, data); err != nil {
		return false, err
	}
	slice := bytes.NewReader(data)
	stream := udx.Stream{Name: name, Parser: next.Parser, Line: p.Lines, Fleeting: f.req.Browse}
	stream.Open = func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(slice, 0, slice.Size())), nil
	}
	if f.req.Browse {
		defer slice.Reset(nil) // browsing is one transaction, which must not hold on to every slice
	}
	*p = next
	f.sent += int64(len(data))
	if err := f.save(ctx, log, p); err != nil {
		return false, err
	}
	if p.Parser == jsonParser || bytes.Contains(data, []byte(fixStart)) {
		return more, out.Parse(ctx, stream)
	}
	// The FIX parser would refuse a slice that has no message.
	out.Count("lines with no message", countLines(data))
	if p.Parser == "" && !more {
		out.Note("no FIX message or JSON line", name)
	}
	return more, nil
}

// cutSlice returns the whole records that follow a place, about a batch of them.
// It sets the place's parser if that is not yet known.
func (f *feed) cutSlice(log *openLog, p *place) (data []byte, more bool, err error) {
	for size := f.source.BatchBytes; ; size *= 2 {
		end := min(log.text.size, p.Offset+size)
		if data, err = log.text.read(p.Offset, end); err != nil {
			return nil, false, err
		}
		if p.Offset == 0 && charset.IsWide(data) {
			return nil, false, &udx.DataError{
				Position: udx.Position{Stream: log.name},
				Reason:   "the log is in UTF-16, which cannot be read in parts",
				Fix:      "load its files whole, without tail:",
			}
		}
		if p.Parser == "" {
			p.Parser = parserOf(data)
		}
		more = end < log.text.size
		whole := wholeLength(data, p.Parser)
		if !more && (log.closed || log.packed() || log.still && isWholeRecord(data[whole:], p.Parser)) {
			whole = len(data)
		}
		if whole > 0 || !more {
			return data[:whole], more, nil
		}
		if size >= udx.MaxRecordBytes {
			where := udx.Position{Stream: log.name, Line: p.Lines + 1}
			return nil, false, &udx.DataError{Position: where, Reason: "the line is longer than 128 MiB"}
		}
	}
}

// checkUnchanged fails if the file was truncated and refilled while a slice was
// read, since the slice or its fingerprint would then be another log's.
func checkUnchanged(log *openLog, before *place, slice []byte) error {
	same := func(offset int64, want []byte) bool {
		want = want[max(0, len(want)-sampleBytes):]
		got, err := log.text.before(offset, int64(len(want)))
		return err == nil && bytes.Equal(got, want)
	}
	tail, err := log.hashBefore(before.Offset, window)
	if err == nil && (before.Offset > 0 && tail != before.Tail ||
		!same(before.Offset+int64(len(slice)), slice) || !same(int64(len(log.head)), log.head)) {
		return errMoved
	}
	return err
}
