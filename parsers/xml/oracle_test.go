package xml

import (
	"bytes"
	reference "encoding/xml"
	"errors"
	"io"
	"maps"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// This file flattens XML the plain way, on encoding/xml and a tree in memory. It
// shares no code with the scanner.

// domElement is an element. Its content is strings and elements.
type domElement struct {
	name       reference.Name // Space is the prefix
	attributes []reference.Attr
	content    []any
	bindings   map[string]string
	preserve   bool
}

var (
	labelPattern  = regexp.MustCompile(`^\s*<\?xml[^>]*encoding=["']([^"']+)`)
	entityPattern = regexp.MustCompile(`<!ENTITY\s+(\w+)\s+"([^"]*)">`)
	breakPattern  = regexp.MustCompile("\r\n|[\r\n\t]")
)

// prepare does what encoding/xml leaves undone: charsets and declared entities.
func prepare(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if m := labelPattern.FindSubmatch(data); m != nil && err == nil {
		if enc, _ := ianaindex.IANA.Encoding(string(m[1])); enc != nil && !bytes.HasPrefix(bytes.ToLower(m[1]), []byte("utf")) {
			data, err = enc.NewDecoder().Bytes(data)
		}
	}
	for _, m := range entityPattern.FindAllSubmatch(data, -1) {
		cdataOrReference := regexp.MustCompile(`(?s)<!\[CDATA\[.*?]]>|&` + string(m[1]) + `;`)
		data = cdataOrReference.ReplaceAllFunc(data, func(match []byte) []byte {
			if match[0] == '&' {
				return m[2]
			}
			return match
		})
	}
	return data, err
}

func newDecoder(data []byte) *reference.Decoder {
	d := reference.NewDecoder(bytes.NewReader(data))
	d.Entity = reference.HTMLEntity
	d.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	return d
}

var errUnbalanced = errors.New("the tags do not balance")

func readDOM(data []byte) (*domElement, error) {
	data, err := prepare(data)
	if err != nil {
		return nil, err
	}
	d := newDecoder(data)
	open := []*domElement{{bindings: map[string]string{}}}
	for {
		start, top := d.InputOffset(), open[len(open)-1]
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) && len(open) > 1 {
			return nil, errUnbalanced
		} else if errors.Is(err, io.EOF) {
			return top, nil
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case reference.StartElement:
			// encoding/xml does not make spaces of the line breaks in values.
			spaced, _ := newDecoder(breakPattern.ReplaceAll(data[start:d.InputOffset()], []byte(" "))).RawToken()
			e := top.newChild(spaced.(reference.StartElement))
			top.content, open = append(top.content, e), append(open, e)
		case reference.EndElement:
			if len(open) == 1 || top.name != token.Name {
				return nil, errUnbalanced
			}
			open = open[:len(open)-1]
		case reference.CharData:
			top.content = append(top.content, string(token))
		}
	}
}

func (e *domElement) newChild(tag reference.StartElement) *domElement {
	child := &domElement{name: tag.Name, bindings: maps.Clone(e.bindings), preserve: e.preserve}
	for _, a := range tag.Attr {
		switch {
		case a.Name.Space == "xmlns":
			child.bindings[a.Name.Local] = a.Value
		case a.Name == reference.Name{Local: "xmlns"}:
			child.bindings[""] = a.Value
		default:
			child.attributes = append(child.attributes, a)
		}
		if a.Name == (reference.Name{Space: "xml", Local: "space"}) && (a.Value == "preserve" || a.Value == "default") {
			child.preserve = a.Value == "preserve"
		}
	}
	return child
}

func (e *domElement) namespace(prefix string) string {
	if namespace, ok := e.bindings[prefix]; ok && prefix != "xml" {
		return namespace
	}
	return prefix
}

func (e *domElement) children() (children []*domElement) {
	for _, c := range e.content {
		if child, ok := c.(*domElement); ok {
			children = append(children, child)
		}
	}
	return children
}

func (e *domElement) text(deep bool) string {
	var text strings.Builder
	for _, c := range e.content {
		if s, ok := c.(string); ok {
			text.WriteString(s)
		} else if deep {
			text.WriteString(c.(*domElement).text(true))
		}
	}
	return text.String()
}

// occurrence is an element or attribute of a record, and the columns inside it.
type occurrence struct {
	column string
	value  *string
	inside []occurrence
}

// flattener remembers the first prefix of each namespace, and the first name of each path.
type flattener struct{ prefixes, stems map[string]string }

// oracle returns the records called name.
func oracle(data []byte, name string) ([]occurrence, error) {
	document, err := readDOM(data)
	if err != nil {
		return nil, err
	}
	return flattener{map[string]string{}, map[string]string{}}.records(document, name), nil
}

func (f flattener) records(e *domElement, name string) (records []occurrence) {
	for _, child := range e.children() {
		if child.name.Local == name {
			records = append(records, f.flatten(child, "", ""))
		} else {
			records = append(records, f.records(child, name)...)
		}
	}
	return records
}

func (f flattener) spell(e *domElement, name reference.Name) string {
	prefix := first(f.prefixes, e.namespace(name.Space), name.Space)
	if prefix == "" {
		return name.Local
	}
	return prefix + "_" + name.Local
}

func first(seen map[string]string, key, value string) string {
	if _, ok := seen[key]; !ok {
		seen[key] = value
	}
	return seen[key]
}

func (f flattener) flatten(e *domElement, path, stem string) occurrence {
	o := occurrence{column: first(f.stems, path, stem+"text")}
	nullIfEmpty := false
	for _, a := range e.attributes {
		name, namespace := a.Name.Local, ""
		if a.Name.Space != "" {
			namespace = e.namespace(a.Name.Space)
			if name == "nil" && (namespace == "xsi" || namespace == "http://www.w3.org/2001/XMLSchema-instance") {
				flag := strings.Trim(a.Value, " \t\r\n")
				nullIfEmpty = nullIfEmpty || flag == "true" || flag == "1"
				continue
			}
			name = f.spell(e, a.Name)
			if name == a.Name.Local {
				name = a.Name.Space + "_" + name
			}
			namespace = "{" + namespace + "}"
		}
		nullIfEmpty = true
		column := first(f.stems, path+"/@"+namespace+a.Name.Local, stem+"attr_"+name)
		o.inside = append(o.inside, occurrence{column: column, value: &a.Value})
	}
	for _, child := range e.children() {
		step := child.name.Local
		if namespace := child.namespace(child.name.Space); namespace != e.namespace(e.name.Space) {
			step = "{" + namespace + "}" + step
		}
		o.inside = append(o.inside, f.flatten(child, path+"/"+step, stem+f.spell(child, child.name)+"_"))
	}
	text := e.text(true)
	if !e.preserve {
		text = strings.Trim(text, " \t\r\n")
	}
	container := e.children() != nil && strings.Trim(e.text(false), " \t\r\n") == ""
	if !container && (text != "" || !nullIfEmpty) {
		o.value = &text
	}
	return o
}

// cells lists a record in the input's order, as column=value, or as the column alone for a NULL.
func (o occurrence) cells() []string {
	cells := []string{o.column}
	if o.value != nil {
		cells[0] += "=" + *o.value
	}
	for _, child := range o.inside {
		cells = append(cells, child.cells()...)
	}
	return cells
}
