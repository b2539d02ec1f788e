package hbaserest

import (
	"cmp"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// KeyColumn is the name that the row key has among columns.
const KeyColumn = "row_key"

// DefaultFamily is the column family that goes without saying.
const DefaultFamily = "cf"

// Settings are those that reading and writing share.
type Settings struct {
	URL    string
	Family string
	// Cells are [NAME=]FAMILY:QUALIFIER or, for reading, FAMILY.
	Cells []string
	// Encodings are NAME=ENCODING.
	Encodings []string
}

// Params binds the settings.
func (s *Settings) Params() []udx.Param {
	return []udx.Param{
		{Name: "hbase_family", Value: &s.Family, Help: "The column `FAMILY` whose cells are named by their qualifiers alone"},
		{Name: "hbase_columns", Value: &s.Cells, Help: "The `CELLS` to read, or where columns are written, as [NAME=]FAMILY:QUALIFIER; a source also takes FAMILY"},
		{Name: "hbase_encodings", Value: &s.Encodings, Help: "How cells or row_key hold their values, as `NAME=ENCODING`: " + encodingNames},
	}
}

// Layout says which cell holds each column, and how.
type Layout struct {
	// Chosen are the cells and families that the settings name.
	Chosen [][]byte

	family    string
	names     map[string]string // by cell
	cells     map[string]string // by folded name, as are encodings
	encodings map[string]Encoding
}

// Layout checks the settings.
func (s *Settings) Layout() (*Layout, error) {
	l := &Layout{family: s.Family, names: map[string]string{}, cells: map[string]string{}, encodings: map[string]Encoding{}}
	if s.Family == "" || strings.Contains(s.Family, ":") {
		return nil, udx.Usagef("--hbase-family needs the name of a column family, with no colon")
	}
	for _, entry := range s.Cells {
		name, cell, named := strings.Cut(entry, "=")
		if !named || strings.Contains(name, ":") {
			name, cell = "", entry
		}
		family, _, qualified := strings.Cut(cell, ":")
		if family == "" || name != "" && !qualified {
			return nil, udx.Usagef("expected an HBase column as [NAME=]FAMILY:QUALIFIER, not %q", entry)
		}
		l.Chosen = append(l.Chosen, []byte(cell))
		if qualified {
			name = cmp.Or(name, l.Name(cell))
			if l.names[cell] != "" || l.cells[udx.FoldName(name)] != "" {
				return nil, udx.Usagef("%q repeats the name or the cell of another HBase column", entry)
			}
			l.names[cell], l.cells[udx.FoldName(name)] = name, cell
		}
	}
	for _, entry := range s.Encodings {
		at := strings.LastIndexByte(entry, '=')
		encoding := Encoding(entry[at+1:])
		if at < 1 || encoding.Type().Kind == udx.Unknown {
			return nil, udx.Usagef("expected NAME=ENCODING with one of %s, not %q", encodingNames, entry)
		}
		name := entry[:at]
		if strings.Contains(name, ":") {
			name = l.Name(name)
		}
		l.encodings[udx.FoldName(name)] = encoding
	}
	return l, nil
}

// Name returns the name of the column that a cell is read into.
func (l *Layout) Name(cell string) string {
	if name := cmp.Or(l.names[cell], strings.TrimPrefix(cell, l.family+":")); !udx.SameName(name, KeyColumn) {
		return cmp.Or(name, l.family)
	}
	return cell
}

// Encoding returns that of a column, if one was declared.
func (l *Layout) Encoding(name string) Encoding { return l.encodings[udx.FoldName(name)] }

func (l *Layout) cell(name string) string {
	return cmp.Or(l.cells[udx.FoldName(name)], l.family+":"+name)
}
