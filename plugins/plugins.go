// Package plugins lists the plugins that rowchute ships with.
package plugins

import (
	todynamodb "github.com/rowchute/rowchute/destinations/dynamodb"
	tohbase "github.com/rowchute/rowchute/destinations/hbase"
	"github.com/rowchute/rowchute/destinations/orc"
	"github.com/rowchute/rowchute/destinations/parquet"
	"github.com/rowchute/rowchute/destinations/postgres"
	"github.com/rowchute/rowchute/destinations/seqfile"
	"github.com/rowchute/rowchute/destinations/sqlite"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/destinations/vertica"
	"github.com/rowchute/rowchute/filters/compress"
	"github.com/rowchute/rowchute/filters/tar"
	"github.com/rowchute/rowchute/filters/zip"
	"github.com/rowchute/rowchute/parsers/csv"
	"github.com/rowchute/rowchute/parsers/fix"
	"github.com/rowchute/rowchute/parsers/json"
	"github.com/rowchute/rowchute/parsers/thrift"
	"github.com/rowchute/rowchute/parsers/xml"
	"github.com/rowchute/rowchute/sources/activemq"
	"github.com/rowchute/rowchute/sources/dynamodb"
	"github.com/rowchute/rowchute/sources/file"
	"github.com/rowchute/rowchute/sources/hbase"
	"github.com/rowchute/rowchute/sources/https"
	"github.com/rowchute/rowchute/sources/s3"
	"github.com/rowchute/rowchute/sources/sql"
	"github.com/rowchute/rowchute/sources/tail"
	"github.com/rowchute/rowchute/sources/watch"
	"github.com/rowchute/rowchute/udx"
)

// All returns a constructor for each plugin. Parsers and filters are offered a
// stream in this order.
func All() []func() udx.Plugin {
	return []func() udx.Plugin{
		// Sources
		of(activemq.New),
		of(sql.New),
		of(dynamodb.New),
		of(hbase.New),
		of(watch.New),
		of(tail.New),
		of(file.New),
		of(s3.New),
		of(https.New),

		// Filters
		of(compress.Gzip),
		of(compress.Zstd),
		of(compress.Bzip2),
		of(compress.XZ),
		of(tar.New),
		of(zip.New),

		// Parsers
		of(thrift.New),
		of(xml.New),
		of(json.New),
		of(fix.New),
		of(csv.New),

		// Destinations
		of(orc.New),
		of(parquet.New),
		of(seqfile.New),
		of(vertica.New),
		of(postgres.New),
		of(sqlite.New),
		of(todynamodb.New),
		of(tohbase.New),
		of(text.New),
	}
}

func of[P udx.Plugin](constructor func() P) func() udx.Plugin {
	return func() udx.Plugin { return constructor() }
}
