package rowchute

import (
	"bytes"
	"context"
	"time"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/internal/ordered"
	"github.com/rowchute/rowchute/udx"
)

// badMessage is a message on its way to the rejects table.
type badMessage struct {
	*intake.Origin
	fault *udx.DataError
}

// readsMessages reports whether the records that have been read came in messages.
func (t *transaction) readsMessages() bool {
	_, origin := t.intake.Locate(udx.Row{Record: 1})
	return origin.Message != nil
}

// keepsMessages reports whether bad messages have a table to go to.
func (t *transaction) keepsMessages() bool {
	limits := t.dialect.Limits()
	return t.draining && t.OnReject == nil && !limits.Streaming && !limits.Sparse
}

func (t *transaction) rejectMessage(origin *intake.Origin, fault *udx.DataError) error {
	if !t.keepsMessages() {
		fault.Raw = bytes.Clone(origin.Message.Body)
		return t.bin.Add(fault)
	}
	t.badMessages = append(t.badMessages, badMessage{origin, fault})
	return nil
}

// addRejectsTable adds the table that keeps the bad messages whole, if there are any.
func (t *transaction) addRejectsTable(ctx context.Context, targets []target) ([]target, error) {
	if len(t.badMessages) == 0 {
		return targets, nil
	}
	field := func(name string, kind udx.Kind, scale int) udx.Field {
		return udx.Field{Part: "rejects", Path: name, Name: name, Type: udx.Type{Kind: kind, Scale: scale}}
	}
	fields := schema.New()
	ids, err := fields.DeclareColumns(schema.Content,
		field("rejected_at", udx.TimestampTZ, 6), field("message", udx.Text, 0), field("reason", udx.Text, 0),
		field("headers", udx.JSON, 0), field("body", udx.Text, 0), field("body_binary", udx.Binary, 0))
	if err != nil {
		return nil, err
	}
	b, now := udx.NewBatch(), value.AppendTime(nil, time.Now().UTC().Truncate(time.Microsecond), udx.TimestampTZ)
	for _, m := range t.badMessages {
		fault := *m.fault
		fault.Stream = ""
		b.Add(ids[0], now)
		b.Add(ids[1], storable(m.Name))
		b.Add(ids[2], storable(fault.Error()))
		b.Add(ids[3], constantsAsJSON(m.Constants))
		if body := m.Message.Body; utf8.Valid(body) && bytes.IndexByte(body, 0) < 0 {
			b.Add(ids[4], body)
		} else {
			b.Add(ids[5], body)
		}
		b.EndRow(0)
	}

	records := t.records()
	records.produce = func(_ context.Context, submit ordered.Submit[*piece]) error { return submit(&piece{batch: b}, nil) }
	g := t.newGathering(fields, t.joined(fields, records))
	g.ruleOf = func(id udx.FieldID) infer.Rule { return infer.Rule{Type: fields.View().Fields[id].Type} }
	if err := g.gather(ctx); err != nil {
		return nil, err
	}
	table, err := g.targets(ctx, &plan.Planner{Dialect: t.dialect, Flat: true}, udx.Append)
	if err != nil {
		return nil, err
	}
	t.result.Rejected, t.result.RejectsTable = int64(len(t.badMessages)), table[0].Name
	return append(targets, table...), nil
}

// storable makes text fit for any destination.
func storable(text string) []byte {
	return bytes.ReplaceAll(bytes.ToValidUTF8([]byte(text), []byte("\ufffd")), []byte{0}, []byte("\ufffd"))
}

func constantsAsJSON(constants []udx.Constant) []byte {
	object := []byte{'{'}
	for i, c := range constants {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(rowtext.AppendJSONString(object, storable(c.Field.Name)), ':')
		if utf8.Valid(c.Value) {
			object = rowtext.AppendJSONString(object, c.Value)
		} else {
			object = rowtext.AppendJSON(object, c.Value, udx.Binary)
		}
	}
	return append(object, '}')
}
