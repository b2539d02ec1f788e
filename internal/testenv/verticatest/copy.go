package verticatest

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

// field is one of the values in a row of input.
type field struct {
	column
	filler, hex bool
}

// fields reads a list of columns. With no list, it is all of them.
func (t *table) fields(p *parser) (fields []field) {
	if !p.peek().is("(") {
		for _, c := range t.columns {
			fields = append(fields, field{column: c})
		}
		return fields
	}
	var names []string
	p.list(func() {
		f := field{column: column{name: p.name()}}
		f.filler = p.accept("FILLER")
		if f.filler {
			f.dataType = p.dataType()
			if t.index(f.name) >= 0 {
				refuse("42701", "Filler column %q has the name of a column of the table", f.name)
			}
		} else {
			f.column, names = t.columns[t.indexes(f.name)[0]], append(names, f.name)
		}
		f.hex = p.accept("FORMAT")
		if f.hex && (p.take(literal) != "hex" || !f.isBinary()) {
			refuse("0A000", "the stand-in knows only FORMAT 'hex', on binary columns")
		}
		fields = append(fields, f)
	})
	t.indexes(names...)
	return fields
}

// writer stores rows of text.
type writer struct {
	fields        []field
	enforceLength bool
	statement     *sql.Stmt
}

func (s *session) newWriter(t *table, fields []field, enforceLength bool) writer {
	var names []string
	for _, f := range fields {
		if !f.filler {
			names = append(names, storedName(f.name))
		}
	}
	insert := fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", t.stored(), strings.Join(names, ", "), strings.Repeat(", ?", max(0, len(names)-1)))
	statement, err := s.store.PrepareContext(context.Background(), insert)
	check(err)
	return writer{fields, enforceLength, statement}
}

func (w writer) write(row []*string) {
	if len(row) != len(w.fields) {
		refuse("22V04", "Found %d columns, expected %d", len(row), len(w.fields))
	}
	var values []any
	for i, f := range w.fields {
		var v any
		if row[i] != nil {
			v = f.read(*row[i], reading{f.hex, w.enforceLength})
		}
		if !f.filler {
			values = append(values, v)
		}
	}
	_, err := w.statement.Exec(values...)
	check(err)
}

// copyOptions are what follows FROM STDIN.
type copyOptions struct {
	delimiter, enclosure, null       string
	enforceLength, abort, noCommit   bool
	json, rejectBadTypes, rejectLong bool
}

func (s *session) readCopyOptions(p *parser) copyOptions {
	o := copyOptions{delimiter: "|"}
	for len(p.tokens) > 0 {
		switch {
		case p.accept("DELIMITER"):
			o.delimiter = p.take(literal)
		case p.accept("ENCLOSED BY"):
			o.enclosure = p.take(literal)
		case p.accept("NULL"):
			o.null = p.take(literal)
		case p.accept("PARSER"):
			s.readParser(p, &o)
		case p.accept("STREAM NAME"):
			if name := p.take(literal); len(name) > 128 {
				refuse("22023", "Stream name %q is too long", name)
			}
		case p.accept("ENFORCELENGTH"):
			o.enforceLength = true
		case p.accept("ABORT ON ERROR"):
			o.abort = true
		case p.accept("NO COMMIT"):
			o.noCommit = true
			p.end()
		default:
			p.fail()
		}
	}
	if len(o.delimiter) != 1 || len(o.enclosure) > 1 || o.delimiter == o.null || o.delimiter == o.enclosure {
		refuse("22023", "The delimiter and the enclosure must be single characters that differ from each other and from NULL")
	}
	return o
}

// readParser reads a call of FJSONPARSER, which lies in the schema public.
func (s *session) readParser(p *parser, o *copyOptions) {
	schema, name := p.tableName()
	if fold(name) != "fjsonparser" || fold(schema) != "public" && (schema != "" || !slices.Contains(s.searchPath, "public")) {
		refuse("42883", "Function %s() does not exist, or permission is denied for it", name)
	}
	o.json = true
	p.list(func() {
		if p.accept("enforce_length = true") {
			o.rejectLong = true
			return
		}
		p.expect("reject_on_materialized_type_error = true")
		o.rejectBadTypes = true
	})
}

