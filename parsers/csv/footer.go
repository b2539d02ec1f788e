package csv

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/internal/format/value"
)

// endingBytes is how much of a stream is searched for its footer.
const endingBytes = 16 << 10

// holdBack reads a stream but for its last bytes, which are left in held.
type holdBack struct {
	in   io.Reader
	size int
	held []byte
	err  error
}

func (h *holdBack) Read(p []byte) (int, error) {
	// Large reads go straight to p, and only the held bytes are copied.
	n := copy(p, h.held)
	h.held = h.held[:copy(h.held, h.held[n:])]
	for n < len(p) && h.err == nil {
		var more int
		more, h.err = h.in.Read(p[n:])
		n += more
	}
	for len(h.held) < h.size && h.err == nil {
		var more int
		h.held = slices.Grow(h.held, h.size-len(h.held))
		more, h.err = h.in.Read(h.held[len(h.held):h.size])
		h.held = h.held[:len(h.held)+more]
	}
	if h.err == nil {
		return n, nil
	}
	back := min(n, h.size-len(h.held))
	h.held = slices.Insert(h.held, 0, p[n-back:n]...)
	return n - back, h.err
}

// footer is the end of a stream that is not data. Its places are offsets in the ending.
type footer struct {
	// The rows from start on may be a footer, and those from certain on surely are.
	start, certain int
	// rows counts them all.
	rows int
}

var noFooter = footer{start: math.MaxInt, certain: math.MaxInt}

// endsInData is a short cut for a stream that is all in the head, and whose last line is
// an ordinary row. Most are like that.
func (j *job) endsInData(head []byte) bool {
	if j.footerRows >= 0 {
		return j.footerRows == 0
	}
	start := bytes.LastIndexByte(bytes.TrimRight(head, "\r\n"), '\n') + 1
	if start <= j.layout.start {
		return false
	}
	before := bytes.LastIndexByte(head[:start-1], '\n') + 1
	r := &j.finder.reader
	r.reset(j.layout.dialect, slices.Clip(head[before:]), true)
	if end, err := r.read(0); err != nil || end != start-before || r.isEmpty() {
		return false
	}
	last := row{start: start - before, end: len(head) - before}
	return !j.mayBeFooter(&last, len(head)-before) && last.filled > 0 && !j.layout.repeatsHeader(head[start:])
}

// findFooter looks at the records of a stream's ending, which begin at start.
func (j *job) findFooter(ending []byte, start int) footer {
	r, l := &j.finder.reader, &j.layout
	found := footer{start: len(ending), certain: len(ending)}
	if j.footerRows == 0 {
		return noFooter
	}
	r.reset(l.dialect, slices.Clip(ending), true)
	rows := j.lastRows[:0]
	for p, afterBlank := start, false; p < len(ending); {
		end, err := r.read(p)
		blank := err == nil && r.isEmpty()
		if !blank && !errors.Is(err, errComment) {
			rows = append(rows, row{start: p, end: end, afterBlank: afterBlank && !l.body.hasGaps})
		}
		p, afterBlank = end, blank
	}
	j.lastRows = rows
	if j.footerRows > 0 {
		found.rows = min(j.footerRows, len(rows))
		if found.rows > 0 {
			found.start = rows[len(rows)-found.rows].start
		}
		found.certain = found.start
		return found
	}

	// The footer begins after the last row that is like the others.
	first := len(rows)
	for first > 0 && j.mayBeFooter(&rows[first-1], len(ending)) {
		first--
	}
	if first == len(rows) || first == 0 || l.body.rows == 0 { // a footer has rows above it
		return found
	}
	rows = rows[first:]
	found.start, found.rows = rows[0].start, len(rows)
	for i := len(rows) - 1; i >= 0; i-- {
		apart := slices.ContainsFunc(rows[:i+1], func(r row) bool { return r.afterBlank })
		if !l.isNote(&rows[i], ending[rows[i].start:rows[i].end], apart) {
			break
		}
		found.certain = rows[i].start
	}
	return found
}

