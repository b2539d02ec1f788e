package sql

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// relation is a table or a query, with the part of it that is wanted.
type relation struct {
	dialect *dbms.Dialect
	// A relation has a query or a table.
	query, schema, table string
	part                 string

	// columns are all that it has. Their Paths differ, and name them in SQL.
	columns []dbms.Column
	// chosen are the indexes of the columns to send, whose IDs run from firstField.
	chosen     []int
	firstField udx.FieldID

	conditions []string
	// divider is the column that partitions and shards go by, or nil.
	divider *dbms.Column
	// skipped marks a relation that cannot be divided and is another shard's.
	skipped bool
	window  *window
}

func (r *relation) name() string { return cmp.Or(r.table, "query") }

func (r *relation) String() string {
	if r.table == "" {
		return "the query"
	}
	return "table " + strconv.Quote(r.table)
}

func (r *relation) quotedTable() string {
	if r.schema == "" {
		return r.dialect.Quote(r.table)
	}
	return r.dialect.Quote(r.schema) + "." + r.dialect.Quote(r.table)
}

func (r *relation) describe(ctx context.Context, conn dbms.Conn) (err error) {
	r.columns, err = conn.Describe(ctx, cmp.Or(r.query, "SELECT * FROM "+r.quotedTable()))
	if err != nil {
		return err
	}
	if len(r.columns) == 0 {
		return udx.Usagef("it gives no columns")
	}
	if r.schema != "" && r.dialect.Constraints != nil {
		if err := r.consultCatalog(ctx, conn); err != nil {
			return err
		}
	}
	r.setPaths()
	return nil
}

// consultCatalog adds what SELECT * does not show: invisible columns, NOT NULL and the key.
func (r *relation) consultCatalog(ctx context.Context, conn dbms.Conn) error {
	rows, err := dbms.Strings(ctx, conn, r.dialect.Constraints(r.schema, r.table))
	if err != nil {
		return err
	}
	index := func(name string) int {
		return slices.IndexFunc(r.columns, func(c dbms.Column) bool { return c.Name == name })
	}
	var invisible []string
	for _, row := range rows {
		if index(row[0]) < 0 {
			invisible = append(invisible, r.dialect.Quote(row[0]))
		}
	}
	if len(invisible) > 0 {
		slices.Sort(invisible) // the catalog has no order for them, and each run must see the same
		columns, err := conn.Describe(ctx, "SELECT "+strings.Join(invisible, ", ")+" FROM "+r.quotedTable())
		if err != nil {
			return fmt.Errorf("cannot read its invisible columns; name the others in --query: %w", err)
		}
		r.columns = append(r.columns, columns...)
	}
	for _, row := range rows {
		i := index(row[0])
		if i < 0 {
			return fmt.Errorf("the catalog lists a column %q that the server does not return; use --query", row[0])
		}
		c := &r.columns[i]
		c.NotNull = row[1] == "1"
		c.Primary, _ = strconv.Atoi(row[2]) // NULL is 0
		if r.dialect.Refine != nil {
			length, _ := strconv.Atoi(row[3])
			r.dialect.Refine(c, length)
		}
	}
	return nil
}

// setPaths numbers the columns of a query that have no name, or another's.
func (r *relation) setPaths() {
	key := strings.ToLower
	if r.table != "" {
		key = strings.Clone
	}
	names, paths := map[string]bool{}, map[string]bool{}
	for i := range r.columns {
		names[key(r.columns[i].Name)] = true
	}
	for i := range r.columns {
		c := &r.columns[i]
		c.Path = c.Name
		for n := 2; c.Path == "" || paths[key(c.Path)] || c.Path != c.Name && names[key(c.Path)]; n++ {
			c.Path = fmt.Sprintf("%s_%d", c.Name, n)
			if c.Name == "" {
				c.Path = fmt.Sprint("column_", i+n-1)
			}
		}
		paths[key(c.Path)] = true
	}
}

// find returns the index of the one column that a name means, or -1.
func (r *relation) find(name string) int {
	if i := slices.IndexFunc(r.columns, func(c dbms.Column) bool { return c.Path == name }); i >= 0 {
		return i
	}
	same := func(c dbms.Column) bool { return udx.SameName(c.Path, name) }
	if i := slices.IndexFunc(r.columns, same); i >= 0 && !slices.ContainsFunc(r.columns[i+1:], same) {
		return i
	}
	return -1
}

// need is find for a column that a flag names.
func (r *relation) need(flag, name string) (int, error) {
	i := r.find(name)
	if i < 0 {
		return i, udx.Usagef("%s names %q, but the columns are: %s", flag, name, list(r.paths(r.all())))
	}
	return i, nil
}

