package rowtext

import (
	"bytes"
	"encoding/hex"

	"github.com/rowchute/rowchute/internal/simd/bytescan"
	"github.com/rowchute/rowchute/udx"
)

var csvSpecials = bytescan.Of(',', '"', '\n', '\r')

// CSV encodes rows as RFC 4180 does, with "" for an empty string and nothing for
// NULL. If defused is set, text that a spreadsheet would run as a formula gets an
// apostrophe before it, and defused is called.
func CSV(columns []udx.Column, defused func()) udx.Encoder {
	commas := bytes.Repeat([]byte{','}, len(columns))
	var marks bytescan.Marks
	var order sorter
	return func(dst []byte, b *udx.Batch) []byte {
		marks = csvSpecials.Mark(marks, b.Data)
		for i := range b.Rows {
			row, at := b.Row(i), 1
			order.sort(row)
			for _, c := range row {
				if gap := int(c.Field) - at; gap == 1 {
					dst = append(dst, ',')
				} else {
					dst = append(dst, commas[:gap]...)
				}
				at = int(c.Field)
				switch v, kind := b.Value(c), columns[at-1].Type.Kind; {
				case kind == udx.Binary:
					dst = hex.AppendEncode(append(dst, `\x`...), v)
				case defused != nil && kind == udx.Text && len(v) > 1 && v[0] <= '@' && isFormula(v):
					defused()
					dst = appendQuoted(append(dst, `"'`...), v)
				case len(v) == 0 || marks.Within(int(c.Start), int(c.End)) < int(c.End):
					dst = appendQuoted(append(dst, '"'), v)
				default:
					dst = append(dst, v...)
				}
			}
			dst = append(append(dst, commas[at:]...), '\n')
		}
		return dst
	}
}

func appendQuoted(dst, v []byte) []byte {
	for at := bytes.IndexByte(v, '"'); at >= 0; at = bytes.IndexByte(v, '"') {
		dst, v = append(append(dst, v[:at+1]...), '"'), v[at+1:]
	}
	return append(append(dst, v...), '"')
}

// isFormula leaves "+49 30", "-5" and "@name" alone: with no call or link in
// them, they can do nothing.
func isFormula(v []byte) bool {
	for len(v) > 0 && (v[0] == '\t' || v[0] == '\r') {
		v = v[1:]
	}
	if len(v) < 2 {
		return false
	}
	if v[0] != '+' && v[0] != '-' && v[0] != '@' {
		return v[0] == '='
	}
	named := false
	for i := 1; i < len(v); i++ {
		named = named || v[i] >= 'A'
		if named && v[i] == '(' || v[i] == '|' || v[i] == '!' && i < len(v)-1 {
			return true
		}
	}
	return false
}
