// Package faultproxy is a loopback TCP proxy that breaks connections on demand.
package faultproxy

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"testing"
)

// Fault says when and how to break a connection. It strikes once.
type Fault struct {
	// FromServer watches what the server sends, instead of what the client does.
	FromServer bool
	// The fault strikes when one connection carries the bytes Match or, if there
	// are none, once AfterBytes have passed since it was set.
	Match      string
	AfterBytes int
	// Skip is how many matches to let pass first.
	Skip int
	// Deliver passes on the data that set the fault off, though no reply to it.
	// So a server can commit without its client hearing of it.
	Deliver bool
	// Stall leaves the connection open and silent, instead of closing it.
	Stall bool
}

// Proxy relays connections to one server.
type Proxy struct {
	// Address is the host and port to connect to.
	Address string

	mu     sync.Mutex
	links  map[*link]bool
	fault  *Fault
	struck chan struct{}
}

type link struct {
	client, server net.Conn
	broken         bool // guarded by Proxy.mu
}

func (l *link) close() {
	l.client.Close()
	l.server.Close()
}

// New relays to the server at address until the test ends.
func New(t testing.TB, address string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{Address: listener.Addr().String(), links: map[*link]bool{}}
	var accepting, relaying sync.WaitGroup
	accepting.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", address)
			if err != nil {
				client.Close()
				continue
			}
			l := &link{client: client, server: server}
			p.mu.Lock()
			p.links[l] = true
			p.mu.Unlock()
			relaying.Go(func() { p.relay(l, client, server) })
			relaying.Go(func() { p.relay(l, server, client) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		accepting.Wait()
		p.Drop()
		relaying.Wait()
	})
	return p
}

// ForURL is New for a URL's host. It also returns the URL that leads through the proxy.
func ForURL(t testing.TB, location string) (*Proxy, string) {
	t.Helper()
	u, err := url.Parse(location)
	if err != nil {
		t.Fatal(err)
	}
	p := New(t, u.Host)
	u.Host = p.Address
	return p, u.String()
}

// Drop closes every connection now. New ones are still accepted.
func (p *Proxy) Drop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		l.close()
	}
	clear(p.links)
}

// Set replaces the waiting fault, and returns a channel that closes when it strikes.
func (p *Proxy) Set(f Fault) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault, p.struck = &f, make(chan struct{})
	return p.struck
}

// maxMatch is how far back a match can start, in data that has already passed.
const maxMatch = 256

func (p *Proxy) relay(l *link, from, to net.Conn) {
	buffer := make([]byte, maxMatch+32<<10)
	for kept := 0; ; {
		n, err := from.Read(buffer[kept:])
		if err != nil {
			// Closing only this half lets the other side read what it was sent.
			if to.(*net.TCPConn).CloseWrite() != nil || from == l.server {
				l.close()
			}
			return
		}
		pass, cut := p.inspect(l, from == l.server, buffer[:kept+n], n)
		if _, err := to.Write(buffer[kept : kept+pass]); err != nil || cut {
			from.Close() // the next read fails, which ends the other half
		}
		kept = copy(buffer, buffer[max(0, kept+n-maxMatch):kept+n])
	}
}

// inspect returns how many of the last n bytes of seen may pass, and whether to
// close the connection after them.
func (p *Proxy) inspect(l *link, fromServer bool, seen []byte, n int) (pass int, cut bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f := p.fault
	switch {
	case l.broken:
		return 0, false
	case f == nil || f.FromServer != fromServer:
		return n, false
	case f.Match != "":
		if !bytes.Contains(seen[max(0, len(seen)-n-len(f.Match)+1):], []byte(f.Match)) {
			return n, false
		}
		f.Skip--
		if f.Skip >= 0 {
			return n, false
		}
	case n <= f.AfterBytes:
		f.AfterBytes -= n
		return n, false
	default:
		pass = f.AfterBytes
	}
	if f.Deliver {
		pass = n
	}
	l.broken, p.fault = true, nil
	close(p.struck)
	return pass, !f.Stall
}
