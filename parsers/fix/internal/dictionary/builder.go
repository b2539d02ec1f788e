package dictionary

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/quickfixgo/quickfix/datadictionary"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/udx"
)

// Builder turns QuickFIX XML dictionaries into a table.
type Builder struct {
	table table
	// venue makes a dictionary of FIX 5.0 hold for all its service packs, which
	// messages seldom name.
	venue  bool
	lists  map[string]string         // keys by content, as versions share most lists
	values map[int]map[string]string // of all versions
	groups map[int][]string          // of all versions

	// These belong to the file that is being added.
	fields     map[string]datadictionary.XMLField
	components map[string]*datadictionary.XMLComponent
}

// NewBuilder returns an empty Builder.
func NewBuilder() *Builder {
	return &Builder{table: table{}, lists: map[string]string{}, values: map[int]map[string]string{}, groups: map[int][]string{}}
}

// Add reads a dictionary. Its names replace those of the files before it.
func (b *Builder) Add(path string) error {
	doc, err := readXML(path)
	if err != nil {
		return err
	}
	version := fmt.Sprintf("%s.%s.%s", cmp.Or(doc.Type, "FIX"), doc.Major, doc.Minor)
	if doc.ServicePack > 0 {
		version += "SP" + strconv.Itoa(doc.ServicePack)
	}
	versions := []string{version}
	switch {
	case b.venue && strings.HasPrefix(version, "FIX.5."):
		versions = Applications[slices.Index(Applications[:], "FIX.5.0"):]
	case version != Transport && !slices.Contains(Applications[:], version):
		return errors.New(`it names no version from FIX 4.0 to 5.0; a QuickFIX dictionary starts like <fix major="4" minor="4">`)
	}
	own, err := b.addLayouts(doc)
	if err != nil {
		return err
	}
	b.addFields(doc, own)
	for _, version := range versions {
		for key, list := range own {
			b.table[version+" "+key] = list
		}
	}
	if b.venue {
		b.addUnions()
	}
	return nil
}

// readXML stops short of datadictionary.Parse, which refuses the files of
// QuickFIX/J for their lack of a type, and never ends on a circle of components.
func readXML(path string) (*datadictionary.XMLDoc, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	decoder := xml.NewDecoder(charset.NewReader(bytes.NewReader(data)))
	decoder.CharsetReader = func(label string, in io.Reader) (io.Reader, error) {
		decode, err := charset.Lookup(label)
		if err != nil {
			return nil, err
		}
		return decode(in), nil
	}
	doc := new(datadictionary.XMLDoc)
	if err = decoder.Decode(doc); errors.Is(err, io.EOF) {
		err = errors.New("it is not XML; give a dictionary in QuickFIX's format")
	}
	return doc, err
}

func (b *Builder) addFields(doc *datadictionary.XMLDoc, own table) {
	for _, f := range doc.Fields {
		tag, fixType := strconv.Itoa(f.Number), Type(strings.ToUpper(f.Type))
		if fixType == "CHAR" && doc.Major == "4" && doc.Minor < "2" {
			fixType = "STRING" // which those versions have no other word for
		}
		if earlier := (&Set{[]table{b.table}}).Field(f.Number); earlier.Type != "" {
			fixType = commonType(earlier.Type, fixType)
		}
		definition := f.Name + "\t" + string(fixType)
		if fixType == "DATA" || fixType == "XMLDATA" {
			definition += "\t" + strconv.Itoa(cmp.Or(b.fields[f.Name+"Len"].Number, b.fields[f.Name+"Length"].Number, f.Number-1))
		}
		b.table["tag "+tag] = definition

		names := valueNames(f)
		if len(names) > 0 || b.venue {
			own["values "+tag] = b.valueList(names)
		}
		if len(names) > 0 {
			b.addValues(f.Number, names)
		}
	}
}

func valueNames(f *datadictionary.XMLField) map[string]string {
	names := map[string]string{}
	for _, v := range f.Values {
		names[v.Enum] = cmp.Or(v.Description, v.Enum)
	}
	return names
}

// addValues adds to the names that a tag's values have in any version.
func (b *Builder) addValues(tag int, names map[string]string) {
	if b.values[tag] == nil {
		b.values[tag] = map[string]string{}
	}
	maps.Copy(b.values[tag], names)
}

// Rename gives the values of one version the names that they have in another.
func (b *Builder) Rename(version, like string) {
	for _, tag := range slices.Sorted(maps.Keys(b.values)) {
		key := " values " + strconv.Itoa(tag)
		names := decodeValues(b.table[b.table[version+key]])
		for value, name := range decodeValues(b.table[b.table[like+key]]) {
			if names[value] != "" {
				names[value] = name
			}
		}
		if names != nil {
			b.table[version+key] = b.valueList(names)
		}
	}
}

