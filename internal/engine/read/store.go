package read

import (
	"context"

	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/spool"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// store keeps batches for a later pass, table by table and in input order. They lie in
// a spool, but for a local file of long text, which is quicker to parse again.
type store struct {
	intake *intake.Intake
	spool  spool.Spool
	blocks map[flatten.Table][]stored
	files  []stored
	added  int
	// mended means that the records differ from what parsing them again would give.
	mended bool
}

// stored is a block of the spool, or a file.
type stored struct {
	order int
	block spool.Block
	file  *intake.Origin
	// serial is as in Piece.
	serial uint64
}

func (in *Input) newStore() *store {
	s := &store{intake: in.Intake, blocks: map[flatten.Table][]stored{}, mended: in.ReplacesNUL}
	in.stores = append(in.stores, s)
	return s
}

// rereadable returns the file that a batch of records can be parsed from again, or nil.
func (s *store) rereadable(b *udx.Batch) *intake.Origin {
	if len(b.Rows) == 0 || s.mended {
		return nil
	}
	if _, origin := s.intake.Locate(b.Rows[0]); origin.Rereadable {
		return origin
	}
	return nil
}

func (s *store) addBlock(table flatten.Table, block spool.Block, serial uint64) {
	s.added++
	s.blocks[table] = append(s.blocks[table], stored{order: s.added, block: block, serial: serial})
}

// addFile is called for each of the file's batches.
func (s *store) addFile(file *intake.Origin, serial uint64) {
	if n := len(s.files); n == 0 || s.files[n-1].file != file {
		s.added++
		s.files = append(s.files, stored{order: s.added, file: file, serial: serial})
	}
}

// supply returns a table's batches, with their fields changed by route unless that is
// nil. The records of a file that is parsed again go through newRedo's step instead.
func (s *store) supply(table flatten.Table, route []udx.FieldID, newRedo func() Step) Supply {
	produce := func(ctx context.Context, submit ordered.Submit[*Piece]) error {
		blocks, files := s.blocks[table], s.files
		for len(blocks)+len(files) > 0 {
			var err error
			if len(files) == 0 || len(blocks) > 0 && blocks[0].order < files[0].order {
				err = submit(&Piece{block: blocks[0].block, serial: blocks[0].serial}, nil)
				blocks = blocks[1:]
			} else {
				err = s.reread(ctx, files[0], submit)
				files = files[1:]
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return Supply{produce, func() Step {
		redo := newRedo()
		return func(p *Piece) error {
			if p.Batch != nil {
				return redo(p)
			}
			p.Batch = udx.NewBatch()
			return p.block.Read(route, p.Batch)
		}
	}}
}

func (s *store) reread(ctx context.Context, from stored, submit ordered.Submit[*Piece]) error {
	serial := from.serial
	return s.intake.Reread(ctx, from.file, func(b *udx.Batch) error {
		p := &Piece{Batch: b, serial: serial}
		serial += weight(b)
		return submit(p, b.Lane)
	})
}

// weight is how many keys a batch of records can need.
func weight(b *udx.Batch) uint64 { return uint64(len(b.Cells) + len(b.Rows)) }
