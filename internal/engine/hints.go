package engine

import (
	"fmt"

	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/internal/engine/write"
	"github.com/rowchute/rowchute/udx"
)

// mostHints is how many columns get a line of their own in the summary.
const mostHints = 3

// noteReadings has the summary say which words were read as NULL, and why columns are text.
func (t *transaction) noteReadings(writer *write.Writer) {
	in := t.input.Intake
	if writer.Nulled > 0 {
		in.Count("words read as NULL", writer.Nulled)
	}
	var others []string
	shown := 0
	for _, to := range writer.Targets {
		for _, hint := range to.Hints {
			column := hint.Column
			if len(writer.Targets) > 1 {
				column += " of " + to.Name
			}
			if shown == mostHints {
				others = append(others, column)
				continue
			}
			shown++
			position, _ := in.Locate(udx.Row{Line: hint.Line, Record: hint.Record})
			if position.Line > 0 {
				position.Record = 0
			}
			in.Note("text column "+column, fmt.Sprintf("%.40q in %s %s", hint.Value, position, hint.Why))
		}
	}
	if len(others) > 0 {
		in.Note("text columns for such reasons too", plan.List(others))
	}
}
