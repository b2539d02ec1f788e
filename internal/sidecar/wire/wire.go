// Package wire is the protocol between the shim in Vertica and the sidecar.
//
// One connection carries one call. A frame is a type byte, the payload's length,
// and the payload. Numbers are little-endian and 32 bits wide, and a string is
// its length and its bytes.
//
//	shim                       sidecar
//	Call              ──▶
//	                  ◀──      Memory
//	                  ◀──      Ready, once the call wants input
//	Data… EndOfInput  ──▶
//	                  ◀──      Data, Rows, Reject and Log, in any order
//	                  ◀──      Sync, only before a queue is acknowledged
//	Taken             ──▶
//	                  ◀──      Done or Error
//
// Only Done ends the data: a connection that closes before it fails the COPY.
// The shim cancels by closing.
//
// To pass the bulk through the kernel would cost a fifth of a load's time. So
// Memory carries the descriptor of a file that both sides map: a ring for the shim
// to fill, then one for the sidecar. A type in lower case says that the frame's
// payload is next in the sender's ring, or at its start if it would not fit before
// the end. Free has no payload: its length is how many bytes are given back, any
// that were skipped among them. A sender with no room waits, which is the back-pressure.
package wire

import (
	"encoding/binary"
	"errors"
	"io"
)

// Version changes whenever a frame's layout or meaning does. It comes first in a
// Call, and the layout of an Error is fixed, so any two versions can disagree politely.
const Version = 1

// Type says what a frame holds.
type Type byte

// The types of frame that a call sends by name.
const (
	Data  Type = 'D' // bytes of a stream
	Rows  Type = 'R' // whole rows, as package typed lays them out
	Done  Type = 'Z'
	Error Type = 'X' // the message
)

const (
	callFrame   Type = 'C' // see [Call]
	memoryFrame Type = 'M'
	readyFrame  Type = 'G'
	freeFrame   Type = 'F'
	endOfInput  Type = 'E'
	rejectFrame Type = 'J' // two strings: the reason and the record
	logFrame    Type = 'L' // a line for the UDx log
	syncFrame   Type = 'S'
	takenFrame  Type = 'T' // Vertica has every row that came before the Sync

	inRing Type = 'a' - 'A'
)

const headerBytes = 5

func header(t Type, size int) []byte {
	return binary.LittleEndian.AppendUint32([]byte{byte(t)}, uint32(size))
}

// AppendString appends a string to a payload.
func AppendString[T string | []byte](dst []byte, s T) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(s))), s...)
}

// ErrClosed reports that the shim closed the connection before the call's end.
var ErrClosed = errors.New("the statement was cancelled, or failed in Vertica")

func readHeader(r io.Reader) (t Type, size int, err error) {
	var header [headerBytes]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, 0, ErrClosed
	}
	return Type(header[0]), int(binary.LittleEndian.Uint32(header[1:])), nil
}
