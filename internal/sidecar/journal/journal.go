// Package journal keeps the messages that a COPY has taken from a queue.
//
// A function never learns whether its COPY committed, and a broker forgets what
// is acknowledged. So each batch is made durable here first, and can be loaded
// again after a rollback.
//
// A journal is a file of JSON lines: a [Header], the messages, and a last line
// with a checksum of all the others.
package journal

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rowchute/rowchute/udx"
)

const (
	version   = 1
	extension = ".journal"
	// unfinished marks a journal whose messages are still the broker's.
	unfinished = ".part"
)

// Header is a journal's first line.
type Header struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	// Queue says where the messages came from, and holds no secret.
	Queue string `json:"queue"`
}

// line is a message or, if Checksum is set, the end.
type line struct {
	Name      string     `json:"name,omitempty"`
	Body      []byte     `json:"body,omitempty"`
	Decoded   bool       `json:"decoded,omitempty"`
	Error     string     `json:"error,omitempty"`
	Constants []constant `json:"constants,omitempty"`
	Otherwise []constant `json:"otherwise,omitempty"`
	Checksum  *uint32    `json:"crc32,omitempty"`
}

type constant struct {
	Path  string   `json:"path"`
	Name  string   `json:"name"`
	Key   string   `json:"key,omitempty"`
	Type  udx.Type `json:"type,omitzero"`
	Value []byte   `json:"value"`
}

func store(constants []udx.Constant) (stored []constant) {
	for _, c := range constants {
		if c.Field.Read != nil {
			c.Field.Type = udx.Type{} // without its reader, the type would be a false promise
		}
		stored = append(stored, constant{c.Field.Path, c.Field.Name, c.Field.Key, c.Field.Type, c.Value})
	}
	return stored
}

func restore(stored []constant) (constants []udx.Constant) {
	for _, c := range stored {
		constants = append(constants, udx.Constant{Field: udx.Field{Path: c.Path, Name: c.Name, Key: c.Key, Type: c.Type}, Value: c.Value})
	}
	return constants
}

// Folder is where journals are kept.
type Folder string

// Writer writes one journal, which does not exist until Commit.
type Writer struct {
	Header
	// Count is how many messages have been added.
	Count int

	file    *os.File
	out     *bufio.Writer
	sum     hash.Hash32
	encoder *json.Encoder
}

// Create starts a journal.
func (f Folder) Create(queue string) (*Writer, error) {
	now := time.Now().UTC()
	id := now.Format("20060102-150405-") + strings.ToLower(rand.Text()[:8])
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, explain(err)
	}
	file, err := os.OpenFile(filepath.Join(string(f), id+extension+unfinished), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, explain(err)
	}
	w := &Writer{Header: Header{version, id, now, queue}, file: file, out: bufio.NewWriterSize(file, 64<<10), sum: crc32.NewIEEE()}
	w.encoder = json.NewEncoder(io.MultiWriter(w.out, w.sum))
	return w, explain(w.encoder.Encode(w.Header))
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write the journal, so the messages stay in the queue: %w; check sidecar.journal in the config file", err)
}

// Add appends a queue's message.
func (w *Writer) Add(s udx.Stream) error {
	m := s.Message
	if m == nil {
		return fmt.Errorf("%s is not a message, and cannot be journalled; add browse=true", s.Name)
	}
	l := line{Name: s.Name, Body: m.Body, Decoded: m.Decoded, Constants: store(s.Constants), Otherwise: store(m.Otherwise)}
	if m.Err != nil {
		l.Error = m.Err.Error()
	}
	w.Count++
	return explain(w.encoder.Encode(l))
}

// Commit returns once the journal would survive a power cut.
func (w *Writer) Commit() error {
	if err := errors.Join(w.encoder.Encode(line{Checksum: new(w.sum.Sum32())}), w.out.Flush(), w.file.Sync()); err != nil {
		return explain(err)
	}
	name := w.file.Name()
	if err := os.Rename(name, strings.TrimSuffix(name, unfinished)); err != nil {
		return explain(err)
	}
	// The folder itself may be new.
	return explain(errors.Join(syncFolder(filepath.Dir(name)), syncFolder(filepath.Dir(filepath.Dir(name)))))
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// Close discards the journal unless it was committed.
func (w *Writer) Close() error {
	err := os.Remove(w.file.Name())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return errors.Join(err, w.file.Close())
}

// Prune removes the journals, finished or not, that are older than age.
func (f Folder) Prune(age time.Duration) error {
	entries, err := f.entries()
	for _, entry := range entries {
		info, statErr := entry.Info()
		if statErr == nil && strings.HasSuffix(strings.TrimSuffix(entry.Name(), unfinished), extension) && time.Since(info.ModTime()) > age {
			err = errors.Join(err, os.Remove(filepath.Join(string(f), entry.Name())))
		}
	}
	return err
}

func (f Folder) entries() ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}
