// Package infer finds the narrowest type that every value of a column survives.
package infer

import (
	"bytes"
	"slices"
	"sort"
	"strconv"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/internal/simd/block"
	"github.com/rowchute/rowchute/udx"
)

// Rule is what is known of a column before its values are seen.
type Rule struct {
	// Type and Read are as in udx.Field.
	Type udx.Type
	Read udx.Reader
	// Declared means that the user chose Type: a value that it cannot hold is a
	// reject, and does not make the column text.
	Declared bool
	// Literal means that the input itself tells numbers from text, so "1E5" is one.
	Literal bool
	// Format is how the user declared the values to be spelled, as in date:dmy.
	// Unformatted means that they declared a type alone, for values as they are written.
	Format      string
	Unformatted bool
	// Locale is as in udx.Field.
	Locale udx.Locale
	// Nulls are the words that are NULL if the column is not text.
	Nulls value.NullWords
}

// Promised reports whether every value is known to be of the rule's type.
func (r Rule) Promised() bool { return r.Type.Kind != udx.Unknown && r.Read == nil && !r.Declared }

// class is a set of shapes that values have had.
type class uint32

const (
	integer  class = 1 << iota
	decimal        // with a point, or past 64 bits
	exponent       // 1.5e3
	odd            // NaN, the infinities, and years outside 1 to 9999
	boolean
	asRead // of a kind that only the field's reader can tell
	text
	nullWord    // text, unless Settle finds the column to be of another kind
	firstMoment // and one more bit for each kind after udx.Date
)

// Stats sum up a column's values.
type Stats struct {
	Rule
	// Values counts all but NULLs, and Empty those that are "".
	Values, Empty int64
	// Bytes and Chars are the greatest lengths.
	Bytes, Chars int
	// Whole and Scale are the most digits before and after a number's point or a
	// time's seconds, and Digits the most in one number.
	Whole, Scale, Digits int
	// Respell is set if any value is not in its kind's own spelling.
	Respell bool
	// Changed is set if the rule's reader changes any value.
	Changed        bool
	Joined, HasNUL bool
	// HasCurrency is set if a declared number has a currency sign.
	HasCurrency bool
	// Sample is the start of the first value that is not empty.
	Sample       []byte
	sampleRecord int64
	// LongNumber is the number with the most digits, if a float would not keep them all.
	LongNumber Example
	// Settle sets these. Reading is the name of the decimal mark or of the order of the
	// dates, if the values showed it. Nulled counts the words that Empty now includes.
	Reading string
	Nulled  int64

	local   local
	classes class
	sketch  *sketch
	// measured is set once nothing but a value's length can matter.
	measured bool
}

// Observer is one goroutine's share of the statistics.
type Observer struct {
	// Rule is called once for each column.
	Rule func(udx.FieldID) Rule
	// CountChars has characters counted. Without it, Chars is Bytes.
	CountChars bool
	// FindNUL has HasNUL set.
	FindNUL bool
	// CountDistinct has the first rows' values told apart, for Stats.Profile.
	CountDistinct bool

	sketched       int // rows
	stats          []Stats
	tallies        []tally
	known          *patterns
	moment         value.Moment // the last that was parsed
	scratch, spare []byte
	numbers        [len(value.Marks)][]byte
	// The value that is being classified is that of this cell, and its column's seen-th.
	batch *udx.Batch
	cell  int
	seen  int64
}

