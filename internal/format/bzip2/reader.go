// Package bzip2 decompresses bzip2 data on all cores.
//
// A stream is a series of blocks that do not depend on each other, but nothing
// says where a block ends. So the reader searches ahead for the mark that starts
// one, and decodes from each mark on a guess. A guess is used only if the block
// before it proves to end there, since the mark may also occur by chance.
package bzip2

import (
	"errors"
	"io"
	"math/bits"
	"runtime"
)

const (
	blockMark = 0x314159265359
	endMark   = 0x177245385090
	markBits  = 48
	// levelBytes is the size of a block for each step of the level, which is 1 to 9.
	levelBytes    = 100_000
	maxBlockBytes = 9 * levelBytes
	// maxGuesses bounds the memory: a block takes 2 MB, and 5 MB more while it is decoded.
	maxGuesses = 8
)

var (
	errChecksum = errors.New("wrong checksum")
	errDamaged  = errors.New("invalid block")
)

// Reader reads any number of streams, which zero bytes may follow as padding.
// Only Read touches the input, so a Reader needs no closing.
type Reader struct {
	input window
	// next is the position, in bits from the start of the input, of what follows the current block.
	next int64
	// guesses are being decoded, in the input's order, and searched is where the search goes on.
	guesses  []*block
	searched int64

	current *block
	// level is zero between streams.
	level     int
	streamSum uint32
	err       error
}

// NewReader returns a reader of the data that r holds. Data that is cut short
// gives io.ErrUnexpectedEOF.
func NewReader(r io.Reader) *Reader { return &Reader{input: window{source: r}} }

func (r *Reader) Read(p []byte) (int, error) {
	for r.err == nil && len(p) > 0 {
		if r.current != nil {
			if n := r.current.read(p); n > 0 {
				return n, nil
			}
			r.current.release()
			r.current = nil
		}
		r.err = r.advance()
	}
	return 0, r.err
}

// advance takes the next stream header, block or stream trailer.
func (r *Reader) advance() error {
	if r.level == 0 {
		return r.startStream()
	}
	mark, err := r.input.bits(r.next, markBits)
	switch {
	case err != nil:
		return err
	case mark == blockMark:
		return r.takeBlock()
	case mark == endMark:
		return r.endStream()
	}
	return errDamaged
}

func (r *Reader) startStream() error {
	for r.next > 0 {
		first, err := r.input.bits(r.next, 8)
		if err != nil {
			return r.input.err
		}
		if first != 0 {
			break
		}
		r.next += 8
	}
	header, err := r.input.bits(r.next, 32)
	if err != nil {
		return err
	}
	level := int(byte(header)) - '0'
	if header>>8 != 'B'<<16|'Z'<<8|'h' || level < 1 || level > 9 {
		return errors.New("invalid header")
	}
	r.next, r.level, r.streamSum = r.next+32, level, 0
	return nil
}

func (r *Reader) endStream() error {
	sum, err := r.input.bits(r.next+markBits, 32)
	if err != nil {
		return err
	}
	if uint32(sum) != r.streamSum {
		return errChecksum
	}
	r.next, r.level = (r.next+markBits+32+7)&^7, 0
	return nil
}

func (r *Reader) takeBlock() error {
	for len(r.guesses) > 0 && r.guesses[0].start < r.next {
		r.guesses = r.guesses[1:]
	}
	r.guessAhead()
	b := r.guesses[0]
	r.guesses = r.guesses[1:]
	b.done.Wait()
	// A guess saw only the input that had been read by then.
	for errors.Is(b.err, io.ErrUnexpectedEOF) {
		if b.limit == r.input.end() && !r.input.extend(r.next) {
			return r.input.shortage()
		}
		b.release()
		b = startBlock(r.input.from(r.next), r.next)
		b.done.Wait()
	}
	if b.err != nil {
		return b.err
	}
	if b.size > r.level*levelBytes {
		return errDamaged
	}
	r.current, r.next = b, b.end
	r.streamSum = bits.RotateLeft32(r.streamSum, 1) ^ b.sum
	return nil
}

// guessAhead starts decoding the next block, if that has not begun, and those after it.
func (r *Reader) guessAhead() {
	if len(r.guesses) == 0 || r.guesses[0].start != r.next {
		r.guesses, r.searched = nil, r.next
	}
	for len(r.guesses) < min(runtime.GOMAXPROCS(0)+1, maxGuesses) {
		// Few blocks are longer than half of the window, so few guesses run out of input.
		if r.input.end()-r.searched < 8*windowBytes/2 && r.searched-r.next < 8*maxGuesses*windowBytes {
			r.input.extend(r.next)
		}
		start, found := r.input.findBlock(r.searched)
		if !found {
			return
		}
		r.guesses = append(r.guesses, startBlock(r.input.from(start), start))
		r.searched = start + markBits
	}
}
