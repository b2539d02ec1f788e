package engine

import (
	"bytes"
	"context"
	"time"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/read"
	"github.com/rowchute/rowchute/internal/engine/route"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/internal/engine/write"
	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// badMessage is a message on its way to the rejects table.
type badMessage struct {
	origin *intake.Origin
	fault  *udx.DataError
}

// readsMessages reports whether the records that have been read came in messages.
func (t *transaction) readsMessages() bool {
	_, origin := t.input.Intake.Locate(udx.Row{Record: 1})
	return origin.Message != nil
}

// keepsMessages reports whether the input is messages, and the bad ones have a table to go to.
func (t *transaction) keepsMessages() bool { return t.planner.Route.KeepsMessages && t.readsMessages() }

func (t *transaction) rejectMessage(origin *intake.Origin, fault *udx.DataError) error {
	if !t.planner.Route.KeepsMessages {
		fault.Raw = bytes.Clone(origin.Message.Body)
		return t.unreadable.Add(fault)
	}
	t.badMessages = append(t.badMessages, badMessage{origin, fault})
	return nil
}

// addRejectsTable adds the table that keeps the bad messages whole, if there are any.
func (t *transaction) addRejectsTable(ctx context.Context, writer *write.Writer) error {
	if len(t.badMessages) == 0 {
		return nil
	}
	field := func(name string, kind udx.Kind, scale int) udx.Field {
		return udx.Field{Part: plan.RejectsEnding, Path: name, Name: name, Type: udx.Type{Kind: kind, Scale: scale}}
	}
	input := &read.Input{Schema: schema.New(), Intake: new(intake.Intake), CountChars: true}
	t.rejectsInputs = append(t.rejectsInputs, input)
	ids, err := input.Schema.DeclareColumns(schema.Content,
		field("rejected_at", udx.TimestampTZ, 6), field("message", udx.Text, 0), field("reason", udx.Text, 0),
		field("headers", udx.JSON, 0), field("body", udx.Text, 0), field("body_binary", udx.Binary, 0))
	if err != nil {
		return err
	}
	view := input.Schema.View()
	rules := func(id udx.FieldID) infer.Rule { return infer.Rule{Type: view.Fields[id].Type} }
	tables, err := input.Join(ctx, read.Batches(rejectsRows(t.badMessages, ids)), rules, true)
	if err != nil {
		return err
	}
	planner := plan.Planner{
		Options: &options.Options{Mode: udx.Append, NewColumns: options.Add},
		Route:   route.Route{Flat: true}, Dialect: t.planner.Dialect, Names: t.planner.Names,
	}
	planned, err := catalog.Settle(ctx, t.catalog, func(known *catalog.Known) (*plan.Plan, error) {
		return planner.Tables(plan.Input{View: view, Rows: tables.Rows, Stats: tables.Stats}, known)
	})
	if err != nil {
		return err
	}
	table := planned.Tables[0]
	supply := tables.Supply(table.ID, table.Routes(len(view.Fields)))
	writer.Targets = append(writer.Targets, write.Target{Table: table, Supply: supply, Rejects: true})
	return nil
}

// rejectsRows has a row for each message, whose fields are in the order of the table's columns.
func rejectsRows(messages []badMessage, ids []udx.FieldID) *udx.Batch {
	b, now := udx.NewBatch(), value.AppendTime(nil, time.Now().UTC().Truncate(time.Microsecond), udx.TimestampTZ)
	for _, m := range messages {
		fault := *m.fault
		fault.Stream = ""
		b.Add(ids[0], now)
		b.Add(ids[1], storable(m.origin.Name))
		b.Add(ids[2], storable(fault.Error()))
		b.Add(ids[3], constantsAsJSON(m.origin.Constants))
		if body := m.origin.Message.Body; utf8.Valid(body) && bytes.IndexByte(body, 0) < 0 {
			b.Add(ids[4], body)
		} else {
			b.Add(ids[5], body)
		}
		b.EndRow(0)
	}
	return b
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
