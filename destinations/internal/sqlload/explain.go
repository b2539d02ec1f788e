package sqlload

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// UniqueViolation is the SQLSTATE of a duplicate key.
const UniqueViolation = "23505"

// Explain adds a database's details to its error, and what to do about its
// SQLSTATE. Vertica's states derive from PostgreSQL's.
func Explain(err error, state string, details ...string) error {
	for _, detail := range details {
		if detail != "" {
			err = fmt.Errorf("%w; %.300s", err, strings.TrimSuffix(detail, "."))
		}
	}
	switch state {
	case "42P07", "42710", "42701", // the table or the column exists
		"40P01", "40V01": // deadlock
		return fmt.Errorf("%w: %w", udx.ErrConflict, err)
	case UniqueViolation:
		return fmt.Errorf("%w; to overwrite rows that have the same key, use --mode merge", err)
	case "22P02", "22V04", "23514": // a value that its type cannot read, and a CHECK
		return fmt.Errorf("%w; --max-rejects N finds such records and sets up to N aside", err)
	case "54000":
		return fmt.Errorf("%w; for smaller rows, choose columns with --columns, or use --repeats tables", err)
	case "3D000", "3F000":
		return fmt.Errorf("%w; check the name, or create it first: rowchute makes only tables", err)
	case "42501":
		return fmt.Errorf("%w; %w", err, udx.ErrDenied)
	case "28P01", "28000":
		return fmt.Errorf("%w; a password goes in ROWCHUTE_PASSWORD, --password-file or the URL", err)
	}
	return err
}

// Refusal is an error of a kind that one row's values can cause.
type Refusal struct {
	Err error
	// Reason says what is wrong with the row, once it has been found.
	Reason string
	// Duplicate marks a key that the table has already. ForeignKey names the foreign
	// key that the row breaks, if that is the cause.
	Duplicate  bool
	ForeignKey string
	// Null marks a NULL in a column that refuses it.
	Null bool
}

func (r *Refusal) Error() string { return r.Err.Error() }
func (r *Refusal) Unwrap() error { return r.Err }

// blameRow makes a Refusal a udx.ErrRowRefused. It is for statements that store the
// job's rows: one that converts a column or writes the ledger fails in the same words.
func blameRow(err error) error {
	if errors.As(err, new(*Refusal)) {
		return rowRefused{err}
	}
	return err
}

// rowRefused adds no words to its error, which says all that users need.
type rowRefused struct{ error }

func (r rowRefused) Unwrap() []error { return []error{r.error, udx.ErrRowRefused} }
