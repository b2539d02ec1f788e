package read

import (
	"context"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/spool"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// Records are all the input's records, spooled as they came. Arrays and child tables
// need that, since a field is a list everywhere if it repeats anywhere.
type Records struct {
	input  *Input
	store  *store
	census flatten.Census
	// observers have seen every value as it was written, unless there are none.
	observers []*infer.Observer
}

// Observing says which values Records takes statistics of.
type Observing uint8

// The choices.
const (
	// ObserveNothing is for rows that need no types.
	ObserveNothing Observing = iota
	// ObserveUntilList is for arrays, which have to be measured once they are made.
	ObserveUntilList
	// ObserveAll is for child tables, whose columns hold the records' own values.
	ObserveAll
)

// Records reads the whole input.
func (in *Input) Records(ctx context.Context, rules Rules, observing Observing) (*Records, error) {
	r := &Records{input: in, store: in.newStore()}
	var serial uint64
	complete := observing != ObserveNothing
	err := ordered.Run(ctx, in.Live("").Produce, func() ordered.Worker[*Piece] {
		w := &recorder{
			records: r, number: len(r.census), observing: observing,
			finder: &flatten.Finder{Schema: in.Schema}, observer: in.newObserver(rules),
		}
		r.census, r.observers = append(r.census, w.finder), append(r.observers, w.observer)
		finish := func(p *Piece) error {
			if w.file != nil {
				r.store.addFile(w.file, serial)
			} else {
				r.store.addBlock(flatten.Table{}, p.block, serial)
			}
			serial += w.weight
			complete = complete && w.observing != ObserveNothing
			return nil
		}
		return ordered.Worker[*Piece]{Work: w.take, Finish: finish}
	})
	if !complete {
		r.observers = nil
	} else if r.observers == nil {
		r.observers = []*infer.Observer{}
	}
	return r, err
}

// recorder is one goroutine's share of the reading.
type recorder struct {
	records   *Records
	number    int
	observing Observing
	finder    *flatten.Finder
	observer  *infer.Observer
	packer    spool.Packer

	// These describe the last batch.
	file   *intake.Origin
	weight uint64
}

func (w *recorder) take(p *Piece) (err error) {
	defer p.Batch.Release()
	fields := w.records.input.Schema.View().Fields
	w.finder.Find(p.Batch)
	if w.observing == ObserveUntilList && slices.Contains(flatten.Census{w.finder}.Lists(fields), true) {
		w.observing = ObserveNothing
	}
	if w.observing != ObserveNothing {
		w.observer.Observe(p.Batch, len(fields))
	}
	w.file, w.weight = w.records.store.rereadable(p.Batch), weight(p.Batch)
	if w.file != nil {
		return nil
	}
	w.packer.Add(p.Batch, 0, len(p.Batch.Rows))
	p.block, err = w.records.store.spool.Write(w.number, &w.packer)
	return err
}

// Lists returns the fields that were declared to be lists, or occurred twice in a parent.
func (r *Records) Lists() flatten.Lists {
	view := r.input.Schema.View()
	lists := r.census.Lists(view.Fields)
	for _, id := range view.LateLists {
		lists[id] = true
	}
	return lists
}

// Supply returns the records, as often as they are wanted.
func (r *Records) Supply() Supply { return r.store.supply(flatten.Table{}, nil, noStep) }

// Shape says how records become flat rows.
type Shape struct {
	// Lists marks the fields that become child tables if Split is set, or else levels
	// of JSON arrays.
	Lists flatten.Lists
	Split bool
	// Joined marks the fields, in a split, whose repeats are joined in the record's own row.
	Joined []bool
	// Remeasure is set if some field has another rule than it was read with.
	Remeasure bool
}

// fewTables is how many passes over the records cost about as much as spooling their
// rows table by table.
const fewTables = 4

// Tables turns the records into rows.
func (r *Records) Tables(ctx context.Context, shape Shape, rules Rules, use Use) (*Tables, error) {
	in, observers := r.input, r.observers
	var family *flatten.Family
	newFlattener := in.Arrays(shape.Lists)
	if shape.Split {
		var err error
		if family, err = flatten.NewFamily(in.Schema, shape.Lists); err != nil {
			return nil, err
		}
		newFlattener = in.splitting(family, shape.Joined, nil)
	}
	makesArrays := !shape.Split && slices.Contains(shape.Lists, true)
	if makesArrays || slices.Contains(shape.Joined, true) || shape.Remeasure {
		observers = nil
	}
	fields := in.Schema.View().Fields
	lists := make(flatten.Lists, len(fields))
	if shape.Split {
		lists = family.Lists
	}
	rows := r.census.Rows(fields, lists)
	if observers == nil || use.Rows && use.ManyTables && len(rows) > fewTables {
		c := in.newCollection(newFlattener, rules, use.Rows)
		c.tables.observers, c.observed = observers, observers != nil
		return c.run(ctx, r.consumed(use))
	}
	supply := func(table flatten.Table, route []udx.FieldID) Supply {
		if !shape.Split && len(rows) <= 1 {
			return r.Supply().Routed(func() []udx.FieldID { return route })
		}
		if !shape.Split {
			inPart := func(part string) bool { return part == fields[table.Field].Part }
			return in.OnlyParts(r.Supply(), inPart).Routed(func() []udx.FieldID { return route })
		}
		return in.Flattened(
			r.Supply(),
			in.splitting(family, nil, &table),
			func(id udx.FieldID) udx.FieldID { return route[id] },
		)
	}
	return &Tables{Rows: rows, observers: observers, supply: supply}, nil
}

// Use says what a transaction will want of its tables.
type Use struct {
	// Rows is false where only the types are wanted.
	Rows bool
	// ManyTables is false where only one table's rows are.
	ManyTables bool
	// Again is set if the records may have to be given another shape.
	Again bool
}

// consumed supplies the records for the last time if it can, so that their rows need no
// room beside them.
func (r *Records) consumed(use Use) Supply {
	if use.Again {
		return r.Supply()
	}
	return r.Supply().Then(func() Step {
		return func(p *Piece) error {
			p.block.Discard()
			return nil
		}
	})
}
