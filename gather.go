package rowchute

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/internal/engine/spool"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// tableID is the field of a child table's list, or minus the lead of a part.
type tableID = int

// idOf takes a part's table by its lead.
func idOf(table flatten.Table) tableID {
	if table.Child {
		return tableID(table.Field)
	}
	return -tableID(table.Field)
}

// gathering is flat rows on their way into a spool, and what they have shown.
type gathering struct {
	*transaction
	*shape
	fields     *schema.Schema
	ruleOf     func(udx.FieldID) infer.Rule
	countChars bool
	// keep is false where only the types are wanted.
	keep  bool
	spool spool.Spool
	// rereads, if set, has the files that are parsed again instead of being
	// spooled, by the block of the main table that they come before.
	rereads map[int][]*intake.Origin

	// splitsAgain is set if each child table's rows are split off the kept records anew.
	splitsAgain bool

	mu        sync.Mutex
	gatherers int
	observers []*infer.Observer
	rows      map[tableID]int64
}

func (t *transaction) newGathering(fields *schema.Schema, s *shape) *gathering {
	g := &gathering{transaction: t, shape: s, fields: fields, keep: !t.planning || len(t.Declare) > 0, rows: map[tableID]int64{}}
	g.ruleOf = func(id udx.FieldID) infer.Rule { return t.rule(fields.View(), s.arrays, id) }
	t.cleanup = append(t.cleanup, g.spool.Close)
	return g
}

// gatherer is one goroutine's share of a gathering.
type gatherer struct {
	*gathering
	number    int
	flattener flatten.Flattener
	observer  *infer.Observer // nil if the records were observed as they were kept
	shares    map[tableID]*share
	// reread is set if the last batch's main rows were left out of the spool.
	reread *intake.Origin
}

// share is one table's rows from one batch.
type share struct {
	rows   int64
	packer spool.Packer
	block  spool.Block
}

func (g *gathering) newGatherer() *gatherer {
	w := &gatherer{gathering: g, number: g.gatherers, flattener: g.newFlattener(keepField), shares: map[tableID]*share{}}
	if g.gatherers++; g.kept == nil {
		w.observer = g.newObserver(g.ruleOf, g.countChars)
		g.observers = append(g.observers, w.observer)
	}
	return w
}

// take flattens a piece, and writes its rows.
func (w *gatherer) take(p *piece) error {
	tables, err := w.flatten(w.flattener, p)
	if err != nil {
		return err
	}
	fields := w.fields.View().Fields
	if w.observer != nil {
		w.observer.Observe(p.batch, len(fields))
	}
	if w.reread = nil; w.rereads != nil && len(tables) > 0 {
		if _, origin := w.intake.Locate(p.batch.Rows[0]); origin.Rereadable {
			w.reread = origin
		}
	}
	idAt := func(row int) tableID {
		table := tables[row]
		if !table.Child {
			table.Field = fields[cmp.Or(table.Field, p.part)].Lead
		}
		return idOf(table)
	}
	for from, to := 0, 1; from < len(tables); from, to = to, to+1 {
		id := idAt(from)
		for to < len(tables) && (tables[to] == tables[to-1] || idAt(to) == id) {
			to++
		}
		if w.shares[id] == nil {
			w.shares[id] = new(share)
		}
		if w.shares[id].rows += int64(to - from); w.keep && (w.reread == nil || id != 0) {
			w.shares[id].packer.Add(p.batch, from, to)
		}
	}
	for _, s := range w.shares {
		if s.packer.Size() > 0 && err == nil {
			s.block, err = w.spool.Write(w.number, &s.packer)
		}
	}
	return err
}

// hand passes the batch's shares to the gathering.
func (w *gatherer) hand() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.reread != nil {
		w.noteReread(w.reread)
	}
	for id, s := range w.shares {
		if s.block.Size > 0 {
			w.spool.Add(id, s.block)
		}
		w.rows[id] += s.rows
		s.rows, s.block = 0, spool.Block{}
	}
}

// observing is a step that flattens and observes records, and leaves them in their batch.
func (g *gathering) observing() func(*piece) error {
	w := g.newGatherer()
	return func(p *piece) error {
		defer w.hand()
		return w.take(p)
	}
}

