package verticatest

import (
	"cmp"
	"context"
	"database/sql"
	"strings"
	"time"
)

// session is one client's state.
type session struct {
	wire
	prepared
	server     *Server
	store      *sql.Conn
	autocommit bool
	// writing is set while the session has the store's write lock. Until then
	// each query sees all that is committed, as under READ COMMITTED.
	writing bool
	// locking is set while v_monitor.locks has rows of this session.
	locking    bool
	searchPath []string
	temporary  map[string]*table
	accepted   int
	fault      Fault
	// serializable is the open transaction's level. It keeps that to its end,
	// whatever readCommitted then says of the session.
	serializable, readCommitted bool
}

func (s *Server) newSession(w wire) *session {
	store, err := s.store.Conn(context.Background())
	check(err)
	return &session{
		wire: w, prepared: prepared{statements: map[string]string{}, portals: map[string]string{}},
		server: s, store: store, searchPath: []string{"$user", "public"}, temporary: map[string]*table{},
		serializable: s.options.Serializable,
	}
}

// check refuses a statement that the store failed on.
func check(err error) {
	if err == nil {
		return
	}
	for text, state := range map[string]string{"UNIQUE constraint": "23505", "NOT NULL constraint": "22004", "no such column": "42703"} {
		if strings.Contains(err.Error(), text) {
			refuse(state, "%v", err)
		}
	}
	refuse("42601", "%v", err)
}

func (s *session) exec(statement string, args ...any) sql.Result {
	result, err := s.store.ExecContext(context.Background(), statement, args...)
	check(err)
	return result
}

func (s *session) status() byte {
	if s.writing {
		return 'T'
	}
	return 'I'
}

func (s *session) beginWriting() {
	if !s.writing {
		s.exec("BEGIN IMMEDIATE")
		s.writing = true
	}
}

// finish ends any transaction with COMMIT or ROLLBACK.
func (s *session) finish(how string) {
	if !s.writing {
		return
	}
	for _, t := range s.temporary {
		if t.fleeting {
			s.exec("DELETE FROM " + t.stored())
		}
	}
	if s.locking {
		s.exec("DELETE FROM " + storedName(tableID("v_monitor", "locks")))
	}
	s.writing, s.locking = false, false
	s.exec(how)
}

// atomically does a statement's writing. An error undoes only that statement.
func (s *session) atomically(work func()) {
	s.beginWriting()
	s.exec("SAVEPOINT statement")
	r := attempt(work)
	if r != nil {
		s.exec("ROLLBACK TO statement")
	}
	s.exec("RELEASE statement")
	if r != nil {
		panic(*r)
	}
}

// define runs DDL, which commits the open transaction even if it fails.
func (s *session) define(work func()) {
	s.finish("COMMIT")
	defer s.finish("COMMIT")
	if r := attempt(func() { s.atomically(work) }); r != nil {
		r.rollsBack = true
		panic(*r)
	}
}

// useSavepoint returns to a savepoint or releases it. None outlasts its transaction.
func (s *session) useSavepoint(verb, name string) {
	if attempt(func() { s.exec(verb + " " + storedName("user "+name)) }) != nil {
		refuse("3B001", "Savepoint %q does not exist", name)
	}
}

func (s *session) runAll(text string) {
	s.fault = s.server.record(text)
	if s.fault.Refuse != "" {
		panic(refusal{state: s.fault.Refuse, message: cmp.Or(s.fault.Message, "an injected fault"), rollsBack: s.fault.RollsBack})
	}
	statements := scan(text)
	if len(statements) == 0 {
		s.send('I')
	}
	for _, p := range statements {
		tag := strings.ToUpper(p.peek().text)
		s.authorize(*p)
		s.run(p)
		if s.autocommit {
			s.finish("COMMIT")
		}
		s.send('C', tag)
	}
}

func (s *session) run(p *parser) {
	text := dataType{base: "varchar", size: 65000}
	switch first := p.peek(); {
	case p.accept("SELECT NOW ( ) :: TIMESTAMPTZ"):
		now := time.Now().UTC().Format("2006-01-02 15:04:05.000000-07")
		s.sendRows([]column{{name: "now", dataType: dataType{base: "timestamptz", size: 6}}}, [][]any{{now}})
	case p.accept("SELECT HAS_TABLE_PRIVILEGE"):
		s.hasTablePrivilege(p)
	case first.is("SELECT"), first.is("WITH"):
		s.query(p)
	case first.is("INSERT"), first.is("UPDATE"), first.is("DELETE"):
		s.change(p)
	case p.accept("COPY"):
		if s.serializable {
			refuse("0A000", "the stand-in loads only under READ COMMITTED")
		}
		s.copy(p)
	case p.accept("SAVEPOINT"):
		s.beginWriting()
		s.exec("SAVEPOINT " + storedName("user "+p.name()))
	case p.accept("ROLLBACK TO SAVEPOINT"):
		s.useSavepoint("ROLLBACK TO", p.name())
	case p.accept("RELEASE SAVEPOINT"):
		s.useSavepoint("RELEASE", p.name())
	case first.is("COMMIT"), first.is("ROLLBACK"):
		s.finish(p.take(word))
		p.accept("WORK")
		s.serializable = s.serializable && !s.readCommitted
	case !s.server.options.Old && p.accept("LOCK TABLE"):
		s.lock(s.find(p.tableName()))
		p.expect("IN EXCLUSIVE MODE")
	case p.accept("CREATE"):
		s.define(func() { s.create(p) })
	case p.accept("ALTER TABLE"):
		s.define(func() { s.alter(p) })
	case p.accept("GRANT"):
		s.define(func() { s.grant(p) })
	case p.accept("COMMENT ON"):
		s.define(func() { s.comment(p) })
	case p.accept("DROP"):
		s.define(func() { s.drop(p) })
	case p.accept("TRUNCATE TABLE"):
		s.define(func() { s.exec("DELETE FROM " + s.find(p.tableName()).stored()) })
	case p.accept("SET SEARCH_PATH TO"):
		path := p.names()
		for _, schema := range path {
			s.findSchema(schema)
		}
		s.searchPath = path
	case p.accept("SHOW SEARCH_PATH"):
		path := strings.ReplaceAll(strings.Join(s.searchPath, ", "), "$user", `"$user"`) + ", v_catalog, v_monitor, v_internal"
		s.sendRows([]column{{name: "name", dataType: text}, {name: "setting", dataType: text}}, [][]any{{"search_path", path}})
	case p.accept("SET SESSION RESOURCE_POOL ="):
		if pool := p.name(); fold(pool) != "general" {
			refuse("42704", "Resource pool %q does not exist", pool)
		}
	case p.accept("SET SESSION AUTOCOMMIT TO"):
		setting := fold(p.take(word))
		s.autocommit = setting == "on"
		s.send('S', "auto_commit", setting)
	case p.accept("SET TIME ZONE TO"):
		if p.take(literal) != "UTC" {
			refuse("0A000", "the stand-in keeps to UTC")
		}
	case p.accept("SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ COMMITTED"):
		s.readCommitted = true
	case p.accept("SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY"), p.accept("SET DATESTYLE TO ISO"), p.accept("SET INTERVALSTYLE TO PLAIN"):
	default:
		p.fail()
	}
	p.end()
}
