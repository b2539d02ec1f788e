// Package sqlite loads rows into an SQLite file.
package sqlite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// Destination is an SQLite database.
type Destination struct {
	// Location is the file's path, with or without "sqlite:" before it.
	Location string
	// BusyTimeout is how long to wait for other users of the file.
	BusyTimeout time.Duration
}

var _ udx.Connector = (*Destination)(nil)

// New returns a destination with the default settings.
func New() *Destination { return &Destination{BusyTimeout: time.Hour} }

// Spec implements udx.Plugin.
func (d *Destination) Spec() udx.Spec {
	return udx.Spec{
		Name:     "sqlite",
		Summary:  "Load a table in an SQLite file, which is created if need be",
		Examples: []string{"rowchute load orders.xml --to sqlite:shop.db"},
		Location: &d.Location,
		Schemes:  []string{"sqlite:"},
		Params: []udx.Param{
			{Name: "busy_timeout", Value: &d.BusyTimeout, Help: "Wait this long for other programs to finish with an SQLite file"},
		},
	}
}

// Dialect implements udx.Destination.
func (d *Destination) Dialect() udx.Dialect { return sqldialect.SQLite }

// beginSQL takes the strongest lock. With any other, one reader could make the page cache
// hold the whole load.
const beginSQL = "BEGIN EXCLUSIVE"

var flavor = sqlload.Flavor{
	Dialect:   sqldialect.SQLite.IndexingLater(),
	Begin:     beginSQL,
	Refusal:   udx.RefusesRow,
	IndexLink: indexLink,
	Indexes:   true,
	Temporary: func(name, columns string, _ []sqlload.Column) []string {
		return []string{"DROP TABLE IF EXISTS temp." + name, fmt.Sprintf("CREATE TEMPORARY TABLE %s (%s)", name, columns)}
	},
	OrderType: "INTEGER PRIMARY KEY",
	Analyze:   "CREATE INDEX IF NOT EXISTS temp.%[1]s_key ON %[1]s (%[2]s)",
	Drops: func(table string) string {
		return "SELECT 1 FROM main.sqlite_schema WHERE sql LIKE '%IGNORE%' AND tbl_name = " + sqldialect.SQLite.Literal(table) + " COLLATE NOCASE"
	},
}

// indexLink finds a free name for the index. The usual one stays with a table that was renamed.
func indexLink(ctx context.Context, conn sqlload.Conn, table string) (string, error) {
	for name := table + "_" + udx.ParentRowID; ; name += "_" {
		taken, err := conn.Query(ctx, "SELECT 1 FROM main.sqlite_schema WHERE name = "+sqldialect.SQLite.Literal(name)+" COLLATE NOCASE")
		if len(taken) == 0 {
			return sqldialect.SQLiteLinkIndex(name, table), err
		}
	}
}

// Begin implements udx.Destination.
func (d *Destination) Begin(ctx context.Context, opts udx.LoadOptions) (udx.Load, error) {
	return sqlload.BeginAlone(ctx, d, opts)
}

// Connect implements udx.Connector. A new file is not made until there are rows for it.
func (d *Destination) Connect(context.Context) (udx.Connection, error) {
	path, err := d.path()
	if err != nil {
		return nil, err
	}
	return d.connection(path), nil
}

func (d *Destination) connection(path string) *sqlload.Connection {
	return sqlload.NewConnection(&flavor, func(_ context.Context, opts udx.LoadOptions) (sqlload.Conn, error) {
		return &conn{path: path, patience: d.BusyTimeout, log: opts.Log}, nil
	})
}

func (d *Destination) path() (string, error) {
	path := d.Location
	if scheme, rest, ok := strings.Cut(path, ":"); ok && strings.EqualFold(scheme, "sqlite") {
		path = strings.TrimPrefix(rest, "//")
	}
	if path == "" || path == ":memory:" {
		return "", udx.Usagef("an SQLite destination needs a file, as in sqlite:shop.db")
	}
	// To SQLite an absolute path is never a URI.
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return "", fmt.Errorf("there is no folder for the SQLite file: %w", err)
	}
	return path, nil
}
