// Package dictionary describes FIX tags, their values, and the layouts of
// messages and groups.
//
// A dictionary is a table of text lines, each a key, a tab and a definition,
// which is decoded only when it is asked for. The standard table derives from
// the specifications of QuickFIX and QuickFIX/Go. This product includes software
// developed by quickfixengine.org (http://www.quickfixengine.org/).
package dictionary

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rowchute/rowchute/udx"
)

//go:generate go run ./generate standard.tsv

//go:embed standard.tsv
var standardText string

// table holds these keys, in which V is a version and N a tag:
//
//	tag N          name, type, and a data field's length tag
//	values N       the list of N's values and their names, from all versions
//	group N        the list of all that any message has in the group that N counts
//	name T         the name of message type T
//	V values N     the list of N's values and their names
//	V message T    the list of the members of message type T
//	V envelope     the list of the members of the header and the trailer
//	#I             a list, which other definitions give by this key
//
// A member is a tag, then "!" if it is required, then a group's list. A list alone
// is a component, and stands for its members.
type table map[string]string

func isComponent(member string) bool { return member[0] == '#' }

var standard = sync.OnceValue(func() table {
	t := make(table, strings.Count(standardText, "\n"))
	for line := range strings.SplitSeq(standardText, "\n") {
		if key, definition, ok := strings.Cut(line, "\t"); ok {
			t[key] = definition
		}
	}
	return t
})

// Version names the dictionaries of a message: that of its header, trailer and
// session messages, and that of the rest. They differ from FIX 5.0 on.
type Version struct{ Session, Application string }

// Transport is the session protocol of FIX 5.0, and Newest its last version.
const (
	Transport = "FIXT.1.1"
	Newest    = "FIX.5.0SP2"
)

// Applications lists the versions in the order of their ApplVerID, from 2.
var Applications = [...]string{"FIX.4.0", "FIX.4.1", "FIX.4.2", "FIX.4.3", "FIX.4.4", "FIX.5.0", "FIX.5.0SP1", Newest}

// Set is the standard dictionaries under those of a venue. It is safe for
// concurrent use.
type Set struct{ tables []table }

// Load returns the standard dictionaries with the given QuickFIX XML files on top.
func Load(paths ...string) (*Set, error) {
	s := &Set{tables: []table{standard()}}
	for _, path := range paths {
		b := NewBuilder()
		b.venue = true
		if err := b.Add(path); err != nil {
			return nil, fmt.Errorf("dictionary %s: %w", path, err)
		}
		s.tables = append([]table{b.table}, s.tables...)
	}
	return s, nil
}

// find returns the definition of the first key that a table has, and that table.
func (s *Set) find(keys ...string) (string, table) {
	for _, t := range s.tables {
		for _, key := range keys {
			if definition, ok := t[key]; ok {
				return definition, t
			}
		}
	}
	return "", nil
}

// Field describes a tag. It is the same for all versions, as they share a column.
type Field struct {
	// Name and Type, such as PRICE, are empty for a tag that no dictionary has.
	Name string
	Type Type
	// Length is the tag that gives a data field's length.
	Length int
	// Coded means that some version names the field's values.
	Coded bool
}

// Field describes a tag.
func (s *Set) Field(tag int) Field {
	definition, _ := s.find("tag " + strconv.Itoa(tag))
	name, rest, _ := strings.Cut(definition, "\t")
	fixType, length, _ := strings.Cut(rest, "\t")
	f := Field{Name: name, Type: Type(fixType)}
	f.Length, _ = strconv.Atoi(length) // zero unless it is a data field
	_, t := s.find("values " + strconv.Itoa(tag))
	f.Coded = t != nil
	return f
}

// Values returns the names of the values that a version allows for a tag, or
// nil if it allows any.
func (s *Set) Values(v Version, tag int) map[string]string {
	key := " values " + strconv.Itoa(tag)
	list, t := s.find(v.Application+key, v.Session+key)
	return decodeValues(t[list])
}

// AllValues returns the names of a tag's values in any version.
func (s *Set) AllValues(tag int) map[string]string {
	list, t := s.find("values " + strconv.Itoa(tag))
	return decodeValues(t[list])
}