func (r *relation) all() []int {
	indexes := make([]int, len(r.columns))
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

func (r *relation) paths(indexes []int) []string {
	paths := make([]string, len(indexes))
	for n, i := range indexes {
		paths[n] = r.columns[i].Path
	}
	return paths
}

func (r *relation) columnsAt(indexes []int) []dbms.Column {
	columns := make([]dbms.Column, len(indexes))
	for n, i := range indexes {
		columns[n] = r.columns[i]
	}
	return columns
}

func (r *relation) key() []int {
	return slices.DeleteFunc(r.all(), func(i int) bool { return r.columns[i].Primary == 0 })
}

// choose picks the named columns. It picks all where two have one name, since only
// the engine knows what it will call them; and where a name is wrong, so that the
// engine can list the right ones.
func (r *relation) choose(names, renamed []string) error {
	wanted, seen := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		wanted[udx.FoldName(name)] = true
	}
	for i, c := range r.columns {
		seen[udx.FoldName(c.Path)] = true
		if wanted[udx.FoldName(c.Path)] {
			r.chosen = append(r.chosen, i)
		}
	}
	for _, name := range renamed {
		name = udx.FoldName(name)
		if !seen[name] {
			delete(wanted, name)
		}
	}
	if len(r.chosen) == 0 || r.part == "" && len(r.chosen) < len(wanted) || len(seen) < len(r.columns) {
		r.chosen = r.all()
	}
	for _, i := range r.chosen {
		if c := r.columns[i]; c.Unreadable != "" {
			return udx.Usagef("column %q has the type %s, which cannot be read exactly; leave it out with --columns, or cast it in --query", c.Path, c.Unreadable)
		}
	}
	return nil
}

func (r *relation) fields() []udx.Field {
	// Part of a key is no key.
	keyed := !slices.ContainsFunc(r.key(), func(i int) bool { return !slices.Contains(r.chosen, i) })
	fields := make([]udx.Field, len(r.chosen))
	for n, i := range r.chosen {
		fields[n] = r.columns[i].Field
		fields[n].Part, fields[n].Name = r.part, fields[n].Path
		if !keyed {
			fields[n].Primary = 0
		}
	}
	return fields
}

func (r *relation) quote(c *dbms.Column) string { return r.dialect.Quote(c.Path) }

// exactly returns what to select in order to read an expression of a column's type.
func exactly(c *dbms.Column, expression string) string {
	if c.Select == nil {
		return expression
	}
	return c.Select(expression)
}

// statement selects expressions from the rows that meet the relation's
// conditions and one more, which may be empty.
func (r *relation) statement(expressions []string, condition string) string {
	var with, from, where string
	query := r.query
	if r.dialect.KeepOrder != nil {
		query = r.dialect.KeepOrder(query)
	}
	switch {
	case r.table != "":
		from = r.quotedTable()
	case slices.ContainsFunc(r.columns, func(c dbms.Column) bool { return c.Path != c.Name }):
		var names []string
		for i := range r.columns {
			names = append(names, r.quote(&r.columns[i]))
		}
		from = "rowchute_query"
		with = fmt.Sprintf("WITH %s (%s) AS %s ", from, strings.Join(names, ", "), dbms.Subquery(query))
	default:
		from = dbms.Subquery(query) + " rowchute_query"
	}
	conditions := r.conditions
	if condition != "" {
		conditions = append(slices.Clip(conditions), condition)
	}
	if len(conditions) > 0 {
		where = " WHERE " + strings.Join(conditions, " AND ")
	}
	return with + "SELECT " + strings.Join(expressions, ", ") + " FROM " + from + where
}

// fragile reports whether the relation is a query that is best run as it was written.
func (r *relation) fragile() bool {
	return r.dialect.FussySubqueries && regexp.MustCompile(`(?i)\b(order\s+by|with)\b`).MatchString(r.query)
}

// selection returns the statement that reads a range, and the indexes of its
// result's columns, which include the chosen ones.
func (r *relation) selection(condition string, limit int64) (statement string, result []int) {
	plain := r.query != "" && condition == "" && len(r.conditions) == 0 &&
		!slices.ContainsFunc(r.chosen, func(i int) bool { return r.columns[i].Select != nil })
	if plain && (r.fragile() || len(r.chosen) == len(r.columns) && limit <= 0) {
		return r.query, r.all()
	}
	expressions := make([]string, len(r.chosen))
	for n, i := range r.chosen {
		expressions[n] = exactly(&r.columns[i], r.quote(&r.columns[i]))
	}
	statement = r.statement(expressions, condition)
	if limit > 0 {
		statement = r.dialect.Limit(statement, limit)
	}
	return statement, r.chosen
}

// trimWhere drops the keyword, with which the Java original's conditions start.
func trimWhere(condition string) string {
	return strings.TrimRight(regexp.MustCompile(`(?i)^\s*where\b`).ReplaceAllString(condition, ""), "; \t\r\n")
}
