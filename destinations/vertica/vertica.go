// Package vertica loads rows into Vertica with COPY … FROM STDIN.
package vertica

import (
	"context"
	"errors"
	"fmt"

	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/client/verticaconn"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// Destination is a Vertica database.
type Destination struct {
	sqlload.Server
	// Flex loads a flex table, with no columns to infer.
	Flex bool
}

// New returns a destination with the default settings.
func New() *Destination { return &Destination{Server: sqlload.NewServer()} }

// Spec implements udx.Plugin.
func (d *Destination) Spec() udx.Spec {
	return udx.Spec{
		Name:    "vertica",
		Summary: "Load a Vertica table or flex table with COPY",
		Examples: []string{
			"rowchute load export.xml --to vertica://etl@dw.example.com/warehouse --table staging.orders",
			"rowchute load engine.log --to 'vertica://etl@dw.example.com/warehouse?tls_cafile=ca.pem' --flex",
		},
		Location: &d.URL,
		Schemes:  []string{"vertica:", "jdbc:vertica:"},
		Params: append(d.Params(),
			udx.Param{Name: "flex", Value: &d.Flex, Help: "send JSON for a Vertica flex table, with no inference"}),
	}
}

// Dialect implements udx.Destination.
func (d *Destination) Dialect() udx.Dialect { return d.dialect() }

func (d *Destination) dialect() *sqldialect.Dialect {
	if d.Flex {
		return sqldialect.VerticaFlex
	}
	return sqldialect.Vertica
}

// Begin implements udx.Destination.
func (d *Destination) Begin(ctx context.Context, opts udx.LoadOptions) (udx.Load, error) {
	if d.Flex && opts.Mode == udx.Merge {
		return nil, udx.Usagef("a flex table has no key to merge on; leave out --flex, or use --mode append or replace")
	}
	config, err := verticaconn.Parse(d.URL)
	if err != nil {
		return nil, err
	}
	if config.Password == "" {
		if config.Password, err = d.Password(); err != nil {
			return nil, err
		}
	}
	connecting, cancel := d.Connecting(ctx)
	defer cancel()
	session, err := config.Connect(connecting)
	if err != nil {
		return nil, explain(err)
	}
	c := &conn{session: session, settings: d}
	// The ledger's lock relies on seeing what was committed while it waited. The
	// level holds from the next transaction, and the driver's login has begun one.
	for _, statement := range []string{"SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ COMMITTED", "COMMIT WORK"} {
		if _, err := c.Query(ctx, statement); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	load := sqlload.New(c, &sqlload.Flavor{
		Dialect: d.dialect(),
		Lock: func(table string) string {
			return fmt.Sprintf("LOCK TABLE %s IN EXCLUSIVE MODE", sqldialect.Vertica.QuoteTable(table))
		},
		Stage:     "CREATE LOCAL TEMPORARY TABLE %s (%s) ON COMMIT PRESERVE ROWS",
		OrderType: "INTEGER",
	}, opts)
	if d.Flex {
		return flexLoad{load}, nil
	}
	return load, nil
}

type flexLoad struct{ *sqlload.Load }

// Table refuses an ordinary table, where FJSONPARSER would drop every key that
// has no column.
func (l flexLoad) Table(ctx context.Context, name string) (*udx.Table, error) {
	table, err := l.Load.Table(ctx, name)
	if table != nil && len(table.Columns) > 0 {
		return nil, udx.Usagef("%s is not a flex table; leave out --flex, or choose another --table", table.Name)
	}
	return table, err
}
