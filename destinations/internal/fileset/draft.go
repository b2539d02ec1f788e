package fileset

import (
	"context"
	"os"

	"golang.org/x/sync/errgroup"
)

// syncBytes is how much is written to a draft before the disk is asked to catch up.
const syncBytes = 8 << 20

// draft is a nameless file on the destination's own disk. It spares the commit
// a copy, and most of the wait for the disk.
type draft struct {
	disk     *disk
	file     *os.File
	unsynced int
	syncing  errgroup.Group
}

func (d *disk) newDraft() *draft {
	file := d.createNameless()
	if file == nil {
		return nil
	}
	w := &draft{disk: d, file: file}
	w.syncing.SetLimit(1)
	return w
}

func (w *draft) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	w.unsynced += n
	if w.unsynced >= syncBytes && w.syncing.TryGo(w.file.Sync) {
		w.unsynced = 0
	}
	return n, err
}

// stage reports a failure of the earlier syncs too, since the system tells of each only once.
func (w *draft) stage(ctx context.Context, name string) (staged, error) {
	s := w.disk.newFile(name)
	s.nameless = w.file
	return s.fill(ctx, w.file, w.syncing.Wait)
}

// close drops the file, unless it has been given a name.
func (w *draft) close() {
	_ = w.syncing.Wait() // it matters only to stage
	w.file.Close()
}
