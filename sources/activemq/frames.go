package activemq

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/go-stomp/stomp/v3/frame"
)

const frameBuffer = 64 << 10

var (
	errFrame = errors.New("it sent something that is no STOMP frame")

	blankLine = []byte("\n\n")
	// frameEnd is how both brokers end a frame.
	frameEnd = []byte("\x00\n")

	errorFrame  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x00\n+ERROR\n`) })
	headerCodes = strings.NewReplacer(`\c`, ":", `\n`, "\n", `\r`, "\r", `\\`, `\`)
)

// frameReader reads a broker's frames.
//
// A general STOMP library cannot read ActiveMQ Classic. That broker gives text no
// length, even if it holds the zero byte that ends a frame. It also passes on a
// property named content-length, whatever its value. So neither shows where a
// message ends, and only the start of the next frame does.
//
// A message could hold text that looks like a frame, but it cannot hold the mark:
// a random word that is in each of this connection's subscription and receipt ids.
// A message therefore ends where the next frame that has the mark begins.
type frameReader struct {
	in   io.Reader
	mark []byte
	// trustsLength is set for a broker that gives every body its true length.
	trustsLength bool
	// provoke has the broker send some frame soon, unless stop is called first.
	provoke func() (stop func() bool)

	// unread is the end of buffer.
	buffer, unread []byte
}

// next returns the next frame, and passes over heart-beats.
func (r *frameReader) next() (*frame.Frame, error) {
	for r.unread = bytes.TrimLeft(r.unread, "\r\n"); len(r.unread) == 0; r.unread = bytes.TrimLeft(r.unread, "\r\n") {
		if err := r.fill(); err != nil {
			return nil, err
		}
	}
	if r.unread[0] < 'A' || r.unread[0] > 'Z' {
		return nil, errFrame
	}
	headEnd, err := r.find(blankLine, 0)
	if err != nil {
		return nil, err
	}
	if !r.trustsLength && bytes.HasPrefix(r.unread, []byte("MESSAGE\n")) {
		return r.nextMessage()
	}
	f, start := parseHead(r.unread[:headEnd]), headEnd+len(blankLine)
	length, _ := strconv.ParseUint(f.Header.Get(frame.ContentLength), 10, 31) // with none, the first zero ends it
	end, err := r.find([]byte{0}, start+int(length))
	if err != nil {
		return nil, err
	}
	return r.finish(f, start, end), nil
}

// nextMessage reads a message up to the frame that follows it.
func (r *frameReader) nextMessage() (*frame.Frame, error) {
	ownMark, err := r.find(r.mark, 0)
	if err != nil {
		return nil, err
	}
	headEnd, err := r.find(blankLine, ownMark)
	if err != nil {
		return nil, err
	}
	start := headEnd + len(blankLine)
	if !bytes.Contains(r.unread[start:], r.mark) {
		stop := r.provoke()
		defer stop()
	}
	nextMark, err := r.find(r.mark, start)
	if err != nil {
		return r.lastWords(start, err)
	}
	length := lengthBeforeLastFrame(r.unread[start:nextMark])
	if length < 0 {
		return nil, errFrame
	}
	return r.finish(parseHead(r.unread[:headEnd]), start, start+length), nil
}

// lastWords returns the error frame, if there is one, with which a broker hung up after a message.
func (r *frameReader) lastWords(from int, cause error) (*frame.Frame, error) {
	found := errorFrame().FindIndex(r.unread[from:])
	if found == nil {
		return nil, cause
	}
	head, _, _ := bytes.Cut(r.unread[from+found[1]-len("ERROR\n"):], blankLine)
	return parseHead(head), nil
}

// lengthBeforeLastFrame takes a body and the start of the frame after it, and returns the body's length.
func lengthBeforeLastFrame(data []byte) int {
	for end := len(data); ; {
		end = bytes.LastIndex(data[:end], frameEnd)
		if end < 0 {
			return -1
		}
		// A header's value may end in a zero byte too, but no command follows that.
		command, _, _ := bytes.Cut(bytes.TrimLeft(data[end+1:], "\n"), []byte("\n"))
		switch string(command) {
		case frame.MESSAGE, frame.RECEIPT, frame.ERROR:
			return end
		}
	}
}

// mayHoldError reports whether the broker's own error frame, which need not have
// the mark, may have been taken for the end of a message.
func mayHoldError(f *frame.Frame) bool {
	return bytes.Contains(f.Body, frameEnd) && !hasTrueLength(f) && errorFrame().Match(f.Body)
}

func hasTrueLength(f *frame.Frame) bool {
	length, given := f.Header.Contains(frame.ContentLength)
	return given && length == strconv.Itoa(len(f.Body))
}

// parseHead refuses nothing, since Classic sends a property's name as it is, with
// any colon, backslash or line break.
func parseHead(head []byte) *frame.Frame {
	command, lines, _ := strings.Cut(string(head), "\n")
	headers := make([]string, 0, 2*strings.Count(lines, "\n")+2)
	for line := range strings.SplitSeq(lines, "\n") {
		name, value, _ := strings.Cut(line, ":")
		headers = append(headers, unescapeHeader(name), unescapeHeader(value))
	}
	return &frame.Frame{Command: command, Header: frame.NewHeader(headers...)}
}

func unescapeHeader(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	return headerCodes.Replace(text)
}

// finish gives a frame its body, and moves past the zero byte at end.
func (r *frameReader) finish(f *frame.Frame, start, end int) *frame.Frame {
	f.Body, r.unread = bytes.Clone(r.unread[start:end]), r.unread[end+1:]
	return f
}

// find returns the place of sought in unread, at or after from. It reads as much as that takes.
func (r *frameReader) find(sought []byte, from int) (int, error) {
	for {
		if from < len(r.unread) {
			if i := bytes.Index(r.unread[from:], sought); i >= 0 {
				return from + i, nil
			}
			from = max(from, len(r.unread)-len(sought)+1)
		}
		if err := r.fill(); err != nil {
			return 0, err
		}
	}
}

// fill adds to unread.
func (r *frameReader) fill() error {
	if len(r.unread) == cap(r.unread) {
		// The buffer grows for a large message, and shrinks again after it.
		size := max(frameBuffer, 2*len(r.unread))
		if size != len(r.buffer) {
			r.buffer = make([]byte, size)
		}
		r.unread = r.buffer[:copy(r.buffer, r.unread)]
	}
	n, err := r.in.Read(r.unread[len(r.unread):cap(r.unread)])
	r.unread = r.unread[:len(r.unread)+n]
	if n > 0 {
		return nil
	}
	return err
}
