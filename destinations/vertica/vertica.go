// Package vertica loads rows into Vertica with COPY … FROM STDIN.
package vertica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	// SegmentBy, OrderBy and PartitionBy name the columns that a new table is laid out by,
	// in place of those that its input suggests.
	SegmentBy, OrderBy, PartitionBy []string
	// ResourcePool is the pool that the session's statements run in, if not the user's own.
	ResourcePool string
}

var _ udx.Connector = (*Destination)(nil)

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
		Params: append(
			d.Params(),
			udx.Param{Name: "flex", Value: &d.Flex, Help: "send JSON for a Vertica flex table, with no inference"},
			udx.Param{
				Name:  "segment_by",
				Value: &d.SegmentBy,
				Help:  "Spread a new Vertica table over the nodes by the hash of these `columns`",
			},
			udx.Param{Name: "order_by", Value: &d.OrderBy, Help: "Sort a new Vertica table on these `columns`"},
			udx.Param{Name: "partition_by", Value: &d.PartitionBy,
				Help: "Partition a new Vertica table by this `column`; a date or a time counts by its day"},
			udx.Param{Name: "resource_pool", Value: &d.ResourcePool, Help: "Load in this Vertica resource `pool`"},
		),
	}
}

// Dialect implements udx.Destination.
func (d *Destination) Dialect() udx.Dialect { return d.dialect() }

func (d *Destination) dialect() *sqldialect.Dialect {
	if d.Flex {
		return sqldialect.VerticaFlex
	}
	return sqldialect.Vertica.WithDesign(
		sqldialect.Design{SegmentBy: d.SegmentBy, OrderBy: d.OrderBy, PartitionBy: d.PartitionBy},
	)
}

// Begin implements udx.Destination.
func (d *Destination) Begin(ctx context.Context, opts udx.LoadOptions) (udx.Load, error) {
	return sqlload.BeginAlone(ctx, d, opts)
}

// Connect implements udx.Connector.
func (d *Destination) Connect(context.Context) (udx.Connection, error) {
	if len(d.PartitionBy) > 1 {
		return nil, udx.Usagef(
			"Vertica partitions a table by one column, and --partition-by names %d",
			len(d.PartitionBy),
		)
	}
	if d.Flex && len(slices.Concat(d.SegmentBy, d.OrderBy, d.PartitionBy)) > 0 {
		return nil, udx.Usagef(
			"a flex table has no columns for --segment-by, --order-by or --partition-by; leave them out",
		)
	}
	if _, err := d.config(); err != nil {
		return nil, err
	}
	return sqlload.NewConnection(&sqlload.Flavor{
		Dialect:    d.dialect(),
		Lock:       lockSQL,
		Admit:      d.admit,
		Temporary:  temporarySQL,
		OrderType:  "INTEGER",
		SparesRows: true,
		Age:        "epoch",
	}, d.login), nil
}

func (d *Destination) config() (*verticaconn.Config, error) {
	config, err := verticaconn.Parse(d.URL)
	if err == nil && config.Password == "" {
		config.Password, err = d.Password()
	}
	return config, err
}

// login reads the settings again, since a password may have been changed under a long job.
func (d *Destination) login(ctx context.Context, _ udx.LoadOptions) (sqlload.Conn, error) {
	config, err := d.config()
	if err != nil {
		return nil, err
	}
	connecting, cancel := d.Connecting(ctx)
	defer cancel()
	session, err := config.Connect(connecting)
	if err != nil {
		return nil, explain(err)
	}
	c := &conn{session: session, settings: d, database: config.Database}
	// The ledger's lock relies on seeing what was committed while it waited. The
	// level holds from the next transaction, and the driver's login has begun one.
	setup := []string{"SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ COMMITTED", "COMMIT WORK"}
	if d.ResourcePool != "" {
		setup = append(setup, "SET SESSION RESOURCE_POOL = "+sqldialect.Quote(d.ResourcePool))
	}
	for _, statement := range setup {
		if _, err := c.Query(ctx, statement); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}

// lockSQL takes the table's exclusive lock. LOCK TABLE does the same, but older servers lack it.
func lockSQL(table string) string {
	return fmt.Sprintf("SELECT 1 FROM %s LIMIT 1 FOR UPDATE", sqldialect.Vertica.QuoteTable(table))
}

// temporarySQL lays the table out by the columns that it is joined on, as a keyed table is, and
// keeps no spare copy of its rows.
func temporarySQL(name, columns string, key []sqlload.Column) []string {
	var sortable []string
	for _, c := range key {
		if c.Type.Kind != udx.Other && !strings.HasPrefix(c.Declared, "long") {
			sortable = append(sortable, c.Name)
		}
	}
	create := fmt.Sprintf("CREATE LOCAL TEMPORARY TABLE %s (%s) ON COMMIT DELETE ROWS", name, columns)
	if len(sortable) > 0 {
		create += fmt.Sprintf(" ORDER BY %s SEGMENTED BY HASH(%[1]s) ALL NODES", sqldialect.QuoteAll(sortable))
	}
	return []string{"DROP TABLE IF EXISTS v_temp_schema." + name, create + " KSAFE 0"}
}

// admit keeps --flex from an ordinary table, where FJSONPARSER would drop every key that has no column.
func (d *Destination) admit(table *sqlload.Table) error {
	if d.Flex && len(table.Columns) > 0 {
		return udx.Usagef("%s is not a flex table; leave out --flex, or choose another --table", table.Name)
	}
	return nil
}
