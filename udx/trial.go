package udx

import (
	"context"
	"errors"
)

// Trier is a Load that may refuse rows whose values fit their columns' types. Where
// bad records can be set aside, the engine has it try the rows first.
type Trier interface {
	Load
	// Refuses says what Copy is expected to do with such a row of this table.
	Refuses(Table) Refusal
	// Try stores nothing, and gives Rows.Reject each row that Copy would refuse. It is
	// called before Apply, so the table or some of its columns may not exist yet.
	Try(context.Context, Table, Rows) error
}

// Refusal is how a Copy answers a row that only the destination can tell is bad.
type Refusal uint8

// The refusals.
const (
	// RefusesNothing means that no such row is expected.
	RefusesNothing Refusal = iota
	// RefusesRow means that Copy gives the row to Rows.Reject and goes on. That is
	// too late to leave out the other rows of its record.
	RefusesRow
	// RefusesLoad means that Copy fails.
	RefusesLoad
)

// ErrRowRefused is wrapped by a Copy that failed because of one row's values. Where
// bad records can be set aside, the engine rolls back and has a Trier find the row.
var ErrRowRefused = errors.New("the destination refuses a row")
