package sidecar

import (
	"context"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/internal/sidecar/pushdown"
	"github.com/rowchute/rowchute/internal/sidecar/wire"
	"github.com/rowchute/rowchute/udx"
)

// newLoading starts a parser that fetches its own rows.
func (c *call) newLoading() (*parsing, error) {
	if c.control(connect) == "" {
		return nil, udx.Usagef("connect is required: a URL, or @ and a connection's name")
	}
	input, err := c.link.Input(c.ctx)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	shard, err := readTicket(input)
	if err != nil {
		return nil, err
	}
	p, err := c.newParsing(c.control(connect))
	if err != nil {
		return nil, err
	}
	p.job.Shard, p.job.Browse = shard, c.browses() == "true"
	if p.job.Browse && setting(p.job.Sources[0], "messages") != nil {
		c.tell("only browsing: the messages stay in the queue")
	}
	// With any of these, a source that filtered would give other rows than Vertica would.
	if c.control(pushRows) != "false" && p.job.Limit == 0 && len(p.job.Rename)+len(p.job.Declare) == 0 {
		for _, text := range c.predicates() {
			p.job.Predicates = append(p.job.Predicates, pushdown.Parse(text, p.columns, c.request.Locale)...)
		}
	}
	return p, nil
}

// browses returns "true" if the call is to leave a queue's messages where they are,
// "false" if it is to take them, and "" if nothing tells. Vertica calls a loader in
// the same way for a COPY and for a query such as count(*) on an external table.
func (c *call) browses() string {
	switch fallback := c.config.Sidecar.Browse; {
	case c.external():
		return "true"
	case c.control(browse) == "" && fallback != nil:
		return strconv.FormatBool(*fallback)
	}
	return c.control(browse)
}

// fetch runs a loader's job.
func (p *parsing) fetch() error {
	p.job.Sources[0] = narrowed{p.job.Sources[0], p}
	if id := p.control(replay); id != "" {
		p.job.Sources[0] = replayed{p.job.Sources[0], p.journals, id}
	} else if !p.job.Browse {
		p.job.Sources[0] = &journalling{p.job.Sources[0], p.call}
	}
	return p.run()
}

// narrowed asks a source for the columns that the statement needs, and not for
// all the table's. The job keeps the others, or a query of one column that the
// input happens to lack would look like a table that matches nothing.
type narrowed struct {
	udx.Source
	parsing *parsing
}

func (n narrowed) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	for _, column := range n.parsing.columns {
		if n.parsing.spare[column.Index] {
			req.Columns = slices.DeleteFunc(req.Columns, func(name string) bool { return name == column.Name })
		}
	}
	if n.parsing.profiles() {
		req.Columns = nil // the log is to name those that have no column
	}
	return n.Source.Open(ctx, req)
}

func (c *call) load() error {
	p, err := c.newLoading()
	if err != nil {
		return err
	}
	return p.fetch()
}

// loadBodies puts each message in the first column, as the original did, unless
// the statement says how to parse it or the table has a column named body.
func (c *call) loadBodies() error {
	p, err := c.newLoading()
	if err != nil {
		return err
	}
	body := setting(p.job.Sources[0], "body")
	if body == nil {
		return udx.Usagef("connect does not name an ActiveMQ broker")
	}
	parses := slices.ContainsFunc(c.parserParams, func(name string) bool { return c.params[name] != nil })
	if c.params["body"] == nil && !parses {
		if err := body.Set("text"); err != nil {
			return err
		}
	}
	named := slices.ContainsFunc(c.request.Columns, func(column wire.Column) bool { return udx.SameName(column.Name, "body") })
	if whole := body.String() == "text" || body.String() == "bytes"; whole && !named && p.columns[0].Index == 0 {
		p.columns[0].Name = "body"
	}
	return p.fetch()
}

func setting(plugin udx.Plugin, name string) *udx.Param {
	params := plugin.Spec().Params
	if i := slices.IndexFunc(params, func(p udx.Param) bool { return p.Name == name }); i >= 0 {
		return &params[i]
	}
	return nil
}

// loadByPosition fills the table's nth column from the result's nth.
func (c *call) loadByPosition() error {
	p, err := c.newLoading()
	if err != nil {
		return err
	}
	fields, err := c.describe(p.job.Sources[0])
	if err != nil {
		return err
	}
	if len(fields) < len(c.request.Columns) {
		return udx.Usagef("the table has %d columns and the query only %d; they are matched in order", len(c.request.Columns), len(fields))
	}
	names, seen := map[string]string{}, map[string]bool{}
	for _, f := range fields {
		if seen[udx.FoldName(f.Name)] {
			return udx.Usagef("the query has two columns named %s; give one another name with AS", f.Name)
		}
		seen[udx.FoldName(f.Name)] = true
	}
	for i, column := range p.columns {
		p.columns[i].Name = fields[column.Index].Name
		names[column.Name] = p.columns[i].Name
	}
	for i, predicate := range p.job.Predicates {
		p.job.Predicates[i].Column = names[predicate.Column]
	}
	return p.fetch()
}

// describe returns the fields that a source knows of before it is read.
func (c *call) describe(source udx.Source) ([]udx.Field, error) {
	feed, err := source.Open(c.ctx, udx.Request{Browse: true, Log: c.log})
	if err != nil {
		return nil, err
	}
	return feed.Describe().Fields, feed.Close()
}
