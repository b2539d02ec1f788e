package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/ledger"
	"github.com/rowchute/rowchute/udx"
)

// openFeeds opens the sources, and names the table after them if the user has not.
func (r *runner) openFeeds(ctx context.Context, hasLedger bool) error {
	if err := r.openSources(ctx, hasLedger); err != nil {
		return err
	}
	if r.names.Main != "" {
		return nil
	}
	if r.description.Name == "" {
		return r.checkRegrouped(ctx)
	}
	r.names.Main = r.names.Default(r.description.Name)
	// The load and the ledger were opened before the table had a name.
	r.session.refresh()
	r.ledger.Table = r.names.Main
	if !r.ledger.Used() {
		return nil
	}
	if slices.ContainsFunc(r.feeds, func(f udx.Feed) bool { return f.Describe().Name != r.description.Name }) {
		return udx.Usagef("the table would be named %s after the first source, and get another name and all the rows again "+
			"once that changes; give --table", r.names.Main)
	}
	r.closeFeeds()
	if err := r.openSources(ctx, hasLedger); err != nil {
		return err
	}
	return r.checkRegrouped(ctx)
}

// checkRegrouped refuses an append that would repeat a table's rows. The ledger files a job
// under its table's name, or under no name if it copies several tables. So a job that grows
// from one --from-table to two, or shrinks to one, no longer finds what it has loaded.
func (r *runner) checkRegrouped(ctx context.Context) error {
	if len(r.description.Fields) == 0 || r.job.Options.Mode == udx.Merge || !r.ledger.FoundNothing() {
		return nil
	}
	for _, part := range partsOf(r.description) {
		name, filedUnder, how := r.names.Main, "", "together with other tables"
		if part != "" {
			name = r.names.Default(part)
			filedUnder, how = name, "on its own"
		}
		loaded, err := r.ledger.LoadedUnder(ctx, filedUnder)
		if err != nil {
			return err
		}
		if !loaded {
			continue
		}
		table, err := r.session.load.Table(ctx, name)
		if err != nil {
			return err
		}
		if table != nil {
			return udx.Usagef("table %s has been loaded %s, and this job would append all its rows again; "+
				"go on loading it that way, or run this job once with --mode merge", name, how)
		}
	}
	return nil
}

func (r *runner) openSources(ctx context.Context, hasLedger bool) error {
	o := &r.job.Options
	request := udx.Request{
		Predicates: o.Predicates, Limit: o.Limit, Shard: o.Shard, Mode: o.Mode, Browse: r.browses(), Log: r.log,
	}
	columns, err := r.neededColumns(ctx)
	if err != nil {
		return err
	}
	request.Columns, request.Renamed = o.SourceNames(columns)
	r.ledger = &ledger.Ledger{Table: r.names.Bare(r.names.Main), Store: r.session.ledgerStore}
	r.description = udx.Description{}
	for _, source := range r.job.Sources {
		if hasLedger {
			request.Ledger = r.ledger.ForSource()
		}
		feed, err := source.Open(ctx, request)
		if err != nil {
			return err
		}
		r.feeds = append(r.feeds, feed)
		if err := r.describe(feed); err != nil {
			return err
		}
	}
	return nil
}

// neededColumns returns the columns that the user chose, or those of a calling COPY.
func (r *runner) neededColumns(ctx context.Context) ([]string, error) {
	if o := &r.job.Options; !r.limits().Streaming || o.Columns.Any() || o.Preview {
		return o.Columns.Texts, nil
	}
	table, err := r.session.load.Table(ctx, r.names.Main)
	if table == nil {
		return nil, err
	}
	names := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		names[i] = c.Name
	}
	return names, nil
}

// describe adds a feed's description to the job's.
func (r *runner) describe(feed udx.Feed) error {
	d := feed.Describe()
	_, continuous := feed.(udx.Acknowledger)
	if len(r.job.Sources) > 1 && (continuous || len(d.Fields) > 0) {
		return udx.Usagef("a database or a queue must be the only source of its job")
	}
	r.description.Name, r.description.Fields = cmp.Or(r.description.Name, d.Name), d.Fields
	r.description.Bytes += d.Bytes
	r.description.Records += d.Records
	return nil
}

func (r *runner) closeFeeds() {
	for _, feed := range r.feeds {
		feed.Close()
	}
	r.feeds = nil
}

// partsOf returns the parts of a described feed in order, or the one part of any other.
func partsOf(d udx.Description) []string {
	if len(d.Fields) == 0 {
		return []string{""}
	}
	var parts []string
	for _, f := range d.Fields {
		if !slices.Contains(parts, f.Part) {
			parts = append(parts, f.Part)
		}
	}
	return parts
}
