// Package postgres loads rows into PostgreSQL with COPY.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/udx"
)

// Destination is a PostgreSQL database. Its URL is libpq's.
type Destination struct{ sqlload.Server }

var _ udx.Connector = (*Destination)(nil)

// New returns a destination with the default settings.
func New() *Destination { return &Destination{sqlload.NewServer()} }

// Spec implements udx.Plugin.
func (d *Destination) Spec() udx.Spec {
	return udx.Spec{
		Name:    "postgres",
		Summary: "Load a PostgreSQL table with COPY",
		Examples: []string{
			"rowchute load orders.xml --to postgres://etl@db.example.com/shop",
			"rowchute load orders.xml --to postgres://etl@db.example.com/shop --table sales.orders --mode merge --key attr_id",
		},
		Location: &d.URL,
		Schemes:  []string{"postgres:", "postgresql:"},
		Params:   d.Params(),
	}
}

// Dialect implements udx.Destination.
func (d *Destination) Dialect() udx.Dialect { return sqldialect.Postgres }

// lockClass is "rowc", and keeps rowchute's advisory locks apart from others'.
const lockClass = 0x726f7763

// advisory spells a lock that, unlike LOCK TABLE, holds up neither users nor autovacuum.
func advisory(function string) func(table string) string {
	return func(table string) string {
		return fmt.Sprintf("SELECT %s(%d, %s::regclass::oid::int)", function, lockClass, regclass(table))
	}
}

// beginSQL has the commit wait for the disk even where the server's default is not to. Once it
// returns, a queue forgets its messages and users delete their files.
const beginSQL = "BEGIN ISOLATION LEVEL READ COMMITTED; " +
	"SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"

var flavor = sqlload.Flavor{
	Dialect: sqldialect.Postgres.IndexingLater(),
	Begin:   beginSQL,
	Lock:    advisory("pg_advisory_xact_lock"),
	Share:   advisory("pg_advisory_xact_lock_shared"),
	Indexes: true,
	// The planner would rather scan a ledger than look up a thousand ids in it.
	ByIndex:  "SET enable_seqscan = off; %s; RESET enable_seqscan",
	Refusal:  udx.RefusesLoad,
	CheckNow: "SET CONSTRAINTS ALL IMMEDIATE",
	Temporary: func(name, columns string, _ []sqlload.Column) []string {
		return []string{fmt.Sprintf("CREATE TEMPORARY TABLE %s (%s) ON COMMIT DROP", name, columns)}
	},
	OrderType: "BIGINT GENERATED ALWAYS AS IDENTITY (CACHE 10000)",
	Analyze:   "ANALYZE %[1]s (%[2]s)",
	Override:  "OVERRIDING SYSTEM VALUE",
	Drops: func(table string) string {
		return fmt.Sprintf(dropsSQL, regclass(table))
	},
}

// Begin implements udx.Destination.
func (d *Destination) Begin(ctx context.Context, opts udx.LoadOptions) (udx.Load, error) {
	return sqlload.BeginAlone(ctx, d, opts)
}

// Connect implements udx.Connector.
func (d *Destination) Connect(context.Context) (udx.Connection, error) {
	if _, err := d.config(); err != nil {
		return nil, err
	}
	return sqlload.NewConnection(&flavor, d.login), nil
}

// login reads the settings again, since a password may have been changed under a long job.
func (d *Destination) login(ctx context.Context, _ udx.LoadOptions) (sqlload.Conn, error) {
	config, err := d.config()
	if err != nil {
		return nil, err
	}
	ctx, cancel := d.Connecting(ctx)
	defer cancel()
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		var refusal *pgconn.PgError
		switch {
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case errors.As(err, &refusal):
			err = explain(refusal)
		default: // pgconn has a line for each attempt, with TLS and without
			lines := strings.Split(cmp.Or(errors.Unwrap(err), err).Error(), "\n")
			err = errors.New(strings.Join(slices.Compact(lines), "; ") + "; check the host and port, and that the server is running")
		}
		return nil, fmt.Errorf("cannot connect to %s: %w", secret.RedactLocation(d.URL), err)
	}
	return &conn{pg: pg, server: &d.Server}, nil
}

func (d *Destination) config() (*pgconn.Config, error) {
	// Punctuation could make part of a password pass for a host, and so be
	// looked up and printed.
	_, rest, isURL := strings.Cut(d.URL, "://")
	login := rest[:max(0, strings.LastIndex(rest, "@"))]
	if _, err := url.PathUnescape(login); err != nil || !isURL || secret.Ambiguous(d.URL) || strings.ContainsAny(login, "/?# ") {
		return nil, udx.Usagef("the destination is not of the form postgres://USER@HOST:PORT/DATABASE; percent-encode any punctuation in a password")
	}
	config, err := pgconn.ParseConfig("postgres://" + strings.ReplaceAll(login, "@", "%40") + rest[len(login):])
	if err != nil && strings.Contains(rest, "password=") { // the error would quote what follows an & in it
		return nil, udx.Usagef("cannot use the destination's URL: check its properties; %s", secret.Advice)
	} else if err != nil {
		return nil, udx.Usagef("cannot use the destination's URL: %s", secret.Redact(err.Error()))
	}
	if !strings.Contains(login, ":") && !strings.Contains(rest, "?password=") && !strings.Contains(rest, "&password=") {
		password, err := d.Password()
		if err != nil {
			return nil, err
		}
		config.Password = cmp.Or(password, config.Password)
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "rowchute")
	return config, nil
}

// dropsSQL finds the triggers BEFORE INSERT FOR EACH ROW, and the rules INSTEAD of an INSERT.
const dropsSQL = `
SELECT 1 FROM pg_trigger WHERE tgtype & 7 = 7
  AND (tgrelid = %[1]s::regclass OR tgrelid IN (SELECT inhrelid FROM pg_inherits WHERE inhparent = %[1]s::regclass))
UNION ALL SELECT 1 FROM pg_rewrite WHERE ev_class = %[1]s::regclass AND ev_type = '3' AND is_instead`
