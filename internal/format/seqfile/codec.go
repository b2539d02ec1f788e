package seqfile

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Codec is the Java class that compresses a file.
type Codec string

// The codecs that can be read. Zlib, Snappy and Zstd can be written too.
const (
	None   Codec = ""
	Zlib         = codecPackage + "DefaultCodec"
	Gzip         = codecPackage + "GzipCodec"
	Bzip2        = codecPackage + "BZip2Codec"
	Snappy       = codecPackage + "SnappyCodec"
	LZ4          = codecPackage + "Lz4Codec"
	Zstd         = codecPackage + "ZStandardCodec"

	deflate            = codecPackage + "DeflateCodec" // another name for Zlib
	codecPackage Codec = "org.apache.hadoop.io.compress."
)

const (
	// maxExpansion is the most that a byte of LZ4 can stand for; Snappy's is less.
	maxExpansion = 255
	// frameBytes fits the buffers of Hadoop's Snappy reader.
	frameBytes = 64 << 10
)

var (
	errTooLarge = fmt.Errorf("it is over the limit of %d MiB", MaxBytes>>20)
	errFrame    = errors.New("a frame has a false length")
)

// decompressor keeps what is costly to make for each value.
type decompressor struct {
	in      bytes.Reader
	limited io.LimitedReader
	zlib    io.ReadCloser
	gzip    gzip.Reader
	zstd    *zstd.Decoder
}

// append adds the plain form of stored to dst, which may not pass MaxBytes.
func (d *decompressor) append(dst []byte, codec Codec, stored []byte) (_ []byte, err error) {
	switch {
	case len(stored) == 0:
	case codec == Snappy || codec == LZ4:
		dst, err = appendFrames(dst, codec, stored)
	default:
		dst, err = d.appendStream(dst, codec, stored)
	}
	if err != nil {
		return dst, fmt.Errorf("a value or a block cannot be decompressed: %w", err)
	}
	return dst, nil
}

func (d *decompressor) appendStream(dst []byte, codec Codec, stored []byte) ([]byte, error) {
	d.in.Reset(stored)
	stream, err := d.open(codec)
	if err != nil {
		return dst, err
	}
	d.limited = io.LimitedReader{R: stream, N: int64(MaxBytes + 1 - len(dst))}
	out := bytes.NewBuffer(dst)
	if _, err = out.ReadFrom(&d.limited); d.limited.N == 0 {
		err = errTooLarge
	}
	return out.Bytes(), err
}

func (d *decompressor) open(codec Codec) (_ io.Reader, err error) {
	switch codec {
	case Gzip:
		return &d.gzip, d.gzip.Reset(&d.in)
	case Bzip2:
		return bzip2.NewReader(&d.in), nil
	case Zstd:
		if d.zstd == nil {
			// With a concurrency of one it starts no goroutine, and needs no Close.
			if d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxBytes)); err != nil {
				return nil, err
			}
		}
		return d.zstd, d.zstd.Reset(&d.in)
	}
	if d.zlib == nil {
		d.zlib, err = zlib.NewReader(&d.in)
		return d.zlib, err
	}
	return d.zlib, d.zlib.(zlib.Resetter).Reset(&d.in, nil)
}

// appendFrames reads Hadoop's own framing: a plain length, then sized frames
// until that length is reached, over and over.
func appendFrames(dst []byte, codec Codec, stored []byte) ([]byte, error) {
	for owed := 0; len(stored) > 0 || owed > 0; {
		if len(stored) < 4 {
			return dst, errFrame
		}
		size := int(binary.BigEndian.Uint32(stored))
		stored = stored[4:]
		if owed == 0 {
			owed = size
			if owed > MaxBytes-len(dst) {
				return dst, errTooLarge
			}
			continue
		}
		if size > len(stored) {
			return dst, errFrame
		}
		room := min(owed, size*maxExpansion)
		dst = slices.Grow(dst, room)
		n, err := decodeFrame(dst[len(dst):len(dst)+room], codec, stored[:size])
		if err != nil {
			return dst, err
		}
		dst, stored, owed = dst[:len(dst)+n], stored[size:], owed-n
	}
	return dst, nil
}

func decodeFrame(room []byte, codec Codec, frame []byte) (int, error) {
	if codec == LZ4 {
		return lz4.UncompressBlock(frame, room)
	}
	if n, err := s2.DecodedLen(frame); err != nil || n > len(room) {
		return 0, errFrame
	}
	plain, err := s2.Decode(room, frame)
	return len(plain), err
}

type compressor struct {
	out   bytes.Buffer
	frame []byte
	zlib  *zlib.Writer
	zstd  *zstd.Encoder
}

// compress returns the stored form of plain, which lasts until the next call.
// Writes to a bytes.Buffer cannot fail, nor can the fixed options.
func (c *compressor) compress(codec Codec, plain []byte) []byte {
	c.out.Reset()
	switch codec {
	case None:
		return plain
	case Snappy:
		// Hadoop takes an empty buffer for the end of the file.
		if len(plain) == 0 {
			c.writeLength(0)
		}
		for part := range slices.Chunk(plain, frameBytes) {
			c.frame = s2.EncodeSnappy(c.frame[:cap(c.frame)], part)
			c.writeLength(len(part))
			c.writeLength(len(c.frame))
			c.out.Write(c.frame)
		}
	case Zstd:
		if c.zstd == nil {
			c.zstd, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(blockBytes), zstd.WithZeroFrames(true))
		}
		c.frame = c.zstd.EncodeAll(plain, c.frame[:0])
		return c.frame
	default:
		if c.zlib == nil {
			c.zlib = zlib.NewWriter(nil)
		}
		c.zlib.Reset(&c.out)
		_, _ = c.zlib.Write(plain)
		_ = c.zlib.Close()
	}
	return c.out.Bytes()
}

func (c *compressor) writeLength(n int) {
	c.out.Write(binary.BigEndian.AppendUint32(c.out.AvailableBuffer(), uint32(n)))
}
