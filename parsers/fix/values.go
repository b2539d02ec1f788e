package fix

import (
	"bytes"
	"encoding/hex"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/parsers/fix/internal/dictionary"
	"github.com/rowchute/rowchute/udx"
)

// masked replaces a secret, whatever its length.
const masked = "***"

// secrets are the tags whose values are masked.
type secrets []int

// escapedSOH ends in digits, which are no part of the tag after it.
var escapedSOH = regexp.MustCompile(`^(\\u0001|\\x01|.?\\001|.?%01)`)

// mask appends b with the values of any secret fields in it masked. b may be
// garbled, so a secret runs on until something that surely is another field.
func (tags secrets) mask(dst, b []byte) []byte {
	sep := separator(0) // any
	if bytes.IndexByte(b, soh) >= 0 {
		sep = soh
	}
	done := 0
	var before struct{ tag, value int }
	for i := 0; i < len(b); i++ {
		if !isDigit(b[i]) || i > 0 && isDigit(b[i-1]) {
			continue
		}
		if b[i] == '0' {
			from := max(i-2, 0)
			i = max(i, from+len(escapedSOH.Find(b[from:])))
		}
		tag, value := tagAt(b, i)
		if tag == 0 {
			continue
		}
		i = value - 1
		if slices.Contains(tags, tag) {
			end := value
			if length := b[before.value:]; before.tag == tag-1 && tag != 554 && tag != 925 {
				// It may be a data field, whose length is the surer guide.
				end += min(len(b)-end, max(0, count(length[:digits(length)])))
			}
			end = secretEnd(b, end, sep)
			dst, done, i = append(append(dst, b[done:value]...), masked...), end, end
		}
		before.tag, before.value = tag, value
	}
	return append(dst, b[done:]...)
}

func secretEnd(b []byte, i int, want separator) int {
	for ; i < len(b); i++ {
		if sep := separatorAt(b, i); sep != 0 && (want == 0 || sep == want) {
			if tag, _ := tagAt(b, i+sep.width()); tag != 0 || i+sep.width() == len(b) {
				break
			}
		}
	}
	return i
}

// rewrite makes a value fit to keep: UTF-8, and with no secret in it.
func (s *scanner) rewrite(l *lexer, t *token) {
	b, info := s.batch, &s.tags.list[t.tag]
	value := b.Data[t.start:t.end]
	switch {
	case info.secret && len(value) > 0:
		s.scratch = append(s.scratch[:0], masked...)
		value = s.scratch
	case info.Length != 0:
		if l.sep == '^' && bytes.Contains(value, caretA) {
			value = bytes.ReplaceAll(value, caretA, controlA)
		}
		value = s.dataText(l, info, s.withoutSecrets(value))
	default:
		value = s.latin1(s.withoutSecrets(value))
	}
	t.start, t.end = s.keep(value, t.start, t.end)
}

// keep returns the range of the batch that holds value, which it adds there
// unless the given range does.
func (s *scanner) keep(value []byte, start, end uint32) (uint32, uint32) {
	b := s.batch
	if !bytes.Equal(value, b.Data[start:end]) {
		start = uint32(len(b.Data))
		b.Data = append(b.Data, value...)
		end = uint32(len(b.Data))
	}
	return start, end
}

// withoutSecrets masks a value that quotes a message, as a reject's text may.
func (s *scanner) withoutSecrets(value []byte) []byte {
	if bytes.IndexByte(value, '=') < 0 {
		return value
	}
	s.scratch = s.job.secrets.mask(s.scratch[:0], value)
	return s.scratch
}

// latin1 reads text that is not UTF-8 in the charset that FIX prescribes, in
// which each byte has a character of its own.
func (s *scanner) latin1(value []byte) []byte {
	if utf8.Valid(value) {
		return value
	}
	s.tally[latin1Values]++
	s.decoded = s.decoded[:0]
	for _, c := range value {
		s.decoded = utf8.AppendRune(s.decoded, rune(c))
	}
	return s.decoded
}

