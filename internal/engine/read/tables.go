package read

import (
	"context"
	"sync"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/spool"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// Tables are the input's flat rows, and what their values have shown.
type Tables struct {
	// Rows counts each table's rows. A part's table is known by the part's lead field.
	Rows map[flatten.Table]int64

	observers []*infer.Observer
	supply    func(flatten.Table, []udx.FieldID) Supply
}

// Stats sums up the values of a field.
func (t *Tables) Stats(id udx.FieldID) infer.Stats { return infer.Merge(t.observers, id) }

// Supply returns a table's rows in input order, as often as they are wanted. Each
// cell's field becomes the column that route gives it.
func (t *Tables) Supply(table flatten.Table, route []udx.FieldID) Supply {
	return t.supply(table, route)
}

// Join reads records that need no second look, since their repeats are joined. With
// keepRows unset it takes only their statistics.
func (in *Input) Join(ctx context.Context, records Supply, rules Rules, keepRows bool) (*Tables, error) {
	c := in.newCollection(in.Joining, rules, keepRows)
	c.rereads = true
	return c.run(ctx, records)
}

// Profile supplies the records as flat rows whose cells keep their fields, and takes
// their statistics as they pass. The tables are complete once the supply has run.
func (in *Input) Profile(records Supply, newFlattener NewFlattener, rules Rules) (Supply, *Tables) {
	c := in.newCollection(newFlattener, rules, false)
	return records.Then(func() Step {
		w := c.newCollector()
		return func(p *Piece) error {
			defer w.hand()
			return w.take(p)
		}
	}), c.tables
}

// collection is flat rows on their way into a store.
type collection struct {
	input        *Input
	newFlattener NewFlattener
	rules        Rules
	// observed is set if the tables have their statistics already.
	observed bool
	// store is nil if the rows are not kept. With rereads set it may keep a file in their place.
	store   *store
	rereads bool

	mu         sync.Mutex
	collectors int
	tables     *Tables
}

func (in *Input) newCollection(newFlattener NewFlattener, rules Rules, keepRows bool) *collection {
	c := &collection{input: in, newFlattener: newFlattener, rules: rules}
	c.tables = &Tables{Rows: map[flatten.Table]int64{}, supply: c.supply}
	if keepRows {
		c.store = in.newStore()
	}
	return c
}

func (c *collection) run(ctx context.Context, records Supply) (*Tables, error) {
	return c.tables, ordered.Run(ctx, records.Produce, func() ordered.Worker[*Piece] {
		fetch, w := records.NewFetch(), c.newCollector()
		work := func(p *Piece) error {
			if err := fetch(p); err != nil {
				return err
			}
			defer p.Batch.Release()
			return w.take(p)
		}
		finish := func(*Piece) error {
			w.hand()
			return nil
		}
		return ordered.Worker[*Piece]{Work: work, Finish: finish}
	})
}

func (c *collection) supply(table flatten.Table, route []udx.FieldID) Supply {
	return c.store.supply(table, route, func() Step {
		flattening := c.input.flattening(c.newFlattener(func(id udx.FieldID) udx.FieldID {
			if int(id) >= len(route) {
				return 0 // the file has changed, which the intake reports
			}
			return route[id]
		}))
		return func(p *Piece) error {
			if err := flattening(p); err != nil {
				return err
			}
			fields := c.input.Schema.View().Fields
			keepRows(p.Batch, func(row int, _ []udx.Cell) bool { return p.tableOf(row, fields) == table })
			return nil
		}
	})
}

// collector is one goroutine's share of a collection.
type collector struct {
	collection *collection
	number     int
	flattening Step
	observer   *infer.Observer
	shares     map[flatten.Table]*share
	// filled has the shares of the last batch, and file is set if that was not spooled.
	filled []*share
	file   *intake.Origin
}

// share is one table's rows from one batch.
type share struct {
	table  flatten.Table
	rows   int64
	packer spool.Packer
	block  spool.Block
}

func (c *collection) newCollector() *collector {
	w := &collector{
		collection: c, number: c.collectors, shares: map[flatten.Table]*share{},
		flattening: c.input.flattening(c.newFlattener(sameField)),
	}
	c.collectors++
	if !c.observed {
		w.observer = c.input.newObserver(c.rules)
		c.tables.observers = append(c.tables.observers, w.observer)
	}
	return w
}

// take flattens a piece, and writes its rows.
func (w *collector) take(p *Piece) error {
	c := w.collection
	if err := w.flattening(p); err != nil {
		return err
	}
	fields := c.input.Schema.View().Fields
	if w.observer != nil {
		w.observer.Observe(p.Batch, len(fields))
	}
	w.file = nil
	if c.store != nil && c.rereads {
		w.file = c.store.rereadable(p.Batch)
	}
	spools := c.store != nil && w.file == nil
	for from, to := 0, 1; from < len(p.tables); from, to = to, to+1 {
		table := p.tableOf(from, fields)
		for to < len(p.tables) && (p.tables[to] == p.tables[to-1] || p.tableOf(to, fields) == table) {
			to++
		}
		s := w.shareOf(table)
		s.rows += int64(to - from)
		if spools {
			s.packer.Add(p.Batch, from, to)
		}
	}
	for _, s := range w.filled {
		if !spools {
			break
		}
		var err error
		if s.block, err = c.store.spool.Write(w.number, &s.packer); err != nil {
			return err
		}
	}
	return nil
}

func (w *collector) shareOf(table flatten.Table) *share {
	s := w.shares[table]
	if s == nil {
		s = &share{table: table}
		w.shares[table] = s
	}
	if s.rows == 0 {
		w.filled = append(w.filled, s)
	}
	return s
}

// hand passes the last batch's shares to the collection.
func (w *collector) hand() {
	c := w.collection
	c.mu.Lock()
	defer c.mu.Unlock()
	if w.file != nil {
		c.store.addFile(w.file, 0)
	}
	for _, s := range w.filled {
		if s.block.Size > 0 {
			c.store.addBlock(s.table, s.block, 0)
		}
		c.tables.Rows[s.table] += s.rows
		s.rows, s.block = 0, spool.Block{}
	}
	w.filled = w.filled[:0]
}
