package verticatest

import (
	"fmt"
	"slices"
	"strings"
)

// dependentsDDL has the catalog of what belongs to a table or refers to it.
const dependentsDDL = `
CREATE TABLE v_catalog.constraint_columns (table_schema VARCHAR(128), table_name VARCHAR(128), column_name VARCHAR(128),
  constraint_name VARCHAR(128), constraint_type CHAR, is_enabled BOOLEAN,
  reference_table_schema VARCHAR(128), reference_table_name VARCHAR(128));
CREATE TABLE v_catalog.views (table_schema VARCHAR(128), table_name VARCHAR(128), view_definition VARCHAR(65000));
CREATE TABLE v_catalog.view_tables (table_schema VARCHAR(128), table_name VARCHAR(128),
  reference_table_schema VARCHAR(128), reference_table_name VARCHAR(128));
CREATE TABLE v_catalog.grants (object_schema VARCHAR(128), object_name VARCHAR(128), object_type VARCHAR(128),
  grantee VARCHAR(128), privileges_description VARCHAR(8192));
CREATE TABLE v_catalog.comments (object_schema VARCHAR(128), object_name VARCHAR(128), object_type VARCHAR(128),
  child_object VARCHAR(128), comment VARCHAR(8192));
CREATE TABLE v_catalog.access_policy (table_name VARCHAR(257))`

// rename gives some tables new names, from left to right: all of them, or none.
func (s *session) rename(first *table, p *parser) {
	tables := []*table{first}
	for p.accept(",") {
		tables = append(tables, s.find(p.tableName()))
	}
	p.expect("RENAME TO")
	names := p.names() // which take no schema
	p.end()
	if len(names) != len(tables) {
		refuse("42601", "The number of tables to rename must match the number of new names")
	}
	taken := map[string]bool{}
	for i, t := range tables {
		id := tableID(t.schema, names[i])
		if now, known := taken[id]; now || !known && s.lookUp(t.schema, names[i]) != nil {
			refuse("42710", "Object %q already exists", names[i])
		}
		taken[t.id()], taken[id] = false, true
	}
	for i, t := range tables {
		renamed := *t
		renamed.name = names[i]
		s.exec("ALTER TABLE " + t.stored() + " RENAME TO " + renamed.stored())
		s.forget(t)
		s.moveDependents(t, renamed.name)
		s.server.mu.Lock()
		delete(s.server.tables, t.id())
		s.server.mu.Unlock()
		s.publish(&renamed)
	}
}

// moveDependents has a table's grants and comments follow it to a new name, or go if
// it has none. Views stay with the old name.
func (s *session) moveDependents(t *table, name string) {
	for _, list := range []string{catalog("grants"), catalog("comments")} {
		s.exec("UPDATE "+list+" SET object_name = ? WHERE object_schema = ? AND object_name = ?", name, t.schema, t.name)
		s.exec("DELETE FROM " + list + " WHERE object_name = ''")
	}
}

func (s *session) allowNulls(t *table, column int) {
	if slices.Contains(t.key, column) {
		refuse("0A000", "Column %q is in the primary key", t.columns[column].name)
	}
	t.columns[column].notNull = false
	s.exec("ALTER TABLE " + t.stored() + " RENAME TO altered")
	s.makeTable(t)
	s.exec("INSERT INTO " + t.stored() + " SELECT * FROM altered")
	s.exec("DROP TABLE altered")
}

// createView puts a view into the catalog, with its * written out. It cannot be queried.
func (s *session) createView(p *parser) {
	schema, name := p.tableName()
	schema = s.findSchema(schema)
	p.expect("AS")
	var words []string
	for _, t := range p.tokens {
		words = append(words, t.text)
	}
	definition := strings.Join(words, " ")
	sql, tables := s.translate(p)
	columns, _ := s.fetch(sql + " LIMIT 0")
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	definition = strings.Replace(definition, "SELECT *", "SELECT "+strings.Join(names, ", "), 1)
	s.exec("INSERT INTO "+catalog("views")+" VALUES (?, ?, ?)", schema, name, definition)
	for _, t := range tables {
		s.exec("INSERT INTO "+catalog("view_tables")+" VALUES (?, ?, ?, ?)", schema, name, t.schema, t.name)
	}
}

// grant only notes one privilege, since there is one user.
func (s *session) grant(p *parser) {
	privilege := strings.ToUpper(p.take(word))
	p.expect("ON TABLE")
	t := s.find(p.tableName())
	p.expect("TO")
	grantee := p.name()
	if p.accept("WITH GRANT OPTION") {
		privilege += "*"
	}
	s.exec("INSERT INTO "+catalog("grants")+" VALUES (?, ?, 'TABLE', ?, ?)", t.schema, t.name, grantee, privilege)
}

func (s *session) comment(p *parser) {
	kind := strings.ToUpper(p.take(word))
	name, column := p.dottedName(), ""
	if kind == "COLUMN" {
		name, column = name[:len(name)-1], name[len(name)-1]
	}
	t := s.find(strings.Join(name[:len(name)-1], "."), name[len(name)-1])
	if column != "" {
		column = t.columns[t.indexes(column)[0]].name
	}
	p.expect("IS")
	s.exec("INSERT INTO "+catalog("comments")+" VALUES (?, ?, ?, ?, ?)", t.schema, t.name, kind, column, p.take(literal))
}

// insertSelected reads each value of a query into its column's type, and refuses one
// that does not fit.
func (s *session) insertSelected(p *parser) (count int64) {
	p.expect("INSERT INTO")
	t := s.find(p.tableName())
	fields := t.fields(p)
	sql, _ := s.translate(p)
	_, rows := s.fetch(sql)
	w := s.newWriter(t, fields, true)
	defer w.statement.Close()
	for _, values := range rows {
		row := make([]*string, len(values))
		for i, v := range values {
			if data, ok := v.([]byte); ok {
				row[i] = new(string(data))
			} else if v != nil {
				row[i] = new(fmt.Sprint(v))
			}
		}
		w.write(row)
	}
	return int64(len(rows))
}
