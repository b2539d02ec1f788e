package verticatest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Vertica's limits.
const (
	maxColumns      = 9800
	maxRowBytes     = 32_768_000
	autoSegmentsOn  = 8
	rawBytes        = 130000
	precisionPerBox = 19 // digits to a word of storage
)

func (s *session) create(p *parser) {
	if p.accept("SCHEMA") {
		name := strings.Join(p.dottedName(), ".") // every namespace is taken to exist
		s.server.mu.Lock()
		defer s.server.mu.Unlock()
		if s.server.schemas[fold(name)] != "" {
			refuse("42710", "Object %q already exists", name)
		}
		s.server.schemas[fold(name)] = name
		return
	}
	if p.accept("VIEW") {
		s.createView(p)
		return
	}
	temporary := p.accept("LOCAL TEMPORARY")
	t := &table{flex: p.accept("FLEX")}
	p.expect("TABLE")
	t.schema, t.name = p.tableName()
	if temporary {
		t.schema = temporarySchema
	} else {
		t.schema = s.findSchema(t.schema)
	}
	if s.lookUp(t.schema, t.name) != nil || s.temporary[t.id()] != nil {
		refuse("42710", "Object %q already exists", t.name)
	}
	if t.flex {
		t.add(column{name: "__raw__", dataType: dataType{base: "long varbinary", size: rawBytes}, notNull: true})
	}
	p.list(func() { t.element(p) })
	if temporary {
		t.fleeting = !p.accept("ON COMMIT PRESERVE ROWS")
		p.accept("ON COMMIT DELETE ROWS")
	}
	t.projection(p)
	if p.accept("KSAFE") {
		p.integer()
	}
	if p.accept("PARTITION BY") {
		t.partition(p)
		t.partitioned = true
	}
	p.end()
	s.makeTable(t)
}

// makeTable creates a table in the store and in the catalog.
func (s *session) makeTable(t *table) {
	temporary := t.schema == temporarySchema
	var parts, key []string
	for _, i := range t.key {
		t.columns[i].notNull = true
		key = append(key, storedName(t.columns[i].name))
	}
	for _, c := range t.columns {
		parts = append(parts, c.definition())
	}
	if t.enforced {
		parts = append(parts, "UNIQUE ("+strings.Join(key, ", ")+")")
	}
	s.exec(fmt.Sprintf("CREATE %s TABLE %s (%s)", map[bool]string{true: "TEMP"}[temporary], t.stored(), strings.Join(parts, ", ")))
	s.publish(t)
}

// element reads a column or a primary key.
func (t *table) element(p *parser) {
	if p.accept("PRIMARY KEY") {
		p.list(func() { t.key = append(t.key, t.sortable(p.name())...) })
		t.enforced = !p.accept("DISABLED") && p.accept("ENABLED")
		return
	}
	c := column{name: p.name(), dataType: p.dataType()}
	for {
		switch {
		case p.accept("NOT NULL"):
			c.notNull = true
		case p.accept("DEFAULT"):
			c.fallback = p.constant()
		case p.accept("PRIMARY KEY"):
			t.key, t.enforced = []int{len(t.columns)}, p.accept("ENABLED")
		default:
			t.add(c)
			return
		}
	}
}

func (t *table) add(c column) {
	if t.index(c.name) >= 0 {
		refuse("42701", "Duplicate column name %q", c.name)
	}
	t.columns = append(t.columns, c)
	t.checkSize()
}

func (t *table) checkSize() {
	size := 0
	for _, c := range t.columns {
		size += max(c.size, 8)
	}
	if len(t.columns) > maxColumns || size > maxRowBytes {
		refuse("54000", "Row size exceeds MaxRowSize, or the table has too many columns")
	}
}

func (t *table) sortable(names ...string) []int {
	indexes := t.indexes(names...)
	for _, i := range indexes {
		if t.columns[i].isLong() {
			refuse("0A000", "Column %q of a LONG type cannot be a key, sorted or segmented on", t.columns[i].name)
		}
	}
	return indexes
}

