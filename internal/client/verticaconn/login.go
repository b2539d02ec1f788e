package verticaconn

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"time"

	vertigo "github.com/vertica/vertica-sql-go"
	"github.com/vertica/vertica-sql-go/logger"

	"github.com/rowchute/rowchute/internal/client/tlsconfig"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

// Error is the server's refusal of a login or a statement.
type Error = vertigo.VError

// The driver logs to standard output, where the data goes.
var silence sync.Once

// Connect logs in to the first of the hosts that answers.
func (c *Config) Connect(ctx context.Context) (*Conn, error) {
	silence.Do(func() { logger.SetLogLevel(logger.NONE) })
	var failures []error
	for i, address := range c.Hosts {
		// A silent host must leave time for the others.
		share, cancel := context.WithCancel(ctx)
		if deadline, ok := ctx.Deadline(); ok && i < len(c.Hosts)-1 {
			defer time.AfterFunc(time.Until(deadline)/time.Duration(len(c.Hosts)-i), cancel).Stop()
		}
		conn, err := c.connect(share, address)
		if err != nil && share.Err() != nil && ctx.Err() == nil {
			err = errors.New("no answer")
		}
		cancel()
		if err == nil {
			return conn, nil
		}
		failures = append(failures, fmt.Errorf("cannot connect to Vertica at %s: %w", address, err))
		// To repeat a refused login could lock the account.
		if ctx.Err() != nil || errors.As(err, new(*Error)) {
			break
		}
	}
	return nil, errors.Join(failures...)
}

func (c *Config) connect(ctx context.Context, address string) (*Conn, error) {
	dsn, err := c.dsn(address)
	if err != nil {
		return nil, err
	}
	conn, err := open(ctx, dsn)
	if err == nil {
		if c.SearchPath != "" {
			if _, err = conn.Strings(ctx, "SET SEARCH_PATH TO "+sqldialect.QuoteAll(SplitSchemas(c.SearchPath))); err != nil {
				conn.Close()
				return nil, err
			}
		}
		return conn, nil
	}
	// The driver's errors are bare text.
	switch text := err.Error(); {
	case strings.Contains(text, "TLS is not enabled"):
		err = fmt.Errorf("%w; to send the rows and the login unencrypted, add ?tlsmode=disable to the URL", err)
	case strings.Contains(text, "x509:"):
		err = fmt.Errorf("%w; name the server as its certificate does, and its authority with ?tls_cafile=FILE", err)
	case strings.HasPrefix(text, "Failed to establish"):
		err = errors.New(text[strings.LastIndex(text, "': ")+len("': "):])
	}
	return nil, err
}

// SplitSchemas reads a search path.
func SplitSchemas(path string) []string {
	schemas := strings.Split(path, ",")
	for i, schema := range schemas {
		schemas[i] = strings.Trim(schema, ` "`)
	}
	return schemas
}

func (c *Config) dsn(address string) (string, error) {
	host, _, _ := net.SplitHostPort(address) // a bad address fails when it is dialled
	mode := c.tlsMode(host)
	switch mode {
	case "disable":
		mode = "none"
	case "prefer":
	default:
		check := map[string]tlsconfig.Check{"require": tlsconfig.Nothing, "verify-ca": tlsconfig.Signer, "verify-full": tlsconfig.SignerAndName}
		config, err := tlsconfig.Files{Authority: c.CAFile, Certificate: c.CertFile, Key: c.KeyFile}.Config(host, check[mode])
		if err != nil {
			return "", err
		}
		// The driver finds a configuration by its lower-case name, and never forgets one.
		mode = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{mode, host, c.CAFile, c.CertFile, c.KeyFile})))
		if err := vertigo.RegisterTLSConfig(mode, config); err != nil {
			return "", err
		}
	}
	query := url.Values{
		"autocommit": {"0"}, "use_prepared_statements": {"0"}, "tlsmode": {mode},
		"client_label": {c.Label}, "workload": {c.Workload}, "oauth_access_token": {c.OAuthToken}, "totp": {c.TOTP},
	}
	if c.LoadBalance {
		query.Set("connection_load_balance", "1")
	}
	u := url.URL{Scheme: "vertica", User: url.UserPassword(c.User, c.Password), Host: address, Path: "/" + c.Database, RawQuery: query.Encode()}
	if _, err := url.Parse(u.String()); err != nil { // the driver would quote the password
		return "", errors.New("that is not a host and port")
	}
	return u.String(), nil
}

// open has the driver log in, which it does with no timeout, and takes its socket.
func open(ctx context.Context, dsn string) (*Conn, error) {
	var socket net.Conn
	done := make(chan error)
	go func() {
		var err error
		socket, err = login(dsn)
		select {
		case done <- err:
		case <-ctx.Done():
			if err == nil {
				socket.Close()
			}
		}
	}()
	select {
	case err := <-done:
		if err != nil {
			return nil, err
		}
		return &Conn{socket: socket, in: bufio.NewReaderSize(socket, udx.BatchBytes)}, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// login returns a session's socket, inside any TLS. The driver has no way to ask for it.
func login(dsn string) (_ net.Conn, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the driver failed on the server's answer: %v", p)
		}
	}()
	session, err := new(vertigo.Driver).Open(dsn)
	if err != nil {
		return nil, err
	}
	field := reflect.ValueOf(session).Elem().FieldByName("conn")
	if !field.IsValid() || field.Type() != reflect.TypeFor[net.Conn]() {
		return nil, errors.Join(errors.New("this program was built with a vertica-sql-go that rowchute does not know"), session.Close())
	}
	return *(*net.Conn)(field.Addr().UnsafePointer()), nil
}
