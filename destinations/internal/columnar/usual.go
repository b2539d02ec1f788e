package columnar

import (
	"slices"

	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// span is a value's slot in its vector, and its place in a batch's data.
type span struct{ slot, start, end uint32 }

// addAll appends values, and NULLs between them. If it fails, truncate must clear up.
func (v *Vector) addAll(data []byte, spans []span) error {
	for len(spans) > 0 {
		done := v.addUsual(data, spans)
		if done == 0 {
			s := spans[0]
			v.pad(int(s.slot))
			if err := v.add(data[s.start:s.end]); err != nil {
				return err
			}
			done = 1
		}
		spans = spans[done:]
	}
	return nil
}

// addUsual is a quick add for the commonest types. It stops at the first value that
// is out of the ordinary, and returns how many it took.
func (v *Vector) addUsual(data []byte, spans []span) (done int) {
	t := &v.Type
	switch {
	case t.Kind == udx.Integer:
		done = parseIntegers(room(&v.Ints, len(spans)), data, spans, t.Bits)
	case t.Kind == udx.Decimal:
		done = parseDecimals(room(&v.Ints, len(spans)), room(&v.Extra, len(spans)), data, spans, t)
		v.Extra = v.Extra[:len(v.Extra)+done]
	case t.Kind == udx.Text && t.Chars == 0, t.Kind == udx.Binary:
		v.Bytes, done = appendTexts(v.Bytes, room(&v.Ints, len(spans)), data, spans), len(spans)
	}
	if done == 0 {
		return 0
	}
	v.Ints = v.Ints[:len(v.Ints)+done]
	v.pad(int(spans[done-1].slot) + 1)
	for _, s := range spans[:done] {
		v.Present[s.slot] = true
	}
	return done
}

// room returns the space for n more entries, without adding them.
func room(entries *[]int64, n int) []int64 {
	*entries = slices.Grow(*entries, n)
	return (*entries)[len(*entries):][:n]
}

func parseIntegers(ints []int64, data []byte, spans []span, width int) (done int) {
	for i, s := range spans {
		n, ok := parseInteger(data[s.start:s.end], width)
		if !ok {
			return i
		}
		ints[i] = n
	}
	return len(spans)
}

func parseDecimals(lows, highs []int64, data []byte, spans []span, t *udx.Type) (done int) {
	for i, s := range spans {
		n, ok := parseShortDecimal(data[s.start:s.end], t.Precision, t.Scale)
		if !ok {
			return i
		}
		lows[i], highs[i] = int64(n.Low), n.High
	}
	return len(spans)
}

func appendTexts(dst []byte, lengths []int64, data []byte, spans []span) []byte {
	for i, s := range spans {
		dst, lengths[i] = AppendText(dst, data[s.start:s.end]), int64(s.end-s.start)
	}
	return dst
}

// AppendText is append for texts that are mostly short.
func AppendText(dst, text []byte) []byte {
	end := len(dst)
	if len(text) > block.Size || cap(text) < block.Size || cap(dst)-end < block.Size {
		return append(dst, text...)
	}
	block.Move((*block.Block)(dst[end:end+block.Size]), (*block.Block)(text[:block.Size]))
	return dst[:end+len(text)]
}
