package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// Reader reads one journal. It is a [udx.Feed] of the messages.
type Reader struct {
	Header

	file    *os.File
	decoder *json.Decoder
}

// Open opens a finished journal. The ID may come from SQL.
func (f Folder) Open(id string) (*Reader, error) {
	file, err := os.OpenInRoot(string(f), id+extension)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, udx.Usagef("this node has no journal %q; rowchute journal lists them, on the node that ran the COPY", id)
	} else if err != nil {
		return nil, err
	}
	r := &Reader{file: file, decoder: json.NewDecoder(file)}
	if err = r.decoder.Decode(&r.Header); err != nil {
		err = fmt.Errorf("journal %s is damaged: %w", id, err)
	} else if r.Version != version {
		err = fmt.Errorf("journal %s has version %d, and this rowchute reads version %d", id, r.Version, version)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return r, nil
}

// Each calls fn with each message in order, and returns how many there are.
func (r *Reader) Each(fn func(udx.Stream) error) (int, error) {
	for n := 0; ; n++ {
		var l line
		if err := r.decoder.Decode(&l); err != nil {
			return n, fmt.Errorf("journal %s is damaged after %d messages: %w", r.ID, n, err)
		}
		if l.Count != nil && *l.Count != n {
			return n, fmt.Errorf("journal %s is damaged: it holds %d of its %d messages", r.ID, n, *l.Count)
		} else if l.Count != nil {
			return n, nil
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
