// Package udxtest is the conformance suite that every plugin passes, and the
// means to drive a plugin without the engine.
//
// The checks look for leaked goroutines, so they do not run in parallel tests.
package udxtest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"go.uber.org/goleak"

	"github.com/rowchute/rowchute/udx"
)

var (
	quiet     = slog.New(slog.DiscardHandler)
	errBroken = errors.New("broken on purpose")
	paramName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

// Spec checks that a plugin describes itself fully.
func Spec(t *testing.T, p udx.Plugin) {
	t.Helper()
	spec := p.Spec()
	if spec.Name == "" || spec.Summary == "" {
		t.Error("the spec needs a name and a summary")
	}
	seen := map[string]bool{}
	for _, param := range spec.Params {
		if !paramName.MatchString(param.Name) || param.Help == "" || seen[param.Name] {
			t.Errorf("parameter %q needs a snake-case name of its own, and help", param.Name)
		}
		seen[param.Name] = true
		if param.Type() == "list" {
			continue
		}
		if err := param.Set(param.String()); err != nil {
			t.Errorf("parameter %s refuses its own value: %v", param.Name, err)
		}
	}
}

// Parser checks a parser on an input that holds at least one good record.
func Parser(t *testing.T, newParser func() udx.Parser, input []byte) {
	t.Helper()
	Spec(t, newParser())
	streamChecks(t, input, func(ctx context.Context, reader func([]byte) io.Reader, sinkErr error) (any, error) {
		out := new(Recorder)
		err := parse(ctx, newParser(), failingSink{out, sinkErr}, reader, input)
		if err == nil && len(out.Records) == 0 {
			err = errors.New("no records")
		}
		return []any{out.Records, out.Rejects, out.Counts, out.Notes}, err
	})
}

// Filter checks a filter on an input that holds at least one stream.
func Filter(t *testing.T, newFilter func() udx.Filter, input []byte) {
	t.Helper()
	Spec(t, newFilter())
	streamChecks(t, input, func(ctx context.Context, reader func([]byte) io.Reader, sinkErr error) (any, error) {
		var streams []Stream
		err := newFilter().Apply(ctx, udx.Input{Name: "input", Reader: reader(input)}, func(in udx.Input) error {
			if sinkErr != nil {
				return sinkErr
			}
			data, err := io.ReadAll(in)
			streams = append(streams, Stream{Name: in.Name, Data: data})
			return err
		})
		if err == nil && len(streams) == 0 {
			err = errors.New("no streams")
		}
		return streams, err
	})
}

type streamRun func(ctx context.Context, reader func([]byte) io.Reader, sinkErr error) (any, error)

func streamChecks(t *testing.T, input []byte, run streamRun) {
	t.Helper()
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	whole := func(data []byte) io.Reader { return bytes.NewReader(data) }
	want, err := run(t.Context(), whole, nil)
	if err != nil {
		t.Fatalf("the whole input: %v", err)
	}
	for name, cut := range map[string]func(io.Reader) io.Reader{
		"one byte a read":   iotest.OneByteReader,
		"data with the end": iotest.DataErrReader,
		"random reads":      func(r io.Reader) io.Reader { return &randomReader{r, rand.New(rand.NewPCG(1, 2))} },
	} {
		got, err := run(t.Context(), func(data []byte) io.Reader { return cut(whole(data)) }, nil)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the result differs from that of the whole input (error: %v)", name, err)
		}
	}
	for _, n := range []int{0, len(input) / 2, len(input) - 1} {
		broken := func(data []byte) io.Reader { return io.MultiReader(whole(data[:n]), iotest.ErrReader(errBroken)) }
		if _, err := run(t.Context(), broken, nil); !errors.Is(err, errBroken) {
			t.Errorf("a read that fails after %d bytes gave: %v", n, err)
		}
	}
	if _, err := run(t.Context(), whole, errBroken); !errors.Is(err, errBroken) {
		t.Errorf("a consumer that fails gave: %v", err)
	}
	if _, err := run(canceled(t), whole, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave: %v", err)
	}
}

// Source checks a source that has data to give. It only browses.
func Source(t *testing.T, newSource func() udx.Source) {
	t.Helper()
	Spec(t, newSource())
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	read := func(shard udx.Shard) (items []string) {
		out, err := Read(t.Context(), newSource(), udx.Request{Browse: true, Shard: shard})
		if err != nil {
			t.Fatalf("shard %v: %v", shard, err)
		}
		for _, s := range out.Streams {
			items = append(items, string(s.Data))
		}
		for _, r := range out.Records {
			var texts []string
			for _, v := range r.Values {
				texts = append(texts, v.Path+"="+v.Text)
			}
			slices.Sort(texts)
			items = append(items, strings.Join(texts, "|"))
		}
		slices.Sort(items)
		return items
	}
	whole := read(udx.Shard{})
	shared := slices.Concat(read(udx.Shard{Count: 3}), read(udx.Shard{Index: 1, Count: 3}), read(udx.Shard{Index: 2, Count: 3}))
	slices.Sort(shared)
	if len(whole) == 0 || !slices.Equal(shared, whole) {
		t.Errorf("three shards gave %d items that differ from the %d of the whole", len(shared), len(whole))
	}
	if _, err := Read(canceled(t), newSource(), udx.Request{Browse: true}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave: %v", err)
	}
}

// Destination checks a destination with a new table of the given name, whose key
// is "id" and whose other column is "note". count returns how many rows the
// table has; it is nil for a destination that has no transactions.
func Destination(t *testing.T, newDestination func() udx.Destination, name string, count func() int) {
	t.Helper()
	Spec(t, newDestination())
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	dialect := newDestination().Dialect()
	table := udx.Table{Name: name, Key: []string{"id"}, Columns: []udx.Column{
		{Name: "id", Type: dialect.Store(udx.Type{Kind: udx.Integer}), NotNull: true},
		{Name: "note", Type: dialect.Store(udx.Type{Kind: udx.Text, Length: 40})},
	}}
	good := [][]any{{"1", "a|b'\\N\n"}, {"2", ""}, {"3", nil}}
	if n, err := Load(t.Context(), newDestination(), table, udx.Append, &Rows{Values: good}); n != 3 || err != nil {
		t.Fatalf("three rows gave %d accepted, and: %v", n, err)
	}
	more := [][]any{{"4", "d"}}
	if _, err := Load(t.Context(), newDestination(), table, udx.Append, &Rows{Values: more, Err: errBroken}); !errors.Is(err, errBroken) {
		t.Errorf("rows that fail gave: %v", err)
	}
	if _, err := Load(canceled(t), newDestination(), table, udx.Append, &Rows{Values: more}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave: %v", err)
	}
	if count != nil {
		if n := count(); n != len(good) {
			t.Errorf("the table has %d rows after failed loads, want %d", n, len(good))
		}
	}
}

func canceled(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}

type failingSink struct {
	udx.Sink
	err error
}

func (s failingSink) Write(b *udx.Batch) error { return errors.Join(s.Sink.Write(b), s.err) }

type randomReader struct {
	io.Reader
	sizes *rand.Rand
}

func (r *randomReader) Read(p []byte) (int, error) {
	return r.Reader.Read(p[:min(len(p), 1+r.sizes.IntN(100))])
}