// dataText returns a data field as text, or else in hex.
func (s *scanner) dataText(l *lexer, info *tagInfo, value []byte) []byte {
	if isText(value) {
		return value
	}
	if strings.HasPrefix(info.Name, "Encoded") {
		if text, ok := s.decode(l, value); ok {
			return text
		}
	}
	s.tally[binaryValues]++
	s.decoded = hex.AppendEncode(append(s.decoded[:0], `\x`...), value)
	return s.decoded
}

func isText(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }

// decode reads a value in the charset that the message's MessageEncoding names.
func (s *scanner) decode(l *lexer, value []byte) ([]byte, bool) {
	if l.encoding < 0 {
		return nil, false
	}
	t := l.tokens[l.encoding]
	decoder, err := charset.Lookup(string(s.batch.Data[t.start:t.end]))
	if err != nil {
		return nil, false
	}
	text, err := io.ReadAll(decoder(bytes.NewReader(value)))
	return text, err == nil && isText(text)
}

// addPrefix adds the text between from and the message at to, unless it is blank.
func (s *scanner) addPrefix(pl *plan, from, to int) {
	written := s.batch.Data[from:to:to]
	if from < s.lineStart {
		written = written[:s.lineStart-from] // the line above, without the bracket below it
	}
	prefix := trim(written)
	if len(prefix) == 0 {
		return
	}
	if pl.prefix == 0 {
		pl.prefix = s.plans.field(udx.Field{Part: pl.root.part, Path: "log prefix", Name: "log_prefix", Type: udx.Type{Kind: udx.Text}}, noTag)
	}
	at := uint32(to - cap(prefix))
	start, end := s.keep(s.latin1(s.withoutSecrets(prefix)), at, at+uint32(len(prefix)))
	s.batch.Mark(pl.prefix, int(start), int(end))
}

// codes are the values that a tag has in a version.
type codes struct {
	// allowed is nil if any value is. names has those of other versions too.
	allowed, names map[string]string
}

type codesKey struct {
	version dictionary.Version
	tag     tagIndex
}

func (p *planner) codesOf(pl *plan, tag tagIndex) *codes {
	if int(tag) >= len(pl.codes) {
		pl.codes = append(pl.codes, make([]*codes, len(p.tags.list)-len(pl.codes))...)
	}
	if pl.codes[tag] == nil {
		key, d, number := codesKey{pl.version, tag}, p.job.dictionary, p.tags.list[tag].number
		if p.codes[key] == nil {
			c := &codes{allowed: d.Values(pl.version, number), names: d.AllValues(number)}
			maps.Copy(c.names, c.allowed)
			if number == tagMsgType {
				c.names = d.MessageNames()
			}
			p.codes[key] = c
		}
		pl.codes[tag] = p.codes[key]
	}
	return pl.codes[tag]
}

// nameValues replaces codes by their names. A code that has none stays.
func (s *scanner) nameValues(pl *plan, cells []udx.Cell) {
	b := s.batch
	for i := range cells {
		c := &cells[i]
		tag := s.plans.tagOf[c.Field]
		if tag == noTag || !s.tags.list[tag].named {
			continue
		}
		names, start := s.plans.codesOf(pl, tag).names, len(b.Data)
		for rest, more := b.Value(*c), true; more; {
			code := rest
			more = s.tags.list[tag].Type.IsList()
			if more {
				code, rest, more = bytes.Cut(rest, space)
			}
			if name, ok := names[string(code)]; ok {
				b.Data = append(b.Data, name...)
			} else {
				b.Data = append(b.Data, code...)
			}
			if more {
				b.Data = append(b.Data, ' ')
			}
		}
		c.Start, c.End = uint32(start), uint32(len(b.Data))
	}
}

var space = []byte{' '}
