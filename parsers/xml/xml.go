// Package xml parses XML into records, on all cores.
//
// A scanner grows a tree with a node for each element path that it meets. All
// that follows from the path is worked out once, in the node: namespaces, whether
// it is the record, its field, its end tag, and which tag is likely to come next.
// Reading a tag is then mostly one comparison with that guess.
//
// The node of the innermost open element is also nearly all the state there is.
// That is what lets a chunk be scanned before its turn: it assumes the node at
// which such a tag last stood, and is scanned again if that proves wrong.
//
// Nothing that the input names is ever opened.
package xml

import (
	"bytes"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/parsers/xml/internal/xsd"
	"github.com/rowchute/rowchute/udx"
)

// Limits on the input, beside those of package udx.
const (
	maxDepth     = 1000    // elements inside one another
	maxPathBytes = 8 << 10 // a field's path

	maxEntityDepth = 32
	// maxExpansion bounds the text that a DTD may add to one record. Past it, a
	// stream may grow to maxAmplification times its size.
	maxExpansion     = 16 << 20
	maxAmplification = 100

	maxAncestorBytes = 1 << 20 // the values that a record takes from around it
)

// Parser is the XML parser's settings.
type Parser struct {
	// Document selects the record elements. If it is empty, the engine chooses them.
	Document string
	// Ancestors are enclosing elements, or paths from them, whose values each
	// record gets too.
	Ancestors []string
	// Pivot lists elements that are named by one of their attributes.
	Pivot []string
	// DropPrefixes leaves namespace prefixes out of column names.
	DropPrefixes bool
	// Encoding, if set, is the charset of streams that have no byte order mark,
	// whatever they declare.
	Encoding string
	// BadValues is "replace" to read a character that XML forbids as U+FFFD.
	BadValues string
	// Schemas are XML Schema files, or folders of them, that settle types and lists.
	Schemas []string

	// schemas holds them once they are read, and allowSchema guards the files that they name.
	schemas     *xsd.Set
	allowSchema func(path string) error

	// Tests make chunks tiny, and fold prefixes from the start.
	chunkSize int
	foldEarly bool
}

// New returns a parser with the default settings.
func New() *Parser { return &Parser{BadValues: "refuse"} }

// Spec implements udx.Plugin.
func (p *Parser) Spec() udx.Spec {
	return udx.Spec{
		Name:    "xml",
		Summary: "XML: a row for each record element, a column for each element and attribute in it",
		Examples: []string{
			"rowchute load export.xml --document order",
			"rowchute load statement.xml --document Ntry --ancestors Stmt/Id,Stmt/Acct",
			"rowchute rows dump.xml --document \"table_data[@name='users']/row\" --pivot 'field[@name]'",
		},
		Params: []udx.Param{
			{Name: "document", Value: &p.Document, Help: "The record `element`: a name, prefix:name or a path, with an optional [@key='value']; guessed if not given"},
			{Name: "ancestors", Value: &p.Ancestors, Help: "Enclosing elements, or `paths` from them such as page/title, whose values each record gets too; .. is the parent's name"},
			{Name: "pivot", Value: &p.Pivot, Help: "Name/value `elements` to turn into columns: field[@name] takes the value from the text, tag[@k]/@v from an attribute"},
			{Name: "drop_prefixes", Value: &p.DropPrefixes, Help: "Leave namespace prefixes out of column names"},
			{Name: "schema", Value: &p.Schemas, Access: udx.ReadsFiles,
				Help: "XML Schema `files`, or folders of them, that settle types and lists; one for each version of a feed"},
			charset.Param(&p.Encoding),
			udx.BadValuesParam(&p.BadValues),
		},
		Extensions: []string{".xml", ".rss", ".atom", ".gpx", ".kml", ".osm", ".osc", ".xbrl", ".rdf"},
		Sniff:      sniff,
	}
}

// Open implements udx.Parser.
func (p *Parser) Open(out udx.Sink) (udx.Parsing, error) { return p.OpenDocuments(out, udx.Layout{}) }

// Choice implements udx.DocumentParser.
func (p *Parser) Choice(string) udx.RecordChoice {
	switch {
	case p.Document != "":
		return udx.GivenRecord
	case len(p.Ancestors) > 0:
		return udx.InnerRecord
	}
	return udx.AnyRecord
}

// OpenDocuments implements udx.DocumentParser.
func (p *Parser) OpenDocuments(out udx.Sink, layout udx.Layout) (udx.Parsing, error) {
	if err := p.loadSchemas(out); err != nil {
		return nil, err
	}
	j := &job{Parser: *p, out: out, layout: layout, prefixes: map[string]string{}}
	if layout.Survey {
		j.Document, j.Ancestors = "", nil
	}
	var err error
	if j.given, err = charset.Given(p.Encoding); err != nil {
		return nil, err
	}
	if j.pivots, err = parsePivots(p.Pivot); err != nil {
		return nil, err
	}
	if j.lineage, err = parseLineage(j.Ancestors); err != nil {
		return nil, err
	}
	if err := j.chooseRecord(); err != nil {
		return nil, err
	}
	j.folds.Store(p.foldEarly && j.mayFold())
	j.outlook.Store(new(outlook))
	j.runner = &chunk.Runner{
		Out:        out,
		Size:       p.chunkSize,
		NewScanner: func(fields *chunk.Fields) chunk.Scanner { return newScanner(j, fields) },
		Cut:        func(data []byte) int { return j.outlook.Load().cut(data) },
	}
	return j, nil
}

func sniff(head []byte) bool {
	head = bytes.TrimLeft(charset.Head(head), whitespace+charset.BOM)
	return len(head) > 1 && head[0] == '<' && (head[1] == '?' || head[1] == '!' || startsName(rune(head[1])) || head[1] >= 0x80)
}
