package catalog

import "github.com/rowchute/rowchute/udx"

// Inquiry looks facts up for one run of a pure step, and notes those that are missing.
// A missing fact reads as "there is none", so the step can go on and ask many at once.
type Inquiry struct {
	Known     *Known
	questions Questions
	asked     map[any]bool
}

// first reports whether a question is new to this run.
func (q *Inquiry) first(question any) bool {
	if q.asked == nil {
		q.asked = map[any]bool{}
	}
	isNew := !q.asked[question]
	q.asked[question] = true
	return isNew
}

type (
	tableName  string
	familyName string
)

// Table returns an existing table, or nil.
func (q *Inquiry) Table(name string) *udx.Table {
	table, ok := q.Known.Tables[name]
	if !ok && q.first(tableName(name)) {
		q.questions.Tables = append(q.questions.Tables, name)
	}
	return table
}

// Family returns the lineage of the family with that main table.
func (q *Inquiry) Family(name string) Family {
	family, ok := q.Known.Families[name]
	if !ok && q.Known.Remembers && q.first(familyName(name)) {
		q.questions.Families = append(q.questions.Families, name)
	}
	return family
}

// Used reports whether a column holds a value, or with no column a table a row.
func (q *Inquiry) Used(table, column string) bool {
	used, ok := q.Known.Used[Column{table, column}]
	if !ok && q.first(Column{table, column}) {
		q.questions.Columns = append(q.questions.Columns, Column{table, column})
	}
	return used
}

// Outcome returns the open questions if there are any, since the step's result and its
// error then rest on guesses. Otherwise it returns the step's own error.
func (q *Inquiry) Outcome(err error) error {
	if len(q.asked) > 0 {
		return &q.questions
	}
	return err
}
