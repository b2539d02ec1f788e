package activemq

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/internal/client/tlsconfig"
	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/udx"
)

// broker says how to reach a destination.
type broker struct {
	hosts          []host
	user, password string
	tls            *tls.Config
	timeout        time.Duration
	// failover has a lost connection made again, to any of the hosts.
	failover bool
	// product is empty until a host has answered.
	product string

	destination string // /queue/NAME or /topic/NAME
	name        string
	topic       bool
}

type host struct {
	address string
	tls     bool
}

// errURL quotes none of the URL, since a password may be what is misplaced.
var errURL = udx.Usagef("the broker's URL must look like stomp://USER:PASSWORD@HOST:PORT/queue/NAME; %s", secret.Advice)

func (s *Source) locate() (*broker, error) {
	b := &broker{timeout: s.Timeout}
	path, err := b.parse(s.URL)
	if err != nil {
		return nil, err
	}
	if s.Queue != "" && strings.Trim(path, "/") != "" {
		return nil, udx.Usagef("the URL names a queue already; leave out --queue")
	}
	path = strings.TrimPrefix(cmp.Or(s.Queue, path), "/")
	b.name, b.topic = strings.CutPrefix(path, "topic/")
	if b.topic {
		b.destination = "/topic/" + b.name
	} else {
		b.name = strings.TrimPrefix(path, "queue/")
		b.destination = "/queue/" + b.name
	}
	if b.name == "" {
		return nil, udx.Usagef("no queue is named; end the URL with /queue/NAME, or give --queue")
	}
	if strings.ContainsAny(b.name, "?\x00") || strings.ContainsRune(s.Selector+s.Subscription+s.ClientID, 0) {
		return nil, udx.Usagef("a queue's name cannot hold ?, and no name or selector can hold a zero byte")
	}
	if !b.topic && strings.ContainsAny(b.name, ",*>") {
		return nil, udx.Usagef("%q stands for several queues, which may hold messages with the same id; drain each in a job of its own", b.name)
	}
	if s.guard != nil {
		for _, h := range b.hosts {
			if err := s.guard.Host(h.address); err != nil {
				return nil, err
			}
		}
	} else if b.password == "" {
		if b.password, err = secret.Password(s.PasswordFile, secret.SourceVariable); err != nil {
			return nil, err
		}
	}
	if s.CAFile+s.CertFile != "" && slices.ContainsFunc(b.hosts, func(h host) bool { return !h.tls }) {
		return nil, udx.Usagef("certificates are given, but the URL asks for no TLS; start it with stomp+ssl://")
	}
	// With no name, each host is checked against its own.
	b.tls, err = tlsconfig.Files{Authority: s.CAFile, Certificate: s.CertFile, Key: s.KeyFile}.Config("", tlsconfig.SignerAndName)
	return b, err
}

// parse reads a STOMP URL or a JMS client's, and returns its path. Of a JMS
// client's options only the login matters here.
func (b *broker) parse(location string) (path string, err error) {
	location, options, hasOptions := strings.Cut(location, ")")
	const failover = "failover:"
	if len(location) < len(failover) || !strings.EqualFold(location[:len(failover)], failover) {
		if hasOptions {
			location += ")" + options
		}
		path, err = b.parseOne(location)
		b.failover = len(b.hosts) > 1
		return path, err
	}
	b.failover = true
	for one := range strings.SplitSeq(strings.TrimLeft(location[len(failover):], "/("), ",") {
		if _, err := b.parseOne(strings.TrimSpace(one)); err != nil {
			return "", err
		}
	}
	return b.parsePath(options)
}

func (b *broker) parseOne(location string) (path string, err error) {
	scheme, rest, _ := strings.Cut(location, "://")
	scheme = strings.ToLower(scheme)
	if !slices.Contains([]string{"stomp", "stomp+ssl", "tcp", "ssl"}, scheme) || secret.Ambiguous(location) {
		return "", errURL
	}
	secure, port := strings.HasSuffix(scheme, "ssl"), "61613"
	if secure {
		port = "61614"
	}
	end := strings.IndexAny(rest+"/", "/?")
	hosts := rest[:end]
	if at := strings.LastIndexByte(hosts, '@'); at >= 0 {
		user, password, _ := strings.Cut(hosts[:at], ":")
		var userErr error
		b.user, userErr = url.PathUnescape(user)
		if b.password, err = url.PathUnescape(password); err != nil || userErr != nil {
			return "", errURL
		}
		hosts = hosts[at+1:]
	}
	for address := range strings.SplitSeq(hosts, ",") {
		u, err := url.Parse("//" + address)
		if err != nil || u.Hostname() == "" {
			return "", errURL
		}
		b.hosts = append(b.hosts, host{net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)), secure})
	}
	if strings.HasPrefix(scheme, "stomp") && strings.Contains(rest[end:], "?") {
		return "", udx.Usagef("a stomp URL takes no options after ?; rowchute plugins activemq lists the parameters")
	}
	return b.parsePath(rest[end:])
}

func (b *broker) parsePath(text string) (string, error) {
	path, query, _ := strings.Cut(text, "?")
	options, err := url.ParseQuery(query)
	if err != nil || strings.Contains(path, "@") {
		return "", errURL
	}
	b.user, b.password = cmp.Or(options.Get("jms.userName"), b.user), cmp.Or(options.Get("jms.password"), b.password)
	if path, err = url.PathUnescape(path); err != nil {
		return "", errURL
	}
	return path, nil
}

// dial connects to the first host that answers.
func (b *broker) dial(ctx context.Context, clientID string) (*conn, error) {
	var errs []error
	for _, h := range b.hosts {
		c, err := b.connect(ctx, h, clientID)
		if err == nil {
			return c, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		errs = append(errs, fmt.Errorf("cannot connect to the broker at %s: %w", h.address, err))
	}
	return nil, errors.Join(errs...)
}

// redial keeps dialling while a standby broker takes over.
func (b *broker) redial(ctx context.Context, clientID string) (*conn, error) {
	for start := time.Now(); ; {
		c, err := b.dial(ctx, clientID)
		if err == nil || time.Since(start) > b.timeout {
			return c, err
		}
		if err := backoff.Sleep(ctx, 250*time.Millisecond); err != nil {
			return nil, err
		}
	}
}
