// Package text prints rows: for Vertica's COPY, as CSV, as JSON lines or as a table.
package text

import (
	"context"
	"io"
	"os"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// Destination prints rows to a writer, a file or a named pipe.
type Destination struct {
	// Format is vertica, csv, jsonl or table.
	Format string
	// Flex prints JSON lines for a flex table, whatever the Format.
	Flex bool
	// Output is a path; if it is empty, rows go to Writer.
	Output string
	Writer io.Writer
	// KeepFormulas leaves CSV text that a spreadsheet would run as it is.
	KeepFormulas bool
	// Width is the terminal's, for the table format; zero sets no bound.
	Width int
}

// New returns a destination that prints Vertica's format to standard output.
func New() *Destination { return &Destination{Format: "vertica", Writer: os.Stdout} }

// Spec implements udx.Plugin.
func (d *Destination) Spec() udx.Spec {
	return udx.Spec{
		Name:    "text",
		Summary: "Prints rows for COPY, as CSV, as JSON lines or as a table; it is what \"rowchute rows\" uses",
		Examples: []string{
			"rowchute rows feed.xml --format csv -o feed.csv",
			"rowchute rows fix.log --flex | vsql -c 'COPY messages FROM STDIN PARSER FJSONPARSER() ABORT ON ERROR'",
		},
		Params: []udx.Param{
			{Name: "format", Value: &d.Format, Choices: []string{"vertica", "csv", "jsonl", "table"},
				Help: "how rows are printed; on a terminal the default is table"},
			{Name: "output", Value: &d.Output, Access: udx.OwnerOnly, Help: "write to this `FILE` or named pipe instead of standard output"},
			{Name: "flex", Value: &d.Flex, Help: "send JSON for a Vertica flex table, with no inference"},
			{Name: "keep_formulas", Value: &d.KeepFormulas,
				Help: "in CSV, do not put an apostrophe before text that a spreadsheet would run as a formula"},
		},
	}
}

// Dialect implements udx.Destination.
func (d *Destination) Dialect() udx.Dialect {
	if d.Flex {
		return dialect{Dialect: sqldialect.VerticaFlex}
	}
	return dialect{Dialect: sqldialect.Vertica, forCopy: d.Format == "vertica", forReading: d.Format == "table"}
}

// dialect has Vertica's names and DDL, but bounds no value by a table that may
// never be made.
type dialect struct {
	*sqldialect.Dialect
	forCopy bool
	// forReading is set if a person reads the rows, who has no use for DDL above them.
	forReading bool
}

func (d dialect) DDL(c udx.Change) []string {
	if d.forReading {
		return nil
	}
	return d.Dialect.DDL(c)
}

func (d dialect) Limits() udx.Limits {
	limits := d.Dialect.Limits()
	if !d.forCopy {
		limits = udx.Limits{NameBytes: limits.NameBytes, Schemaless: limits.Schemaless}
	}
	limits.Streaming, limits.Alters, limits.DDLCommits = true, false, false
	return limits
}

func (d dialect) Store(t udx.Type) udx.Type {
	// COPY would round what is finer than Vertica keeps.
	if t.Kind == udx.Unknown || d.forCopy && t.Kind.HasFraction() && d.Dialect.Store(t).Kind == udx.Text {
		return udx.Type{Kind: udx.Text}
	}
	return t
}

// Begin implements udx.Destination.
func (d *Destination) Begin(ctx context.Context, opts udx.LoadOptions) (udx.Load, error) {
	if opts.Mode == udx.Merge {
		return nil, udx.Usagef("printed rows cannot be merged")
	}
	out, err := openOutput(ctx, d.Output, d.Writer)
	if err != nil {
		return nil, err
	}
	return &load{Destination: d, out: out, log: opts.Log}, nil
}
