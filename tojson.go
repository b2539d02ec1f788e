package rowchute

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/udx"
)

// ToJSON returns a filter that turns a parser's records into one JSON object a
// line, as Vertica's FJSONPARSER reads them into a flex table.
func ToJSON(parser udx.Parser) udx.Filter {
	job := NewJob()
	job.Parsers = []udx.Parser{parser}
	return &toJSON{job}
}

type toJSON struct{ job *Job }

func (f *toJSON) Spec() udx.Spec {
	parser := f.job.Parsers[0].Spec()
	shaping := slices.DeleteFunc(f.job.Params(), func(p udx.Param) bool {
		return !slices.Contains([]string{"field_delimiter", "repeats", "lists"}, p.Name)
	})
	return udx.Spec{
		Name:    parser.Name + "-to-json",
		Summary: "Turns what the " + parser.Name + " parser reads into JSON lines for a flex table",
		Params:  slices.Concat(parser.Params, shaping),
	}
}

// Confine passes a guard on to a parser that opens files.
func (f *toJSON) Confine(guard udx.Guard) {
	if parser, ok := f.job.Parsers[0].(interface{ Confine(udx.Guard) }); ok {
		parser.Confine(guard)
	}
}

func (f *toJSON) Apply(ctx context.Context, in udx.Input, next func(udx.Input) error) error {
	out, w := io.Pipe()
	job, lines := *f.job, text.New()
	lines.Flex, lines.Writer = true, w
	job.Sources, job.Destination = []udx.Source{Reader(in.Name, in.Reader)}, lines
	ended := make(chan error)
	go func() {
		_, err := job.Run(ctx)
		w.CloseWithError(err)
		ended <- err
	}()
	err := next(udx.Input{Name: in.Name + ".jsonl", Reader: out})
	out.CloseWithError(err)
	return cmp.Or(<-ended, err)
}
