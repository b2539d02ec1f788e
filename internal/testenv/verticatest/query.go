package verticatest

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math/big"
	"slices"
	"strings"
	"sync"

	"modernc.org/sqlite"
)

var registerFunctions sync.Once

// functions are those of Vertica's that SQLite lacks, or has in another sense.
var functions = map[string]func(args []driver.Value) driver.Value{
	"lower":  func(args []driver.Value) driver.Value { return fold(fmt.Sprint(args[0])) },
	"to_hex": func(args []driver.Value) driver.Value { return hex.EncodeToString(fmt.Appendf(nil, "%s", args[0])) },
	"hash":   func(args []driver.Value) driver.Value { return int64(crc32.ChecksumIEEE(fmt.Append(nil, args[0]))) },
	"maplookup": func(args []driver.Value) driver.Value {
		var members map[string]any
		_ = json.Unmarshal(args[0].([]byte), &members) // COPY wrote it
		return members[fold(fmt.Sprint(args[1]))]
	},
}

func addFunctions() {
	addConversions()
	for name, function := range functions {
		sqlite.MustRegisterDeterministicScalarFunction("vertica_"+name, -1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			if args[0] == nil {
				return nil, nil
			}
			return function(args), nil
		})
	}
	sqlite.MustRegisterCollationUtf8("vertica_number", func(a, b string) int {
		x, xOK := new(big.Rat).SetString(a)
		y, yOK := new(big.Rat).SetString(b)
		if !xOK || !yOK { // "-Infinity" sorts first as text, and "Infinity" and "NaN" last
			return strings.Compare(strings.Replace(a, "-I", "+", 1), strings.Replace(b, "-I", "+", 1))
		}
		return x.Cmp(y)
	})
}

// translate turns the rest of a statement into SQLite's, and returns the tables in it.
func (s *session) translate(p *parser) (sql string, tables []*table) {
	var out []string
	for previous := (token{}); len(p.tokens) > 0; {
		t := p.peek()
		switch {
		case t.isName() && slices.ContainsFunc([]string{"FROM", "JOIN", "INTO", "UPDATE"}, previous.is):
			tables = append(tables, s.find(p.tableName()))
			out = append(out, tables[len(tables)-1].stored())
		case p.accept("FOR UPDATE"):
			for _, t := range tables {
				s.lock(t)
			}
		case p.accept("public . MAPLOOKUP"):
			out = append(out, "vertica_maplookup")
		case p.accept("VERSION ( )"):
			out = append(out, storedText("Vertica Analytic Database v"+s.server.version()))
		case p.accept("CURRENT_DATABASE ( )"):
			out = append(out, storedText(Database))
		case t.is("epoch") && previous.is("."): // both grow with each commit
			p.take(word)
			out = append(out, "rowid")
		case p.accept("GET_NUM_ACCEPTED_ROWS ( )"):
			out = append(out, fmt.Sprint(s.accepted))
		case p.accept("CURRENT_SCHEMA ( )"):
			out = append(out, storedText(s.findSchema("")))
		case p.accept("CURRENT_USER ( )"):
			out = append(out, storedText(User))
		case previous.is("AS") && slices.ContainsFunc(castTargets, t.is):
			p.dataType() // values are stored as they print, and an INSERT reads them into its column's type
			out = append(out, "TEXT")
		case p.accept("AT TIME ZONE"): // TO_CHAR gives UTC anyway
			if p.take(literal) != "UTC" {
				refuse("0A000", "the stand-in keeps to UTC")
			}
		default:
			text := p.take(t.kind)
			switch {
			case t.kind == literal:
				text = storedText(text)
			case t.kind == quotedName:
				text = storedName(text)
			case t.kind == word && p.peek().is("(") && (functions[fold(text)] != nil || conversions[fold(text)] != nil):
				text = "vertica_" + text
			case t.kind == word:
				text = fold(text)
			}
			out = append(out, text)
		}
		previous = t
	}
	return strings.Join(out, " "), tables
}

// fetch runs a query in the store. A computed column has its first value's type.
func (s *session) fetch(sql string) (columns []column, values [][]any) {
	rows, err := s.store.QueryContext(context.Background(), sql)
	check(err)
	defer rows.Close()
	types, err := rows.ColumnTypes()
	check(err)
	for rows.Next() {
		row, pointers := make([]any, len(types)), make([]any, len(types))
		for i := range row {
			pointers[i] = &row[i]
		}
		check(rows.Scan(pointers...))
		values = append(values, row)
	}
	check(rows.Err())
	for i, t := range types {
		c := column{name: t.Name(), dataType: dataType{base: "varchar", size: 65000}}
		var oid uint32
		_, declared, _ := strings.Cut(t.DatabaseTypeName(), "_")
		if _, err := fmt.Sscanf(declared, "%d_%d_%d", &oid, &c.size, &c.scale); err == nil {
			c.base = baseTypes[slices.IndexFunc(baseTypes, func(b baseType) bool { return b.oid == oid })].name
		} else if len(values) > 0 {
			if _, ok := values[0][i].(int64); ok {
				c.dataType = dataType{base: "int"}
			}
		}
		columns = append(columns, c)
	}
	return columns, values
}

func (s *session) query(p *parser) {
	sql, tables := s.translate(p)
	columns, rows := s.fetch(sql)
	for i, c := range columns {
		// The store knows neither a name's case nor what ALTER has done.
		for _, t := range tables {
			if at := t.index(c.name); at >= 0 && (t.columns[at].base == c.base || t.columns[at].isLong()) {
				columns[i] = t.columns[at]
			}
		}
	}
	s.sendRows(columns, rows)
}

// countColumn is the result of a statement that changes rows.
var countColumn = []column{{name: "OUTPUT", dataType: dataType{base: "int"}}}

// change runs an INSERT, an UPDATE or a DELETE.
func (s *session) change(p *parser) {
	var count int64
	update := p.peek().is("UPDATE")
	s.atomically(func() {
		if p.peek().is("INSERT") && slices.ContainsFunc(p.tokens, func(t token) bool { return t.is("VALUES") }) {
			count = s.insertValues(p)
			return
		}
		if p.peek().is("INSERT") {
			count = s.insertSelected(p)
			return
		}
		sql, _ := s.translate(p)
		count, _ = s.exec(sql).RowsAffected() // SQLite always knows
	})
	if update {
		s.server.mu.Lock()
		s.server.rewritten += count
		s.server.mu.Unlock()
	}
	s.sendRows(countColumn, [][]any{{count}})
}

func (s *session) insertValues(p *parser) (count int64) {
	p.expect("INSERT INTO")
	t := s.find(p.tableName())
	fields := t.fields(p)
	p.expect("VALUES")
	w := s.newWriter(t, fields, true)
	defer w.statement.Close()
	for more := true; more; more = p.accept(",") {
		var row []*string
		p.list(func() { row = append(row, p.constant()) })
		w.write(row)
		count++
	}
	return count
}
