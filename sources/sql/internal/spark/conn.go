package spark

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/beltran/gohive"
	hive "github.com/beltran/gohive/hiveserver"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
)

const (
	// Fetches start small, and then take as many rows as make about fetchBytes.
	firstFetchRows, maxFetchRows = 100, 50_000
	fetchBytes                   = 4 << 20
	maxFrameBytes                = 1 << 30
	closeTimeout                 = 5 * time.Second
)

type server struct {
	location *dbms.Location
	tls      *tls.Config
	sasl     bool
}

// link is a socket with a client on it.
type link struct {
	socket net.Conn
	*hive.TCLIServiceClient
}

// conn is a session. It speaks Thrift itself, since gohive's cursor can neither be
// interrupted nor hand over a result column by column.
type conn struct {
	server  *server
	link    link
	session *hive.TSessionHandle
}

func (s *server) user() string { return cmp.Or(s.location.User, "anonymous") }

func (s *server) dial(ctx context.Context) (link, error) {
	socket, err := s.location.DialContext(ctx, "tcp", s.location.Hosts[0])
	if err != nil {
		return link{}, err
	}
	l, config := link{socket: socket}, &thrift.TConfiguration{MaxMessageSize: maxFrameBytes}
	defer l.watch(ctx)()
	if s.tls != nil {
		socket = tls.Client(socket, s.tls)
	}
	var transport thrift.TTransport = thrift.NewStreamTransportRW(socket)
	if s.sasl {
		// The mechanism refuses an empty password, even where none is checked.
		login := map[string]string{"username": s.user(), "password": cmp.Or(s.location.Password, "anonymous")}
		if transport, err = gohive.NewTSaslTransport(transport, "", "PLAIN", login, maxFrameBytes); err == nil {
			err = transport.Open()
		}
	}
	if err != nil {
		return link{}, errors.Join(err, socket.Close())
	}
	l.TCLIServiceClient = hive.NewTCLIServiceClientFactory(transport, thrift.NewTBinaryProtocolFactoryConf(config))
	return l, nil
}

// watch ends the link if ctx ends before stop is called.
func (l link) watch(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { l.socket.Close() })
}

