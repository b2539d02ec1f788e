package verticatest

import (
	"bufio"
	"bytes"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha512"
	"crypto/tls"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strings"
)

// refusal is an error that the client is told of. The stand-in's code panics
// with one to end a statement, and with hangUp to end a session.
type refusal struct {
	state, message string
	// rollsBack gives the error the severity ROLLBACK, which undoes the whole transaction.
	rollsBack bool
}

func (r refusal) Error() string { return r.message }

type hangUp struct{}

func refuse(state, format string, args ...any) {
	panic(refusal{state: state, message: fmt.Sprintf(format, args...)})
}

// attempt returns the refusal that work ends in, if any.
func attempt(work func()) (r *refusal) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case refusal:
			r = &p
		default:
			panic(p)
		}
	}()
	work()
	return nil
}

// wire frames one client's messages.
type wire struct {
	in  *bufio.Reader
	out *bufio.Writer
	// complexTypes is set for a client that has asked to be told each column's parent.
	complexTypes bool
}

func newWire(conn net.Conn) wire { return wire{in: bufio.NewReader(conn), out: bufio.NewWriter(conn)} }

func (w wire) read(n int) []byte {
	data := make([]byte, n)
	if w.out.Flush() != nil {
		panic(hangUp{})
	}
	if _, err := io.ReadFull(w.in, data); err != nil {
		panic(hangUp{})
	}
	return data
}

func (w wire) body() []byte {
	size := binary.BigEndian.Uint32(w.read(4))
	if size < 4 || size > 64<<20 {
		panic(hangUp{})
	}
	return w.read(int(size) - 4)
}

func (w wire) receive() (tag byte, body []byte) {
	tag = w.read(1)[0]
	return tag, w.body()
}

// pack lays out numbers of fixed size, raw bytes, and strings that end in NUL.
func pack(dst []byte, fields ...any) []byte {
	for _, field := range fields {
		if text, ok := field.(string); ok {
			field = []byte(text + "\x00")
		}
		dst, _ = binary.Append(dst, binary.BigEndian, field) // all are of fixed size
	}
	return dst
}

func (w wire) send(tag byte, fields ...any) {
	body := pack(nil, fields...)
	_, _ = w.out.Write(pack(nil, tag, uint32(len(body)+4), body)) // a failure shows at the next flush
}

func (w wire) sendError(severity string, r *refusal) {
	w.send('E', "S"+severity, "C"+r.state, "V0", "M"+strings.ReplaceAll(r.message, "\x00", " "), "")
}

// The codes of the messages that open a connection.
const (
	codeStartup     = 0x00030005
	codeTLS         = 80877103
	codeLoadBalance = 80936960
)

func (s *Server) serve(conn net.Conn) {
	defer func() {
		if p := recover(); p != nil && p != (hangUp{}) {
			panic(p)
		}
	}()
	w := newWire(conn)
	for {
		switch opener := append(w.body(), 0, 0, 0, 0); {
		case binary.BigEndian.Uint32(opener) == codeStartup:
			s.converse(w, startupSettings(opener[4:]))
			_ = w.out.Flush() // the client may be gone
			return
		case binary.BigEndian.Uint32(opener) == codeTLS && !s.options.NoTLS:
			_, _ = conn.Write([]byte{'S'}) // a failure shows at the next read
			w = newWire(tls.Server(conn, s.tls))
		case binary.BigEndian.Uint32(opener) == codeTLS, binary.BigEndian.Uint32(opener) == codeLoadBalance:
			_ = w.out.WriteByte('N')
		default:
			return
		}
	}
}

func startupSettings(body []byte) map[string]string {
	settings := map[string]string{}
	for len(body) > 0 && body[0] != 0 {
		key, rest, _ := bytes.Cut(body, []byte{0})
		if string(key) == "protocol_version" { // a raw number, which may hold zeros
			rest = rest[min(4, len(rest)):]
		}
		var value []byte
		value, body, _ = bytes.Cut(rest, []byte{0})
		settings[string(key)] = string(value)
	}
	return settings
}

