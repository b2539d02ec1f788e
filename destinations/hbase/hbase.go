// Package hbase loads rows into an HBase table through its REST gateway.
//
// HBase has no transaction over a load. Rows are overwritten by key, so running a
// failed load again completes it.
package hbase

import (
	"context"

	"github.com/rowchute/rowchute/internal/client/hbaserest"
	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/udx"
)

// Destination is an HBase table, which is created if it is absent.
type Destination struct {
	hbaserest.Settings
	PasswordFile string
}

// New returns a destination with the default settings.
func New() *Destination {
	return &Destination{Settings: hbaserest.Settings{Family: hbaserest.DefaultFamily}}
}

// Spec implements udx.Plugin.
func (d *Destination) Spec() udx.Spec {
	return udx.Spec{
		Name:    "hbase",
		Summary: "Write rows to an HBase table through the REST gateway, by key and with no transaction",
		Examples: []string{
			"rowchute load employees.csv --to hbase://gateway:8080/employees --key id",
			"rowchute load employees.csv --to hbase://gateway:8080/employees --key id --hbase-columns dept=ext:dpt --hbase-encodings salary=int",
		},
		Location: &d.URL,
		Schemes:  hbaserest.Schemes(),
		Params: append(d.Params(), udx.Param{
			Name: "password_file", Value: &d.PasswordFile, Access: udx.OwnerOnly,
			Help: "Read the destination's password from this `file`, instead of from ROWCHUTE_PASSWORD",
		}),
	}
}

// TableName implements udx.TableNamer.
func (d *Destination) TableName() string {
	location, _ := hbaserest.Parse(d.URL) // Begin reports a bad URL
	return location.Table
}

// Dialect implements udx.Destination.
func (d *Destination) Dialect() udx.Dialect { return kv.Dialect{} }

// Begin implements udx.Destination.
func (d *Destination) Begin(_ context.Context, opts udx.LoadOptions) (udx.Load, error) {
	return kv.Begin(opts, func() (kv.Store, error) { return d.Connect(opts.Table, d.PasswordFile) })
}
