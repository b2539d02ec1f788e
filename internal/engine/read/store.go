package read

import (
	"context"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/spool"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// store keeps batches in a spool for a later pass, table by table and in input order.
type store struct {
	spool  spool.Spool
	blocks map[flatten.Table][]storedBlock
}

type storedBlock struct {
	block spool.Block
	// serial is as in Piece.
	serial uint64
}

func (in *Input) newStore() *store {
	s := &store{blocks: map[flatten.Table][]storedBlock{}}
	in.stores = append(in.stores, s)
	return s
}

func (s *store) addBlock(table flatten.Table, block spool.Block, serial uint64) {
	s.blocks[table] = append(s.blocks[table], storedBlock{block, serial})
}

// supply returns a table's batches, with their fields changed by route unless that is nil.
func (s *store) supply(table flatten.Table, route []udx.FieldID) Supply {
	produce := func(_ context.Context, submit ordered.Submit[*Piece]) error {
		for _, stored := range s.blocks[table] {
			if err := submit(&Piece{block: stored.block, serial: stored.serial}, nil); err != nil {
				return err
			}
		}
		return nil
	}
	return Supply{produce, func() Step {
		return func(p *Piece) error {
			p.Batch = udx.NewBatch()
			return p.block.Read(route, p.Batch)
		}
	}}
}
