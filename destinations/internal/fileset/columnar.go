package fileset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// Encoding is the settings that ORC and Parquet files share.
type Encoding struct {
	// Compression is zlib, snappy, zstd or none.
	Compression string
	// StripeSize, such as "32MiB", is the memory that a stripe or a row group
	// may fill before it is written.
	StripeSize string
}

// DefaultStripeSize keeps a whole load well under 300 MB of memory.
const DefaultStripeSize = "32MiB"

// Params binds the settings.
func (e *Encoding) Params() []udx.Param {
	return []udx.Param{
		CompressionParam(&e.Compression),
		{Name: "stripe_size", Value: &e.StripeSize, Help: "The `size` in memory at which an ORC stripe or a Parquet row group is written"},
	}
}

// CompressionParam binds the choice of a codec, which all formats share.
func CompressionParam(codec *string) udx.Param {
	return udx.Param{Name: "compression", Value: codec, Choices: []string{"zlib", "snappy", "zstd", "none"}, Help: "The `codec` that compresses the files"}
}

// Check checks the settings, and returns StripeSize in bytes.
func (e Encoding) Check() (int, error) {
	if err := e.Params()[0].Set(e.Compression); err != nil {
		return 0, err
	}
	return parseSize("--stripe-size", e.StripeSize, 1<<30)
}

// Dialect is the udx.Dialect of ORC and Parquet files. Its DDL is the external
// table through which Vertica reads them.
type Dialect struct {
	Settings *Settings
	// Parser is Vertica's name for the format, and the files' extension.
	Parser string
	// Digits is how many digits of a second the format keeps.
	Digits int
	// Zoneless marks a format that stores an instant as the time in UTC.
	Zoneless bool
}

// Limits implements udx.Dialect.
func (Dialect) Limits() udx.Limits { return columnar.Limits() }

// Store implements udx.Dialect.
func (d Dialect) Store(t udx.Type) udx.Type { return columnar.Store(t, d.Digits) }

// DDL implements udx.Dialect. Files have no statement that alters them.
func (d Dialect) DDL(c udx.Change) []string {
	if !c.Create {
		return nil
	}
	t, settings, parser, extension := c.Table, *d.Settings, d.Parser, "."+strings.ToLower(d.Parser)
	settings.Path = cmp.Or(settings.Path, udx.CleanName(strings.TrimSuffix(t.Name, t.Suffix))+extension)
	pattern, remark := settings.Location(t), ""
	keys, err := findColumns(t.Columns, settings.PartitionBy)
	if err != nil {
		remark = fmt.Sprintf("-- Not partitioned: the table does not have each of %q.\n", settings.PartitionBy)
	}
	t.Columns = withKeysLast(t.Columns, keys)
	for i, c := range t.Columns {
		t.Columns[i].Type = d.visible(d.Store(c.Type))
	}
	if settings.IsFolder() {
		pattern += strings.Repeat("/*", len(keys)+1) + extension
		// Later loads may add columns, so they are matched by name.
		options := "do_soft_schema_match_by_name='true', allow_no_match='true'"
		if len(keys) > 0 {
			names := sqldialect.Names(t.Columns[len(t.Columns)-len(keys):])
			parser = "PARTITION COLUMNS " + sqldialect.QuoteAll(names) + " " + parser
		}
		parser += "(" + options + ")"
	}
	return []string{remark + sqldialect.VerticaExternal(t, pattern, parser)}
}

// visible returns a type as a reader of the files sees it.
func (d Dialect) visible(t udx.Type) udx.Type {
	if t.Kind == udx.TimestampTZ && d.Zoneless {
		t.Kind = udx.Timestamp
	}
	t.Members = slices.Clone(t.Members)
	for i, m := range t.Members {
		t.Members[i].Type = d.visible(m.Type)
	}
	return t
}
