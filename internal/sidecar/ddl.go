package sidecar

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/sidecar/wire"
	"github.com/rowchute/rowchute/udx"
)

const (
	// Vertica ends a fenced call that is silent for 60 seconds (UDxFencedBlockTimeout),
	// and a scalar function is silent until its result. This leaves time to say why it fails.
	ddlPatience = 50 * time.Second
	// ddlBytes is the length of the function's result.
	ddlBytes = 65000
)

// inferDDL takes a location, a table, and a dialect that the location makes needless.
func (c *call) inferDDL() error {
	if len(c.request.List) != len(c.function.own) || c.request.List[0] == "" || c.request.List[1] == "" {
		return udx.Usagef("the arguments are a URL or a connection's name, a table, and a dialect, which may be empty")
	}
	var cancel context.CancelFunc
	c.ctx, cancel = context.WithTimeout(c.ctx, ddlPatience)
	defer cancel()
	d := dialect{Dialect: sqldialect.Vertica}
	table, err := c.inferTable(c.request.List[0], c.request.List[1], d)
	if errors.Is(c.ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("there was no answer within %v; rowchute ddl has no such limit", ddlPatience)
	} else if err != nil {
		return err
	}
	spell := func() string {
		return strings.Replace(d.DDL(udx.Change{Table: table, Create: true})[0], "CREATE TABLE ", "CREATE TABLE IF NOT EXISTS ", 1) + ";"
	}
	ddl := spell()
	if len(ddl) > ddlBytes {
		for i := range table.Columns {
			table.Columns[i].Comment = ""
		}
		ddl = spell()
	}
	if len(ddl) > ddlBytes {
		return fmt.Errorf("the statement takes %d bytes, more than a VARCHAR holds; rowchute ddl prints it", len(ddl))
	}
	return c.link.Send(wire.Data, []byte(ddl))
}

// inferTable reads no rows of a source that describes itself, and all of any other.
func (c *call) inferTable(location, name string, d dialect) (udx.Table, error) {
	table := udx.Table{Name: name}
	job, err := c.newJob(location, &statement{dialect: d})
	if err != nil {
		return table, err
	}
	if from := setting(job.Sources[0], "from_table"); from != nil && from.String() == "" {
		if err := from.Set(name); err != nil {
			return table, err
		}
	}
	fields, err := c.describe(job.Sources[0])
	if err != nil {
		return table, err
	}
	if len(fields) > 0 && !slices.ContainsFunc(fields, func(f udx.Field) bool { return f.Part != "" }) {
		for _, f := range fields {
			table.Columns = append(table.Columns, udx.Column{Name: f.Name, Type: d.Store(f.Type), NotNull: f.NotNull})
		}
		return table, nil
	}
	job.Table = name
	summary, err := job.Plan(c.ctx)
	if err != nil {
		return table, err
	}
	if len(summary.Tables) != 1 || len(summary.Tables[0].Table.Columns) == 0 {
		return table, errors.New("the input is empty, or needs several tables; rowchute ddl prints those")
	}
	return summary.Tables[0].Table, nil
}
