package tail

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/rowchute/rowchute/internal/streams"
)

const (
	fixParser, jsonParser = "fix", "json"
	fixStart              = "8=FIX"
)

var jsonStart = regexp.MustCompile(`(?m)^[\x{FEFF} \t]*\[?\s*\{\s*"`)

var wholeChecksum = streams.LazyRegexp(`(\x01|\||\^A)10=\d{3}`)

// parserOf goes by the first record in data, and is empty if there is none. It is
// asked once for each file, since a later slice may start with any line.
func parserOf(data []byte) string {
	before, _, hasMessage := bytes.Cut(data, []byte(fixStart))
	switch {
	case bytes.IndexByte(before, '{') >= 0 && jsonStart.Match(before):
		return jsonParser
	case hasMessage:
		return fixParser
	}
	return ""
}

func countLines(data []byte) int64 { return int64(bytes.Count(data, []byte("\n"))) }

func lineStart(data []byte, at int) int { return bytes.LastIndexByte(data[:at], '\n') + 1 }

// wholeLength is the length of data without a last line or FIX message that is
// not all there. A FIX message may hold line breaks, or have none after it.
func wholeLength(data []byte, parser string) int {
	whole := lineStart(data, len(data))
	if parser == jsonParser {
		return whole
	}
	if whole == 0 {
		return checksumEnd(data)
	}
	last := bytes.LastIndex(data[:whole], []byte(fixStart))
	if last >= 0 && checksumEnd(data[last:whole]) == 0 {
		return lineStart(data, last)
	}
	return whole
}

// isWholeRecord reports whether a line lacks nothing but its line break.
func isWholeRecord(line []byte, parser string) bool {
	if parser == jsonParser {
		return jsonStart.Match(line) && json.Valid(bytes.TrimPrefix(line, []byte("\ufeff")))
	}
	return wholeChecksum().Match(line)
}

// checksumEnd returns the index after the last CheckSum field and the byte or
// "^A" that ends it, or 0 if there is none.
func checksumEnd(data []byte) int {
	for rest := data; ; {
		at := bytes.LastIndex(rest, []byte("10="))
		if at < 1 {
			return 0
		}
		rest = rest[:at]
		for _, separator := range []string{"\x01", "|", "^A"} {
			if !bytes.HasSuffix(rest, []byte(separator)) {
				continue
			}
			after := bytes.TrimLeft(data[at+len("10="):], "0123456789")
			if after, ended := bytes.CutPrefix(after, []byte(separator)); ended || bytes.ContainsRune(after, '\n') {
				return len(data) - len(after)
			}
		}
	}
}
