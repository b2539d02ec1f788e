package intake

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

type unknownFormatError struct {
	name, known string
	parsers     []string
}

func (e *unknownFormatError) Error() string {
	if e.known != "" {
		return fmt.Sprintf("%s looks like %s, which rowchute does not read; unpack or convert it first", e.name, e.known)
	}
	return fmt.Sprintf("cannot tell the format of %s from its name or its first bytes; name it with --parser (%s)",
		e.name, strings.Join(e.parsers, ", "))
}

// foreignFormat names the binary files that are often given, and that no --parser would help.
func foreignFormat(head []byte) string {
	for magic, name := range map[string]string{
		"PAR1": "Parquet", "ORC": "ORC", "Obj\x01": "Avro", "SQLite format 3": "an SQLite database", "\xd0\xcf\x11\xe0": "an Excel workbook",
		"7z\xbc\xaf": "a 7z archive", "Rar!\x1a": "a RAR archive", "\x04\x22\x4d\x18": "LZ4 data",
	} {
		if bytes.HasPrefix(head, []byte(magic)) && bytes.IndexByte(head, 0) >= 0 {
			return name
		}
	}
	return ""
}

// parserSink is the udx.Sink of one parser. Each format has paths of its own, so
// the XML element id, whose column is id_text, must not pass for a CSV file's id.
type parserSink struct {
	*streamSink
	parser string
}

func (s parserSink) Declare(f udx.Field) (udx.FieldID, error) {
	first, _ := s.firstAt.LoadOrStore([2]string{f.Part, f.Path}, declaration{s.parser, f.Name})
	if first := first.(declaration); first.parser != s.parser && !udx.SameName(first.name, f.Name) {
		f.Path += " as " + udx.FoldName(f.Name)
	}
	return s.streamSink.Declare(f)
}

type declaration struct{ parser, name string }