// Observe takes in rows or records whose fields are all below the given ID.
func (o *Observer) Observe(b *udx.Batch, fields int) {
	for id := len(o.stats); id < fields; id++ {
		s := Stats{Rule: o.Rule(udx.FieldID(id))}
		kind := s.Type.Kind
		s.measured = kind == udx.Text || kind == udx.Binary || s.Promised() && kind != udx.Decimal
		o.stats, o.tallies = append(o.stats, s), append(o.tallies, tally{})
	}
	if o.known == nil {
		o.known = new(patterns)
	}
	b.Data = slices.Grow(b.Data, block.Size)
	for i := 0; i < len(b.Cells); i++ {
		i += skipUsual(b.Cells[i:], b.Data, o.tallies, o.known)
		if i < len(b.Cells) {
			o.learn(b, i)
		}
	}
	if o.CountDistinct {
		o.noteDistinct(b)
	}
	if o.CountChars || o.FindNUL && bytes.IndexByte(b.Data, 0) >= 0 {
		for _, c := range b.Cells {
			s := &o.stats[c.Field]
			s.Bytes = max(s.Bytes, int(c.End-c.Start))
			s.HasNUL = s.HasNUL || o.FindNUL && bytes.IndexByte(b.Value(c), 0) >= 0
		}
	}
}

// learn takes in a cell that is unlike those before it.
func (o *Observer) learn(b *udx.Batch, cell int) {
	c := b.Cells[cell]
	s, v := &o.stats[c.Field], b.Value(c)
	if len(v) > s.Chars {
		o.measure(s, b, cell)
	}
	switch {
	case c.Flags&udx.Joined != 0:
		s.Joined, s.measured = true, true
		s.classes |= text
	case len(v) == 0:
		s.Empty++
	case !s.measured:
		o.batch, o.cell, o.seen = b, cell, o.tallies[c.Field].values-s.Empty
		o.classify(s, v, c)
	}
	if t := &o.tallies[c.Field]; s.measured {
		t.longest, t.flags = uint32(s.Chars), udx.Joined
		if s.Joined {
			t.flags = 0
		}
	}
}

const (
	sampleBytes = 160
	floatDigits = 15
)

func (o *Observer) measure(s *Stats, b *udx.Batch, cell int) {
	v := b.Value(b.Cells[cell])
	if s.Sample == nil {
		s.Sample, s.sampleRecord = bytes.Clone(v[:min(len(v), sampleBytes)]), rowOf(b, cell).Record
	}
	if o.CountChars {
		s.Chars = max(s.Chars, utf8.RuneCount(v))
	} else {
		s.Bytes, s.Chars = max(s.Bytes, len(v)), len(v)
	}
}

func rowOf(b *udx.Batch, cell int) udx.Row {
	return b.Rows[sort.Search(len(b.Rows), func(i int) bool { return b.Rows[i].End > cell })]
}

func (o *Observer) classify(s *Stats, written []byte, c udx.Cell) {
	tries, digits := s.triesReadings(), s.Digits
	if s.Nulls.Has(written) {
		s.classes |= nullWord
		s.local.nulls++
		return
	}
	if s.Declared && isNumber(s.Type.Kind) && !s.HasCurrency {
		s.HasCurrency = len(value.Currency(written)) > 0
	}
	v, found, ok := written, text, true
	o.moment.Kind = udx.Unknown
	if s.Read != nil {
		o.scratch, ok = s.Read(o.scratch[:0], v)
		s.Changed = s.Changed || !bytes.Equal(v, o.scratch)
		v = o.scratch
	}
	switch kind := s.Type.Kind; {
	case !ok || len(v) == 0:
	case s.Read != nil && !s.Declared && (kind == udx.Float || kind >= udx.Interval):
		found, s.Bytes = asRead, max(s.Bytes, len(v))
		if kind == udx.Float && value.IsOddNumber(v) {
			found |= odd
		}
	default:
		found = o.shape(s, v)
	}
	if c.Flags&udx.Quoted != 0 && found < firstMoment && s.Read == nil {
		found = text
	}
	s.classes |= found
	if s.Digits > max(digits, floatDigits) {
		s.LongNumber = o.example(written)
	}
	isLocalNumber := tries && o.readLocally(s, written, found, c.Flags)
	s.measured = found == text && !s.Declared && (!tries || s.local.many)
	if len(written) > block.Size || s.Declared || s.Nulls.HasDigits() {
		return
	}
	number := found&(integer|decimal) != 0 && (len(v) <= 18 || bytes.IndexByte(v, '.') >= 0) && bytes.Equal(v, written)
	number = number || isLocalNumber && goesByShape(written)
	moment := found >= firstMoment && o.moment.Kind != udx.Unknown
	if number || moment || found == boolean {
		p := o.known.place(patternKey(c), written)
		p.exactly(patternKey(c), written)
		if number {
			p.widenNumber(v)
		} else if moment {
			p.widenMoment(written, v, &o.moment, s.Scale)
		}
	}
}

