package udx

// Access says what a parameter lets its user reach. It matters when that user
// writes SQL and is not the owner of the machine that runs the plugin.
type Access uint8

// The kinds of access.
const (
	// Harmless parameters only shape the data.
	Harmless Access = iota
	// ReadsFiles marks a path, or a list of paths, to read. SQL may name those
	// in the folders that the owner allows.
	ReadsFiles
	// OwnerOnly marks an endpoint, a credential, a password file or a file to
	// write. Only the command line and the config file may set it.
	OwnerOnly
)

// Confinable is a Source whose location SQL may spell out. Any other source is
// open to SQL only as a named connection.
type Confinable interface {
	Source
	// Confine is called before Open. From then on the source asks the guard
	// before it reaches anything, and uses no password, key, certificate or
	// default from the environment or the home folder. It refuses, with a
	// UsageError, any property of its location that it cannot vouch for.
	Confine(Guard)
}

// Guard says what a confined source may reach. Its errors are fit to return as
// they are, and its methods are safe for concurrent use.
type Guard interface {
	// Host takes each HOST:PORT to be dialled, including fallbacks and redirects.
	Host(address string) error
	// Path takes each file, folder or Unix socket to be opened or listed, and
	// the fixed start of a glob. The guard follows symbolic links.
	Path(path string) error
	// Cloud takes a resource, such as "s3://BUCKET" or "dynamodb://TABLE", that
	// is to be read with the machine's own cloud credentials.
	Cloud(resource string) error
}
