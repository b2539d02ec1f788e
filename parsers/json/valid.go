package json

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// Each function here takes an offset and returns the end of what it passes over, or
// zero if that is not plainly valid. None gets to the last few bytes of the data,
// which lets it read a word at a time. Bytes that are not UTF-8 are the record's concern.

const (
	wordBytes = 8
	eachByte  = 0x0101010101010101
	highBits  = 0x80 * eachByte
)

// skipValid passes over a value that is nested less than 64 deep.
func skipValid(data []byte, p int) int {
	// open has a bit for each open container, set for an object, below a leading one.
	open, limit := uint64(1), len(data)-wordBytes
	for p < limit {
		switch c := data[p]; {
		case c == '"':
			p = skipString(data, p+1)
		case c == '{' || c == '[':
			p = skipSpace(data, p+1)
			if p >= limit || open>>63 == 1 {
				return 0
			}
			if data[p] == c+2 { // the closing bracket
				p++
				break
			}
			open <<= 1
			if c == '{' {
				open, p = open|1, skipName(data, p)
			}
			if p == 0 {
				return 0
			}
			continue
		case c <= '9':
			p = skipNumber(data, p)
		default:
			p = skipWord(data, p)
		}
		if p == 0 || open == 1 {
			return p
		}
		p, open = skipToValue(data, p, open)
		if p == 0 || open == 1 {
			return p
		}
	}
	return 0
}

// skipToValue goes from the end of a value in a container to the next value, or to
// the end of the outermost container.
func skipToValue(data []byte, p int, open uint64) (end int, stillOpen uint64) {
	for open > 1 {
		p = skipSpace(data, p)
		inObject := open&1 == 1
		switch {
		case p == len(data):
			return 0, open
		case data[p] == ',' && inObject:
			return skipName(data, skipSpace(data, p+1)), open
		case data[p] == ',':
			return skipSpace(data, p+1), open
		case data[p] == '}' && inObject, data[p] == ']' && !inObject:
			p, open = p+1, open>>1
		default:
			return 0, open
		}
	}
	return p, open
}

// skipName passes over a member's name and colon, up to its value.
func skipName(data []byte, p int) int {
	if p == len(data) || data[p] != '"' {
		return 0
	}
	p = skipString(data, p+1)
	if p == 0 {
		return 0
	}
	p = skipSpace(data, p)
	if p == len(data) || data[p] != ':' {
		return 0
	}
	return skipSpace(data, p+1)
}

// skipString starts after the opening quote.
func skipString(data []byte, p int) int {
	for p+2*wordBytes <= len(data) {
		word := binary.LittleEndian.Uint64(data[p:])
		// A subtraction borrows at a quote, a backslash or a control character. The first is found exactly.
		quotes, backslashes := word^'"'*eachByte, word^'\\'*eachByte
		stops := ((quotes - eachByte) | (backslashes - eachByte) | (word - ' '*eachByte)) &^ word & highBits
		if stops == 0 {
			p += wordBytes
			continue
		}
		p += bits.TrailingZeros64(stops) / 8
		switch {
		case data[p] == '"':
			return p + 1
		case data[p] != '\\':
			return 0
		case escapes[data[p+1]] != 0:
			p += len(`\n`)
		case data[p+1] == 'u' && isHex[data[p+2]] && isHex[data[p+3]] && isHex[data[p+4]] && isHex[data[p+5]]:
			p += len(`\u00e9`)
		default:
			return 0
		}
	}
	return 0
}

var isHex = func() (is [256]bool) {
	for c := range is {
		is[c] = strings.ContainsRune("0123456789abcdefABCDEF", rune(c))
	}
	return is
}()

func skipNumber(data []byte, p int) int {
	if data[p] == '-' {
		p++
	}
	end := skipDigits(data, p)
	if end == 0 || data[p] == '0' && end > p+1 {
		return 0
	}
	if data[end] == '.' {
		end = skipDigits(data, end+1)
	}
	if end == 0 || data[end] != 'e' && data[end] != 'E' {
		return end
	}
	if end+1 < len(data) && (data[end+1] == '+' || data[end+1] == '-') {
		end++
	}
	return skipDigits(data, end+1)
}

// skipDigits passes over one or more, and sees that a byte follows them.
func skipDigits(data []byte, start int) int {
	for p := start; p+wordBytes <= len(data); p += wordBytes {
		digits := binary.LittleEndian.Uint64(data[p:]) ^ '0'*eachByte
		others := (digits | (digits + (0x80-10)*eachByte)) & highBits
		if others == 0 {
			continue
		}
		if end := p + bits.TrailingZeros64(others)/8; end > start {
			return end
		}
		break
	}
	return 0
}

func skipWord(data []byte, p int) int {
	switch {
	case string(data[p:p+4]) == "true", string(data[p:p+4]) == "null":
		return p + 4
	case string(data[p:p+5]) == "false":
		return p + 5
	}
	return 0
}
