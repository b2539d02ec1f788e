package sidecar

import (
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// withSQLNames adds a key to a message that names flags, such as
// "(in SQL, --msg-type is msg_type)". The message itself is never edited, since it
// may quote the user's data.
func (s *Server) withSQLNames(message string) string {
	var keys []string
	for _, p := range udx.ParamsNamedIn(message, s.known) {
		key := p.Flag() + " is " + p.Name
		if p.Access == udx.OwnerOnly {
			key += " under a named connection"
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return message
	}
	return message + " (in SQL, " + strings.Join(keys, ", ") + ")"
}
