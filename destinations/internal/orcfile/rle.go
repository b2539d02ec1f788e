package orcfile

import (
	"encoding/binary"
	"math/bits"

	"google.golang.org/protobuf/encoding/protowire"
)

// The sub-encodings of integer run-length encoding, version 2. Patched base is
// never written: the general compressor finds the same savings in whole bytes.
const (
	directRun = 1 << 6
	deltaRun  = 3 << 6
	maxRun    = 512
)

// sign says whether a stream's integers are zigzag encoded.
type sign bool

const (
	signed   sign = true
	unsigned sign = false
)

func (s sign) wire(n int64) uint64 {
	if s {
		return protowire.EncodeZigZag(n)
	}
	return uint64(n)
}

// appendInts appends values as whole runs, so a reader can start right after them.
func appendInts(dst []byte, values []int64, s sign) []byte {
	start := 0 // of the values that are in no run yet
	for i := 0; i+2 < len(values); {
		step := values[i+1] - values[i]
		if values[i+2]-values[i+1] != step {
			i++
			continue
		}
		end := i + 1
		for end < min(len(values), i+maxRun) && values[end]-values[end-1] == step && !wraps(values[end-1], values[end]) {
			end++
		}
		// A short run of narrow values costs more in headers than it saves.
		if n := end - i; n < 3 || n*max(2, bits.Len64(s.wire(values[i]))) < 64 && n < len(values)-start {
			i = max(i+1, end-1)
			continue
		}
		dst = appendLiterals(dst, values[start:i], s)
		dst = appendSteady(dst, s.wire(values[i]), step, end-i)
		start, i = end, end
	}
	return appendLiterals(dst, values[start:], s)
}

// wraps reports whether the size of the step between two values overflows.
func wraps(from, to int64) bool { return (to-from < 0) != (to < from) || to-from == -1<<63 }

// appendSteady appends n values that each differ by step from the one before.
func appendSteady(dst []byte, first uint64, step int64, n int) []byte {
	if step == 0 && n <= 10 {
		size := max(1, (bits.Len64(first)+7)/8)
		return appendPacked(append(dst, byte((size-1)<<3|(n-3))), []uint64{first}, size*8)
	}
	return binary.AppendVarint(binary.AppendUvarint(appendRunHeader(dst, deltaRun, 0, n), first), step)
}

func appendLiterals(dst []byte, values []int64, s sign) []byte {
	var scratch [maxRun]uint64
	for len(values) > 0 {
		run := values[:min(len(values), maxRun)]
		values = values[len(run):]
		if steps, all := monotonicSteps(scratch[:0], run); steps != nil {
			width, code := alignWidth(all | 2) // the code for one bit means a fixed step
			dst = appendRunHeader(dst, deltaRun, code, len(run))
			dst = binary.AppendVarint(binary.AppendUvarint(dst, s.wire(run[0])), run[1]-run[0])
			dst = appendPacked(dst, steps[1:], width)
			continue
		}
		var all uint64
		for i, n := range run {
			scratch[i] = s.wire(n)
			all |= scratch[i]
		}
		width, code := alignWidth(all)
		dst = appendPacked(appendRunHeader(dst, directRun, code, len(run)), scratch[:len(run)], width)
	}
	return dst
}

// monotonicSteps returns the sizes of the steps of a run that only rises or only
// falls, and their union. The first step gives the direction, so it cannot be zero.
func monotonicSteps(steps []uint64, run []int64) (_ []uint64, all uint64) {
	if len(run) < 4 || run[0] == run[1] {
		return nil, 0
	}
	for i := 1; i < len(run); i++ {
		step := run[i] - run[i-1]
		if run[1] < run[0] {
			step = -step
		}
		if step < 0 || wraps(run[i-1], run[i]) {
			return nil, 0
		}
		steps, all = append(steps, uint64(step)), all|uint64(step)
	}
	return steps, all
}

func appendRunHeader(dst []byte, kind, widthCode byte, n int) []byte {
	return append(dst, kind|widthCode<<1|byte((n-1)>>8), byte(n-1))
}

// alignWidth returns the narrowest width that holds n and is not deprecated.
func alignWidth(n uint64) (width int, code byte) {
	switch width = bits.Len64(n | 1); {
	case width <= 8:
		width = 1 << bits.Len(uint(width-1))
	default:
		width = (width + 7) &^ 7
	}
	if width <= 24 {
		return width, byte(width - 1)
	}
	return width, byte(23 + width/8)
}

// appendPacked appends values of an aligned width, high bits first.
func appendPacked(dst []byte, values []uint64, width int) []byte {
	if width >= 8 {
		spare := 64 - width
		for _, n := range values {
			dst = binary.BigEndian.AppendUint64(dst, n<<spare)
			dst = dst[:len(dst)-spare/8]
		}
		return dst
	}
	free := 0
	for _, n := range values {
		if free == 0 {
			dst, free = append(dst, 0), 8
		}
		free -= width
		dst[len(dst)-1] |= byte(n) << free
	}
	return dst
}

// appendBytes appends values in byte run-length encoding, as whole runs.
func appendBytes(dst, values []byte) []byte {
	repeats := func(i int) bool { return i+2 < len(values) && values[i] == values[i+1] && values[i] == values[i+2] }
	for len(values) > 0 {
		n := 1
		if repeats(0) {
			for n < min(len(values), 130) && values[n] == values[0] {
				n++
			}
			dst = append(dst, byte(n-3), values[0])
		} else {
			for n < min(len(values), 128) && !repeats(n) {
				n++
			}
			dst = append(append(dst, byte(-n)), values[:n]...)
		}
		values = values[n:]
	}
	return dst
}
