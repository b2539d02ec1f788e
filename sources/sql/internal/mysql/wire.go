package mysql

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"reflect"
	"slices"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// Commands, and the first bytes of replies.
const (
	comPrepare, comExecute, comCloseStatement = 0x16, 0x17, 0x19
	replyEnd, replyError                      = 0xfe, 0xff

	// A packet of this size goes on in the next.
	fullPacket = 1<<24 - 1
)

var errMalformed = errors.New("the server sent a malformed packet")

// wire runs prepared statements on a connection that the driver has logged in.
// The driver allocates for each value, so a copy to CSV takes half as much CPU time again with it.
type wire struct {
	socket net.Conn
	in     *bufio.Reader
	// large holds a packet that does not fit in the reader's buffer.
	large []byte
}

// borrow returns a wire on the driver's socket, inside any TLS. The driver offers no
// way to get at that, so this depends on the version that go.mod names.
func borrow(c dbms.DriverConn) (*wire, error) {
	field := reflect.ValueOf(c.Conn).Elem().FieldByName("netConn")
	if !field.IsValid() || field.Type() != reflect.TypeFor[net.Conn]() {
		return nil, errors.New("this program was built with a version of github.com/go-sql-driver/mysql " +
			"that rowchute cannot use; build it with the one in rowchute's go.mod")
	}
	socket := *(*net.Conn)(field.Addr().UnsafePointer())
	return &wire{socket: socket, in: bufio.NewReaderSize(socket, udx.BatchBytes)}, nil
}

func (w *wire) send(command byte, arguments []byte) error {
	size := 1 + len(arguments)
	if size >= fullPacket {
		return errors.New("the query is longer than 16 MB")
	}
	_, err := w.socket.Write(append([]byte{byte(size), byte(size >> 8), byte(size >> 16), 0, command}, arguments...))
	return err
}

// receive returns the next packet, which is not empty and lasts until the next call.
func (w *wire) receive() (packet []byte, err error) {
	w.large = w.large[:0]
	for size := fullPacket; size == fullPacket; {
		if packet, err = w.take(4); err != nil {
			return nil, err
		}
		size = int(binary.LittleEndian.Uint32(packet) & fullPacket)
		if len(w.large) == 0 && size <= w.in.Size() {
			packet, err = w.take(size)
		} else {
			start := len(w.large)
			w.large = slices.Grow(w.large, size)[:start+size]
			_, err = io.ReadFull(w.in, w.large[start:])
			packet = w.large
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case len(packet) == 0 || packet[0] == replyError && len(packet) < 9:
		return nil, errMalformed
	case packet[0] == replyError:
		return nil, fmt.Errorf("error %d (%s): %s", binary.LittleEndian.Uint16(packet[1:]), packet[4:9], packet[9:])
	}
	return packet, nil
}

func (w *wire) take(n int) ([]byte, error) {
	data, err := w.in.Peek(n)
	if err != nil {
		return nil, fmt.Errorf("lost the connection: %w", err)
	}
	_, err = w.in.Discard(n)
	return data, err
}

func (w *wire) fields(n int) ([]field, error) {
	fields := make([]field, n)
	for i := range fields {
		packet, err := w.receive()
		if err != nil {
			return nil, err
		}
		rest := packet
		for range 6 { // the names of the catalog, schema, table and column
			_, rest, _ = cutString(rest)
		}
		if len(rest) < 11 {
			return nil, errMalformed
		}
		const unsigned = 32
		fields[i] = field{code: rest[7], unsigned: rest[8]&unsigned != 0, digits: min(int(rest[10]), 6)}
	}
	return fields, nil
}

// execute starts a query, and returns its statement's id and its result's fields.
func (w *wire) execute(query string) (id []byte, fields []field, err error) {
	if err := w.send(comPrepare, []byte(query)); err != nil {
		return nil, nil, err
	}
	reply, err := w.receive()
	switch {
	case err != nil:
		return nil, nil, err
	case len(reply) < 9:
		return nil, nil, errMalformed
	case reply[7]|reply[8] != 0:
		return nil, nil, errors.New("a ? stands where a value should")
	}
	id = slices.Clone(reply[1:5])
	if fields, err = w.fields(int(binary.LittleEndian.Uint16(reply[5:]))); err != nil {
		return nil, nil, err
	}
	if err := w.send(comExecute, append(slices.Clip(id), 0, 1, 0, 0, 0)); err != nil {
		return nil, nil, err
	}
	// Older servers end each list of fields with a packet of its own.
	reply, err = w.receive()
	marked := err == nil && reply[0] == replyEnd
	if marked {
		reply, err = w.receive()
	}
	if err != nil {
		return nil, nil, err
	}
	// MariaDB adds a zero to the count if the fields are as they were prepared.
	if count, rest, _ := cutNumber(reply); count != uint64(len(fields)) {
		err = errMalformed
	} else if len(rest) == 0 || rest[0] != 0 {
		fields, err = w.fields(len(fields))
	}
	if marked && err == nil {
		_, err = w.receive()
	}
	return id, fields, err
}

func (w *wire) Query(ctx context.Context, query string, columns []dbms.Column, fn func([][]byte) error) (err error) {
	defer context.AfterFunc(ctx, func() { w.socket.Close() })()
	defer func() {
		if err != nil {
			w.socket.Close() // which stops the server
		}
	}()
	id, fields, err := w.execute(query)
	if err != nil {
		return err
	}
	if err := dbms.CheckWidth(len(fields), columns); err != nil {
		return err
	}
	row, scratch := make([][]byte, len(fields)), make([]byte, 0, 32*len(fields))
	for {
		packet, err := w.receive()
		switch {
		case err != nil:
			return err
		case packet[0] == replyEnd:
			return w.send(comCloseStatement, id)
		case !decodeRow(row, scratch, fields, packet):
			return errMalformed
		}
		if err := fn(row); err != nil {
			return err
		}
	}
}
