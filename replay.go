package rowchute

import (
	"context"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/spool"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// noteReread puts a file that was left out of the spool among the main table's blocks.
func (g *gathering) noteReread(origin *intake.Origin) {
	at := len(g.spool.Blocks(0))
	if files := g.rereads[at]; len(files) == 0 || files[len(files)-1] != origin {
		g.rereads[at] = append(files, origin)
	}
}

// replay supplies a gathered table's rows in input order, with their fields changed by route.
func (g *gathering) replay(table tableID, route []udx.FieldID) supply {
	if g.splitsAgain {
		return g.kept.then(func() func(*piece) error {
			only := flatten.Table{Field: udx.FieldID(max(table, -table)), Child: table > 0}
			splitter := flatten.NewSplitter(g.fields.View(), g.family, func(id udx.FieldID) udx.FieldID { return route[id] }, &only)
			return func(p *piece) error {
				_, err := g.flatten(splitter, p)
				return err
			}
		})
	}
	blocks := spooled(&g.spool, table, route)
	if table != 0 || len(g.rereads) == 0 {
		return blocks
	}
	produce := func(ctx context.Context, submit ordered.Submit[*piece]) error {
		for at, block := range append(g.spool.Blocks(0), spool.Block{}) {
			for _, origin := range g.rereads[at] {
				if err := g.intake.Reread(ctx, origin, func(b *udx.Batch) error { return submit(&piece{batch: b}, b.Lane) }); err != nil {
					return err
				}
			}
			if block.Size > 0 {
				if err := submit(&piece{block: block}, nil); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return supply{produce, func() func(*piece) error {
		fetch := blocks.newFetch()
		joiner := flatten.NewJoiner(g.fields, func(column udx.FieldID) udx.FieldID {
			if int(column) >= len(route) {
				return 0 // the file has changed, which Reread reports
			}
			return route[column]
		}, g.FieldDelimiter)
		return func(p *piece) error {
			if p.batch == nil {
				return fetch(p)
			}
			g.keepMainPart(p.batch)
			_, err := g.flatten(joiner, p)
			return err
		}
	}}
}

// keepMainPart drops the records of other parts, whose rows are in the spool.
func (g *gathering) keepMainPart(b *udx.Batch) {
	fields := g.fields.View().Fields
	rows, cells, start := b.Rows[:0], b.Cells[:0], 0
	for _, row := range b.Rows {
		record := b.Cells[start:row.End]
		if start = row.End; len(record) == 0 || fields[record[0].Field].Lead == 0 {
			cells = append(cells, record...)
			row.End = len(cells)
			rows = append(rows, row)
		}
	}
	b.Rows, b.Cells = rows, cells
}
