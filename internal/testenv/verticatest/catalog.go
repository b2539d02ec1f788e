package verticatest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

type table struct {
	schema, name string
	columns      []column
	// key and segments hold indexes of columns.
	key, segments []int
	// enforced marks a key that loads must respect.
	enforced, flex bool
	// fleeting marks a temporary table whose rows end with their transaction.
	fleeting bool
	// number is the catalog's table_id.
	number int
	// partitioned marks a table with a PARTITION BY clause.
	partitioned bool
}

type column struct {
	name string
	dataType
	notNull  bool
	fallback *string // the DEFAULT
}

const temporarySchema = "v_temp_schema"

func tableID(schema, name string) string { return fold(schema) + "\x1f" + fold(name) }

func (t *table) id() string { return tableID(t.schema, t.name) }

// stored is the table's name in the store.
func (t *table) stored() string { return storedName(t.id()) }

// storedName uses backquotes, which SQLite never takes for a string's.
func storedName(name string) string { return "`" + strings.ReplaceAll(fold(name), "`", "``") + "`" }

func storedText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (t *table) index(name string) int {
	return slices.IndexFunc(t.columns, func(c column) bool { return fold(c.name) == fold(name) })
}

func (t *table) indexes(names ...string) (indexes []int) {
	for _, name := range names {
		i := t.index(name)
		if i < 0 {
			refuse("42703", "Column %q does not exist", name)
		}
		if slices.Contains(indexes, i) {
			refuse("42701", "Column %q specified more than once", name)
		}
		indexes = append(indexes, i)
	}
	return indexes
}

func (s *session) lookUp(schema, name string) *table {
	path := []string{schema}
	if t := s.temporary[tableID(cmp.Or(schema, temporarySchema), name)]; t != nil {
		return t
	}
	if schema == "" {
		path = append(slices.Clone(s.searchPath), "v_catalog")
	}
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	for _, schema := range path {
		if t := s.server.tables[tableID(strings.ReplaceAll(schema, "$user", User), name)]; t != nil {
			return t
		}
	}
	return nil
}

func (s *session) find(schema, name string) *table {
	t := s.lookUp(schema, name)
	if t == nil {
		if schema != "" && schema != temporarySchema {
			s.findSchema(schema)
		}
		refuse("42V01", "Relation %q does not exist", name)
	}
	return t
}

// findSchema returns a schema's name as it was written. With no name, it is the
// first on the search path that exists.
func (s *session) findSchema(name string) string {
	path := []string{name}
	if name == "" {
		path = s.searchPath
	}
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	for _, schema := range path {
		if written, ok := s.server.schemas[fold(strings.ReplaceAll(schema, "$user", User))]; ok {
			return written
		}
	}
	refuse("3F000", "Schema %q does not exist", name)
	return ""
}

const catalogDDL = `
CREATE TABLE v_catalog.tables (table_schema VARCHAR(128), table_name VARCHAR(128), is_flextable BOOLEAN, is_temp_table BOOLEAN,
  owner_name VARCHAR(128), partition_expression VARCHAR(8192));
CREATE TABLE v_catalog.columns (table_schema VARCHAR(128), table_name VARCHAR(128), column_name VARCHAR(128), data_type VARCHAR(128),
  data_type_id INT, ordinal_position INT, is_nullable BOOLEAN, column_default VARCHAR(65000), is_identity BOOLEAN, table_id INT,
  column_set_using VARCHAR(65000));
CREATE TABLE v_catalog.primary_keys (table_schema VARCHAR(128), table_name VARCHAR(128), column_name VARCHAR(128), ordinal_position INT);
CREATE TABLE v_catalog.user_functions (schema_name VARCHAR(128), function_name VARCHAR(128));
CREATE TABLE v_monitor.locks (object_name VARCHAR(128), lock_mode VARCHAR(128));
CREATE TABLE v_catalog.foreign_keys (table_schema VARCHAR(128), table_name VARCHAR(128), column_name VARCHAR(128));
CREATE TABLE v_catalog.projections (projection_schema VARCHAR(128), anchor_table_name VARCHAR(128), segment_expression VARCHAR(8192),
  projection_name VARCHAR(128), create_type VARCHAR(128));` + dependentsDDL

func (s *Server) createCatalog() error {
	if r := attempt(func() {
		session := s.newSession(wire{})
		defer session.store.Close()
		for _, p := range scan(catalogDDL) {
			session.run(p)
		}
	}); r != nil {
		return r
	}
	return nil
}

func catalog(name string) string { return storedName(tableID("v_catalog", name)) }

// forget takes a table out of the catalog's rows.
func (s *session) forget(t *table) {
	for _, name := range []string{"tables", "columns", "primary_keys", "constraint_columns"} {
		s.exec("DELETE FROM "+catalog(name)+" WHERE table_schema = ? AND table_name = ?", t.schema, t.name)
	}
	s.exec("DELETE FROM "+catalog("projections")+" WHERE projection_schema = ? AND anchor_table_name = ?", t.schema, t.name)
}

// publish makes a new or changed table known.
func (s *session) publish(t *table) {
	if t.schema == temporarySchema {
		s.temporary[t.id()] = t
		return
	}
	s.server.mu.Lock()
	if t.number == 0 {
		s.server.tablesMade++
		t.number = s.server.tablesMade
	}
	s.server.tables[t.id()] = t
	s.server.mu.Unlock()
	if t.schema == "v_catalog" || t.schema == "v_monitor" {
		return
	}
	s.forget(t)
	add := func(name string, values ...any) {
		s.exec(fmt.Sprintf("INSERT INTO %s VALUES (?, ?%s)", catalog(name), strings.Repeat(", ?", len(values))), append([]any{t.schema, t.name}, values...)...)
	}
	add("tables", t.flex, false, User, map[bool]string{true: "an expression"}[t.partitioned])
	for i, c := range t.columns {
		fallback := ""
		if c.fallback != nil {
			fallback = storedText(*c.fallback)
		}
		add("columns", c.name, c.String(), c.oid(), i+1, !c.notNull, fallback, false, t.number, "")
	}
	for place, i := range t.key {
		add("primary_keys", t.columns[i].name, place+1)
		add("constraint_columns", t.columns[i].name, "C_PRIMARY", "p", t.enforced, nil, nil)
	}
	var hashed []string
	for _, i := range t.segments {
		hashed = append(hashed, printedName(t.name)+"."+printedName(t.columns[i].name))
	}
	if len(hashed) > 0 {
		add("projections", "hash("+strings.Join(hashed, ", ")+")", t.name+"_super", "CREATE TABLE WITH PROJ CLAUSE")
	}
}

// printedName quotes a name only if it has to.
func printedName(name string) string {
	if strings.Trim(fold(name), "abcdefghijklmnopqrstuvwxyz0123456789_") == "" && name[0] > '9' {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
