package rowchute

import (
	"context"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/spool"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// keptRecords is all the input's records, spooled as they came, and what they showed.
type keptRecords struct {
	supply
	census flatten.Census
	// observers are set for child tables, whose columns hold the records' own values.
	observers []*infer.Observer
}

// keepRecords reads the input to learn which fields repeat.
func (t *transaction) keepRecords(ctx context.Context) (*keptRecords, error) {
	countChars, err := t.countsChars(ctx)
	if err != nil {
		return nil, err
	}
	kept, blocks := new(keptRecords), new(spool.Spool)
	t.cleanup = append(t.cleanup, blocks.Close)
	err = ordered.Run(ctx, t.records("").produce, func() ordered.Worker[*piece] {
		writer, finder, packer := len(kept.census), &flatten.Finder{Schema: t.schema}, new(spool.Packer)
		observer := t.newObserver(func(id udx.FieldID) infer.Rule { return t.rule(t.schema.View(), nil, id) }, countChars)
		kept.census, kept.observers = append(kept.census, finder), append(kept.observers, observer)
		return ordered.Worker[*piece]{
			Work: func(p *piece) (err error) {
				defer p.batch.Release()
				if finder.Find(p.batch); t.Repeats == "tables" {
					observer.Observe(p.batch, len(t.schema.View().Fields))
				}
				packer.Add(p.batch, 0, len(p.batch.Rows))
				p.block, err = blocks.Write(writer, packer)
				return err
			},
			Finish: func(p *piece) error {
				blocks.Add(0, p.block)
				return nil
			},
		}
	})
	kept.supply = spooled(blocks, 0, nil)
	return kept, err
}

func (t *transaction) newObserver(rule func(udx.FieldID) infer.Rule, countChars bool) *infer.Observer {
	return &infer.Observer{Rule: rule, CountChars: countChars, FindNUL: t.dialect.Limits().NoNUL}
}