// KeepNames restores what an earlier edition of a version called its messages, and
// its tags below firstRedefined and their values, since tables hold those names.
func (b *Builder) KeepNames(version, earlierEdition string, firstRedefined int) error {
	doc, err := readXML(earlierEdition)
	if err != nil {
		return err
	}
	for _, m := range doc.Messages {
		b.table["name "+m.MsgType] = m.Name
	}
	for _, f := range doc.Fields {
		if f.Number >= firstRedefined {
			continue
		}
		tag := strconv.Itoa(f.Number)
		_, fixType, _ := strings.Cut(b.table["tag "+tag], "\t")
		if fixType == "" || Type(f.Type).Kind().HasFraction() && Type(fixType).Kind() == udx.Date {
			fixType = f.Type // the tag is gone, or its columns would have to drop their times of day
		}
		b.table["tag "+tag] = f.Name + "\t" + fixType
		if len(f.Values) == 0 {
			continue
		}
		key := version + " values " + tag
		names := valueNames(f)
		b.addValues(f.Number, names)
		for value, name := range decodeValues(b.table[b.table[key]]) {
			names[value] = cmp.Or(names[value], name)
		}
		b.table[key] = b.valueList(names)
	}
	return nil
}

// commonType returns a type that holds the values of a tag in two versions.
func commonType(older, newer Type) Type {
	if older.Kind() == newer.Kind() || newer.Kind() == udx.Boolean || older.Kind() == udx.Integer && newer.Kind() == udx.Decimal {
		return newer
	}
	return "STRING"
}

// addLayouts returns the keys that need the version before them.
func (b *Builder) addLayouts(doc *datadictionary.XMLDoc) (table, error) {
	b.fields, b.components = map[string]datadictionary.XMLField{}, map[string]*datadictionary.XMLComponent{}
	for _, f := range doc.Fields {
		b.fields[f.Name] = *f
	}
	for _, c := range doc.Components {
		b.components[c.Name] = c
	}
	own := table{}
	none := new(datadictionary.XMLComponent)
	envelope, err := b.members(slices.Concat(cmp.Or(doc.Header, none).Members, cmp.Or(doc.Trailer, none).Members), true, nil)
	if err != nil {
		return nil, err
	}
	if len(envelope) > 0 {
		own["envelope"] = b.list(strings.Join(envelope, " "))
	}
	for _, m := range doc.Messages {
		members, err := b.members(m.Members, true, nil)
		if err != nil {
			return nil, fmt.Errorf("message %s: %w", m.Name, err)
		}
		own["message "+m.MsgType] = b.list(strings.Join(members, " "))
		b.table["name "+m.MsgType] = m.Name
	}
	return own, nil
}

// members spells out a layout, which lies inside the named components.
func (b *Builder) members(parts []*datadictionary.XMLComponentMember, required bool, inside []string) ([]string, error) {
	var members []string
	for _, part := range parts {
		required := required && part.Required == "Y"
		if part.XMLName.Local == "component" {
			c := b.components[part.Name]
			if c == nil || slices.Contains(inside, part.Name) {
				return nil, fmt.Errorf("component %q is not defined, or holds itself", part.Name)
			}
			more, err := b.members(c.Members, required, append(inside, part.Name))
			if err != nil {
				return nil, err
			}
			if len(more) > 0 {
				members = append(members, b.list(strings.Join(more, " ")))
			}
			continue
		}
		field, ok := b.fields[part.Name]
		if !ok {
			return nil, fmt.Errorf("field %q is not defined under <fields>", part.Name)
		}
		member := strconv.Itoa(field.Number)
		if required {
			member += "!"
		}
		entry, err := b.members(part.Members, true, inside)
		if err != nil {
			return nil, err
		}
		switch {
		case len(entry) == 0:
			members = append(members, member)
		case Type(strings.ToUpper(field.Type)).Kind() != udx.Integer && !strings.HasPrefix(field.Name, "No"):
			// The file of FIX 5.0 makes groups of two fields that count nothing.
			members = append(append(members, member), entry...)
		default:
			members = append(members, member+b.list(strings.Join(entry, " ")))
			b.addToGroup(field.Number, entry)
		}
	}
	return members, nil
}

func (b *Builder) addToGroup(tag int, members []string) {
	for _, member := range members {
		if isComponent(member) {
			b.addToGroup(tag, strings.Fields(b.table[member]))
			continue
		}
		if i := strings.IndexAny(member, "!#"); i >= 0 {
			member = member[:i]
		}
		if !slices.Contains(b.groups[tag], member) {
			b.groups[tag] = append(b.groups[tag], member)
		}
	}
}

func (b *Builder) addUnions() {
	for _, tag := range slices.Sorted(maps.Keys(b.values)) {
		b.table["values "+strconv.Itoa(tag)] = b.valueList(b.values[tag])
	}
	for _, tag := range slices.Sorted(maps.Keys(b.groups)) {
		b.table["group "+strconv.Itoa(tag)] = b.list(strings.Join(b.groups[tag], " "))
	}
}

func (b *Builder) valueList(names map[string]string) string {
	var items []string
	for _, value := range slices.Sorted(maps.Keys(names)) {
		items = append(items, value, names[value])
	}
	return b.list(strings.Join(items, "\t"))
}

// list stores a list once, and returns its key.
func (b *Builder) list(content string) string {
	if b.lists[content] == "" {
		key := "#" + strconv.Itoa(len(b.lists))
		b.lists[content], b.table[key] = key, content
	}
	return b.lists[content]
}

// Text returns the table of all the files added.
func (b *Builder) Text() string {
	b.addUnions()
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(b.table)) {
		text.WriteString(key + "\t" + b.table[key] + "\n")
	}
	return text.String()
}
