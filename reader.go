package rowchute

import (
	"context"
	"io"

	"github.com/rowchute/rowchute/udx"
)

// Reader returns a source of the bytes of r. The name appears in messages, and
// its extension may choose the parser.
func Reader(name string, r io.Reader) udx.Source { return &reader{name: name, bytes: r} }

type reader struct {
	name  string
	bytes io.Reader
	owned bool
}

func (*reader) Spec() udx.Spec { return udx.Spec{Name: "reader", Summary: "Reads an io.Reader"} }

func (r *reader) Open(_ context.Context, req udx.Request) (udx.Feed, error) {
	r.owned = req.Shard.Owns(0)
	return r, nil
}

func (*reader) Describe() udx.Description { return udx.Description{} }

func (r *reader) Read(ctx context.Context, _ string, out udx.Output) error {
	if !r.owned {
		return nil
	}
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(r.bytes), nil }
	return out.Parse(ctx, udx.Stream{Name: r.name, Open: open, Fleeting: true})
}

func (*reader) Close() error { return nil }
