package sqlserver

import (
	"context"
	"errors"
	"net"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
)

// dialer is a driver.HostDialer, which is given names rather than their addresses,
// so that the guard sees the names. That leaves multiSubnetFailover to it as well.
type dialer struct {
	location *dbms.Location
	host     string
	// allAtOnce tries all of a name's addresses together. An availability group's
	// listener has one in each subnet, and all but one never answer.
	allAtOnce bool
}

func (d dialer) HostName() string { return d.host }

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if !d.allAtOnce || network != "tcp" {
		return d.location.DialContext(ctx, network, address)
	}
	if err := d.location.Allow(network, address); err != nil {
		return nil, err
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ips, err := net.DefaultResolver.LookupHost(ctx, host)
	if err != nil {
		return nil, err
	}
	return firstToAnswer(ctx, ips, func(ctx context.Context, ip string) (net.Conn, error) {
		return (&net.Dialer{Timeout: dbms.ConnectTimeout}).DialContext(ctx, network, net.JoinHostPort(ip, port))
	})
}

type dialFunc func(ctx context.Context, ip string) (net.Conn, error)

// firstToAnswer dials every address at once, and keeps the first connection that opens.
func firstToAnswer(ctx context.Context, ips []string, dial dialFunc) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type attempt struct {
		conn net.Conn
		err  error
	}
	attempts := make(chan attempt)
	for _, ip := range ips {
		go func() {
			conn, err := dial(ctx, ip)
			attempts <- attempt{conn, err}
		}()
	}
	var first net.Conn
	var failures []error
	for range ips {
		switch a := <-attempts; {
		case a.err != nil:
			failures = append(failures, a.err)
		case first == nil:
			first = a.conn
			cancel()
		default:
			a.conn.Close()
		}
	}
	if first == nil {
		return nil, errors.Join(failures...)
	}
	return first, nil
}
