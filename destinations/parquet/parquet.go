// Package parquet writes Apache Parquet files.
package parquet

import (
	"context"
	"io"
	"slices"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/destinations/internal/fileset"
	"github.com/rowchute/rowchute/destinations/internal/parquetfile"
	"github.com/rowchute/rowchute/udx"
)

// Destination writes a file, or a folder of files, at Path.
type Destination struct {
	fileset.Settings
	fileset.Encoding
}

// New returns a destination with the default settings.
func New() *Destination {
	return &Destination{Encoding: fileset.Encoding{Compression: "snappy", StripeSize: fileset.DefaultStripeSize}}
}

// Spec implements udx.Plugin.
func (d *Destination) Spec() udx.Spec {
	return udx.Spec{
		Name:    "parquet",
		Summary: "Apache Parquet files, on disk or in S3",
		Examples: []string{
			"rowchute load orders.xml --to orders.parquet",
			"rowchute load orders.xml --to s3://lake/orders.parquet/ --compression zstd",
		},
		Params:     slices.Concat(d.Encoding.Params(), d.Settings.Params()),
		Location:   &d.Path,
		Extensions: []string{".parquet"},
	}
}

// Dialect implements udx.Destination.
func (d *Destination) Dialect() udx.Dialect {
	// Parquet's nanoseconds span only the years 1677 to 2262, and Spark refuses them.
	return fileset.Dialect{Settings: &d.Settings, Parser: "PARQUET", Digits: 6}
}

// Begin implements udx.Destination.
func (d *Destination) Begin(ctx context.Context, opts udx.LoadOptions) (udx.Load, error) {
	groupBytes, err := d.Check()
	if err != nil {
		return nil, err
	}
	newFile := func(out io.Writer, columns []udx.Column, maxBuffer int) fileset.File {
		limit := min(groupBytes, maxBuffer)
		options := parquetfile.Options{Codec: parquetfile.Codecs[d.Compression], GroupBytes: limit, Writer: fileset.Signature}
		return columnar.NewWriter(columns, parquetfile.NewEncoder(out, columns, options), limit, nil)
	}
	return d.Settings.Begin(ctx, fileset.Format{Extension: ".parquet", NewFile: newFile}, opts)
}
