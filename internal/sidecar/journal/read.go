package journal

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// Reader reads one journal. It is a [udx.Feed] of the messages.
type Reader struct {
	Header

	file *os.File
}

// Open opens a finished journal. The ID may come from SQL.
func (f Folder) Open(id string) (*Reader, error) {
	file, err := os.OpenInRoot(string(f), id+extension)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, udx.Usagef("this node has no journal %q; rowchute journal lists them, on the node that ran the COPY", id)
	} else if err != nil {
		return nil, err
	}
	r := &Reader{file: file}
	if err = json.NewDecoder(file).Decode(&r.Header); err != nil {
		err = fmt.Errorf("journal %s is damaged: %w", id, err)
	} else if r.Version != version {
		err = fmt.Errorf("journal %s has version %d, and this rowchute reads version %d", id, r.Version, version)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return r, nil
}

// Each calls fn with each message in order, and returns how many there are. Only
// then is it known that they were undamaged.
func (r *Reader) Each(fn func(udx.Stream) error) (int, error) {
	lines, sum := bufio.NewReader(io.NewSectionReader(r.file, 0, math.MaxInt64)), uint32(0)
	for n := -1; ; n++ {
		var l line
		text, err := lines.ReadBytes('\n')
		if err = cmp.Or(err, json.Unmarshal(text, &l)); err != nil {
			return 0, fmt.Errorf("journal %s is damaged in line %d: %w", r.ID, n+2, err)
		}
		if l.Checksum != nil && (*l.Checksum != sum || n < 0) {
			return 0, fmt.Errorf("journal %s is damaged: its checksum is wrong", r.ID)
		} else if l.Checksum != nil {
			return n, nil
		}
		sum = crc32.Update(sum, crc32.IEEETable, text)
		if n < 0 {
			continue // the header
		}
		m := &udx.Message{Body: l.Body, Decoded: l.Decoded, Otherwise: restore(l.Otherwise)}
		if l.Error != "" {
			m.Err = errors.New(l.Error)
		}
		if err := fn(udx.Stream{Name: l.Name, Constants: restore(l.Constants), Message: m}); err != nil {
			return n, err
		}
	}
}

// Describe implements [udx.Feed].
func (r *Reader) Describe() udx.Description { return udx.Description{Name: "messages"} }

// Read implements [udx.Feed].
func (r *Reader) Read(ctx context.Context, _ string, out udx.Output) error {
	// The engine trusts the stored types, so it must never see damaged ones.
	if _, err := r.Each(func(udx.Stream) error { return ctx.Err() }); err != nil {
		return err
	}
	_, err := r.Each(func(s udx.Stream) error { return out.Parse(ctx, s) })
	return err
}

// Close implements [udx.Feed].
func (r *Reader) Close() error { return r.file.Close() }

// IDs lists the finished journals, the oldest first.
func (f Folder) IDs() (ids []string, err error) {
	entries, err := f.entries()
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), extension); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}
