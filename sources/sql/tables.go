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

// findTables looks a name or a pattern up in the catalog.
func (f *feed) findTables(ctx context.Context, text string) ([]*relation, error) {
	var schema, name identifier
	var err error
	if text != "" {
		if schema, name, err = splitName(strings.ToValidUTF8(text, "\ufffd")); err != nil {
			return nil, err
		}
	}
	catalog, err := dbms.Strings(ctx, f.conn, f.dialect.Tables(schema.text))
	if err != nil {
		return nil, fmt.Errorf("cannot list the source's tables: %w", err)
	}
	if schema.text != "" {
		catalog = narrow(catalog, schema, func(row []string) string { return row[0] })
	}
	slices.SortFunc(catalog, slices.Compare)
	ordinary := slices.DeleteFunc(slices.Clone(catalog), func(row []string) bool {
		return row[2] != cmp.Or(f.dialect.Ordinary, "1") || row[1] == "rowchute_ledger" // a copy would pass for the destination's own
	})
	if name.isPattern() {
		catalog = ordinary
	}
	found := narrow(catalog, name, func(row []string) string { return row[1] })
	if len(found) == 0 && text != "" && !name.isPattern() {
		// The catalog leaves out some of what can be read, such as Vertica's views.
		r := &relation{dialect: f.dialect, schema: schema.text, table: name.text}
		if _, err := f.conn.Describe(ctx, "SELECT * FROM "+r.quotedTable()); err == nil {
			return []*relation{r}, nil
		}
	}
	if len(found) == 0 {
		var names []string
		for _, row := range ordinary {
			names = append(names, row[1])
		}
		if text == "" {
			return nil, udx.Usagef("say what to read with --from-table or --query; the source's tables are: %s", list(names))
		}
		return nil, fmt.Errorf("no table of the source matches %q; its tables are: %s", text, list(names))
	}
	var relations []*relation
	taken := map[string]*relation{}
	for _, row := range found {
		r := &relation{dialect: f.dialect, schema: row[0], table: row[1]}
		if name.isPattern() {
			r.part = r.table
		}
		if other, clash := taken[udx.FoldName(r.table)]; clash {
			return nil, udx.Usagef("%q matches both %s and %s, whose names are too alike; load each on its own, with its name in double quotes", text, other, r)
		}
		taken[udx.FoldName(r.table)] = r
		relations = append(relations, r)
	}
	return relations, nil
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
