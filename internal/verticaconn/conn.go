package verticaconn

import (
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	vertigo "github.com/vertica/vertica-sql-go"
	"github.com/vertica/vertica-sql-go/logger"

	"github.com/rowchute/rowchute/internal/sqldialect"
	"github.com/rowchute/rowchute/internal/tlsconfig"
)

// Error is the server's refusal of a login or a statement.
type Error = vertigo.VError

// Conn is a session with autocommit off. It serves one goroutine at a time.
//
// The driver has no timeouts, and its cancel request corrupts the session. So
// when a context ends, its call returns at once, and the session is closed as
// soon as the driver lets go of it, which rolls it back.
type Conn struct {
	// RowsInMemory, if positive, makes the driver keep the rest of a result on disk.
	RowsInMemory int

	session driver.Conn
	// idle is closed while the driver is not at work.
	idle chan struct{}
	// spent is why the session can no longer be used.
	spent error
}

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
	conn := new(Conn)
	err = conn.await(ctx, func() error {
		session, err := new(vertigo.Driver).Open(dsn)
		if err == nil {
			conn.session = session
		}
		return err
	})
	if err == nil && c.SearchPath != "" {
		_, err = conn.Query(ctx, "SET SEARCH_PATH TO "+sqldialect.QuoteAll(SplitSchemas(c.SearchPath)))
	}
	if err == nil {
		return conn, nil
	}
	conn.Close()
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

// await runs the driver until it returns or the context ends.
func (c *Conn) await(ctx context.Context, work func() error) error {
	if c.spent != nil {
		return c.spent
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var err error
	idle := make(chan struct{})
	c.idle = idle
	go func() {
		defer close(idle)
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("the driver failed on the server's answer: %v", p)
			}
		}()
		err = work()
	}()
	select {
	case <-idle:
		return err
	case <-ctx.Done():
		c.spent = context.Cause(ctx)
		return c.spent
	}
}

// verbatim ends every statement. The driver takes ? and @ for parameters even in
// quoted names, unless it sees an e-mail address. It removes the comment itself.
const verbatim = "\n-- no.parameters@rowchute.invalid"

// Query runs a statement, whose result has wholly arrived when it returns. The
// driver turns NUMERIC into float64 and gives TIMESTAMP a zone, so cast those to
// VARCHAR.
func (c *Conn) Query(ctx context.Context, sql string) (driver.Rows, error) {
	return c.run(ctx, sql, &input{err: errors.New("this statement has no input")})
}

// Copy runs a COPY … FROM STDIN. If data fails, so does the statement. Data must
// not block past the end of the context.
func (c *Conn) Copy(ctx context.Context, sql string, data io.Reader) error {
	in := &input{ctx: ctx, data: data}
	rows, err := c.run(ctx, sql, in)
	if err == nil {
		return rows.Close()
	}
	if c.spent == nil && in.err != nil && !errors.Is(in.err, io.EOF) {
		return in.err
	}
	return err
}

func (c *Conn) run(ctx context.Context, sql string, in *input) (driver.Rows, error) {
	// The driver looks for its own type of context, so this must be the outermost.
	detached := vertigo.NewVerticaContext(context.WithoutCancel(ctx))
	if err := errors.Join(detached.SetCopyInputStream(in), detached.SetInMemoryResultRowLimit(c.RowsInMemory)); err != nil {
		return nil, err
	}
	var rows driver.Rows
	err := c.await(ctx, func() error {
		statement, err := c.session.Prepare(sql + verbatim)
		if err != nil {
			return err
		}
		rows, err = statement.(driver.StmtQueryContext).QueryContext(detached, nil)
		if err != nil && !errors.As(err, new(*Error)) {
			return fmt.Errorf("lost the connection to Vertica: %w", err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// Strings runs a statement, and returns its rows with NULL as an empty string.
func (c *Conn) Strings(ctx context.Context, sql string) (result [][]string, err error) {
	rows, err := c.Query(ctx, sql)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	values := make([]driver.Value, len(rows.Columns()))
	for err = rows.Next(values); err == nil; err = rows.Next(values) {
		row := make([]string, len(values))
		for i, v := range values {
			if v != nil {
				row[i] = fmt.Sprint(v)
			}
		}
		result = append(result, row)
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return result, nil
}

// closeGrace is how long Close waits for an abandoned statement.
const closeGrace = time.Second / 2

// Close ends the session, which rolls back whatever was not committed.
func (c *Conn) Close() {
	if c.idle == nil {
		return
	}
	idle, closed := c.idle, make(chan struct{})
	c.idle, c.spent = nil, net.ErrClosed
	go func() {
		defer close(closed)
		if <-idle; c.session != nil {
			c.session.Close()
		}
	}()
	select {
	case <-closed:
	case <-time.After(closeGrace):
	}
}

// input feeds the driver, which drops bytes that come with an error, loses the
// error itself, and looks at no context while it copies.
type input struct {
	ctx  context.Context
	data io.Reader
	err  error
}

func (in *input) Read(p []byte) (n int, err error) {
	if in.err == nil {
		in.err = context.Cause(in.ctx)
	}
	if in.err == nil {
		n, in.err = in.data.Read(p)
	}
	if n > 0 {
		return n, nil
	}
	return 0, in.err
}
