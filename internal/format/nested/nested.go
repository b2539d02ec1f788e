// Package nested takes apart the JSON in which List, Map and Struct values travel.
package nested

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowchute/rowchute/udx"
)

// Visitor is given an index into a type's Members and a value of that member,
// in its kind's spelling. The value lasts until the call returns.
type Visitor func(member int, value []byte, null bool) error

type walker struct {
	in          bytes.Buffer
	json        jsontext.Decoder
	text, bytes []byte
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

// Walk visits a list's elements, a map's keys and values in turn, or the fields
// that a struct's JSON has.
func Walk(value []byte, t *udx.Type, visit Visitor) error {
	w := walkers.Get().(*walker)
	defer walkers.Put(w)
	w.in = *bytes.NewBuffer(value)
	w.json.Reset(&w.in)
	first, last := jsontext.Kind('{'), jsontext.Kind('}')
	if t.Kind == udx.List {
		first, last = '[', ']'
	}
	if token, err := w.json.ReadToken(); err != nil || token.Kind() != first {
		return fmt.Errorf("%.60q is not a %s", value, t.Kind)
	}
	for n := 0; w.json.PeekKind() != last; n++ {
		member := n % len(t.Members)
		if t.Kind == udx.Struct {
			name, _, err := w.next(udx.Text)
			if err != nil {
				return err
			}
			if t.Members[member].Name != string(name) {
				member = slices.IndexFunc(t.Members, func(m udx.Member) bool { return m.Name == string(name) })
			}
			if member < 0 {
				return fmt.Errorf("the struct has no field %.60q", name)
			}
		}
		text, null, err := w.next(t.Members[member].Type.Kind)
		if err == nil {
			err = visit(member, text, null)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) next(kind udx.Kind) (text []byte, null bool, err error) {
	raw, err := w.json.ReadValue()
	if err != nil {
		return nil, false, err
	}
	if raw[0] != '"' || kind == udx.JSON {
		return raw, raw[0] == 'n', nil
	}
	if w.text, err = jsontext.AppendUnquote(w.text[:0], raw); err != nil || kind != udx.Binary {
		return w.text, false, err
	}
	w.bytes, err = base64.StdEncoding.AppendDecode(w.bytes[:0], w.text)
	return w.bytes, false, err
}