func decodeValues(list string) map[string]string {
	if list == "" {
		return nil
	}
	names := map[string]string{}
	for items := strings.Split(list, "\t"); len(items) > 1; items = items[2:] {
		names[items[0]] = items[1]
	}
	return names
}

// MessageName returns a message type's name, or "" if no dictionary has it.
func (s *Set) MessageName(msgType string) string {
	name, _ := s.find("name " + msgType)
	return name
}

// MessageNames returns the names of all message types.
func (s *Set) MessageNames() map[string]string {
	names := map[string]string{}
	for _, t := range slices.Backward(s.tables) {
		for key, name := range t {
			if msgType, ok := strings.CutPrefix(key, "name "); ok {
				names[msgType] = name
			}
		}
	}
	return names
}

// Message returns the layout of a whole message, with its header and trailer,
// and whether the version has the message type.
func (s *Set) Message(v Version, msgType string) (*Layout, bool) {
	layout := new(Layout)
	if v.Application >= "FIX.5" {
		layout.add(s.find(v.Application+" envelope", v.Session+" envelope"))
	} else {
		layout.add(s.find(v.Session + " envelope"))
	}
	list, t := s.find(v.Application+" message "+msgType, v.Session+" message "+msgType)
	layout.add(list, t)
	return layout, t != nil
}

// Group returns all that any message has in the group that a tag counts, or nil
// if the tag counts none.
func (s *Set) Group(tag int) *Layout {
	return newLayout(s.find("group " + strconv.Itoa(tag)))
}

// Layout is the members of a message or of a group's entry. It is for one goroutine.
type Layout struct {
	// Leader is the first tag, which starts each entry.
	Leader int
	// Required lists the tags that must be there.
	Required []int
	members  map[int]*Member
}

// Member is a tag's place in a layout.
type Member struct {
	Tag   int
	list  string
	table table
	group *Layout
}

// Group returns the layout of the entries that the member counts, or nil.
func (m *Member) Group() *Layout {
	if m.group == nil && m.list != "" {
		m.group = newLayout(m.list, m.table)
	}
	return m.group
}

// Member finds a tag in the layout, which may be nil.
func (l *Layout) Member(tag int) (*Member, bool) {
	if l == nil {
		return nil, false
	}
	m, ok := l.members[tag]
	return m, ok
}

func newLayout(list string, t table) *Layout {
	if t[list] == "" {
		return nil
	}
	l := new(Layout)
	l.add(list, t)
	return l
}

func (l *Layout) add(list string, t table) {
	if l.members == nil {
		l.members = map[int]*Member{}
	}
	for item := range strings.FieldsSeq(t[list]) {
		if isComponent(item) {
			l.add(item, t)
			continue
		}
		m := &Member{table: t}
		if i := strings.IndexByte(item, '#'); i >= 0 {
			item, m.list = item[:i], item[i:]
		}
		item, required := strings.CutSuffix(item, "!")
		m.Tag, _ = strconv.Atoi(item) // a Builder wrote it
		l.members[m.Tag], l.Leader = m, cmp.Or(l.Leader, m.Tag)
		if required {
			l.Required = append(l.Required, m.Tag)
		}
	}
}

// Type is a FIX data type as QuickFIX spells it.
type Type string

// Kind is the kind of column that holds the type.
func (t Type) Kind() udx.Kind {
	switch t {
	case "":
		return udx.Unknown
	case "INT", "LENGTH", "SEQNUM", "NUMINGROUP", "DAYOFMONTH", "TAGNUM":
		return udx.Integer
	case "FLOAT", "AMT", "PRICE", "PRICEOFFSET", "QTY", "QUANTITY", "PERCENTAGE":
		return udx.Decimal
	case "BOOLEAN":
		return udx.Boolean
	case "DATE", "LOCALMKTDATE", "UTCDATE", "UTCDATEONLY":
		return udx.Date
	case "UTCTIMEONLY", "LOCALMKTTIME":
		return udx.Time
	case "TZTIMEONLY":
		return udx.TimeTZ
	case "TIME", "UTCTIMESTAMP", "TZTIMESTAMP":
		return udx.TimestampTZ
	}
	return udx.Text
}

// IsList reports whether a value is several, with spaces between them.
func (t Type) IsList() bool { return strings.HasPrefix(string(t), "MULTIPLE") }
