package intake

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/udx"
)

const (
	// maxLayers is how deeply archives may nest.
	maxLayers = 6
	// Layers multiply each other's compression, so that a few kilobytes could fill any
	// disk. Past freeBytes, inner layers may yield maxRatio times the stream's own size.
	freeBytes, maxRatio = 64 << 20, 2000
)

// open runs a stream through its filters, and calls use with each result and its parser.
func (in *Intake) open(ctx context.Context, s *stream, use func(udx.Parsing, udx.Input) error) error {
	u := &unpacking{Intake: in, stream: s, use: use, start: in.bytes.Load()}
	r, err := s.Open(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	if _, unpacked := r.(*unpackedAhead); unpacked {
		s.costly = true
		return u.unpack(ctx, udx.Input{Name: s.Name, Reader: r}, in.Filters, 1)
	}
	return u.unpack(ctx, udx.Input{Name: s.Name, Reader: counted(r, &in.bytes)}, in.Filters, 0)
}

type unpacking struct {
	*Intake
	stream *stream
	use    func(udx.Parsing, udx.Input) error
	// start is the job's bytes before the stream, and unpacked what its inner layers gave.
	start, unpacked int64
}

// checkGrowth charges for each read, so that empty files are not free.
func (u *unpacking) checkGrowth(n int) error {
	u.unpacked += int64(max(n, 512))
	if u.unpacked <= freeBytes+maxRatio*(u.bytes.Load()-u.start) {
		return nil
	}
	return &udx.DataError{
		Position: udx.Position{Stream: u.stream.Name},
		Reason:   fmt.Sprintf("its layers unpack to over %d times its size, which is the limit", maxRatio),
		Fix:      "if you trust it, unpack it first",
	}
}

func (u *unpacking) unpack(ctx context.Context, input udx.Input, filters []udx.Filter, depth int) error {
	if depth > maxLayers {
		return fmt.Errorf("%s is packed more than %d layers deep; unpack it first", input.Name, maxLayers)
	}
	if depth > 1 {
		input.Reader = checked{input.Reader, u.checkGrowth}
	}
	if u.heads[depth] == nil {
		u.heads[depth] = bufio.NewReaderSize(nil, udx.SniffBytes)
	}
	head, rest, err := peek(input.Reader, u.heads[depth])
	if err != nil {
		if fault := new(udx.DataError); errors.As(err, &fault) {
			return locate(err, input.Name, 0)
		}
		return fmt.Errorf("%s: %w", input.Name, err)
	}
	input.Reader = rest
	if filter, left := chooseFilter(filters, input.Name, head, depth); filter != nil {
		u.stream.costly = true
		err := filter.Apply(ctx, input, func(inner udx.Input) error { return u.unpack(ctx, inner, left, depth+1) })
		return locate(err, input.Name, 0)
	}
	if len(head) < udx.SniffBytes && len(bytes.Trim(charset.Head(head), " \t\r\n\ufeff")) == 0 {
		if !u.stream.counted {
			u.Count("empty inputs", 1)
		}
		return nil
	}
	parsing, err := u.chooseParser(input.Name, head)
	if err != nil {
		return err
	}
	u.hadContent, u.stream.costly = true, u.stream.costly || charset.IsWide(head)
	input.Message = u.stream.Message != nil
	return locate(u.use(parsing, input), input.Name, u.stream.Line)
}

// chooseFilter returns the filter for a stream, and those that its output may
// need. A filter that recognises no stream is applied to each, once, when no
// other wants it.
func chooseFilter(filters []udx.Filter, name string, head []byte, depth int) (udx.Filter, []udx.Filter) {
	// An archive that was cut too short to be recognised must not pass for empty.
	stump := depth == 0 && len(head) < 10
	forced := -1
	for i, f := range filters {
		switch spec := f.Spec(); {
		case spec.Sniff != nil:
			if spec.Sniff(head) || stump && slices.Contains(spec.Extensions, extension(name)) {
				return f, filters
			}
		case len(spec.Extensions) > 0:
			if slices.Contains(spec.Extensions, extension(name)) {
				return f, slices.Delete(slices.Clone(filters), i, i+1)
			}
		case forced < 0:
			forced = i
		}
	}
	if forced < 0 {
		return nil, nil
	}
	return filters[forced], slices.Delete(slices.Clone(filters), forced, forced+1)
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func (u *unpacking) chooseParser(name string, head []byte) (udx.Parsing, error) {
	isMessage, i := u.stream.Message != nil, -1
	switch {
	case len(u.Parsers) == 1:
		i = 0
	case u.stream.Parser != "":
		i = slices.IndexFunc(u.Parsers, func(p udx.Parser) bool { return p.Spec().Name == u.stream.Parser })
	case !isMessage:
		i = u.parserByName(name)
	}
	if i < 0 {
		i = slices.IndexFunc(u.Parsers, func(p udx.Parser) bool {
			spec := p.Spec()
			return spec.Sniff != nil && (!isMessage || !spec.WeakSniff) && spec.Sniff(head)
		})
	}
	if i < 0 {
		e := &unknownFormatError{name: name, known: foreignFormat(head)}
		for _, p := range u.Parsers {
			e.parsers = append(e.parsers, p.Spec().Name)
		}
		return nil, e
	}
	return u.parsingOf(i, name, &u.stream.Stream)
}

func (in *Intake) parserByName(name string) int {
	for slices.ContainsFunc(in.Filters, func(f udx.Filter) bool { return slices.Contains(f.Spec().Extensions, extension(name)) }) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return slices.IndexFunc(
		in.Parsers,
		func(p udx.Parser) bool { return slices.Contains(p.Spec().Extensions, extension(name)) },
	)
}

func (in *Intake) parsingOf(parser int, name string, source *udx.Stream) (udx.Parsing, error) {
	if in.parsings == nil {
		in.parsings, in.sink.Intake = make([]udx.Parsing, len(in.Parsers)), in
	}
	if in.parsings[parser] == nil {
		parsing, err := in.openParser(in.Parsers[parser], name, source)
		if err != nil {
			return nil, err
		}
		in.parsings[parser] = parsing
	}
	return in.parsings[parser], nil
}

// peek returns the start of r, and a reader of all of r.
func peek(r io.Reader, buffer *bufio.Reader) (head []byte, whole io.Reader, err error) {
	buffer.Reset(r)
	head, err = buffer.Peek(udx.SniffBytes)
	if err == io.EOF { //nolint:errorlint // a failure that wraps io.EOF is no clean end
		return head, keepRandomAccess(bytes.NewReader(head), r), nil
	}
	return head, keepRandomAccess(buffer, r), err
}
