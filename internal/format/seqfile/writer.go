package seqfile

import (
	"crypto/rand"
	"encoding/binary"
	"io"
	"runtime"
	"sync"
)

const (
	// blockBytes and syncBytes are close to Hadoop's own defaults.
	blockBytes = 1 << 20
	syncBytes  = 100 << 10
	maxPacking = 16
)

// Writer writes a file, and compresses on all cores.
type Writer struct {
	header   Header
	out      io.Writer
	runBytes int
	open     *run
	packing  []*run // oldest first
	inFlight int
	err      error
}

// run is the records of one block, or as many as would fill one.
type run struct {
	count  int
	parts  [blockParts][]byte
	codec  compressor
	stored []byte
	packed sync.WaitGroup
}

// NewWriter starts a file with a sync mark of its own. It holds back about
// maxBuffer bytes at most.
func NewWriter(out io.Writer, h Header, maxBuffer int) *Writer {
	_, _ = rand.Read(h.Sync[:]) // it never fails
	h.Block = h.Block && h.Codec != None
	w := &Writer{header: h, out: out, runBytes: min(blockBytes, maxBuffer), open: new(run)}
	w.inFlight = min(runtime.GOMAXPROCS(0), maxPacking, maxBuffer/blockBytes)
	_, w.err = out.Write(h.appendTo(nil))
	return w
}

// Append adds a record, and keeps neither slice.
func (w *Writer) Append(key, value []byte) error {
	r := w.open
	r.count++
	r.parts[keyLengths], r.parts[keys] = AppendVInt(r.parts[keyLengths], len(key)), append(r.parts[keys], key...)
	r.parts[valueLengths], r.parts[values] = AppendVInt(r.parts[valueLengths], len(value)), append(r.parts[values], value...)
	if len(r.parts[keys])+len(r.parts[values])+2*r.count >= w.runBytes {
		w.flush(w.inFlight)
	}
	return w.err
}

// Close writes what is held back. It must be called, even after a failure.
func (w *Writer) Close() error {
	w.flush(0)
	return w.err
}

// flush starts to pack the open run, and writes all but the newest keep runs.
func (w *Writer) flush(keep int) {
	if r := w.open; r.count > 0 {
		r.packed.Go(func() { r.pack(&w.header) })
		w.packing, w.open = append(w.packing, r), new(run)
	}
	for ; len(w.packing) > keep; w.packing = w.packing[1:] {
		r := w.packing[0]
		r.packed.Wait()
		if w.err == nil {
			_, w.err = w.out.Write(r.stored)
		}
		for i := range r.parts {
			r.parts[i] = r.parts[i][:0]
		}
		r.count, w.open = 0, r
	}
}

func (r *run) pack(h *Header) {
	r.stored = append(append(r.stored[:0], escape...), h.Sync[:]...)
	if h.Block {
		r.stored = AppendVInt(r.stored, r.count)
		for _, part := range r.parts {
			stored := r.codec.compress(h.Codec, part)
			r.stored = append(AppendVInt(r.stored, len(stored)), stored...)
		}
		return
	}
	records, synced := Unpacker{parts: r.parts}, 0
	for range r.count {
		if len(r.stored)-synced >= syncBytes {
			r.stored, synced = append(append(r.stored, escape...), h.Sync[:]...), len(r.stored)
		}
		key, value := records.item(keyLengths, keys), r.codec.compress(h.Codec, records.item(valueLengths, values))
		r.stored = binary.BigEndian.AppendUint32(r.stored, uint32(len(key)+len(value)))
		r.stored = binary.BigEndian.AppendUint32(r.stored, uint32(len(key)))
		r.stored = append(append(r.stored, key...), value...)
	}
}
