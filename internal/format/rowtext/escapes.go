package rowtext

import "github.com/rowchute/rowchute/internal/simd/bytescan"

// escapes are the bytes that a format spells differently inside a value.
type escapes struct {
	set      *bytescan.Set
	spelling [256]string
}

func newEscapes(spellings map[byte]string) *escapes {
	e := new(escapes)
	for c, s := range spellings {
		e.spelling[c] = s
	}
	e.set = bytescan.NewSet(func(c byte) bool { return e.spelling[c] != "" })
	return e
}

// append escapes data[start:end], given the marks of e.set on data.
func (e *escapes) append(dst, data []byte, marks bytescan.Marks, start, end int) []byte {
	for {
		at := marks.Within(start, end)
		if at >= end {
			return append(dst, data[start:end]...)
		}
		dst = append(dst, data[start:at]...)
		if s := e.spelling[data[at]]; len(s) == 2 {
			dst = append(dst, s[0], s[1])
		} else {
			dst = append(dst, s...)
		}
		start = at + 1
	}
}