// fewTables is how many passes over kept records cost about as much as spooling
// their rows by table.
const fewTables = 4

// gather reads all the records.
func (g *gathering) gather(ctx context.Context) error {
	if g.kept != nil {
		counts := g.kept.census.Rows(g.fields.View().Fields, g.lists)
		g.observers, g.splitsAgain = g.kept.observers, !g.keep || g.Pick != "" || len(counts) <= fewTables
		if g.splitsAgain {
			for table, rows := range counts {
				g.rows[idOf(table)] = rows
			}
			return nil
		}
	}
	records := g.shape.records
	return ordered.Run(ctx, records.produce, func() ordered.Worker[*piece] {
		fetch, w := records.newFetch(), g.newGatherer()
		return ordered.Worker[*piece]{
			Work: func(p *piece) error {
				if err := fetch(p); err != nil {
					return err
				}
				defer p.batch.Release()
				p.block.Discard() // kept records need no room beside their rows
				return w.take(p)
			},
			Finish: func(*piece) error {
				w.hand()
				return nil
			},
		}
	})
}

// gatheredTable is a table that a gathering found, still to be named.
type gatheredTable struct {
	plan.Request
	id           tableID
	ending, path string
	// lists is as in child.
	lists []string
}

// tables returns the tables with their fields, parents before children.
func (g *gathering) tables() []gatheredTable {
	view := g.fields.View()
	inputs, listed := map[tableID][]plan.Input{}, map[udx.FieldID]bool{}
	valued := slices.Clone(view.Valued)
	slices.SortStableFunc(valued, func(a, b udx.FieldID) int { return cmp.Compare(view.Fields[a].Role, view.Fields[b].Role) })
	for _, id := range valued {
		f := view.Fields[id]
		table := -tableID(f.Lead)
		if g.lists == nil {
			id = f.Column
		} else if list := g.lists.Nearest(view.Fields, id); list != 0 {
			table = tableID(list)
		}
		if !listed[id] && (g.rows[table] > 0 || g.planner.Flat) {
			listed[id] = true
			stats := infer.Merge(g.observers, id)
			if stats.Rule = g.ruleOf(id); f.Role == schema.Link {
				stats.Values, stats.Bytes, stats.Chars = g.rows[table], flatten.KeySize, flatten.KeySize
			}
			inputs[table] = append(inputs[table],
				plan.Input{ID: id, Field: f.Field, Rule: stats.Rule, Stats: &stats, Always: f.Role == schema.Link})
		}
	}
	if _, ok := inputs[0]; !ok && (len(inputs) == 0 || g.rows[0] > 0) {
		inputs[0] = nil
	}

	var tables []gatheredTable
	for _, id := range slices.SortedFunc(maps.Keys(inputs), func(a, b tableID) int {
		return cmp.Or(cmp.Compare(max(a, 0), max(b, 0)), cmp.Compare(b, a))
	}) {
		f := view.Fields[max(id, -id)]
		table := gatheredTable{id: id, ending: tableEnding(view.Fields, g.lists, f.Part, udx.FieldID(max(id, 0))), path: f.Part}
		if id > 0 {
			table.path = f.Path
			for list := udx.FieldID(id); list != 0; list = g.lists.Above(view.Fields, list) {
				table.lists = append(table.lists, view.Fields[list].Path)
			}
		}
		table.Request = plan.Request{Inputs: inputs[id], Rows: g.rows[id], Sibling: len(inputs) > 1}
		tables = append(tables, table)
	}
	return tables
}

// inferredOnly returns the tables that the records would get if there were none.
func (g *gathering) inferredOnly() (summaries []TableSummary) {
	planner, names := plan.Planner{Wishes: g.wishes, Dialect: g.dialect}, g.namer(g.table)
	planner.Columns = nil
	for _, found := range g.tables() {
		found.Name, found.Suffix = g.nameTable(names, found.ending, found.path)
		// The rows are loaded by now; a table that could not be made is only not shown.
		if table, err := planner.Plan(found.Request); err == nil && table.Change != nil {
			summaries = append(summaries, TableSummary{Name: table.Name, Rows: found.Rows, Table: table.Table, DDL: g.dialect.DDL(*table.Change)})
		}
	}
	return summaries
}
