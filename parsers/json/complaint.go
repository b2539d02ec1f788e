package json

import (
	"bytes"
	"slices"
)

// A service that fails often replies with the usual envelope and no records in it. These
// top-level members, with a value that starts so, tell such a reply from an empty list.
// Nil stands for any value that is not empty.
var complaints = map[string][]string{
	"error":   nil,
	"errors":  nil,
	"ok":      {"false"},
	"success": {"false"},
	"status":  {`"error"`, `"fail`},
}

// noteComplaint looks at the value at p, if it is that of such a member.
func (s *scanner) noteComplaint(p int) error {
	rest := s.data[p:]
	inner := skipSpace(rest, 1)
	if !s.last && (len(rest) < len(`"error"`) || inner == len(rest)) {
		return errMore
	}
	starts := func(start string) bool { return bytes.HasPrefix(rest, []byte(start)) }
	complains := slices.ContainsFunc(complaints[s.suspect], starts)
	if complaints[s.suspect] == nil {
		closes := (starts("[") || starts("{")) && inner < len(rest) && rest[inner] == rest[0]+2
		complains = !closes && !slices.ContainsFunc([]string{"null", "false", "0", `""`}, starts)
	}
	if complains {
		s.complaint = s.suspect
	}
	s.suspect = ""
	return nil
}
