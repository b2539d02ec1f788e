package udx

import "errors"

// ErrCommitUnknown is wrapped by a Commit that was sent and never answered. The
// load is stored whole or not at all, and nobody can tell which from here.
var ErrCommitUnknown = errors.New("the commit was not confirmed, so the rows may or may not be stored")

// ErrPartlyLoaded is wrapped by the engine around any failure of an Eager load
// that has begun to write.
var ErrPartlyLoaded = errors.New("the destination has no transactions, so some rows may be stored; " +
	"running the load again completes it and doubles none")

// Eager is a Load with no transaction: its rows are stored as they are copied,
// and Close takes none back. Copying them again must change nothing.
type Eager interface {
	Load
	// Wrote reports whether any row has been sent to the server.
	Wrote() bool
}
