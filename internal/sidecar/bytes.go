package sidecar

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/sidecar/wire"
	"github.com/rowchute/rowchute/udx"
)

// This file has the sources and filters, whose output is bytes for another parser.

func (c *call) asJSON() *statement {
	return &statement{
		dialect: dialect{sqldialect.VerticaFlex, true}, out: c.link.Output(wire.Data),
		newEncoder: func(_ udx.Table, rows udx.Rows) udx.Encoder { return rowtext.FlexLines(rows.Column) },
	}
}

// runToBytes runs a job that has no way to make Vertica reject a record.
func (c *call) runToBytes(job *rowchute.Job) error {
	var rejected int64
	job.OnReject = func(fault *udx.DataError) error {
		rejected++
		if rejected > job.MaxRejects {
			return fmt.Errorf("%w; max_rejects=N sets up to N bad records aside, in the UDx log", fault)
		}
		c.tell("rejected: %v\n%q", fault, fault.Raw)
		return nil
	}
	return c.run(job)
}

func (c *call) filter() error {
	if c.given["filter"] != "" && c.given["parser"] == "" {
		return c.applyFilter()
	}
	job, err := c.newJob("", c.asJSON())
	if err != nil {
		return err
	}
	return c.runToBytes(job)
}

// applyFilter runs one filter plugin alone.
func (c *call) applyFilter() error {
	filter, err := rowchute.Plugin[udx.Filter](c.registry, c.given["filter"])
	if err != nil {
		return err
	}
	params, err := c.jobParams()
	if err != nil {
		return err
	}
	delete(params, "filter")
	for _, p := range filter.Spec().Params {
		for _, value := range params[p.Name] {
			if err := p.Set(value); err != nil {
				return err
			}
		}
		delete(params, p.Name)
	}
	for name := range params {
		return udx.Usagef("the %s filter has no parameter %s; to parse its output, name the parser", filter.Spec().Name, name)
	}
	c.confine(filter)
	if err := c.takeSlot(filter.Spec().Name); err != nil {
		return err
	}
	input, err := c.link.Input(c.ctx)
	if err != nil {
		return err
	}
	defer input.Close()
	streams := 0
	return filter.Apply(c.ctx, udx.Input{Name: inputName, Reader: input}, func(in udx.Input) error {
		streams++
		if streams > 1 {
			return errors.New("the input holds several files, which would run into each other; RowchuteParser reads them one by one")
		}
		_, err := io.Copy(c.link.Output(wire.Data), in.Reader)
		return err
	})
}

// source sends a connection's rows or, if it has none, the ticket for a loader.
func (c *call) source(to *statement) error {
	shard, err := shardOf(c.request.Node, c.request.List)
	if err != nil {
		return err
	}
	location := c.control(connect)
	if location == "" {
		for name := range c.given {
			if !strings.HasPrefix(name, ownPrefix) {
				return udx.Usagef("%s needs a URL or a connection's name, in %s", name, c.function.nameFor(connect))
			}
		}
		return c.link.Send(wire.Data, ticket(shard))
	}
	job, err := c.newJob(location, to)
	if err != nil {
		return err
	}
	// A source cannot tell a COPY from an external table, so it never consumes.
	job.Shard, job.Browse = shard, true
	return c.runToBytes(job)
}

// nameFor returns the function's name for a control.
func (f *function) nameFor(control string) string {
	for _, p := range f.own {
		if p.means == ownPrefix+control {
			return p.name
		}
	}
	return control
}

func (c *call) jsonSource() error { return c.source(c.asJSON()) }

func (c *call) delimitedSource() error {
	var blank atomic.Bool
	err := c.source(&statement{
		dialect: dialect{sqldialect.Vertica, true}, out: c.link.Output(wire.Data),
		newEncoder: func(table udx.Table, _ udx.Rows) udx.Encoder {
			encode := rowtext.VerticaPlain(table.Columns)
			return func(dst []byte, b *udx.Batch) []byte {
				for i := 0; len(table.Columns) == 1 && i < len(b.Rows); i++ {
					if row := b.Row(i); len(row) == 0 || row[0].Start == row[0].End {
						blank.Store(true)
					}
				}
				return encode(dst, b)
			}
		},
	})
	if err == nil && blank.Load() {
		return errors.New("the only column is NULL or empty in some row, and COPY would skip that line; use JDBCLoader")
	}
	return err
}
