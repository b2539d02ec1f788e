package activemq

import (
	"bytes"
	"encoding/base64"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rowchute/rowchute/udx"
)

var errMap = errors.New("the map message holds a value that is not a Java primitive, a string or bytes")

// decodeMap reads the XML that a broker makes of a map message:
//
//	<map><entry><string>KEY</string><int>1</int></entry>…</map>
//
// That is not always well-formed, for it spells control characters as references.
func decodeMap(xml []byte) ([]udx.Constant, error) {
	if string(xml) == "<map/>" {
		return nil, nil
	}
	var entries []udx.Constant
	xml, ok := bytes.CutPrefix(xml, []byte("<map>"))
	for ok {
		xml = bytes.TrimSpace(xml)
		if string(xml) == "</map>" {
			slices.SortFunc(entries, func(a, b udx.Constant) int { return strings.Compare(a.Field.Name, b.Field.Name) })
			return entries, nil
		}
		var entry []byte
		entry, xml, _ = bytes.Cut(xml, []byte("</entry>"))
		entry, ok = bytes.CutPrefix(entry, []byte("<entry>"))
		keyType, key, entry := cutElement(entry)
		if ok = ok && keyType == "string"; !ok || string(bytes.TrimSpace(entry)) == "<null/>" {
			continue
		}
		javaType, value, rest := cutElement(entry)
		var c udx.Constant
		c, ok = mapEntry(string(key), javaType, value)
		ok = ok && len(bytes.TrimSpace(rest)) == 0
		entries = append(entries, c)
	}
	return nil, errMap
}

// cutElement takes <NAME>TEXT</NAME> off xml. The name is "" if that is not there.
func cutElement(xml []byte) (name string, text, rest []byte) {
	tag, xml, _ := bytes.Cut(bytes.TrimSpace(xml), []byte(">"))
	name, opens := strings.CutPrefix(string(tag), "<")
	text, rest, closes := bytes.Cut(xml, []byte("</"+name+">"))
	text, valid := unescape(text)
	if !opens || !closes || !valid {
		return "", nil, nil
	}
	return name, text, rest
}

func unescape(text []byte) (out []byte, ok bool) {
	for {
		plain, rest, found := bytes.Cut(text, []byte("&"))
		out = append(out, plain...)
		if !found {
			return out, utf8.Valid(out)
		}
		var name []byte
		name, text, _ = bytes.Cut(rest, []byte(";"))
		if i := slices.Index([]string{"lt", "gt", "amp", "quot", "apos"}, string(name)); i >= 0 {
			out = append(out, `<>&"'`[i])
			continue
		}
		digits, isNumber := strings.CutPrefix(string(name), "#x")
		code, err := strconv.ParseInt(digits, 16, 32)
		if !isNumber || err != nil {
			return nil, false
		}
		r := rune(code)
		// A character that the broker's Java does not know is spelled as its two halves.
		if low, after, _ := bytes.Cut(text, []byte(";")); utf16.IsSurrogate(r) && bytes.HasPrefix(low, []byte("&#x")) {
			code, _ = strconv.ParseInt(string(low[3:]), 16, 32) // no number is no second half
			if pair := utf16.DecodeRune(r, rune(code)); pair != utf8.RuneError {
				r, text = pair, after
			}
		}
		if !utf8.ValidRune(r) {
			return nil, false
		}
		out = utf8.AppendRune(out, r)
	}
}

// mapEntry gives a value its column. The type is only expected, since the next
// message may have another under the same key.
func mapEntry(key, javaType string, value []byte) (udx.Constant, bool) {
	c := udx.Constant{Field: udx.Field{Path: "map key " + key, Name: key}, Value: value}
	switch f := &c.Field; javaType {
	case "string":
		f.Type.Kind = udx.Text
	case "char":
		f.Type.Kind = udx.Text
		if len(value) == 0 {
			c.Value = []byte{0}
		}
	case "boolean":
		f.Type.Kind, f.Read = udx.Boolean, readBoolean
	case "byte", "short", "int", "long":
		f.Type.Kind, f.Read = udx.Integer, readInteger
	case "float", "double":
		f.Type.Kind, f.Read = udx.Float, readFloat
	case "byte-array":
		f.Type.Kind, f.Path = udx.Binary, "bytes of "+f.Path
		var err error
		c.Value, err = base64.StdEncoding.AppendDecode(nil, value)
		return c, err == nil
	default:
		return c, false
	}
	return c, true
}

func readBoolean(dst, value []byte) ([]byte, bool) {
	return append(dst, value...), string(value) == "true" || string(value) == "false"
}

func readInteger(dst, value []byte) ([]byte, bool) {
	n, err := strconv.ParseInt(string(value), 10, 64)
	out := strconv.AppendInt(dst, n, 10)
	return out, err == nil && bytes.Equal(out[len(dst):], value)
}

func readFloat(dst, value []byte) ([]byte, bool) {
	switch string(value) {
	case "NaN", "Infinity", "-Infinity":
		return append(dst, value...), true
	}
	x, err := strconv.ParseFloat(string(value), 64)
	// Java writes a float with a point, and a long integer would be rounded.
	_, isInteger := readInteger(nil, value)
	return strconv.AppendFloat(dst, x, 'g', -1, 64), err == nil && (bytes.ContainsRune(value, '.') || isInteger && math.Abs(x) < 1<<53)
}