func (s *session) copy(p *parser) {
	t := s.find(p.tableName())
	fields := t.fields(p)
	p.expect("FROM STDIN")
	o := s.readCopyOptions(p)
	accepted := 0
	s.atomically(func() {
		w := s.newWriter(t, fields, o.enforceLength || o.json)
		defer w.statement.Close()
		s.send('G', byte(0), uint16(0))
		in := bufio.NewReader(&copyIn{wire: s.wire})
		rows := o.delimitedRows(in)
		if o.json {
			rows = o.jsonRows(in, fields)
		}
		record := 0
		for row := range rows {
			record++
			if record <= s.fault.LoseRows {
				continue
			}
			switch r := attempt(func() { w.write(row) }); {
			case r == nil:
				accepted++
			case r.state != "22V04":
				panic(*r)
			case o.abort:
				refuse(r.state, "COPY: Input record %d has been rejected (%s)", record, r.message)
			}
		}
	})
	s.accepted = accepted
	if !o.noCommit {
		s.finish("COMMIT")
	}
}

// delimitedRows decodes COPY's own format. A row with an unclosed enclosure, or
// with text after one, comes out with no fields.
func (o copyOptions) delimitedRows(in *bufio.Reader) iter.Seq[[]*string] {
	return func(yield func([]*string) bool) {
		for {
			raw, more := splitRecord(in, o.delimiter[0])
			if len(raw) > 1 || raw[0] != "" { // an empty line is neither loaded nor rejected
				if !yield(o.decode(raw)) {
					return
				}
			}
			if !more {
				return
			}
		}
	}
}

// splitRecord returns the next record's fields as written. It is stricter than
// Vertica may be: only an escape, and no enclosure, hides a delimiter or a line's end.
func splitRecord(in *bufio.Reader, delimiter byte) (raw []string, more bool) {
	var text []byte
	for escaped := false; ; {
		c, err := in.ReadByte()
		switch {
		case err != nil, c == '\n' && !escaped:
			return append(raw, string(text)), err == nil
		case c == delimiter && !escaped:
			raw, text = append(raw, string(text)), text[:0]
		default:
			text, escaped = append(text, c), c == '\\' && !escaped
		}
	}
}

func (o copyOptions) decode(raw []string) []*string {
	row := make([]*string, len(raw))
	for i, written := range raw {
		if written == o.null {
			continue
		}
		open := o.enclosure != "" && strings.HasPrefix(written, o.enclosure)
		if open {
			written = written[1:]
		}
		var text []byte
		for at := 0; at < len(written); at++ {
			switch {
			case written[at] == '\\' && at+1 < len(written):
				at++ // the next byte stands for itself: \n is the letter n
			case open && written[at:] == o.enclosure:
				open = false
				continue
			case open && written[at] == o.enclosure[0]:
				return nil
			}
			text = append(text, written[at])
		}
		if open {
			return nil
		}
		row[i] = new(string(text))
	}
	return row
}

// jsonRows is FJSONPARSER. The map in __raw__ is JSON here.
func (o copyOptions) jsonRows(in io.Reader, fields []field) iter.Seq[[]*string] {
	return func(yield func([]*string) bool) {
		decoder := json.NewDecoder(in)
		decoder.UseNumber()
		for decoder.More() {
			var object map[string]any
			if err := decoder.Decode(&object); err != nil {
				refuse("22V04", "FJSONPARSER: %v", err)
			}
			members := map[string]*string{}
			flatten(members, "", object)
			raw, _ := json.Marshal(members) // strings always marshal
			members["__raw__"] = new(string(raw))
			row := make([]*string, len(fields))
			for i, f := range fields {
				row[i] = members[fold(f.name)]
				if row[i] != nil && f.name != "__raw__" {
					row[i] = o.materialize(f, *row[i])
				}
			}
			if !yield(row) {
				return
			}
		}
	}
}

// materialize is what FJSONPARSER makes of a value for a real column.
func (o copyOptions) materialize(f field, text string) *string {
	_, readable := f.convert(text, reading{})
	switch {
	case text == "", !readable && !o.rejectBadTypes:
		return nil
	case f.isText() && !o.rejectLong:
		text = strings.ToValidUTF8(text[:min(len(text), f.size)], "")
	}
	return &text
}

func flatten(members map[string]*string, prefix string, object map[string]any) {
	for key, v := range object {
		switch key = prefix + fold(key); v := v.(type) {
		case nil:
		case map[string]any:
			flatten(members, key+".", v)
		case string:
			members[key] = &v
		default:
			text, _ := json.Marshal(v) // it came from JSON
			members[key] = new(string(text))
		}
	}
}
