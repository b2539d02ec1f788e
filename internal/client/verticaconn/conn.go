package verticaconn

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/vertica/vertica-sql-go/msgs"
)

const (
	// headerBytes are a message's tag and length.
	headerBytes = 5
	// copyBytes is how much of a COPY's data goes in one message, as in the driver.
	copyBytes = 64 << 10
	// maxMessageBytes is far more than the widest row that a load takes.
	maxMessageBytes = 1 << 30
)

var errMalformed = errors.New("the server sent a malformed message")

// Column is one of a result's.
type Column = msgs.BERowDescColumnDef

// Conn is a session with autocommit off. It serves one goroutine at a time.
//
// Any failure but the server's refusal of a statement ends the session, which rolls
// it back. So do a refusal in the midst of a Copy, and the end of a call's context.
type Conn struct {
	socket net.Conn
	in     *bufio.Reader
	// body is that of the last message.
	body []byte
	// spent is why the session can no longer be used.
	spent error
}

// Query runs a statement, and calls fn with each row as it arrives. The values
// are the server's text, or nil for NULL, and last until fn returns.
func (c *Conn) Query(ctx context.Context, sql string, fn func(row [][]byte) error) (columns []*Column, err error) {
	var row [][]byte
	err = c.exchange(ctx, sql, false, func(tag byte) error {
		switch tag {
		case 'T':
			header, err := decode[*msgs.BERowDescMsg](tag, c.body)
			if err == nil {
				columns, row = header.Columns, make([][]byte, len(header.Columns))
			}
			return err
		case 'D':
			if !splitRow(row, c.body) {
				return errMalformed
			}
			return fn(row)
		}
		return unexpected(tag)
	})
	return columns, err
}

// Strings runs a statement, and returns its rows with NULL as an empty string.
func (c *Conn) Strings(ctx context.Context, sql string) (rows [][]string, err error) {
	_, err = c.Query(ctx, sql, func(row [][]byte) error {
		texts := make([]string, len(row))
		for i, v := range row {
			texts[i] = string(v)
		}
		rows = append(rows, texts)
		return nil
	})
	return rows, err
}

// Copy runs a COPY … FROM STDIN, and stops as soon as data or the server fails.
// Data must not block past the end of the context.
func (c *Conn) Copy(ctx context.Context, sql string, data io.Reader) error {
	return c.copy(ctx, sql, data, true)
}

// CopyBytes is Copy for data in memory. It sends all of it even if the server refuses some,
// which leaves the session fit for use.
func (c *Conn) CopyBytes(ctx context.Context, sql string, data []byte) error {
	return c.copy(ctx, sql, bytes.NewReader(data), false)
}

func (c *Conn) copy(ctx context.Context, sql string, data io.Reader, stopEarly bool) error {
	var sent chan error
	err := c.exchange(ctx, sql, stopEarly, func(tag byte) error {
		switch {
		case tag == 'T', tag == 'D': // a count, which not every server gives
		case tag != 'G' || sent != nil:
			return unexpected(tag)
		default:
			sent = make(chan error, 1)
			go func() { sent <- c.sendData(data) }()
		}
		return nil
	})
	if sent != nil {
		if dataErr := <-sent; dataErr != nil {
			return dataErr
		}
	}
	return err
}

// sendData returns only the data's errors. The server's answer tells of the socket's.
func (c *Conn) sendData(data io.Reader) error {
	message := make([]byte, headerBytes+copyBytes)
	for {
		n, err := data.Read(message[headerBytes:])
		if n > 0 && c.send('d', message[:headerBytes+n]) != nil {
			return nil
		}
		if errors.Is(err, io.EOF) {
			_, _ = c.send('c', message[:headerBytes]), c.send('H', message[:headerBytes])
			return nil
		} else if err != nil {
			c.socket.Close()
			return err
		}
	}
}

// send fills in the header, for which the message has room.
func (c *Conn) send(tag byte, message []byte) error {
	message[0] = tag
	binary.BigEndian.PutUint32(message[1:], uint32(len(message)-1))
	_, err := c.socket.Write(message)
	return err
}

