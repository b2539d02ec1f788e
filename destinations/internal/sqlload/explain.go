package sqlload

import (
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
	case "22P02", "23514": // a value that its type cannot read, and a CHECK
		return fmt.Errorf("%w; in PostgreSQL, --max-rejects N finds such records and sets up to N aside", err)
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
