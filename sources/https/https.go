// Package https is the source for one file on a web server.
package https

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// Source downloads a URL. The URL's user, password and query reach the server,
// but no name, log or error.
type Source struct {
	URL string
	// PasswordFile holds the password of the URL's user.
	PasswordFile string
	// Timeout is how long the server may stay silent.
	Timeout time.Duration
	// TLS replaces the default configuration, which trusts the system's roots.
	TLS *tls.Config
	streams.Options

	guard udx.Guard
}

// New returns a source with the default settings.
func New() *Source { return &Source{Timeout: streams.DefaultTimeout, Options: streams.Defaults()} }

// Spec implements udx.Plugin.
func (s *Source) Spec() udx.Spec {
	return udx.Spec{
		Name:     "https",
		Summary:  "A file on a web server",
		Examples: []string{"rowchute load https://example.com/feeds/rates.xml"},
		Params: append(s.Params(), streams.TimeoutParam(&s.Timeout),
			secret.SourceParam(&s.PasswordFile)),
		Location: &s.URL,
		Schemes:  []string{"https:", "http:"},
	}
}

// Confine implements udx.Confinable.
func (s *Source) Confine(guard udx.Guard) { s.guard = guard }

// Open implements udx.Source. It makes the one request that a download needs if
// all goes well, since a signed URL may be good for no other.
func (s *Source) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	if err := s.Check(req); err != nil {
		return nil, err
	}
	target, err := s.target()
	if err != nil {
		return nil, err
	}
	name := (&url.URL{Scheme: target.Scheme, Host: target.Host, Path: target.Path}).String()
	table := target.Hostname()
	if strings.Trim(target.Path, "/") != "" {
		table = streams.Stem(target.Path)
	}
	if !streams.Owns(req.Shard, name) {
		return s.Feed(ctx, req, table, "https", nil)
	}
	if err := s.allow(target); err != nil {
		return nil, err
	}
	remote := &remote{client: s.client(), url: target}
	// The download outlives this call, so it answers to each caller's context in turn.
	lifetime, cancel := context.WithCancel(context.WithoutCancel(ctx))
	if ctx.Err() != nil {
		cancel()
	}
	defer context.AfterFunc(ctx, cancel)()
	body, err := streams.Download(lifetime, name, s.Timeout, remote.get)
	if err != nil {
		cancel()
		remote.client.CloseIdleConnections()
		return nil, err
	}
	release := func() {
		cancel()
		body.Close()
		remote.client.CloseIdleConnections()
	}
	file := streams.File{Name: name, Relative: name, ID: name, Version: remote.version(), Size: max(remote.size, 0), Fleeting: true}
	file.Open = func(ctx context.Context) (io.ReadCloser, error) {
		context.AfterFunc(ctx, cancel)
		return body, nil
	}
	feed, err := s.Feed(ctx, req, table, "https", []streams.File{file})
	if err != nil {
		release()
		return nil, err
	}
	return streams.Closing(feed, release), nil
}

// target is the URL with its password.
func (s *Source) target() (*url.URL, error) {
	u, err := url.Parse(s.URL)
	if err != nil || u.Hostname() == "" || secret.Ambiguous(s.URL) || strings.Contains(u.Fragment, "@") {
		return nil, udx.Usagef("the source is not a valid URL; write https://HOST/PATH; %s", secret.Advice)
	}
	if _, has := u.User.Password(); u.User == nil || has || s.guard != nil {
		return u, nil
	}
	password, err := secret.Password(s.PasswordFile, secret.SourceVariable)
	u.User = url.UserPassword(u.User.Username(), password)
	return u, err
}

func (s *Source) client() *http.Client {
	// With compression off, offsets count the bytes that are read.
	transport := &http.Transport{TLSClientConfig: s.TLS.Clone(), ForceAttemptHTTP2: true, DisableCompression: true}
	if s.guard == nil {
		transport.Proxy = http.ProxyFromEnvironment
	}
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		next.Header.Del("Referer") // it would carry the query to another host
		if first := via[0].URL; next.URL.Host == first.Host && next.URL.User == nil {
			next.URL.User = first.User
		}
		err := s.allow(next.URL)
		switch {
		case err != nil:
		case len(via) > 10:
			err = errors.New("it redirects more than 10 times")
		case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
			err = errors.New("it redirects to a URL that is not encrypted")
		default:
			return nil
		}
		return streams.Final(err)
	}}
}

func (s *Source) allow(u *url.URL) error {
	if s.guard == nil {
		return nil
	}
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return s.guard.Host(net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)))
}
