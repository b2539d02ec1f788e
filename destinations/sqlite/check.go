package sqlite

import (
	"context"
	"crypto/rand"
	"os"

	"github.com/rowchute/rowchute/destinations/internal/sqlcheck"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

var _ udx.Checker = (*Destination)(nil)

// Check implements udx.Checker. If the file is yet to be made, it tries a scratch file beside it.
func (d *Destination) Check(ctx context.Context, opts udx.CheckOptions, report func(udx.Finding)) error {
	path, err := d.path()
	if err != nil {
		return err
	}
	if absent(path) {
		path += ".check-" + rand.Text()[:8]
		defer os.Remove(path)
	}
	return sqlcheck.Run(
		ctx,
		sqlcheck.Target{Kind: sqlcheck.SQLite, Dialect: sqldialect.SQLite, Connection: d.connection(path)},
		opts,
		report,
	)
}
