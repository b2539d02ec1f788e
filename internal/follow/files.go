package follow

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// BatchFiles is the most files that share a transaction.
const BatchFiles = 1000

// Files is the location of a source that loads local files as they come.
type Files struct {
	// Path is as the user gave it.
	Path, Absolute string
	// Glob is set if Path has wildcards, and no file has that very name.
	Glob bool
}

// OpenFiles checks that such a source can serve the request, and lose nothing.
func OpenFiles(scheme, location string, age time.Duration, req udx.Request) (f Files, err error) {
	f.Path = location[min(len(scheme), len(location)):]
	switch {
	case f.Path == "":
		return f, udx.Usagef("a path must follow %s", scheme)
	case age <= 0:
		return f, udx.Usagef("--batch-age must be positive")
	case !req.Browse && req.Ledger == nil:
		return f, udx.Usagef("%s needs a load into a database, where it notes what it has loaded", scheme)
	case !req.Browse && (req.Limit > 0 || req.Mode == udx.Replace):
		return f, udx.Usagef("%s reads everything once, so --limit and --mode replace would lose rows for good", scheme)
	}
	_, missing := os.Stat(f.Path)
	f.Glob = missing != nil && strings.ContainsAny(f.Path, streams.Wildcards)
	f.Absolute, err = filepath.Abs(f.Path)
	return f, err
}
