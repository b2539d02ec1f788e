package udx

import "context"

// Connector is a Destination whose login can serve many loads. A job connects once,
// and never calls the destination's own Begin.
type Connector interface {
	Destination
	// Connect checks the settings. It may put off the login until the first Begin.
	Connect(ctx context.Context) (Connection, error)
}

// Connection is a login to a destination, with what it has learnt of the catalog.
type Connection interface {
	// Begin starts a load, once the one before it is closed. It logs in again if
	// the server has ended the session, and forgets tables that have changed since.
	Begin(ctx context.Context, opts LoadOptions) (Load, error)
	Close() error
}