func (o *Observer) shape(s *Stats, v []byte) class {
	// A column that holds times most likely holds another.
	if s.classes < firstMoment {
		if found := s.number(v); found != 0 {
			return found
		}
	}
	if found := s.moment(v, &o.moment); found != 0 {
		return found
	}
	var ok bool
	if o.spare, ok = value.ReadBoolean(o.spare[:0], v); ok {
		s.Respell = s.Respell || !bytes.Equal(v, o.spare)
		return boolean
	}
	s.Respell = true
	if o.spare, ok = value.ReadOtherTime(o.spare[:0], v); ok {
		if found := s.moment(o.spare, new(value.Moment)); found != 0 {
			return found
		}
	}
	if value.IsExponentForm(v) {
		if o.spare, ok = value.ReadNumber(o.spare[:0], v); ok {
			s.number(o.spare)
			return exponent
		}
	}
	if s.Type.Kind != udx.Unknown && value.IsOddNumber(v) {
		return odd
	}
	return text
}

func (s *Stats) number(v []byte) class {
	whole, scale, ok := value.Plain(v)
	if !ok {
		return 0
	}
	s.Whole, s.Scale, s.Digits = max(s.Whole, whole), max(s.Scale, scale), max(s.Digits, whole+scale)
	if scale > 0 {
		return decimal
	}
	if whole > 18 {
		// -2^63 is Vertica's NULL.
		if n, err := strconv.ParseInt(string(v), 10, 64); err != nil || n == -1<<63 {
			return decimal
		}
	}
	return integer
}

func (s *Stats) moment(v []byte, m *value.Moment) class {
	if !m.Parse(v) {
		m.Kind = udx.Unknown
		return 0
	}
	finest := 9
	if s.Type.Kind.HasFraction() && !s.Declared {
		finest = 12 // FIX has picoseconds, which get a column of their own
	}
	if m.Digits > finest || !m.Ordinary() {
		return text
	}
	s.Scale = max(s.Scale, m.Digits)
	return momentClass(m.Kind)
}

// Merge sums up what the observers saw of a column.
func Merge(observers []*Observer, id udx.FieldID) Stats {
	var sum Stats
	for _, o := range observers {
		if int(id) >= len(o.stats) {
			continue
		}
		s := o.stats[id]
		if s.Sample != nil && (sum.Sample == nil || s.sampleRecord < sum.sampleRecord) {
			sum.Sample, sum.sampleRecord = s.Sample, s.sampleRecord
		}
		if s.Digits > sum.Digits {
			sum.LongNumber = s.LongNumber
		} else if s.Digits == sum.Digits {
			sum.LongNumber = earliest(sum.LongNumber, s.LongNumber)
		}
		sum.local.merge(&s.local)
		sum.Values += o.tallies[id].values
		sum.Empty += s.Empty
		sum.Bytes, sum.Chars = max(sum.Bytes, s.Bytes), max(sum.Chars, s.Chars)
		sum.Whole, sum.Scale, sum.Digits = max(sum.Whole, s.Whole), max(sum.Scale, s.Scale), max(sum.Digits, s.Digits)
		sum.Respell, sum.Joined, sum.HasNUL = sum.Respell || s.Respell, sum.Joined || s.Joined, sum.HasNUL || s.HasNUL
		sum.Changed, sum.HasCurrency = sum.Changed || s.Changed, sum.HasCurrency || s.HasCurrency
		sum.classes |= s.classes
		sum.sketch = sum.sketch.with(s.sketch)
	}
	return sum
}
