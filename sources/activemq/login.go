package activemq

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/go-stomp/stomp/v3/frame"
)

// The brokers, as they name themselves.
const (
	productClassic = "ActiveMQ"
	productArtemis = "ActiveMQ-Artemis"
)

func (b *broker) connect(ctx context.Context, h host, clientID string) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, b.timeout/time.Duration(len(b.hosts)))
	defer cancel()
	dial := new(net.Dialer).DialContext
	if h.tls {
		dial = (&tls.Dialer{Config: b.tls}).DialContext
	}
	socket, err := dial(ctx, "tcp", h.address)
	if err != nil {
		if errors.As(err, new(x509.UnknownAuthorityError)) {
			err = fmt.Errorf("%w; name its certificate authority with --broker-ca-file", err)
		}
		return nil, err
	}
	c := &conn{
		host: h, timeout: b.timeout, socket: socket, mark: rand.Text()[:20],
		arrived: make(chan struct{}, 1), room: make(chan struct{}, 1),
	}
	c.alive, c.fail = context.WithCancelCause(context.Background())
	watched := &watchedReader{Conn: socket}
	reader := &frameReader{in: watched, mark: []byte(c.mark), provoke: c.provoke}
	stop := context.AfterFunc(ctx, func() { socket.Close() })
	beats, err := c.greet(reader, b, clientID)
	if !stop() {
		err = errors.New("it does not answer")
	}
	if err != nil {
		socket.Close()
		return nil, err
	}
	if beats > 0 {
		watched.timeout = max(b.timeout, 3*beats) // the first beat may take two intervals
	}
	c.workers.Go(func() { c.fail(c.read(reader)) })
	c.workers.Go(c.beat)
	return c, nil
}

// greet logs in, and returns the interval of the broker's heart-beats.
func (c *conn) greet(reader *frameReader, b *broker, clientID string) (time.Duration, error) {
	name, _, _ := net.SplitHostPort(c.host.address) // it was joined from these parts
	headers := []string{
		frame.AcceptVersion, "1.2", frame.Host, name,
		frame.HeartBeat, fmt.Sprintf("%d,%d", c.timeout.Milliseconds(), c.timeout.Milliseconds()/3),
	}
	if b.user != "" {
		headers = append(headers, frame.Login, b.user, frame.Passcode, b.password)
	}
	if clientID != "" {
		headers = append(headers, "client-id", clientID)
	}
	c.writeBytes(connectFrame(headers))
	reply, err := reader.next()
	switch {
	case err != nil:
		return 0, errors.New(`the port does not speak STOMP: it may be OpenWire (usually 61616), or want TLS or a client certificate; ` +
			`use the STOMP port, which <transportConnector name="stomp" uri="stomp://0.0.0.0:61613"/> in activemq.xml enables`)
	case reply.Command != frame.CONNECTED:
		return 0, refusal(reply)
	}
	server := reply.Header.Get(frame.Server)
	c.product, _, _ = strings.Cut(server, "/")
	c.session = reply.Header.Get(frame.Session)
	switch {
	case c.product != productClassic && c.product != productArtemis:
		// Another broker would take a request to browse for one to consume.
		return 0, fmt.Errorf("it is %q, and only ActiveMQ Classic and Artemis can be drained safely", server)
	case b.product != "" && b.product != c.product:
		return 0, fmt.Errorf("it is %q, and the broker that it stands in for was %s", server, b.product)
	}
	reader.trustsLength = c.product == productArtemis
	beats, _, err := frame.ParseHeartBeat(reply.Header.Get(frame.HeartBeat))
	return beats, err
}

// connectFrame escapes only what Classic would otherwise misread. Artemis takes
// this one frame as it is written, so there a password must keep its colons.
func connectFrame(headers []string) []byte {
	escape := strings.NewReplacer("\n", `\n`, "\r", `\r`, `\\`, `\\\\`, `\n`, `\\n`, `\r`, `\\r`, `\c`, `\\c`)
	data := []byte(frame.CONNECT + "\n")
	for pair := range slices.Chunk(headers, 2) {
		data = fmt.Appendf(data, "%s:%s\n", pair[0], escape.Replace(pair[1]))
	}
	return append(data, '\n', 0)
}

func refusal(f *frame.Frame) error {
	return fmt.Errorf("%w %.300q", errRefused, cmp.Or(f.Header.Get(frame.Message), string(f.Body)))
}

// watchedReader fails once not even a heart-beat has come for timeout.
type watchedReader struct {
	net.Conn
	timeout time.Duration
}

func (r *watchedReader) Read(p []byte) (int, error) {
	if r.timeout > 0 {
		_ = r.SetReadDeadline(time.Now().Add(r.timeout)) // on a closed socket, Read fails too
	}
	return r.Conn.Read(p)
}
