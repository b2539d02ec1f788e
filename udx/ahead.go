package udx

import "context"

// Preparer is an Output that can start on a stream before its turn, so that
// several compressed files are unpacked side by side.
type Preparer interface {
	// Prepare returns the stream to give to Parse in place of s. It may open s at once,
	// from another goroutine. Call stop once Parse has returned, or will not be called.
	Prepare(ctx context.Context, s Stream) (prepared Stream, stop func())
}

// Decompressor is a Filter that gives one stream, under its input's name. Its
// Apply may be called for several inputs at once.
type Decompressor interface {
	Filter
	// Decompresses only marks the type.
	Decompresses()
}
