package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/route"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// readDocuments is read, once more if the first guess of the record proves wrong.
func (t *transaction) readDocuments(ctx context.Context) (prepare, error) {
	in := t.input.Intake
	in.Documents = t.planner.Documents()
	// A reject that the caller has been given cannot be taken back.
	in.Documents.CanStartOver = t.planner.Route.Kind == route.Spooled && t.runner.job.OnReject == nil
	prepare, err := t.read(ctx)
	if errors.Is(err, intake.ErrStartOver) {
		t.input.Close()
		t.unreadable.Close()
		t.unreadable = t.newBin()
		in.OnReject = t.unreadable.Add
		prepare, err = t.read(ctx)
	}
	t.planner.HasDocuments = t.input.Schema.Documents.Any
	return prepare, err
}

// explainDocuments tells of an input with no record, and of the tables that were not printed.
func (t *transaction) explainDocuments() {
	in := t.input.Intake
	totals := in.Totals()
	if what := totals.Notes["no records"]; what != "" && !t.planOnly {
		t.runner.log.Warn("there is no record to load; " + what)
	}
	printsOne := t.runner.limits().Streaming && t.planner.Route.Kind == route.Spooled && !in.Documents.Outside
	hasOutside := slices.ContainsFunc(t.input.Schema.View().Fields, isOutside)
	if printsOne && hasOutside && totals.Counts[udx.LeftOutside] > 0 {
		name, _ := t.planner.PartTable(udx.DocumentPart)
		in.Note("other tables", name+" has the values outside the records; --pick "+udx.DocumentPart+" prints it")
	}
}

func isOutside(f schema.Field) bool { return f.Part == udx.DocumentPart }

// noteJoined has the summary name the columns in which values were joined.
func (t *transaction) noteJoined(tables []*plan.Table) {
	var names []string
	for _, field := range t.input.Schema.View().Joined {
		for _, table := range tables {
			if column := table.Route[field]; column != 0 {
				names = append(names, table.Fits[column-1].Name)
			}
		}
	}
	if len(names) > 0 {
		slices.Sort(names)
		t.input.Intake.Note("joined lists", plan.List(slices.Compact(names)))
	}
}