// mayBeFooter describes a row of the ending, and reports whether it is unlike data.
// One odd value is never enough.
func (j *job) mayBeFooter(w *row, endingSize int) bool {
	r, l := &j.finder.reader, &j.layout
	if _, err := r.read(w.start); err != nil {
		return true
	}
	*w = describe(r, *w)
	labels, gaps := l.body.labels(w), l.body.gaps(w)
	// Among few rows, a column may have been filled by chance.
	const manyRows = 10
	switch {
	case l.repeatsHeader(r.text[w.start:w.end]):
		return false
	case !j.allows(w.width), l.body.isLabelled(w), l.body.isHeading(r, w):
		return true
	case w.afterBlank && labels+gaps > 0:
		return true
	case gaps >= 2 && w.filled == 1 && bytes.Count(r.first(), []byte{' '}) >= 2:
		return true
	case gaps >= 2 && 2*gaps >= l.body.filled.count() && l.body.rows >= manyRows && w.figures&firstColumn == 0:
		return true
	case w.figures == 0:
		return false
	case saysTotal(r.first()):
		return true
	case !j.finder.whole || w.words == 0 && gaps == 0 || w.figures&firstColumn != 0:
		return false
	}
	return j.addsUp(w, len(j.finder.head)-endingSize+w.start, labels+gaps > 0)
}

// isNote reports whether a row of a footer is surely no data: it is words alone, where
// no row could start so. apart means that an empty line lies between it and the data.
func (l *layout) isNote(w *row, raw []byte, apart bool) bool {
	gaps := l.body.gaps(w)
	if w.filled != 1 || w.words != firstColumn || gaps == 0 {
		return false
	}
	phrase := bytes.IndexByte(bytes.TrimSpace(raw), ' ') >= 0 && raw[0]-'0' > 9 // not a date that was cut short
	if l.body.figures&firstColumn == 0 {
		return apart && phrase && w.width == 1
	}
	return apart || phrase && (w.width == 1 || gaps >= 2)
}

// saysTotal is the last resort, for a total that has the very shape of the rows above
// and cannot be checked by adding them up.
func saysTotal(first []byte) bool {
	return isOneOf(bytes.TrimRight(first, ": "), "total", "totals", "subtotal", "grand total", "sum")
}

// addsUp reports whether the row that the reader has just read, which lies at end in
// the head, has the sums of the rows above. If it is odd in no other way, half of its
// figures must be sums that are unlikely to be so by chance.
func (j *job) addsUp(w *row, end int, odd bool) bool {
	r, sums := &j.finder.reader, 0
	figures := w.figures & j.layout.body.figures
	head := j.finder.head
	hasCommas := j.layout.delimiter != ',' || bytes.IndexByte(head, '"') >= 0
	j.adder.reset(j.layout.dialect, head[:end:end], true)
	for _, field := range r.spans {
		if figures&(firstColumn<<field.column) == 0 {
			continue
		}
		claim := r.value(field)
		if j.isSum(claim, field.column, end, value.Point, odd) ||
			hasCommas && j.isSum(claim, field.column, end, value.Comma, odd) {
			sums++
		}
	}
	return sums > 0 && (odd || 2*sums >= figures.count())
}

func (j *job) isSum(claim []byte, column uint16, end int, mark value.Mark, odd bool) bool {
	var space [64]byte
	number := func(v []byte) float64 {
		plain, _ := mark.ReadAmount(space[:0], v)
		n, _ := strconv.ParseFloat(string(plain), 64) // zero if it is no number
		return n
	}
	plain, _ := mark.ReadAmount(space[:0], claim)
	digits, total := value.Significant(plain), number(claim)
	if total == 0 {
		return false
	}
	r := &j.adder
	var sum, size, last float64
	terms := 0
	for p := j.layout.start; p < end; {
		var err error
		p, err = r.read(p)
		i := slices.IndexFunc(r.spans, func(s span) bool { return s.column == column })
		if err != nil || i < 0 {
			continue
		}
		if n := number(r.value(r.spans[i])); n != 0 {
			sum, size, last, terms = sum+n, size+math.Abs(n), n, terms+1
		}
		// An ordinary value is soon outgrown, which spares most files the full sum.
		if outgrown := size / math.Abs(total); outgrown > 100 || outgrown > 5 && size == sum && terms > 10 {
			return false
		}
	}
	// Small numbers add up by chance, and so does any series such as 125, 250, 375.
	isSeries := math.Abs(last*1.5-sum) <= 1e-9*size
	unlikely := terms > 2 && (digits >= 2 || math.Abs(total) >= 100) || digits >= 3 && !isSeries
	return terms >= 2 && math.Abs(sum-total) <= 1e-9*size && (odd || unlikely)
}