// exchange sends a statement and reads its answer, of which handle gets all but
// the routine messages. With stopEarly, a refusal of a COPY's data ends the session.
func (c *Conn) exchange(ctx context.Context, sql string, stopEarly bool, handle func(tag byte) error) error {
	if c.spent != nil {
		return c.spent
	} else if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	stop := context.AfterFunc(ctx, func() { c.socket.Close() })
	_ = c.send('Q', slices.Concat(make([]byte, headerBytes), []byte(sql), []byte{0})) // the server may have said why it left
	refusal, err := c.answer(stopEarly, handle)
	if !stop() && err != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		c.abandon(err)
		return err
	}
	return refusal
}

func (c *Conn) answer(stopEarly bool, handle func(tag byte) error) (refusal, err error) {
	for copying := false; err == nil; {
		var tag byte
		if tag, err = c.receive(); err != nil {
			if refusal != nil { // a FATAL one
				return nil, refusal
			}
			return nil, fmt.Errorf("lost the connection to Vertica: %v", err) //nolint:errorlint // it must not pass for the end of a file
		}
		switch tag {
		case 'Z':
			return refusal, nil
		case 'E':
			var report *msgs.BEErrorMsg
			if report, err = decode[*msgs.BEErrorMsg](tag, c.body); err == nil {
				refusal = (*Error)(report)
				if copying && stopEarly { // the server may wait for the rest of the data
					err = refusal
				}
			}
		case 'C', 'I', 'N', 'S', 'm', '1': // completions, notices and settings
		default:
			copying, err = copying || tag == 'G', handle(tag)
		}
	}
	return nil, err
}

func (c *Conn) receive() (tag byte, err error) {
	header, err := c.in.Peek(headerBytes)
	if err != nil {
		return 0, err
	}
	tag, size := header[0], int(binary.BigEndian.Uint32(header[1:]))-4
	if size < 0 || size > maxMessageBytes {
		return 0, errMalformed
	}
	_, _ = c.in.Discard(headerBytes) // they are in the buffer
	c.body = slices.Grow(c.body[:0], size)[:size]
	_, err = io.ReadFull(c.in, c.body)
	return tag, err
}

// decode has the driver read a message. It panics on one that is cut short.
func decode[M msgs.BackEndMsg](tag byte, body []byte) (message M, err error) {
	defer func() {
		if recover() != nil {
			err = errMalformed
		}
	}()
	decoded, err := msgs.CreateBackEndMsg(tag, body)
	message, _ = decoded.(M)
	return message, err
}

func splitRow(row [][]byte, body []byte) bool {
	if len(body) < 2 || int(binary.BigEndian.Uint16(body)) != len(row) {
		return false
	}
	body = body[2:]
	for i := range row {
		if len(body) < 4 {
			return false
		}
		size := int(int32(binary.BigEndian.Uint32(body)))
		row[i], body = nil, body[4:]
		if size > len(body) {
			return false
		} else if size >= 0 {
			row[i], body = body[:size], body[size:]
		}
	}
	return len(body) == 0
}

// unexpected is the error for a statement that asks for input or for local files.
func unexpected(tag byte) error {
	return fmt.Errorf("the server answered with a message of type %q, which this statement should not bring", tag)
}

func (c *Conn) abandon(why error) {
	c.spent = why
	c.socket.Close()
}

// Close ends the session, which rolls back whatever was not committed.
func (c *Conn) Close() {
	_ = c.send('X', make([]byte, headerBytes)) // closing the socket does as well
	c.abandon(net.ErrClosed)
}

// AppendBinary appends the bytes that a binary value's text stands for: a
// backslash is doubled, or starts three octal digits.
func AppendBinary(dst, text []byte) ([]byte, bool) {
	for len(text) > 0 {
		switch {
		case text[0] != '\\':
			dst, text = append(dst, text[0]), text[1:]
		case len(text) > 1 && text[1] == '\\':
			dst, text = append(dst, '\\'), text[2:]
		case len(text) > 3 && text[1]-'0' < 4 && text[2]-'0' < 8 && text[3]-'0' < 8:
			dst, text = append(dst, text[1]&3<<6|text[2]&7<<3|text[3]&7), text[4:]
		default:
			return dst, false
		}
	}
	return dst, true
}
