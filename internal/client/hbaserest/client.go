// Package hbaserest reads and writes one HBase table through the REST gateway,
// for the source, the destination and the typed table alike.
package hbaserest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/udx"
)

// Schemes start a table's location.
func Schemes() []string { return []string{"hbase:", "hbase+https:"} }

const (
	// attempts at one step span about a quarter of a minute, in which a region can move.
	attempts       = 10
	requestTimeout = 5 * time.Minute
)

// Location is a table behind a gateway.
type Location struct {
	// Table is empty if the URL names only the gateway.
	Table string
	base  url.URL
	user  *url.Userinfo
}

// Parse reads hbase://[USER[:PASSWORD]@]HOST[:PORT][/PATH]/[NAMESPACE:]TABLE.
func Parse(location string) (Location, error) {
	u, err := url.Parse(location)
	if err != nil || !slices.Contains(Schemes(), u.Scheme+":") || u.Hostname() == "" || u.RawQuery != "" || u.Fragment != "" || secret.Ambiguous(location) {
		return Location{}, udx.Usagef("expected hbase://HOST:PORT/TABLE or hbase+https://HOST:PORT/TABLE, with the address of the REST gateway; %s", secret.Advice)
	}
	scheme, port := "http", "8080"
	if u.Scheme == "hbase+https" {
		scheme, port = "https", "443"
	}
	folder, table := path.Split(cmp.Or(u.Path, "/"))
	host := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
	return Location{Table: table, base: url.URL{Scheme: scheme, Host: host, Path: folder}, user: u.User}, nil
}

// Client serves one table.
type Client struct {
	Location
	http *http.Client
}

// Connect returns a client. It makes no request. A user with no password gets
// that of the file or the variable, unless there is a guard.
func (l Location) Connect(guard udx.Guard, passwordFile, variable string) (*Client, error) {
	if !regexp.MustCompile(`^([\pL\pN_]+:)?[\pL\pN_][\pL\pN_.-]*$`).MatchString(l.Table) {
		return nil, udx.Usagef("the URL must end in the name of an HBase table, as TABLE or NAMESPACE:TABLE")
	}
	transport := &http.Transport{
		DialContext: (&net.Dialer{Timeout: 30 * time.Second}).DialContext, MaxIdleConnsPerHost: 4 * kv.Lanes, Proxy: http.ProxyFromEnvironment,
	}
	if guard != nil {
		if err := guard.Host(l.base.Host); err != nil {
			return nil, err
		}
		transport.Proxy, variable = nil, ""
	}
	if _, has := l.user.Password(); l.user != nil && !has {
		password, err := secret.Password(passwordFile, variable)
		if err != nil {
			return nil, err
		}
		l.user = url.UserPassword(l.user.Username(), password)
	}
	return &Client{l, &http.Client{
		Transport: transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Close releases the connections.
func (c *Client) Close() error {
	c.http.CloseIdleConnections()
	return nil
}

func (c *Client) fail(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s the HBase table %s at %s: %w", doing, c.Table, c.base.Host, err)
}

// Absent is the error for a table that does not exist.
func (c *Client) Absent() error {
	return c.fail("find", errors.New("check its name, and that the port is the REST gateway's"))
}

// refusal is a reply that is no success.
type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string {
	hint := map[int]string{
		http.StatusUnauthorized: "; give a user and a password (Kerberos needs a proxy such as Knox)",
		http.StatusForbidden:    "; the user lacks the right, or the gateway is read-only, which forbids scanners too",
		http.StatusGone:         "; the table is disabled",
	}[r.status]
	return fmt.Sprintf("the gateway answered %d %s: %q%s", r.status, http.StatusText(r.status), r.text, hint)
}

func hasStatus(err error, status int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == status
}

// final reports whether trying again is of no use.
func final(err error) bool {
	if r, ok := errors.AsType[*refusal](err); ok {
		// Gone is a disabled table, as it is for a moment when two loads create it.
		passing := []int{http.StatusTooManyRequests, http.StatusGone}
		return r.status < http.StatusInternalServerError && !slices.Contains(passing, r.status)
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, errLargeRow)
}

// send makes one request for a resource of the table, and returns the reply's header.
// It leaves reply alone if there is no content.
func (c *Client) send(ctx context.Context, method, resource string, request, reply any) (http.Header, error) {
	var body []byte
	if request != nil {
		body, _ = json.Marshal(request) // the models hold only bytes, numbers and checked names
	}
	// The wrapper keeps net/http from repeating a GET unasked, which would skip a scanner's page.
	r, err := http.NewRequestWithContext(ctx, method, c.base.String()+url.PathEscape(c.Table)+"/"+resource, io.NopCloser(bytes.NewReader(body)))
	if err != nil {
		return nil, err
	}
	asPage, _ := reply.(page)
	r.Header.Set("Accept", "application/json")
	if asPage != nil {
		r.Header.Set("Accept", protobuf)
	}
	r.Header.Set("X-XSRF-HEADER", "rowchute")
	r.ContentLength = int64(len(body))
	if request != nil {
		r.Header.Set("Content-Type", "application/json")
	}
	if password, ok := c.user.Password(); ok {
		r.SetBasicAuth(c.user.Username(), password)
	}
	response, err := c.http.Do(r)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		text, _ := io.ReadAll(io.LimitReader(response.Body, 300)) // the status says enough without it
		return nil, &refusal{response.StatusCode, strings.TrimSpace(string(text))}
	case reply == nil || response.StatusCode == http.StatusNoContent:
	case asPage != nil:
		err = asPage.read(response.Body)
	default:
		err = json.UnmarshalRead(response.Body, reply)
	}
	return response.Header, err
}

// call is send for a request that can be repeated.
func (c *Client) call(ctx context.Context, method, resource string, request, reply any) error {
	return retry(ctx, attempts, func() error {
		_, err := c.send(ctx, method, resource, request, reply)
		return err
	})
}

func retry(ctx context.Context, attempts int, try func() error) error {
	for n := 1; ; n++ {
		if err := try(); err == nil || final(err) || n == attempts {
			return err
		}
		if err := backoff.Sleep(ctx, kv.Backoff(n)); err != nil {
			return err
		}
	}
}
