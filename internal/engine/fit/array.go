package fit

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/rowchute/rowchute/internal/format/rowtext"
)

// fitEntries respells the entries of a JSON array, which holds only arrays and
// single values, with no space between them. The result lies in f.array.
func (f *Fitter) fitEntries(c *Column, array []byte) ([]byte, error) {
	f.array = f.array[:0]
	for len(array) > 0 {
		if b := array[0]; b == '[' || b == ']' || b == ',' {
			f.array, array = append(f.array, b), array[1:]
			continue
		}
		entry, size := firstEntry(array)
		array = array[size:]
		if entry == nil || len(entry) == 0 && c.EmptyIsNull() {
			f.array = append(f.array, "null"...)
			continue
		}
		fitted, err := f.fitValue(c, entry, 0)
		if err != nil {
			return nil, fmt.Errorf("its entry %.60q is no %s: %w", entry, c.Type, err)
		}
		f.array = rowtext.AppendJSON(f.array, fitted, c.Type.Kind)
	}
	return f.array, nil
}

// firstEntry returns the value at the start of text, or nil for a null, and the size of its JSON.
func firstEntry(text []byte) (entry []byte, size int) {
	if text[0] != '"' {
		size = bytes.IndexAny(text, ",]")
		if string(text[:size]) == "null" {
			return nil, size
		}
		return text[:size], size
	}
	for size = 1; text[size] != '"'; size++ {
		if text[size] == '\\' {
			size++
		}
	}
	entry = text[1:size]
	if bytes.IndexByte(entry, '\\') >= 0 {
		var plain string
		_ = json.Unmarshal(text[:size+1], &plain) // the engine wrote it
		entry = []byte(plain)
	}
	return entry, size + 1
}
