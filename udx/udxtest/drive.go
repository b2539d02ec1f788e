package udxtest

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// Parse runs a parser over whole streams as the engine does.
func Parse(ctx context.Context, p udx.Parser, streams ...[]byte) (*Recorder, error) {
	out := new(Recorder)
	return out, parse(ctx, p, out, func(data []byte) io.Reader { return bytes.NewReader(data) }, streams...)
}

func parse(ctx context.Context, p udx.Parser, out udx.Sink, reader func([]byte) io.Reader, streams ...[]byte) error {
	parsing, err := p.Open(out)
	if err != nil {
		return err
	}
	for _, data := range streams {
		if s, ok := parsing.(udx.Surveyor); ok && s.Surveying() {
			if err := s.Survey(ctx, udx.Input{Name: "input", Reader: reader(data)}); err != nil {
				return err
			}
		}
	}
	for _, data := range streams {
		if err := parsing.Parse(ctx, udx.Input{Name: "input", Reader: reader(data)}); err != nil {
			return err
		}
	}
	if f, ok := parsing.(udx.Finisher); ok {
		return f.Finish()
	}
	return nil
}

// Read runs a source for one transaction as the engine does, and acknowledges
// nothing.
func Read(ctx context.Context, s udx.Source, req udx.Request) (*Recorder, error) {
	out := new(Recorder)
	if req.Log == nil {
		req.Log = quiet
	}
	feed, err := s.Open(ctx, req)
	if err != nil {
		return out, err
	}
	defer feed.Close()
	var parts []string
	for _, f := range feed.Describe().Fields {
		if _, err := out.Declare(f); err != nil {
			return out, err
		}
		if !slices.Contains(parts, f.Part) {
			parts = append(parts, f.Part)
		}
	}
	if parts == nil {
		parts = []string{""}
	}
	for _, part := range parts {
		if err := feed.Read(ctx, part, out); err != nil {
			return out, err
		}
	}
	return out, nil
}

// Rows is a udx.Rows over values held in memory.
type Rows struct {
	Columns []udx.Column
	// Values has a string for each value and nil for each NULL.
	Values [][]any
	// Err, if set, is returned after the values, as by a source that fails.
	Err error
	// Rejected collects the reasons for rows that the destination set aside.
	Rejected []error
}

// Each implements udx.Rows.
func (r *Rows) Each(ctx context.Context, fn func(*udx.Batch) error) error {
	b := new(udx.Batch)
	for n, row := range r.Values {
		for i, v := range row {
			if v != nil {
				b.Add(udx.FieldID(i+1), []byte(v.(string)))
			}
		}
		b.EndRow(int64(n + 1))
		if !b.Full() && n < len(r.Values)-1 {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := fn(b); err != nil {
			return err
		}
		b.Reset()
	}
	return r.Err
}

// Encode implements udx.Rows.
func (r *Rows) Encode(ctx context.Context, w io.Writer, newEncoder func() udx.Encoder) error {
	encode := newEncoder()
	return r.Each(ctx, func(b *udx.Batch) error {
		_, err := w.Write(encode(nil, b))
		return err
	})
}

// Column implements udx.Rows.
func (r *Rows) Column(id udx.FieldID) udx.Column { return r.Columns[id-1] }

// Reject implements udx.Rows.
func (r *Rows) Reject(_ *udx.Batch, _ int, reason error) error {
	r.Rejected = append(r.Rejected, reason)
	return nil
}

// Load stores rows in a table as the engine does, creating it if it is absent.
// It returns the number of rows accepted.
func Load(ctx context.Context, d udx.Destination, table udx.Table, mode udx.Mode, rows *Rows) (int64, error) {
	load, err := d.Begin(ctx, udx.LoadOptions{Table: table.Name, Mode: mode, Log: quiet})
	if err != nil {
		return 0, err
	}
	defer load.Close()
	existing, err := load.Table(ctx, table.Name)
	if err != nil {
		return 0, err
	}
	var changes []udx.Change
	if existing == nil || existing.Afresh {
		changes = append(changes, udx.Change{Table: table, Create: true})
	}
	if err := load.Apply(ctx, changes); err != nil {
		return 0, err
	}
	rows.Columns = table.Columns
	accepted, err := load.Copy(ctx, table, mode, rows)
	if err != nil {
		return 0, err
	}
	return accepted, load.Commit(ctx)
}
