package sidecar

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/sidecar/pushdown"
	"github.com/rowchute/rowchute/internal/sidecar/typed"
	"github.com/rowchute/rowchute/internal/sidecar/wire"
	"github.com/rowchute/rowchute/udx"
)

// parsing is the job of a parser, whose output is the COPY's typed rows.
type parsing struct {
	*call
	job *rowchute.Job
	to  *statement
	// columns are those to fill. One's name may be changed to that of its field.
	columns []typed.Column
	// spare is by place in the COPY.
	spare []bool
}

func (c *call) newParsing(location string) (*parsing, error) {
	p := &parsing{call: c, spare: c.spareColumns()}
	p.to = &statement{
		dialect: dialect{Dialect: sqldialect.Vertica}, out: c.link.Output(wire.Rows),
		newEncoder: func(_ udx.Table, rows udx.Rows) udx.Encoder {
			return typed.NewEncoder(p.columns, func(b *udx.Batch, row int, reason error) {
				p.to.accepted.Add(-1)
				_ = rows.Reject(b, row, reason) // it fails only once the link is down, as the next write will
			})
		},
	}
	for i, described := range c.request.Columns {
		column, err := typed.Describe(i, described)
		if err == nil {
			p.columns = append(p.columns, column)
		} else if !p.spare[i] {
			return nil, err
		}
	}
	if len(p.columns) == 0 {
		return nil, udx.Usagef("the statement has no columns to fill")
	}
	var err error
	p.job, err = c.newJob(location, p.to)
	return p, err
}

// external reports whether Vertica has shown that it is querying an external table.
// A plain COPY gets the same parameters, but empty.
func (c *call) external() bool {
	return c.control(neededNames) != "" || c.control(neededIndexes) != "" || len(c.predicates()) > 0
}

func (c *call) profiles() bool { return c.control(profile) != "false" && !c.external() }

// spareColumns marks the columns that the statement does not use. A query that
// names none, such as a count, gets them all.
func (c *call) spareColumns() []bool {
	none := make([]bool, len(c.request.Columns))
	if c.control(pushColumns) == "false" {
		return none
	}
	spare, named := slices.Repeat([]bool{true}, len(none)), pushdown.Mentions(c.control(neededNames))
	for item := range strings.SplitSeq(c.control(neededIndexes), ",") {
		i, err := strconv.Atoi(strings.TrimSpace(item))
		// With a filler or a list of columns, the table's places are not the COPY's.
		if err != nil || i < 0 || i >= len(spare) || !named(c.request.Columns[i].Name) {
			return none
		}
		spare[i] = false
	}
	// Vertica applies its predicates to the rows too, so it needs their columns.
	for _, predicate := range c.predicates() {
		mentions := pushdown.Mentions(predicate)
		for i, column := range c.request.Columns {
			spare[i] = spare[i] && !mentions(column.Name)
		}
	}
	return spare
}

func (c *call) predicates() (texts []string) {
	for i := range maxPredicates {
		if text := c.control(predicateParam(i)); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (p *parsing) has(name string) bool {
	return slices.ContainsFunc(p.columns, func(c typed.Column) bool { return udx.SameName(c.Name, name) })
}

func (p *parsing) run() error {
	p.to.table = &udx.Table{Name: "data"}
	for _, c := range p.columns {
		p.to.table.Columns = append(p.to.table.Columns, c.Column)
	}
	p.job.Profile = p.profiles()
	p.job.OnReject = func(fault *udx.DataError) error {
		told := *fault
		// The COPY alone chooses its columns, and gets no new one.
		told.ColumnFix = ""
		return p.link.Reject(p.withSQLNames(told.Error()), fault.Raw)
	}
	return p.call.run(p.job)
}

func (c *call) parse() error {
	p, err := c.newParsing("")
	if err != nil {
		return err
	}
	// The original gave CDATA a column of its own. Here it is text.
	for i, column := range p.columns {
		if stem, ok := strings.CutSuffix(udx.FoldName(column.Name), "_cdata_section"); ok && !p.has(stem+"_text") {
			p.columns[i].Name = stem + "_text"
		}
	}
	return p.run()
}
