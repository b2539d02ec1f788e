package rowtext

import "github.com/rowchute/rowchute/udx"

// VerticaPlain encodes rows for a COPY with no options, which cannot tell an
// empty string from NULL and skips an empty line. Binary columns need FORMAT 'hex'.
func VerticaPlain(columns []udx.Column) udx.Encoder {
	escapes := newEscapes(map[byte]string{'\\': `\\`, '|': `\|`, '\n': "\\\n", '\r': "\\\r"})
	return format{delimiter: '|', end: "\n", hexPrefix: "0x", escapes: escapes}.encoder(columns)
}
