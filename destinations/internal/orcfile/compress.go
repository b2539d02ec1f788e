package orcfile

import (
	"bytes"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// chunkBytes is how much of a stream is compressed at a time.
const chunkBytes = 256 << 10

// Compression is a value of the specification's CompressionKind.
type Compression uint8

// The compressions that can be written.
const (
	None   Compression = 0
	Zlib   Compression = 1
	Snappy Compression = 2
	Zstd   Compression = 5
)

// compressor holds what is costly to make for each chunk.
type compressor struct {
	out     []byte
	deflate *flate.Writer
	zstd    *zstd.Encoder
}

var compressors = sync.Pool{New: func() any { return new(compressor) }}

// chunk returns at most chunkBytes of a stream as they are stored.
func (c Compression) chunk(plain []byte) ([]byte, error) {
	if c == None {
		return bytes.Clone(plain), nil
	}
	z := compressors.Get().(*compressor)
	defer compressors.Put(z)
	if err := z.compress(c, plain); err != nil {
		return nil, err
	}
	if len(z.out) >= len(plain) {
		return c.plainChunk(plain), nil
	}
	return slices.Concat(chunkHeader(len(z.out)<<1), z.out), nil
}

func (c Compression) plainChunk(plain []byte) []byte {
	if c == None {
		return plain
	}
	return slices.Concat(chunkHeader(len(plain)<<1|1), plain)
}

func chunkHeader(n int) []byte { return []byte{byte(n), byte(n >> 8), byte(n >> 16)} }

func (z *compressor) compress(c Compression, plain []byte) (err error) {
	switch c {
	case Snappy:
		z.out = s2.EncodeSnappy(z.out[:cap(z.out)], plain)
	case Zstd:
		if z.zstd == nil {
			z.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(chunkBytes),
				zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
			if err != nil {
				return err
			}
		}
		z.out = z.zstd.EncodeAll(plain, z.out[:0])
	default:
		if z.deflate == nil {
			if z.deflate, err = flate.NewWriter(nil, flate.DefaultCompression); err != nil {
				return err
			}
		}
		out := bytes.NewBuffer(z.out[:0])
		z.deflate.Reset(out)
		if _, err = z.deflate.Write(plain); err == nil {
			err = z.deflate.Close()
		}
		z.out = out.Bytes()
	}
	return err
}

// whole returns a piece of metadata as it is stored.
func (c Compression) whole(plain []byte) ([]byte, error) {
	var stored []byte
	for piece := range slices.Chunk(plain, chunkBytes) {
		chunk, err := c.chunk(piece)
		if err != nil {
			return nil, err
		}
		stored = append(stored, chunk...)
	}
	return stored, nil
}
