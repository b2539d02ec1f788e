package verticatest

import "strings"

// prepared is a session's part in the extended protocol, for statements with no parameters.
// Vertica's JDBC driver has even its plain statements parsed that way first.
type prepared struct {
	// statements and portals have the SQL that goes by each name.
	statements, portals map[string]string
	// describing has a result's columns sent without its rows, and executing its rows alone.
	describing, executing bool
	// failed is set from an error until the client's Sync, and has all before that passed over.
	failed bool
}

// sendRows sends as much of a result as the message that is being answered asks for.
func (s *session) sendRows(columns []column, rows [][]any) {
	if !s.executing {
		s.sendHeader(columns)
	}
	if !s.describing {
		s.sendData(columns, rows)
	}
}

// extended answers a Parse, Describe, Bind, Execute or Close.
func (s *session) extended(tag byte, body []byte) {
	defer func() { s.describing, s.executing = false, false }()
	names := append(strings.Split(string(body), "\x00"), "")
	switch tag {
	case 'P':
		s.statements[names[0]] = names[1]
		if names[0] == "" { // the JDBC driver counts on being told what each statement is
			for _, p := range scan(names[1]) {
				s.send('m', strings.ToUpper(p.peek().text), uint16(0), "")
			}
		}
		s.send('1')
	case 'D':
		if name, isPortal := strings.CutPrefix(names[0], "P"); isPortal {
			s.describe(s.portals[name])
			return
		}
		sql := s.statements[strings.TrimPrefix(names[0], "S")]
		s.send('t', uint16(0))
		s.send('m', s.describe(sql), uint16(0), "")
	case 'B':
		s.portals[names[0]] = s.statements[names[1]]
		s.send('2')
	case 'E':
		s.executing = true
		s.runAll(s.portals[names[0]])
	case 'C':
		s.send('3')
	}
}

// describe sends the columns that a statement will give, and returns its tag.
func (s *session) describe(sql string) (tag string) {
	statements := scan(sql)
	if len(statements) > 0 {
		tag = strings.ToUpper(statements[0].peek().text)
	}
	s.describing = true
	switch tag {
	case "SELECT", "WITH", "SHOW":
		s.run(statements[0])
	case "INSERT", "UPDATE", "DELETE":
		s.sendRows(countColumn, nil)
	default:
		s.send('n')
	}
	return tag
}
