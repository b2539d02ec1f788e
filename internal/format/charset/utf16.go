package charset

import (
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// fromUTF16 gives what the decoder of x/text does, several times as fast. It
// matters because a stream is decoded on one core, and Windows exports are large.
type fromUTF16 struct {
	transform.NopResetter
	bigEndian bool
}

func (t fromUTF16) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	for {
		wrote, read := t.fours(dst[nDst:], src[nSrc:])
		nDst, nSrc = nDst+wrote, nSrc+read
		rest := src[nSrc:]
		switch {
		case len(rest) == 0:
			return nDst, nSrc, nil
		case len(dst)-nDst < utf8.UTFMax:
			return nDst, nSrc, transform.ErrShortDst
		case len(rest) < 4 && !atEOF:
			return nDst, nSrc, transform.ErrShortSrc
		}
		r, size := t.unit(rest), min(2, len(rest))
		if utf16.IsSurrogate(r) {
			r = utf16.DecodeRune(r, t.unit(rest[size:]))
			if r == utf8.RuneError {
				nDst, nSrc = nDst+copy(dst[nDst:], spoiled), nSrc+size
				continue
			}
			size = 4
		}
		nDst, nSrc = nDst+utf8.EncodeRune(dst[nDst:], r), nSrc+size
	}
}

// fours decodes four units at a time, up to a surrogate or nearly to the end.
func (t fromUTF16) fours(dst, src []byte) (nDst, nSrc int) {
	for len(src)-nSrc >= 8 && len(dst)-nDst >= 16 {
		units := binary.LittleEndian.Uint64(src[nSrc:])
		if t.bigEndian {
			units = units>>8&0x00FF00FF00FF00FF | units<<8&0xFF00FF00FF00FF00
		}
		if units&0xFF80FF80FF80FF80 == 0 {
			units |= units >> 8
			binary.LittleEndian.PutUint32(dst[nDst:], uint32(units&0xFFFF|units>>16&0xFFFF0000))
			nDst, nSrc = nDst+4, nSrc+8
			continue
		}
		for range 4 {
			u := uint32(uint16(units))
			if u>>11 == 0xD800>>11 {
				return nDst, nSrc
			}
			// Lengths vary at random in most scripts, so the form is picked with no branch.
			extra := (0x7F-u)>>31 + (0x7FF-u)>>31
			forms := [4]uint32{u, 0x80C0 | u>>6 | u&63<<8, 0x8080E0 | u>>12 | u>>6&63<<8 | u&63<<16}
			binary.LittleEndian.PutUint32(dst[nDst:], forms[extra])
			nDst, nSrc, units = nDst+1+int(extra), nSrc+2, units>>16
		}
	}
	return nDst, nSrc
}

// unit returns a lone surrogate if there is no whole unit.
func (t fromUTF16) unit(src []byte) rune {
	switch {
	case len(src) < 2:
		return 0xD800
	case t.bigEndian:
		return rune(binary.BigEndian.Uint16(src))
	}
	return rune(binary.LittleEndian.Uint16(src))
}
