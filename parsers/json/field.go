package json

import (
	stdjson "encoding/json"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowchute/rowchute/udx"
)

// completeField returns a field's description for when it is declared. Only then is the
// scan known to be right about what came before.
func (s *scanner) completeField(field udx.Field, first byte) func() (udx.Field, error) {
	field = s.describeField(field, first)
	return func() (udx.Field, error) {
		field.Surroundings = s.neighbour
		return field, nil
	}
}

// describeField adds what is known as a field is first met. first is its value's first byte.
func (s *scanner) describeField(field udx.Field, first byte) udx.Field {
	j := s.job
	field.Record = j.record
	field.Guessed = j.layout.Guessed && j.path != ""
	switch {
	case s.outside && j.inherits():
		field.Path = ancestorPrefix + field.Path
		return field
	case s.outside:
		field.Part = udx.DocumentPart
	case j.path != "" || len(s.open) > 0 && s.open[0].closer == ']':
		return field
	}
	// Only a list of objects makes rows, and only a path of plain names can be given.
	if field.Repeats && first == '{' && !strings.ContainsAny(field.Path, `"[*`) {
		field.AsRecord = "$." + field.Path
	}
	return field
}

// addKeys gives the record that is about to start the names that the path's stars stood for.
func (s *scanner) addKeys() {
	stars := 0
	add := func(name string) {
		if stars == len(s.keyNodes) {
			field := udx.Field{Path: "key()", Name: "key"}
			if stars > 0 {
				field = udx.Field{Path: fmt.Sprintf("key(%d)", stars+1), Name: fmt.Sprintf("key_%d", stars+1)}
			}
			s.keyNodes = append(s.keyNodes, &node{field: field})
		}
		s.batch.Add(s.identify(s.keyNodes[stars], 0, '"'), []byte(name))
		s.batch.Cells[len(s.batch.Cells)-1].Flags = udx.Quoted
		stars++
	}
	for _, c := range s.open {
		if c.starred {
			add(c.name)
		}
	}
	if s.starred {
		add(s.pending)
	}
}

// whole adds the value at p as one cell of JSON. A string that holds JSON gives that.
func (f *flattener) whole(n *node, parent udx.FieldID, p int) int {
	id, b := f.identify(n, parent, 0), f.batch
	if id == 0 {
		return p
	}
	if f.data[p] == '"' {
		end := f.text(id, p)
		if c := &b.Cells[len(b.Cells)-1]; !stdjson.Valid(b.Value(*c)) {
			c.Start, c.End = uint32(p), uint32(end)
		}
		return end
	}
	end, err := f.wholeChecker.checkIn(f.data[:f.end], p)
	if err != nil {
		f.err = err
		return p
	}
	start := len(b.Data)
	b.Data, f.err = jsontext.AppendFormat(b.Data, f.data[p:end], verbatim...)
	b.Cells = append(b.Cells, udx.Cell{Field: id, Flags: udx.Quoted, Start: uint32(start), End: uint32(len(b.Data))})
	return end
}

// verbatim takes the whitespace out of a value, and changes nothing else.
var verbatim = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true)}

// keyedByID returns the path of an object whose members are all objects with a name in
// common, and how many they are. Such an object is more likely a table than a row.
func keyedByID(n *node) (path string, members int) {
	shared := map[string]int{}
	for _, m := range n.members {
		for name := range m.members {
			shared[name]++
		}
	}
	for _, count := range shared {
		if count >= 3 && count == len(n.members) {
			return strings.TrimPrefix(n.field.Path+".*", "."), count
		}
	}
	for _, m := range n.members {
		inner, count := keyedByID(m)
		if !strings.Contains(inner, `"`) && (count > members || count == members && inner < path) {
			path, members = inner, count
		}
	}
	return path, members
}