// projection reads the sort order and the segmentation, or makes Vertica's own choice.
func (t *table) projection(p *parser) {
	if p.accept("ORDER BY") {
		t.sortable(p.names()...)
	}
	switch {
	case p.accept("UNSEGMENTED ALL NODES"):
	case p.accept("SEGMENTED BY HASH"):
		p.list(func() { t.segments = append(t.segments, t.sortable(p.name())...) })
		p.expect("ALL NODES")
	case len(t.key) > 0:
		t.segments = t.key
	default:
		for i, c := range t.columns {
			if !c.isLong() && len(t.segments) < autoSegmentsOn {
				t.segments = append(t.segments, i)
			}
		}
	}
}

// partition reads the rest of a statement, of which it checks only the quoted names.
func (t *table) partition(p *parser) {
	for len(p.tokens) > 0 {
		kind := p.peek().kind
		if text := p.take(kind); kind == quotedName {
			t.sortable(text)
		}
	}
}

// definition declares the column in the store, whose type name leads back to it.
func (c column) definition() string {
	storage := "TEXT"
	switch {
	case c.base == "int", c.base == "boolean":
		storage = "INTEGER"
	case c.isBinary():
		storage = "BLOB"
	}
	sql := fmt.Sprintf("%s %s_%d_%d_%d", storedName(c.name), storage, c.oid(), c.size, c.scale)
	if c.base == "numeric" || c.base == "float" {
		sql += " COLLATE vertica_number"
	}
	if c.notNull {
		sql += " NOT NULL"
	}
	if c.fallback != nil {
		sql += " DEFAULT " + storedText(fmt.Sprint(c.read(*c.fallback, reading{enforceLength: true})))
	}
	return sql
}

func (s *session) alter(p *parser) {
	t := *s.find(p.tableName())
	t.columns = slices.Clone(t.columns)
	if p.peek().is(",") || p.peek().is("RENAME") {
		s.rename(&t, p)
		return
	}
	if p.accept("ADD COLUMN") {
		t.element(p)
		p.end()
		s.exec("ALTER TABLE " + t.stored() + " ADD COLUMN " + t.columns[len(t.columns)-1].definition())
		s.publish(&t)
		return
	}
	p.expect("ALTER COLUMN")
	i := t.indexes(p.name())[0]
	if p.accept("DROP NOT NULL") {
		s.allowNulls(&t, i)
		return
	}
	p.expect("SET DATA TYPE")
	c, to := &t.columns[i], p.dataType()
	p.end()
	if slices.Contains(t.key, i) || slices.Contains(t.segments, i) {
		refuse("0A000", "Cannot alter type of column %q since it is referenced in a key or a segmentation expression", c.name)
	}
	resized := c.isText() && to.isText() || c.isBinary() && to.isBinary() && (c.base == "binary") == (to.base == "binary")
	sameBox := c.base == "numeric" && to.base == "numeric" && c.scale == to.scale && c.size/precisionPerBox == to.size/precisionPerBox
	if !resized && !sameBox {
		refuse("0A000", "Cannot convert column %q from %q to type %q", c.name, c.dataType, to)
	}
	if to.size < c.size {
		_, rows := s.fetch(fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s IS NOT NULL", storedName(c.name), t.stored()))
		for _, row := range rows {
			to.read(fmt.Sprintf("%s", row[0]), reading{enforceLength: true})
		}
	}
	c.dataType = to
	t.checkSize()
	s.publish(&t)
}

func (s *session) drop(p *parser) {
	var doomed []*table
	if p.accept("SCHEMA") {
		schema := s.findSchema(strings.Join(p.dottedName(), "."))
		p.expect("CASCADE")
		s.server.mu.Lock()
		doomed = slices.DeleteFunc(slices.Collect(maps.Values(s.server.tables)), func(t *table) bool { return t.schema != schema })
		delete(s.server.schemas, fold(schema))
		s.server.mu.Unlock()
	} else {
		p.expect("TABLE")
		find := s.find
		if p.accept("IF EXISTS") {
			find = s.lookUp
		}
		if t := find(p.tableName()); t != nil {
			doomed = append(doomed, t)
		}
		p.accept("CASCADE")
	}
	for _, t := range doomed {
		s.exec("DROP TABLE " + t.stored())
		s.forget(t)
		s.moveDependents(t, "")
		delete(s.temporary, t.id())
		s.server.mu.Lock()
		delete(s.server.tables, t.id())
		s.server.mu.Unlock()
	}
}
