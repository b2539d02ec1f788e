// Package spool keeps batches on disk between the pass that learns their types
// and the pass that loads them. Spools never outlive their process, so the format
// can change freely.
package spool

import (
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute/internal/tempfile"
	"github.com/rowchute/rowchute/udx"
)

// Spool holds the blocks of any number of tables. The zero value is empty.
type Spool struct {
	// The kernel writes and frees a file's pages on one core at a time, which takes
	// a tenth of a job unless there are several files.
	files  [4]file
	size   int64
	blocks map[int][]Block
}

type file struct {
	sync.Mutex
	tempfile.Buffer
}

// Block is the place of some rows.
type Block struct {
	// Offset counts the bytes of all the blocks that were added before.
	Offset int64
	Size   int

	layout
	file *file
	at   int64
}

// Write stores the packer's rows, and empties it. It may be called from many
// goroutines, each with a number of its own.
func (s *Spool) Write(writer int, p *Packer) (Block, error) {
	packed, layout := p.finish()
	f := &s.files[writer%len(s.files)]
	f.Lock()
	defer f.Unlock()
	block := Block{Size: len(packed), layout: layout, file: f, at: f.Size()}
	_, err := f.Write(packed)
	return block, err
}

// Add makes a written block the next of a table.
func (s *Spool) Add(table int, b Block) {
	if s.blocks == nil {
		s.blocks = map[int][]Block{}
	}
	b.Offset, s.size = s.size, s.size+int64(b.Size)
	s.blocks[table] = append(s.blocks[table], b)
}

// Blocks returns a table's blocks in order.
func (s *Spool) Blocks(table int) []Block { return s.blocks[table] }

// Read fills an empty batch from the block, and may be called from many goroutines.
// If there is a route, each cell's field f becomes route[f], and the cell is
// dropped if that is zero.
func (from Block) Read(route []udx.FieldID, b *udx.Batch) error {
	// The spare room takes values that are respelled.
	b.Data = slices.Grow(b.Data, from.Size+from.Size/2)[:from.Size]
	if _, err := from.file.ReadAt(b.Data, from.at); err != nil {
		return fmt.Errorf("cannot read the spool: %w", err)
	}
	if route == nil {
		route = unchanged()
	}
	from.unpack(b, route)
	return nil
}

// Discard lets the space of a block that will not be read again be used for others.
func (from Block) Discard() {
	if from.Size > 0 {
		from.file.Lock()
		defer from.file.Unlock()
		from.file.Discard(from.at, int64(from.Size))
	}
}

var unchanged = sync.OnceValue(func() []udx.FieldID {
	route := make([]udx.FieldID, udx.MaxFields+1)
	for id := range route {
		route[id] = udx.FieldID(id)
	}
	return route
})

// Close frees the spool's space.
func (s *Spool) Close() error {
	var closing errgroup.Group
	for i := range s.files {
		closing.Go(s.files[i].Close)
	}
	return closing.Wait()
}
