package parquetfile

import (
	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
)

// Codec compresses pages.
type Codec struct {
	id format.CompressionCodec
	// encode may use the room of dst.
	encode func(dst, src []byte) ([]byte, error)
}

func encodeSnappy(dst, src []byte) ([]byte, error) { return s2.EncodeSnappy(dst[:cap(dst)], src), nil }

// Codecs has the codecs by the names that users give them.
var Codecs = map[string]Codec{
	"none":   {format.Uncompressed, func(dst, src []byte) ([]byte, error) { return append(dst[:0], src...), nil }},
	"snappy": {format.Snappy, encodeSnappy},
	"zlib":   {format.Gzip, (&gzip.Codec{Level: gzip.DefaultCompression}).Encode},
	"zstd":   {format.Zstd, (&zstd.Codec{Level: zstd.DefaultLevel}).Encode},
}
