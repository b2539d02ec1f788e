// Package rejects keeps the records that a job sets aside.
package rejects

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/tempfile"
	"github.com/rowchute/rowchute/udx"
)

// Entry is a line of a rejects file.
type Entry struct {
	Time time.Time `json:"time"`
	udx.Position
	Reason string `json:"reason"`
	// Raw is the record if it is UTF-8, and RawBase64 the record if not.
	Raw       string `json:"raw,omitempty"`
	RawBase64 []byte `json:"raw_base64,omitempty"`
}

// Bin holds one transaction's rejects until it is about to commit. It is safe
// for concurrent use.
type Bin struct {
	// Max is how many the job allows, and Earlier how many it has had already.
	Max, Earlier int64
	// Beside, if set, has more of the transaction's rejects. They count against Max
	// too, and are saved first.
	Beside *Bin
	// Divert, if set, takes every reject instead.
	Divert func(*udx.DataError) error

	mu      sync.Mutex
	count   int64
	entries tempfile.Buffer
}

// Add sets a record aside, or returns the error that ends the job.
func (b *Bin) Add(e *udx.DataError) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.refuse(e, 1); err != nil {
		return err
	}
	b.count++
	if b.Divert != nil {
		return b.Divert(e)
	}
	entry := Entry{Time: time.Now().UTC().Truncate(time.Second), Position: e.Position, Reason: e.Reason}
	if utf8.Valid(e.Raw) {
		entry.Raw = string(e.Raw)
	} else {
		entry.RawBase64 = e.Raw
	}
	encoder := json.NewEncoder(&b.entries)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(entry)
}

// Refuse returns the error that ends the job if n more rejects, the last of them
// e, would be too many.
func (b *Bin) Refuse(e *udx.DataError, n int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.refuse(e, n)
}

func (b *Bin) refuse(e *udx.DataError, n int) error {
	count := b.Earlier + b.count + int64(n)
	if b.Beside != nil {
		count += b.Beside.Count()
	}
	switch {
	case b.Divert != nil || count <= b.Max:
		return nil
	case b.Max == 0:
		return fmt.Errorf("%w; %w N sets up to N bad records aside and loads the rest", e, ErrTooMany)
	}
	return fmt.Errorf("%w; that is more than the %d bad records that %w allows", e, b.Max, ErrTooMany)
}

// ErrTooMany is wrapped by the error of a reject that the job does not allow. It reads
// as the flag that would.
var ErrTooMany = errors.New("--max-rejects")

// Count is the number of records set aside.
func (b *Bin) Count() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.count
}

// Save appends the entries to a file, and reports whether there were any.
func (b *Bin) Save(path string) (bool, error) {
	var entries []io.Reader
	for _, bin := range []*Bin{b.Beside, b} {
		if bin != nil && bin.entries.Size() > 0 {
			entries = append(entries, bin.entries.Reader())
		}
	}
	if len(entries) == 0 {
		return false, nil
	}
	err := appendLines(path, io.MultiReader(entries...))
	if err != nil {
		return false, fmt.Errorf("cannot save the rejected records: %w; name another file with --rejects-file", err)
	}
	return true, nil
}

// Close frees the entries.
func (b *Bin) Close() error { return b.entries.Close() }
