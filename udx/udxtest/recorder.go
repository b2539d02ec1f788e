package udxtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/rowchute/rowchute/udx"
)

// Recorder is a udx.Output that keeps all that it is given, and fails a plugin
// that breaks the rules of batches. The zero value is ready to use.
type Recorder struct {
	// Fields are in order of declaration: the ID of Fields[i] is i+1.
	Fields  []udx.Field
	Records []Record
	Rejects []udx.DataError
	Streams []Stream
	Counts  map[string]int64
	Notes   map[string]string

	mu  sync.Mutex
	ids map[identity]udx.FieldID
}

type identity struct {
	part, path string
	parent     udx.FieldID
}

// Record is a recorded row.
type Record struct {
	Line   int64
	Values []Value
}

// Value is a recorded cell, with its field's Name and Path.
type Value struct {
	Field      udx.FieldID
	Name, Path string
	Flags      udx.Flags
	Text       string
}

// Stream is a recorded stream.
type Stream struct {
	Name      string
	Data      []byte
	Constants []udx.Constant
}

// Texts returns the record's values by field name, in order, without its NULLs.
func (r Record) Texts() map[string][]string {
	texts := map[string][]string{}
	for _, v := range r.Values {
		if v.Flags&udx.Null == 0 {
			texts[v.Name] = append(texts[v.Name], v.Text)
		}
	}
	return texts
}

// Declare implements udx.Sink.
func (r *Recorder) Declare(f udx.Field) (udx.FieldID, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := identity{f.Part, f.Path, f.Parent}
	if id, ok := r.ids[key]; ok {
		return id, nil
	}
	if int(f.Parent) > len(r.Fields) || f.Path == "" {
		return 0, fmt.Errorf("field %q needs a path and a declared parent", f.Name)
	}
	if len(r.Fields) == udx.MaxFields {
		return 0, errors.New("too many fields")
	}
	if r.ids == nil {
		r.ids = map[identity]udx.FieldID{}
	}
	r.Fields = append(r.Fields, f)
	r.ids[key] = udx.FieldID(len(r.Fields))
	return r.ids[key], nil
}

// Write implements udx.Sink.
func (r *Recorder) Write(b *udx.Batch) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer b.Release()
	for i, row := range b.Rows {
		record := Record{Line: row.Line}
		open := []udx.FieldID{0}
		for _, c := range b.Row(i) {
			if c.Field == 0 || int(c.Field) > len(r.Fields) {
				return fmt.Errorf("a cell has the undeclared field %d", c.Field)
			}
			f := r.Fields[c.Field-1]
			depth := slices.Index(open, f.Parent)
			if depth < 0 {
				return fmt.Errorf("a cell of %s lies outside its parent", f.Path)
			}
			open = append(open[:depth+1], c.Field)
			v := Value{Field: c.Field, Name: f.Name, Path: f.Path, Flags: c.Flags}
			if c.Flags&udx.Null == 0 {
				if f.Hollow {
					return fmt.Errorf("the hollow field %s has a value", f.Path)
				}
				v.Text = string(b.Value(c))
			}
			record.Values = append(record.Values, v)
		}
		r.Records = append(r.Records, record)
	}
	return nil
}

// Reject implements udx.Sink.
func (r *Recorder) Reject(e *udx.DataError) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Rejects = append(r.Rejects, *e)
	return nil
}

// Count implements udx.Sink.
func (r *Recorder) Count(what string, n int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Counts == nil {
		r.Counts = map[string]int64{}
	}
	if n != 0 {
		r.Counts[what] += n
	}
}

// Note implements udx.Sink.
func (r *Recorder) Note(what, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Notes == nil {
		r.Notes = map[string]string{}
	}
	r.Notes[what] = value
}

// Parse implements udx.Output by keeping the stream's bytes.
func (r *Recorder) Parse(ctx context.Context, s udx.Stream) error {
	kept := Stream{Name: s.Name, Constants: s.Constants}
	if s.Message != nil {
		kept.Data = bytes.Clone(s.Message.Body)
	} else {
		in, err := s.Open(ctx)
		if err != nil {
			return err
		}
		kept.Data, err = io.ReadAll(in)
		if err = errors.Join(err, in.Close()); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Streams = append(r.Streams, kept)
	if s.Parsed != nil {
		s.Parsed(int64(min(len(kept.Data), 1))) // with no parser, any bytes count as one record
	}
	return nil
}
