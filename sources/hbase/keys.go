package hbase

import (
	"encoding/hex"
	"regexp"
	"strings"

	"github.com/rowchute/rowchute/internal/client/hbaserest"
	"github.com/rowchute/rowchute/udx"
)

// keys returns the ranges of row keys to read.
func (s *Source) keys(encoding hbaserest.Encoding, predicates []udx.Predicate) ([]hbaserest.Range, error) {
	kind := encoding.Type().Kind
	bytewise := kind == udx.Unknown || kind == udx.Text || kind == udx.Binary
	if !bytewise && (s.KeyPrefix != "" || kind != udx.Integer && s.StartKey+s.StopKey != "") {
		return nil, udx.Usagef("keys of the encoding %s do not sort in a way that allows this range; read them as binary", encoding)
	}
	var bounds [3][]byte
	for i, text := range []string{s.StartKey, s.StopKey, s.KeyPrefix} {
		if text == "" {
			continue
		}
		var err error
		if bounds[i], err = encoding.Encode(unescape(text, kind)); err != nil {
			return nil, udx.Usagef("the row key %w", err)
		}
	}
	keys := hbaserest.Range{Start: bounds[0], Stop: bounds[1]}
	if kind == udx.Integer {
		return signed(keys), nil
	}
	keys = keys.Within(hbaserest.Prefix(bounds[2]))
	for _, p := range predicates {
		if bytewise && kind != udx.Binary {
			keys = keys.Within(implied(p))
		}
	}
	return []hbaserest.Range{keys}, nil
}

func unescape(text string, kind udx.Kind) []byte {
	if kind != udx.Binary {
		return []byte(text)
	}
	return regexp.MustCompile(`\\x[[:xdigit:]]{2}`).ReplaceAllFunc([]byte(text), func(escape []byte) []byte {
		b, _ := hex.AppendDecode(nil, escape[2:]) // the pattern allows only digits
		return b
	})
}

// signed splits a range of integers in two, since negative ones sort after all others.
func signed(keys hbaserest.Range) (ranges []hbaserest.Range) {
	const sign = 0x80
	negative := func(key []byte) bool { return key[0] >= sign }
	if keys.Start == nil || negative(keys.Start) {
		below := hbaserest.Range{Start: keys.Start}
		if keys.Stop != nil && negative(keys.Stop) {
			below.Stop = keys.Stop
		}
		ranges, keys.Start = append(ranges, below.Within(hbaserest.Range{Start: []byte{sign}})), nil
	}
	if keys.Stop == nil || !negative(keys.Stop) {
		ranges = append(ranges, keys.Within(hbaserest.Range{Stop: []byte{sign}}))
	}
	return ranges
}

// implied returns a range that holds all the text keys that meet a predicate.
func implied(p udx.Predicate) (keys hbaserest.Range) {
	if !udx.SameName(p.Column, hbaserest.KeyColumn) || p.Kind != udx.Text || len(p.Values) != 1 {
		return keys
	}
	v := []byte(p.Values[0])
	switch strings.ToLower(p.Op) {
	case "=", "in":
		keys.Start, keys.Stop = v, hbaserest.After(v)
	case ">=":
		keys.Start = v
	case ">":
		keys.Start = hbaserest.After(v)
	case "<":
		keys.Stop = v
	case "<=":
		keys.Stop = hbaserest.After(v)
	case "like":
		keys = hbaserest.Prefix(v[:strings.IndexAny(p.Values[0]+"%", `%_\`)])
	}
	return keys
}
