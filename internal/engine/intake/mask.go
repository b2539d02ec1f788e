package intake

import (
	"context"
	"io"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// masker is a parser that hides secrets, with the test of whether bytes are in its format.
type masker struct {
	udx.Masker
	sniff func(head []byte) bool
}

func (in *Intake) maskers() []masker {
	if in.knownMaskers == nil {
		in.knownMaskers = []masker{}
		for _, parser := range in.Parsers {
			if m, ok := parser.(udx.Masker); ok {
				in.knownMaskers = append(in.knownMaskers, masker{m, parser.Spec().Sniff})
			}
		}
	}
	return in.knownMaskers
}

// mask hides the secrets of each format that raw is recognised to be in. The
// text "order 554=shipped" is no FIX message, and so stays as it is. With
// isBody, a job's only parser needs no recognition, since it gets every body.
func (in *Intake) mask(raw []byte, isBody bool) (masked []byte, changed bool) {
	for _, m := range in.maskers() {
		head := raw[:min(len(raw), udx.SniffBytes)]
		if isBody && len(in.Parsers) == 1 || m.sniff != nil && m.sniff(head) {
			var found bool
			raw, found = m.Mask(raw)
			changed = changed || found
		}
	}
	return raw, changed
}

// maskMessage gives a stream that has been parsed a message and constants with
// no secret in them. The source's own are not changed.
func (in *Intake) maskMessage(ctx context.Context, s *stream) {
	if len(in.maskers()) == 0 {
		return
	}
	message := *s.Message
	message.Otherwise = nil // if it was needed, it is among the constants by now
	var inConstants, inBody bool
	s.Constants, inConstants = in.maskConstants(s.Constants)
	if s.costly {
		// Compression would hide a secret from the mask, but not from the reader.
		unpacked, found := in.mask(in.unpacked(ctx, s), true)
		if found {
			message.Body = unpacked
		}
	} else {
		message.Body, inBody = in.mask(message.Body, true)
	}
	if message.Decoded && inConstants && !inBody {
		// The body spells the constants in a way of its own, as a map's XML does.
		message.Body = nil
	}
	s.Message = &message
}

func (in *Intake) maskConstants(constants []udx.Constant) (masked []udx.Constant, changed bool) {
	masked = constants
	for i, constant := range constants {
		value, found := in.mask(constant.Value, false)
		if !found {
			continue
		}
		if !changed {
			masked, changed = slices.Clone(constants), true
		}
		masked[i].Value = value
	}
	return masked, changed
}

// unpacked returns what the filters make of a message, as far as they get.
func (in *Intake) unpacked(ctx context.Context, s *stream) []byte {
	defer in.bytes.Store(in.bytes.Load())
	s.counted = true
	var content []byte
	// Any error was met, and reported, when the message was parsed.
	_ = in.open(ctx, s, func(_ udx.Parsing, input udx.Input) error {
		member, err := io.ReadAll(io.LimitReader(input, int64(udx.MaxRecordBytes-len(content))))
		content = append(content, member...)
		return err
	})
	return content
}
