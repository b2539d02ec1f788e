package bzip2

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"runtime"
	"slices"
	"sync"
)

// block is a block that is being decoded, or is ready once done is.
type block struct {
	// start and end are its positions in the input, and limit the end of the input that it saw.
	start, end, limit int64
	done              sync.WaitGroup

	err  error
	sum  uint32
	size int

	*buffers
	// ready is output. Runs can make that 50 times the block's size, so the rest of
	// it waits in unexpanded.
	ready, unexpanded []byte
}

type buffers struct {
	// text has room for stores of a whole word at its end.
	text     [maxBlockBytes + 8]byte
	expanded []byte
}

// workspace is what a block needs only while it is decoded.
type workspace struct {
	symbols symbolDecoder
	sorter  unsorter
	spare   []byte
}

var (
	bufferPool    = sync.Pool{New: func() any { return new(buffers) }}
	workspacePool = sync.Pool{New: func() any { return new(workspace) }}
	// turns keeps all readers together from holding more workspaces than there are cores.
	turns = make(chan struct{}, runtime.GOMAXPROCS(0))
)

// startBlock decodes a block in the background. Its mark starts in the first byte of data.
func startBlock(data []byte, start int64) *block {
	b := &block{start: start, limit: start&^7 + 8*int64(len(data)-slack), buffers: bufferPool.Get().(*buffers)}
	b.done.Go(func() {
		turns <- struct{}{}
		defer func() { <-turns }()
		w := workspacePool.Get().(*workspace)
		defer workspacePool.Put(w)
		b.err = b.decode(w, &bitReader{data: data, position: int(start%8) + markBits})
	})
	return b
}

func (b *block) release() { bufferPool.Put(b.buffers) }

func (b *block) decode(w *workspace, in *bitReader) (err error) {
	b.sum = uint32(in.read(32))
	randomised := in.read(1) == 1
	origin := in.read(24)
	b.size, err = w.symbols.decode(in, b.text[:])
	switch {
	case in.position > 8*maxPackedBytes:
		return errDamaged
	case in.overrun():
		return io.ErrUnexpectedEOF
	case err != nil:
		return err
	case origin >= b.size:
		return errDamaged
	case randomised:
		return errors.New("a block is randomised, as only obsolete encoders make them")
	}
	b.end = b.start&^7 + int64(in.position)
	w.sorter.unsort(b.text[:b.size], origin, &w.symbols.counts)

	b.expanded, b.unexpanded = expandRuns(slices.Grow(b.expanded[:0], b.size+b.size/4), b.text[:b.size])
	b.ready = b.expanded
	sum := updateSum(0, b.ready)
	for rest := b.unexpanded; len(rest) > 0; {
		w.spare, rest = expandRuns(w.spare[:0], rest)
		sum = updateSum(sum, w.spare)
	}
	if bits.Reverse32(sum) != b.sum {
		return errChecksum
	}
	return nil
}

// read returns zero at the block's end.
func (b *block) read(p []byte) int {
	if len(b.ready) == 0 {
		b.ready, b.unexpanded = expandRuns(b.expanded[:0], b.unexpanded)
	}
	n := copy(p, b.ready)
	b.ready = b.ready[n:]
	return n
}

const eachByte = 0x0101010101010101

// expandRuns undoes the encoder's first step, in which four equal bytes are
// followed by the count of further ones. It stops early if dst grows large.
func expandRuns(dst, src []byte) (expanded, rest []byte) {
	const enough, runBytes = 2 * maxBlockBytes, 4
	for len(src) > 0 && len(dst) < enough {
		end := findRun(src) + runBytes
		if end >= len(src) {
			return append(dst, src...), nil
		}
		dst = append(dst, src[:end]...)
		count := int(src[end])
		dst = slices.Grow(dst, count+8)
		fill(dst[len(dst):cap(dst)], src[end-1], count)
		dst, src = dst[:len(dst)+count], src[end+1:]
	}
	return dst, src
}

// fill sets count bytes, and may set up to eight more.
func fill(dst []byte, value byte, count int) {
	binary.LittleEndian.PutUint64(dst, uint64(value)*eachByte)
	for i := 8; i < count; i += 8 {
		binary.LittleEndian.PutUint64(dst[i:], uint64(value)*eachByte)
	}
}

// findRun returns where four equal bytes first start, or else the length.
func findRun(text []byte) int {
	little, i := binary.LittleEndian, 0
	for ; i+11 <= len(text); i += 8 {
		part := text[i : i+11]
		first := little.Uint64(part)
		differences := (first ^ little.Uint64(part[1:])) | (first ^ little.Uint64(part[2:])) |
			(first ^ little.Uint64(part[3:]))
		if zeros := (differences - eachByte) &^ differences & (0x80 * eachByte); zeros != 0 {
			return i + bits.TrailingZeros64(zeros)/8
		}
	}
	for ; i+4 <= len(text); i++ {
		if text[i] == text[i+1] && text[i] == text[i+2] && text[i] == text[i+3] {
			return i
		}
	}
	return len(text)
}

// updateSum adds to a checksum whose bits are in reverse. bzip2's CRC is the
// mirror image of gzip's, for which processors have instructions.
func updateSum(sum uint32, text []byte) uint32 {
	var mirrored [8 << 10]byte
	for part := range slices.Chunk(text, len(mirrored)) {
		copy(mirrored[:], part)
		for i := 0; i < len(part); i += 8 {
			word := (*[8]byte)(mirrored[i:])
			x := binary.LittleEndian.Uint64(word[:])
			x = x>>1&(0x55*eachByte) | x&(0x55*eachByte)<<1
			x = x>>2&(0x33*eachByte) | x&(0x33*eachByte)<<2
			x = x>>4&(0x0F*eachByte) | x&(0x0F*eachByte)<<4
			binary.LittleEndian.PutUint64(word[:], x)
		}
		sum = crc32.Update(sum, crc32.IEEETable, mirrored[:len(part)])
	}
	return sum
}
