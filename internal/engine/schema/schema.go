// Package schema keeps the fields that a job's input has shown.
package schema

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rowchute/rowchute/udx"
)

// Field is a declared field.
type Field struct {
	udx.Field
	// Column is the first field with the same part and path.
	Column udx.FieldID
	// Lead is the first field of the same part, or zero in the main part.
	Lead udx.FieldID
	Role Role
}

// Role says who supplies a field. Columns are in order of role.
type Role uint8

// The roles.
const (
	Link     Role = iota // keys and positions that tie child tables together
	Content              // from the record
	Constant             // from the record's stream
	// These two hold a flatten.Locator, and never become columns. A row that starts with
	// an EntryLocator is no record, but one entry of a list in a record that comes later.
	Locator
	EntryLocator
)

// Locates reports whether the role's fields hold locators.
func (r Role) Locates() bool { return r >= Locator }

// Schema only ever grows. It is safe for concurrent use, but for Note and Reset.
type Schema struct {
	// Documents is written in input order, and read once all the input has been.
	Documents Documents

	mu     sync.Mutex
	view   View
	ids    map[identity]udx.FieldID
	byPath map[identity]udx.FieldID
	leads  map[string]udx.FieldID
	// lateLists is the set of View.LateLists.
	lateLists map[udx.FieldID]bool

	noted *[1 << 16]udx.Flags // by field: Null once it is listed, or if it is hollow
	// awaited counts the fields that may yet get their first value.
	awaited atomic.Int32
}

// Documents describes the rows of udx.DocumentPart.
type Documents struct {
	// Any is set if there is such a row. Only then are records linked to theirs.
	Any bool
	// Vacant has, in order, the serials of the documents that have no row, since they
	// hold nothing but records.
	Vacant []uint64
}

type identity struct {
	part, path string
	parent     udx.FieldID
}

// View is a schema at one moment.
type View struct {
	// Fields is indexed by ID; the record itself is 0.
	Fields []Field
	// Valued lists the fields that have had a value, in the order of the first.
	Valued []udx.FieldID
	// LateLists has the fields that were declared as lists only after their first
	// declaration, as a JSON member is that holds 5 in one record and [6] in the next.
	LateLists []udx.FieldID
	// Joined lists the columns that have had several values joined into one.
	Joined []udx.FieldID
}

// New returns a schema with no fields.
func New() *Schema {
	s := new(Schema)
	s.Reset()
	return s
}

// Reset forgets all the fields, for a job that starts over.
func (s *Schema) Reset() {
	*s = Schema{
		view:      View{Fields: make([]Field, 1)},
		ids:       map[identity]udx.FieldID{},
		byPath:    map[identity]udx.FieldID{},
		leads:     map[string]udx.FieldID{"": 0},
		lateLists: map[udx.FieldID]bool{},
		noted:     new([1 << 16]udx.Flags),
	}
}

// Declare returns the field's ID.
func (s *Schema) Declare(f udx.Field, role Role) (udx.FieldID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key, pathKey := identity{f.Part, f.Path, f.Parent}, identity{part: f.Part, path: f.Path}
	if id, ok := s.ids[key]; ok {
		if f.Repeats && !s.view.Fields[id].Repeats && !s.lateLists[id] {
			s.lateLists[id], s.view.LateLists = true, append(s.view.LateLists, id)
		}
		return id, nil
	}
	if len(s.view.Fields) > udx.MaxFields {
		return 0, &udx.DataError{
			Reason: fmt.Sprintf("the input has more than %d different fields, such as %.100q", udx.MaxFields, f.Path),
			Fix:    "choose a smaller record",
		}
	}
	id := udx.FieldID(len(s.view.Fields))
	s.ids[key] = id
	if f.Hollow {
		s.noted[id] = udx.Null
	} else {
		s.awaited.Add(1)
	}
	if s.byPath[pathKey] == 0 {
		s.byPath[pathKey] = id
	}
	if _, ok := s.leads[f.Part]; !ok {
		s.leads[f.Part] = id
	}
	s.view.Fields = append(s.view.Fields, Field{Field: f, Column: s.byPath[pathKey], Lead: s.leads[f.Part], Role: role})
	return id, nil
}

// Note records which fields the cells give values. It is called in input order.
func (s *Schema) Note(cells []udx.Cell) {
	if s.awaited.Load() == 0 {
		return
	}
	// Nearly always there is nothing new, which takes no branch to find out.
	noted, all := s.noted, udx.Null
	for _, c := range cells {
		all &= noted[c.Field] | c.Flags
	}
	if all != 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range cells {
		if (noted[c.Field]|c.Flags)&udx.Null == 0 {
			noted[c.Field] = udx.Null
			s.awaited.Add(-1)
			s.view.Valued = append(s.view.Valued, c.Field)
		}
	}
}

// NoteJoined records that a column has had a joined list.
func (s *Schema) NoteJoined(column udx.FieldID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.view.Joined, column) {
		s.view.Joined = append(s.view.Joined, column)
	}
}

// DeclareColumns declares fields that are columns whether they get values or not.
func (s *Schema) DeclareColumns(role Role, fields ...udx.Field) ([]udx.FieldID, error) {
	ids := make([]udx.FieldID, len(fields))
	for i, f := range fields {
		var err error
		if ids[i], err = s.Declare(f, role); err != nil {
			return nil, err
		}
		s.Note([]udx.Cell{{Field: ids[i]}})
	}
	return ids, nil
}

// Lead returns the Lead of a part's fields.
func (s *Schema) Lead(part string) udx.FieldID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.leads[part]
}

// View returns the schema as it is now.
func (s *Schema) View() View {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view
}
