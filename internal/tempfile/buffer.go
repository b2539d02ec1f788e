package tempfile

import (
	"bytes"
	"io"
	"os"
)

const (
	// inMemory is how much a Buffer holds before it needs a file.
	inMemory = 1 << 20
	// Later writes all have one size, and so are aligned. With that, and with space
	// reserved ahead, the kernel takes a third less time. Larger ones need runs of
	// pages that a virtual machine has often handed back to its host.
	writeBytes, segmentBytes = 64 << 10, 8 << 20
)

// Buffer is written once and read back. A small one never touches the disk. The
// zero value is empty.
type Buffer struct {
	file   *os.File
	onDisk int64
	tail   []byte // what follows the file's bytes
	// discarded counts the bytes of each segment that are no longer needed.
	discarded map[int64]int64
}

func (b *Buffer) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		room := writeBytes - len(b.tail)
		if b.onDisk == 0 {
			room = inMemory - len(b.tail)
		}
		if room == 0 {
			err = b.flush()
		}
		part := p[n:min(len(p), n+room)]
		b.tail, n = append(b.tail, part...), n+len(part)
	}
	return n, err
}

func (b *Buffer) flush() (err error) {
	if b.file == nil {
		if b.file, err = New(); err != nil {
			return err
		}
	}
	if b.onDisk > 0 && b.onDisk%segmentBytes == 0 {
		reserve(b.file, b.onDisk, segmentBytes)
	}
	if _, err := b.file.WriteAt(b.tail, b.onDisk); err != nil {
		return Explain(err)
	}
	b.onDisk, b.tail = b.onDisk+int64(len(b.tail)), b.tail[:0]
	return nil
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

// Discard says, once for each byte, that a range will not be read again. It may be
// called beside a ReadAt of other bytes.
func (b *Buffer) Discard(offset, size int64) {
	if b.discarded == nil {
		b.discarded = map[int64]int64{}
	}
	for end := min(offset+size, b.onDisk); offset < end; {
		segment := offset - offset%segmentBytes
		next := min(end, segment+segmentBytes)
		b.discarded[segment] += next - offset
		if b.discarded[segment] == segmentBytes {
			release(b.file, segment, segmentBytes)
		}
		offset = next
	}
}

// Reader reads all that has been written so far.
func (b *Buffer) Reader() *io.SectionReader { return io.NewSectionReader(b, 0, b.Size()) }

// Close frees the buffer's space.
func (b *Buffer) Close() error {
	file := b.file
	*b = (Buffer{})
	if file == nil {
		return nil
	}
	return file.Close()
}
