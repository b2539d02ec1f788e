package postgres

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rowchute/rowchute/destinations/internal/sqlcheck"
	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

var _ udx.Checker = (*Destination)(nil)

// Check implements udx.Checker.
func (d *Destination) Check(ctx context.Context, opts udx.CheckOptions, report func(udx.Finding)) error {
	config, err := d.config()
	if err != nil {
		return err
	}
	database := cmp.Or(config.Database, config.User)
	return sqlcheck.Run(ctx, sqlcheck.Target{
		Kind:       sqlcheck.Postgres,
		Dialect:    sqldialect.Postgres,
		Connection: sqlload.NewConnection(&flavor, d.login),
		LoginGrant: fmt.Sprintf(
			"GRANT CONNECT ON DATABASE %s TO %s;",
			sqldialect.Quote(database),
			sqldialect.Quote(config.User),
		),
	}, opts, report)
}
