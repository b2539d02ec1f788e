package verticatest

import (
	"fmt"
	"slices"
	"strings"
)

// Withhold takes a privilege from the user, who otherwise has them all, until restore is called.
// It is worded as in a GRANT, with no quotes: "UPDATE ON TABLE public.notes".
func (s *Server) Withhold(privilege string) (restore func()) {
	s.withheld.Store(fold(privilege), true)
	return func() { s.withheld.Delete(fold(privilege)) }
}

func (s *session) may(privilege, kind, name string) bool {
	_, withheld := s.server.withheld.Load(fold(privilege + " ON " + kind + " " + name))
	return !withheld
}

// require refuses a statement with the harsher severity, since the manual gives it for only some.
func (s *session) require(privilege, kind, name string) {
	if !s.may(privilege, kind, name) {
		panic(
			refusal{
				state:     "42501",
				message:   fmt.Sprintf("Permission denied for %s %s", fold(kind), name),
				rollsBack: true,
			},
		)
	}
}

// authorize checks a statement's privileges, and consumes none of it.
func (s *session) authorize(statement parser) {
	locks := slices.ContainsFunc(statement.tokens, func(t token) bool { return t.is("FOR") })
	for p := &statement; len(p.tokens) > 0; {
		switch {
		case p.accept("CREATE LOCAL TEMPORARY"):
			s.require("TEMP", "DATABASE", Database)
		case p.accept("CREATE TABLE"), p.accept("CREATE FLEX TABLE"):
			schema, _ := p.tableName()
			s.require("CREATE", "SCHEMA", s.findSchema(schema))
		case p.accept("RESOURCE_POOL ="):
			s.require("USAGE", "RESOURCE POOL", p.name())
		case p.accept("FOR UPDATE"), p.accept("FROM STDIN"):
		case p.accept("ALTER TABLE"):
			s.requireOnTable(p, "ALTER")
		case p.accept("COPY"), p.accept("INSERT INTO"):
			s.requireOnTable(p, "INSERT")
		case p.accept("UPDATE"):
			s.requireOnTable(p, "UPDATE")
		case p.accept("DELETE FROM"):
			s.requireOnTable(p, "DELETE")
		case locks && p.accept("FROM"):
			s.requireOnTable(p, "SELECT", "UPDATE", "DELETE")
		case p.accept("FROM"), p.accept("JOIN"):
			s.requireOnTable(p, "SELECT")
		default:
			p.tokens = p.tokens[1:]
		}
	}
}

// requireOnTable checks the table whose name comes next, if one does.
func (s *session) requireOnTable(p *parser, privileges ...string) {
	if !p.peek().isName() {
		return
	}
	schema, name := p.tableName()
	if t := s.lookUp(schema, name); t != nil {
		schema = t.schema
	}
	s.require("USAGE", "SCHEMA", schema)
	for _, privilege := range privileges {
		s.require(privilege, "TABLE", schema+"."+name)
	}
}

// hasTablePrivilege answers the function of that name.
func (s *session) hasTablePrivilege(p *parser) {
	p.expect("(")
	t := s.find(scan(p.take(literal))[0].tableName())
	p.expect(",")
	var answer int64
	if s.may(strings.ToUpper(p.take(literal)), "TABLE", t.schema+"."+t.name) {
		answer = 1
	}
	p.expect(")")
	s.sendRows([]column{{name: "HAS_TABLE_PRIVILEGE", dataType: dataType{base: "boolean"}}}, [][]any{{answer}})
}

// lock takes a table's exclusive lock, which here shuts out every other writer.
func (s *session) lock(t *table) {
	s.beginWriting()
	s.exec("INSERT INTO "+storedName(tableID("v_monitor", "locks"))+" VALUES (?, 'X')", "Table:"+t.schema+"."+t.name)
	s.locking = true
}
