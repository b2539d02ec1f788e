package udx

import "errors"

// ErrCommitUnknown is wrapped by a Commit that was sent and never answered. The
// load is stored whole or not at all, and nobody can tell which from here.
var ErrCommitUnknown = errors.New("the commit was not confirmed, so the rows may or may not be stored")
