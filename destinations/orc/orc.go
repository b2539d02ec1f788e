// Package orc writes Apache ORC files: as a job's [Destination], or straight
// from Go values with a [Writer].
package orc

import (
	"context"
	"io"
	"slices"

	"github.com/rowchute/rowchute/destinations/internal/fileset"
	"github.com/rowchute/rowchute/destinations/internal/orcfile"
	"github.com/rowchute/rowchute/udx"
)

// Encoding holds a file's Compression (zlib, snappy, zstd or none) and its
// StripeSize, such as "32MiB".
type Encoding = fileset.Encoding

// Destination writes a file, or a folder of files, at Path.
type Destination struct {
	fileset.Settings
	Encoding
}

// New returns a destination with the default settings.
func New() *Destination {
	return &Destination{Encoding: Encoding{Compression: "zlib", StripeSize: fileset.DefaultStripeSize}}
}

// Spec implements udx.Plugin.
func (d *Destination) Spec() udx.Spec {
	return udx.Spec{
		Name:    "orc",
		Summary: "Apache ORC files, on disk or in S3",
		Examples: []string{
			"rowchute load orders.xml --to orders.orc",
			"rowchute load orders.xml --to s3://lake/orders.orc/ --partition-by day --file-size 256MB",
		},
		Params:     slices.Concat(d.Encoding.Params(), d.Settings.Params()),
		Location:   &d.Path,
		Extensions: []string{".orc"},
	}
}

// Dialect implements udx.Destination.
func (d *Destination) Dialect() udx.Dialect {
	// Spark cannot read ORC's own type for instants.
	return fileset.Dialect{Settings: &d.Settings, Parser: "ORC", Digits: orcfile.Digits, Zoneless: true}
}

// Begin implements udx.Destination.
func (d *Destination) Begin(ctx context.Context, opts udx.LoadOptions) (udx.Load, error) {
	format, err := newFormat(d.Encoding)
	if err != nil {
		return nil, err
	}
	return d.Settings.Begin(ctx, format, opts)
}

func newFormat(e Encoding) (fileset.Format, error) {
	stripeBytes, err := e.Check()
	compression := map[string]orcfile.Compression{"zlib": orcfile.Zlib, "snappy": orcfile.Snappy, "zstd": orcfile.Zstd, "none": orcfile.None}[e.Compression]
	return fileset.Format{Extension: ".orc", NewFile: func(out io.Writer, columns []udx.Column, maxBuffer int) fileset.File {
		return orcfile.NewWriter(out, columns, orcfile.Options{
			Compression: compression, StripeBytes: min(stripeBytes, maxBuffer), Software: fileset.Signature,
		})
	}}, err
}
