package sql

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// feed reads its relations on one connection, and so from one snapshot.
type feed struct {
	settings Source
	request  udx.Request

	location *dbms.Location
	dialect  *dbms.Dialect
	connect  dbms.Connector
	conn     dbms.Conn

	description udx.Description
	unread      map[string]*relation
	// copiedWhole names the tables of an incremental merge that lack its column.
	copiedWhole []string
}

func (f *feed) open(ctx context.Context) (err error) {
	if f.location, f.dialect, f.connect, err = f.settings.locate(f.request.Log); err != nil {
		return err
	}
	conn, err := f.connect(ctx)
	if err != nil {
		return fmt.Errorf("cannot open the source %s: %w%s", f.place(), err, advice(err))
	}
	f.conn = conn
	relations, err := f.relations(ctx)
	if err != nil {
		return err
	}
	f.unread = map[string]*relation{}
	for _, r := range relations {
		if err := f.plan(ctx, r); err != nil {
			return fmt.Errorf("%s: %w", r, err)
		}
		if r.part == "" {
			f.description.Name = r.name()
		}
		r.firstField = udx.FieldID(len(f.description.Fields) + 1)
		f.description.Fields = append(f.description.Fields, r.fields()...)
		f.unread[r.part] = r
	}
	if len(f.copiedWhole) == len(relations) {
		return udx.Usagef("--incremental names %q, but none of the tables has that column", f.settings.Incremental)
	}
	if n := len(f.description.Fields); n > udx.MaxFields {
		return udx.Usagef("the tables have %d columns in all, and one load takes %d; narrow the pattern", n, udx.MaxFields)
	}
	return nil
}

// advice goes by an error's words, since each driver has its own types and codes.
func advice(err error) string {
	switch text := err.Error(); {
	case regexp.MustCompile(`(?i)password|access denied|login failed|logon denied|validating the login`).MatchString(text):
		return "; a source's password goes in ROWCHUTE_SOURCE_PASSWORD, --source-password-file or the URL"
	case strings.Contains(text, "negative serial number"): // only in a program whose go.mod lacks the setting
		return "; to accept such a certificate, which SQL Server makes for itself, set GODEBUG=x509negativeserial=1"
	case strings.Contains(text, "connection refused"):
		return "; check the host and the port, and that the server is running"
	}
	return ""
}

// place names the database, in the same way whoever logs in and however the URL
// is spelled.
func (f *feed) place() string {
	hosts := slices.Compact(slices.Sorted(slices.Values(f.location.Hosts)))
	if len(hosts) == 0 {
		return f.location.Database
	}
	return strings.ToLower(strings.Join(hosts, ",")) + "/" + f.location.Database
}

func (f *feed) relations(ctx context.Context) ([]*relation, error) {
	if query := strings.TrimRight(strings.TrimPrefix(f.settings.Query, "\ufeff"), "; \t\r\n"); query != "" {
		return []*relation{{dialect: f.dialect, query: query}}, nil
	}
	return f.findTables(ctx, f.settings.tableNames())
}

// plan describes a relation, and decides which of its columns and rows to read.
func (f *feed) plan(ctx context.Context, r *relation) error {
	if err := r.describe(ctx, f.conn); err != nil {
		return err
	}
	if where := trimWhere(f.settings.Where); where != "" {
		r.conditions = append(r.conditions, dbms.Subquery(where))
	}
	if err := r.divide(&f.settings, f.request.Shard); err != nil {
		return err
	}
	switch column := f.settings.Incremental; {
	case column == "":
		r.push(f.request.Predicates)
	case r.part == "" || r.find(column) >= 0:
		return f.resume(ctx, r)
	case f.request.Mode == udx.Merge:
		f.copiedWhole = append(f.copiedWhole, r.table)
	default:
		return udx.Usagef("it has no column %q for --incremental, so each run would append all its rows again; "+
			"use --mode merge, which copies such a table whole, or leave the table out", column)
	}
	return r.choose(f.request.Columns, f.request.Renamed)
}

// Describe implements udx.Feed.
func (f *feed) Describe() udx.Description { return f.description }

// Read implements udx.Feed.
func (f *feed) Read(ctx context.Context, part string, out udx.Output) error {
	r, ok := f.unread[part]
	if !ok {
		return fmt.Errorf("the source has no unread part %q", part)
	}
	if err := f.read(ctx, r, out); err != nil {
		return explain(ctx, err)
	}
	delete(f.unread, part)
	if len(f.unread) > 0 {
		return nil
	}
	if len(f.copiedWhole) > 0 {
		out.Note("copied whole, for lack of "+f.settings.Incremental, list(f.copiedWhole))
	}
	// The source's locks must not outlast the reading: the load may be to the same database.
	return f.Close()
}

func (f *feed) read(ctx context.Context, r *relation, out udx.Output) error {
	if r.skipped {
		return nil
	}
	if r.window != nil {
		if err := f.placeWindow(ctx, r.window, out); err != nil {
			return err
		}
	}
	// A look at the first rows needs no more than one connection.
	ranges := []string{""}
	if f.settings.Partitions > 1 && f.request.Limit <= 0 && !f.dialect.Serial {
		var err error
		if ranges, err = r.ranges(ctx, f.conn, f.settings.Partitions); err != nil {
			return err
		}
		out.Count("partitions", int64(len(ranges)))
	}
	conns, err := f.connections(ctx, len(ranges), out)
	group, ctx := errgroup.WithContext(ctx)
	for i, conn := range conns {
		group.Go(func() error {
			if i > 0 {
				defer conn.Close()
			}
			if err != nil {
				return err
			}
			return r.copyRows(ctx, conn, ranges[i], f.request.Limit, out)
		})
	}
	if err := group.Wait(); err != nil || r.window == nil {
		return err
	}
	r.window.save(f.request.Ledger)
	return nil
}

// connections returns the feed's connection and n-1 new ones, or as many as opened.
func (f *feed) connections(ctx context.Context, n int, out udx.Output) ([]dbms.Conn, error) {
	conns, connect := []dbms.Conn{f.conn}, f.connect
	if n == 1 {
		return conns, nil
	}
	if sharer, ok := f.conn.(dbms.Sharer); ok {
		var err error
		if connect, err = sharer.Share(ctx); err != nil {
			return conns, fmt.Errorf("cannot share a snapshot between partitions: %w", err)
		}
	} else {
		out.Note("snapshot", "one for each partition")
	}
	for len(conns) < n {
		conn, err := connect(ctx)
		if err != nil {
			return conns, fmt.Errorf("cannot open connection %d of %d for --partitions: %w", len(conns)+1, n, err)
		}
		conns = append(conns, conn)
	}
	return conns, nil
}

// Close implements udx.Feed.
func (f *feed) Close() error {
	if f.conn != nil {
		_ = f.conn.Close() // nothing was written, so nothing can be lost
		f.conn = nil
	}
	return nil
}
