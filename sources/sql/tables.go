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

// identifier is one of the parts of --from-table that dots separate.
type identifier struct {
	text   string
	quoted bool
}

// splitName reads NAME or SCHEMA.NAME, each bare or in any database's quotes.
func splitName(text string) (schema, name identifier, err error) {
	part := `("(?:[^"]|"")+"|` + "`(?:[^`]|``)+`" + `|\[(?:[^\]]|\]\])+\]|[^.]+)`
	match := regexp.MustCompile(`^(?:` + part + `\.)??` + part + `$`).FindStringSubmatch(text)
	if match == nil {
		return schema, name, udx.Usagef("--from-table takes TABLE or SCHEMA.TABLE, not %q; put a name that has a dot in double quotes, or use --query", text)
	}
	return unquote(match[1]), unquote(match[2]), nil
}

func unquote(text string) identifier {
	if last := len(text) - 1; last > 1 && slices.Contains([]string{`""`, "``", "[]"}, text[:1]+text[last:]) {
		return identifier{strings.ReplaceAll(text[1:last], text[last:]+text[last:], text[last:]), true}
	}
	return identifier{text, false}
}

func (id identifier) isPattern() bool { return !id.quoted && strings.Contains(id.text, "*") }

// narrow keeps the items that have the identifier as their name: those that have
// it exactly, if any do, and else those that have it in another case.
func narrow[T any](items []T, id identifier, name func(T) string) []T {
	keep := func(matches func(string) bool) []T {
		return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(name(item)) })
	}
	if id.isPattern() {
		return keep(regexp.MustCompile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(id.text), `\*`, ".*") + "$").MatchString)
	}
	if exact := keep(func(s string) bool { return s == id.text }); len(exact) > 0 || id.quoted {
		return exact
	}
	return keep(func(s string) bool { return strings.EqualFold(s, id.text) })
}

// findTables looks names and patterns up in the catalog. Unless there is just one
// plain name, each table is a part of the feed, and so gets a table of its own.
func (f *feed) findTables(ctx context.Context, texts []string) ([]*relation, error) {
	if len(texts) == 0 {
		catalog, err := f.catalog(ctx, identifier{})
		if err != nil {
			return nil, err
		}
		return nil, udx.Usagef("say what to read with --from-table or --query; the source's tables are: %s",
			ordinaryNames(catalog))
	}
	var relations []*relation
	taken := map[string]*relation{}
	for _, text := range texts {
		schema, name, err := splitName(strings.ToValidUTF8(text, "\ufffd"))
		if err != nil {
			return nil, err
		}
		matches, err := f.matchTables(ctx, text, schema, name)
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			r := &relation{dialect: f.dialect, schema: match.schema, table: match.name}
			if name.isPattern() || len(texts) > 1 {
				r.part = r.table
			}
			switch other := taken[udx.FoldName(r.table)]; {
			case other == nil:
				taken[udx.FoldName(r.table)] = r
				relations = append(relations, r)
			case other.quotedTable() != r.quotedTable():
				return nil, udx.Usagef("--from-table matches both %s and %s, whose names are too alike; "+
					"load each on its own, with its name in double quotes", other.quotedTable(), r.quotedTable())
			}
		}
	}
	return relations, nil
}

// catalogEntry is a table or a view.
type catalogEntry struct {
	schema, name string
	// ordinary says that a pattern may match it.
	ordinary bool
}

// catalog lists a schema, or the tables that can be named without one.
func (f *feed) catalog(ctx context.Context, schema identifier) ([]catalogEntry, error) {
	rows, err := dbms.Strings(ctx, f.conn, f.dialect.Tables(schema.text))
	if err != nil {
		return nil, fmt.Errorf("cannot list the source's tables: %w", err)
	}
	slices.SortFunc(rows, slices.Compare)
	var entries []catalogEntry
	for _, row := range rows {
		// A copy of a ledger would pass for the destination's own.
		ordinary := row[2] == cmp.Or(f.dialect.Ordinary, "1") && row[1] != "rowchute_ledger"
		entries = append(entries, catalogEntry{row[0], row[1], ordinary})
	}
	if schema.text != "" {
		entries = narrow(entries, schema, func(e catalogEntry) string { return e.schema })
	}
	return entries, nil
}

// matchTables returns what one name or pattern means, and fails if that is nothing.
func (f *feed) matchTables(ctx context.Context, text string, schema, name identifier) ([]catalogEntry, error) {
	catalog, err := f.catalog(ctx, schema)
	if err != nil {
		return nil, err
	}
	if name.isPattern() {
		catalog = slices.DeleteFunc(catalog, func(e catalogEntry) bool { return !e.ordinary })
	}
	matches := narrow(catalog, name, func(e catalogEntry) string { return e.name })
	if len(matches) > 0 {
		return matches, nil
	}
	if !name.isPattern() {
		// The catalog leaves out some of what can be read, such as Vertica's views.
		r := &relation{dialect: f.dialect, schema: schema.text, table: name.text}
		if _, err := f.conn.Describe(ctx, "SELECT * FROM "+r.quotedTable()); err == nil {
			return []catalogEntry{{schema: schema.text, name: name.text}}, nil
		}
	}
	return nil, fmt.Errorf("no table of the source matches %q; its tables are: %s", text, ordinaryNames(catalog))
}

func ordinaryNames(catalog []catalogEntry) string {
	var names []string
	for _, e := range catalog {
		if e.ordinary {
			names = append(names, e.name)
		}
	}
	return list(names)
}

// list spells names for a message.
func list(names []string) string {
	const most = 30
	if len(names) == 0 {
		return "none"
	}
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
