package tempfile

import (
	"bytes"
	"io"
	"os"
)

// inMemory is how much a Buffer holds before it needs a file.
const inMemory = 1 << 20

// Buffer is written once and read back. A small one never touches the disk. The
// zero value is empty.
type Buffer struct {
	file   *os.File
	onDisk int64
	tail   []byte // what follows the file's bytes
}

func (b *Buffer) Write(p []byte) (int, error) {
	// Once there is a file, only small writes are worth gathering.
	if len(b.tail)+len(p) <= inMemory && (b.file == nil || len(p) < inMemory/64) {
		b.tail = append(b.tail, p...)
		return len(p), nil
	}
	if b.file == nil {
		var err error
		if b.file, err = New(); err != nil {
			return 0, err
		}
	}
	for _, part := range [][]byte{b.tail, p} {
		if len(part) == 0 {
			continue
		}
		if _, err := b.file.Write(part); err != nil {
			return 0, Explain(err)
		}
		b.onDisk += int64(len(part))
	}
	b.tail = b.tail[:0]
	return len(p), nil
}

// Size is the number of bytes written.
func (b *Buffer) Size() int64 { return b.onDisk + int64(len(b.tail)) }

// ReadAt may be called from many goroutines, but not during a Write.
func (b *Buffer) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < b.onDisk {
		if n, err = b.file.ReadAt(p[:min(int64(len(p)), b.onDisk-offset)], offset); err != nil || n == len(p) {
			return n, err
		}
	}
	more, err := bytes.NewReader(b.tail).ReadAt(p[n:], offset+int64(n)-b.onDisk)
	return n + more, err
}

// Reader reads all that has been written so far.
func (b *Buffer) Reader() *io.SectionReader { return io.NewSectionReader(b, 0, b.Size()) }

// Close frees the buffer's space.
func (b *Buffer) Close() error {
	file := b.file
	if *b = (Buffer{}); file == nil {
		return nil
	}
	return file.Close()
}
