package udx

import (
	"context"
	"log/slog"
)

// Checker is a Destination that can try itself out, before anyone relies on it.
type Checker interface {
	Destination
	// Check reports each finding as it is made, and leaves the destination as it was.
	// It returns an error only for wrong settings, or if the context ends.
	Check(ctx context.Context, opts CheckOptions, report func(Finding)) error
}

// CheckOptions say what a check is for.
type CheckOptions struct {
	// Table, if set, is a table that will be loaded. Scratch tables are made in its schema.
	Table string
	Log   *slog.Logger
}

// Finding is the outcome of one part of a check.
type Finding struct {
	// Subject says what was tried.
	Subject string  `json:"subject"`
	Outcome Outcome `json:"outcome"`
	// Detail says what was seen, and Fix what to do about it, often as a statement.
	Detail string `json:"detail,omitempty"`
	Fix    string `json:"fix,omitempty"`
}

// Outcome is how a part of a check ended.
type Outcome string

// The outcomes.
const (
	Passed Outcome = "ok"
	Failed Outcome = "failed"
	// Noted marks something that only some loads need, and that is missing.
	Noted Outcome = "note"
	// Skipped marks a part that could not be tried.
	Skipped Outcome = "skipped"
)
