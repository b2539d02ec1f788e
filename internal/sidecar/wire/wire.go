// Package wire is the protocol between the shim in Vertica and the sidecar.
//
// One connection carries one call. A frame is a type byte, the payload's length,
// and the payload. Numbers are little-endian and 32 bits wide, and a string is
// its length and its bytes.
//
//	shim                       sidecar
//	Call              ──▶
//	                  ◀──      Ready, once the call has a slot and wants input
//	Data… EndOfInput  ──▶
//	                  ◀──      Data, Rows, Reject and Log, in any order
//	                  ◀──      Sync, only before a queue is acknowledged
//	Taken             ──▶
//	                  ◀──      Done or Error
//
// Only Done ends the data: a connection that closes before it fails the COPY.
// The shim cancels by closing. Each side reads only as fast as it can work, so
// the socket's buffer is the back-pressure.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Version changes whenever a frame's layout or meaning does. It comes first in a
// Call, and the layout of an Error is fixed, so any two versions can disagree politely.
const Version = 1

// Type says what a frame holds.
type Type byte

// The types of frame.
const (
	TypeCall   Type = 'C' // see [Call]
	Data       Type = 'D' // bytes of a stream
	EndOfInput Type = 'E'
	Taken      Type = 'T' // Vertica has every row that came before the Sync

	Ready  Type = 'G'
	Rows   Type = 'R' // whole rows, as package typed lays them out
	Reject Type = 'J' // two strings: the reason and the record
	Log    Type = 'L' // a line for the UDx log
	Sync   Type = 'S'
	Done   Type = 'Z'
	Error  Type = 'X' // the message
)

// HeaderBytes is the size of a frame with no payload.
const HeaderBytes = 5

// Begin appends the header of a frame, whose length End fills in.
func Begin(dst []byte, t Type) []byte { return append(dst, byte(t), 0, 0, 0, 0) }

// End completes the frame that starts at frame[0] and fills the slice.
func End(frame []byte) { binary.LittleEndian.PutUint32(frame[1:], uint32(len(frame)-HeaderBytes)) }

// AppendHeader appends the header of a frame whose payload is size bytes.
func AppendHeader(dst []byte, t Type, size int) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, byte(t)), uint32(size))
}

// AppendString appends a string to a payload.
func AppendString[T string | []byte](dst []byte, s T) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(s))), s...)
}

// AppendReject appends a whole Reject frame.
func AppendReject(dst []byte, reason string, record []byte) []byte {
	start := len(dst)
	dst = AppendString(AppendString(Begin(dst, Reject), reason), record)
	End(dst[start:])
	return dst
}

// ErrClosed reports that the shim closed the connection before the call's end.
var ErrClosed = errors.New("the statement was cancelled, or failed in Vertica")

// ReadHeader reads the start of a frame.
func ReadHeader(r io.Reader) (t Type, size int, err error) {
	var header [HeaderBytes]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, 0, ErrClosed
	}
	return Type(header[0]), int(binary.LittleEndian.Uint32(header[1:])), nil
}

// Input reads the payloads of Data frames. Only EndOfInput gives io.EOF.
type Input struct {
	From io.Reader

	left int
	err  error
}

func (in *Input) Read(p []byte) (int, error) {
	for in.left == 0 && in.err == nil {
		var t Type
		switch t, in.left, in.err = ReadHeader(in.From); {
		case in.err != nil, t == Data:
		case t == EndOfInput && in.left == 0:
			in.err = io.EOF
		default:
			in.err = fmt.Errorf("the shim sent a frame of type %q inside its input", t)
		}
	}
	if in.err != nil {
		return 0, in.err
	}
	n, err := in.From.Read(p[:min(len(p), in.left)])
	if in.left -= n; err != nil {
		in.err = ErrClosed
	}
	return n, in.err
}