func (s *Server) login(w wire, settings map[string]string) {
	salt, userSalt := rand.Text()[:4], rand.Text()[:16]
	challenge := func(code uint32) { w.send('R', code, []byte(salt), uint32(len(userSalt)), []byte(userSalt)) }
	want := Password
	switch s.options.Login {
	case "cleartext":
		w.send('R', uint32(3))
	case "md5":
		challenge(5)
		want = fmt.Sprintf("md5%x", md5.Sum(fmt.Appendf(nil, "%x%s", md5.Sum([]byte(Password+User)), salt)))
	default:
		challenge(66048)
		want = fmt.Sprintf("sha512%x", sha512.Sum512(fmt.Appendf(nil, "%x%s", sha512.Sum512([]byte(Password+userSalt)), salt)))
	}
	if tag, answer := w.receive(); tag != 'p' || string(answer) != want+"\x00" || settings["user"] != User {
		refuse("28000", "Invalid username or password")
	}
	if name := settings["database"]; name != "" && fold(name) != Database {
		refuse("3D000", "Database %q does not exist", name)
	}
	s.mu.Lock()
	s.logins++
	s.mu.Unlock()
	w.send('R', uint32(0))
	w.send('S', "protocol_version", fmt.Sprint(3<<16|15))
	w.send('K', uint32(1), uint32(1))
}

func (s *Server) converse(w wire, settings map[string]string) {
	var session *session
	if r := attempt(func() {
		s.login(w, settings)
		session = s.newSession(w)
	}); r != nil {
		w.sendError("FATAL", r)
		return
	}
	defer session.store.Close()
	session.autocommit = settings["autocommit"] == "on"
	var features struct {
		ComplexTypes bool `json:"request_complex_types"`
	}
	if json.Unmarshal([]byte(settings["protocol_features"]), &features) == nil && features.ComplexTypes {
		session.complexTypes = true
		w.send('S', "request_complex_types", "on")
	}
	for w.send('Z', session.status()); ; {
		switch tag, body := w.receive(); tag {
		case 'Q':
			session.answer(func() { session.runAll(strings.TrimSuffix(string(body), "\x00")) })
			w.send('Z', session.status())
		case 'P', 'D', 'B', 'E', 'C':
			session.failed = session.failed || !session.answer(func() { session.extended(tag, body) })
		case 'S':
			session.failed = false
			w.send('Z', session.status())
		case 'd', 'c', 'f', 'j', 'H': // what is left of a COPY that failed
		case 'X':
			return
		default:
			w.sendError("FATAL", &refusal{state: "0A000", message: fmt.Sprintf("the stand-in does not take messages of type %q", tag)})
			return
		}
	}
}

// answer does a client's bidding, or tells it why not.
func (s *session) answer(work func()) (done bool) {
	r := attempt(work)
	switch {
	case r == nil:
	case r.rollsBack:
		s.finish("ROLLBACK")
		s.sendError("ROLLBACK", r)
	default:
		s.sendError("ERROR", r)
	}
	return r == nil
}

// copyIn reads a COPY's data from the client.
type copyIn struct {
	wire
	rest []byte
	done bool
}

func (c *copyIn) Read(p []byte) (int, error) {
	for len(c.rest) == 0 && !c.done {
		switch tag, body := c.receive(); tag {
		case 'd':
			c.rest = body
		case 'c':
			c.done = true
		case 'j': // the end of a batch
			c.send('J')
		case 'f':
			refuse("08000", "COPY: from stdin failed")
		case 'H':
		default:
			panic(hangUp{})
		}
	}
	if len(c.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(p, c.rest)
	c.rest = c.rest[n:]
	return n, nil
}

func (w wire) sendHeader(columns []column) {
	header := pack(nil, uint16(len(columns)), uint32(0))
	for _, c := range columns {
		nullable := uint16(1)
		if c.notNull {
			nullable = 0
		}
		header = pack(header, c.name, uint64(0), uint16(0))
		if w.complexTypes {
			header = pack(header, uint16(0))
		}
		header = pack(header, byte(0), c.oid(), int16(-1), nullable, uint16(0), c.modifier(), uint16(0))
	}
	w.send('T', header)
}

func (w wire) sendData(columns []column, rows [][]any) {
	for _, row := range rows {
		body := pack(nil, uint16(len(row)))
		for i, v := range row {
			if v == nil {
				body = pack(body, int32(-1))
			} else {
				text := columns[i].spell(v)
				body = append(pack(body, int32(len(text))), text...)
			}
		}
		w.send('D', body)
	}
}