func (s *server) connect(ctx context.Context) (dbms.Conn, error) {
	// A new server's first session waits for its metastore.
	ctx, cancel := context.WithTimeout(ctx, 4*dbms.ConnectTimeout)
	defer cancel()
	l, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer l.watch(ctx)()
	opened, err := checked(l.OpenSession(ctx, &hive.TOpenSessionReq{
		ClientProtocol: hive.TProtocolVersion_HIVE_CLI_SERVICE_PROTOCOL_V6,
		Username:       new(s.user()), Password: &s.location.Password,
	}))
	if err != nil {
		return nil, errors.Join(err, l.socket.Close())
	}
	c := &conn{s, l, opened.SessionHandle}
	for _, statement := range setup(s.location.Database) {
		if _, err := dbms.Strings(ctx, c, statement); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}

// checked turns a reply that reports a failure into an error.
func checked[R interface{ GetStatus() *hive.TStatus }](reply R, err error) (R, error) {
	if err == nil && reply.GetStatus().GetStatusCode() > hive.TStatusCode_STILL_EXECUTING_STATUS {
		err = failure(cmp.Or(reply.GetStatus().GetErrorMessage(), reply.GetStatus().GetStatusCode().String()))
	}
	return reply, err
}

// failure keeps a message's first line. The rest is a plan and a Java stack.
func failure(message string) error {
	line, _, _ := strings.Cut(strings.TrimPrefix(message, "org.apache.hive.service.cli.HiveSQLException: "), "\n\tat ")
	line, _, _ = strings.Cut(line, ";\n")
	return errors.New(strings.Join(strings.Fields(line), " "))
}

func (c *conn) Query(ctx context.Context, query string, columns []dbms.Column, fn func([][]byte) error) error {
	defer c.link.watch(ctx)()
	started, err := checked(c.link.ExecuteStatement(ctx, &hive.TExecuteStatementReq{SessionHandle: c.session, Statement: query, RunAsync: true}))
	if err != nil {
		return err
	}
	operation := started.OperationHandle
	if err := c.await(ctx, operation); err != nil {
		return err
	}
	for most := firstFetchRows; ; {
		fetched, err := checked(c.link.FetchResults(ctx, &hive.TFetchResultsReq{OperationHandle: operation, MaxRows: int64(most)}))
		if err != nil {
			return err
		}
		rows, size, err := eachRow(fetched.Results.GetColumns(), columns, fn)
		if err != nil {
			return err
		}
		if rows == 0 { // HasMoreRows is always false
			_, err := checked(c.link.CloseOperation(ctx, &hive.TCloseOperationReq{OperationHandle: operation}))
			return err
		}
		most = min(max(1, fetchBytes/(size/rows+1)), maxFetchRows)
	}
}

// await needs no pause, since the server holds each request for a while.
func (c *conn) await(ctx context.Context, operation *hive.TOperationHandle) error {
	for {
		status, err := checked(c.link.GetOperationStatus(ctx, &hive.TGetOperationStatusReq{OperationHandle: operation}))
		if err != nil {
			return err
		}
		switch state := status.GetOperationState(); state {
		case hive.TOperationState_FINISHED_STATE:
			return nil
		case hive.TOperationState_INITIALIZED_STATE, hive.TOperationState_PENDING_STATE, hive.TOperationState_RUNNING_STATE:
		default:
			return failure(cmp.Or(status.GetErrorMessage(), "the query ended in "+state.String()))
		}
	}
}

// Close ends the session, and with it any query that still runs. A session
// outlives its socket, so one whose link was cut is ended over a new one.
func (c *conn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	end := func(l link) error {
		defer l.socket.Close()
		defer l.watch(ctx)()
		_, err := l.CloseSession(ctx, &hive.TCloseSessionReq{SessionHandle: c.session})
		return err
	}
	if end(c.link) == nil {
		return nil
	}
	l, err := c.server.dial(ctx)
	if err != nil {
		return err
	}
	return end(l)
}

// vector is one column of a fetch.
type vector struct {
	length int
	nulls  []byte
	append func(dst []byte, row int) []byte
}

func vectorOf[T any](values []T, nulls []byte, spell func([]byte, T) []byte) vector {
	return vector{len(values), nulls, func(dst []byte, row int) []byte { return spell(dst, values[row]) }}
}

func appendInteger[T int8 | int16 | int32 | int64](dst []byte, n T) []byte {
	return strconv.AppendInt(dst, int64(n), 10)
}

func appendBytes[T string | []byte](dst []byte, v T) []byte { return append(dst, v...) }

func newVector(c *hive.TColumn, floatBits int) vector {
	switch {
	case c.BoolVal != nil:
		return vectorOf(c.BoolVal.Values, c.BoolVal.Nulls, strconv.AppendBool)
	case c.ByteVal != nil:
		return vectorOf(c.ByteVal.Values, c.ByteVal.Nulls, appendInteger)
	case c.I16Val != nil:
		return vectorOf(c.I16Val.Values, c.I16Val.Nulls, appendInteger)
	case c.I32Val != nil:
		return vectorOf(c.I32Val.Values, c.I32Val.Nulls, appendInteger)
	case c.I64Val != nil:
		return vectorOf(c.I64Val.Values, c.I64Val.Nulls, appendInteger)
	case c.DoubleVal != nil:
		return vectorOf(c.DoubleVal.Values, c.DoubleVal.Nulls, func(dst []byte, f float64) []byte { return value.AppendFloat(dst, f, floatBits) })
	case c.BinaryVal != nil:
		return vectorOf(c.BinaryVal.Values, c.BinaryVal.Nulls, appendBytes)
	case c.StringVal != nil:
		return vectorOf(c.StringVal.Values, c.StringVal.Nulls, appendBytes)
	}
	return vector{}
}

// eachRow calls fn with each row of a fetch, and returns their number and size.
func eachRow(fetched []*hive.TColumn, columns []dbms.Column, fn func([][]byte) error) (rows, size int, err error) {
	if columns == nil {
		columns = make([]dbms.Column, len(fetched))
	}
	if len(fetched) != len(columns) {
		return 0, 0, fmt.Errorf("the server sent %d columns of %d", len(fetched), len(columns))
	}
	vectors := make([]vector, len(fetched))
	for i, c := range fetched {
		vectors[i] = newVector(c, cmp.Or(columns[i].Type.Bits, 64))
		rows = vectors[0].length
		if vectors[i].length != rows {
			return 0, 0, errors.New("the server sent columns of different lengths")
		}
	}
	row, buffer := make([][]byte, len(vectors)), make([]byte, 0, 1024)
	for n := 0; n < rows && err == nil; n++ {
		buffer = buffer[:0]
		for i, v := range vectors {
			row[i] = nil
			if n/8 >= len(v.nulls) || v.nulls[n/8]>>(n%8)&1 == 0 {
				start := len(buffer)
				buffer = v.append(buffer, n)
				row[i] = buffer[start:]
			}
		}
		size += len(buffer) + 16*len(row)
		err = fn(row)
	}
	return rows, size, err
}
