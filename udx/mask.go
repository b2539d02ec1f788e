package udx

// Masker is a Parser that hides secrets in its rows. A queue's message can be
// stored without going through its parser: as a reject, as an unparsed body, or
// in a header. The engine has the parser hide the same secrets there.
type Masker interface {
	Parser
	// Mask returns raw with its secrets hidden, and reports whether it had any.
	// Raw is in the parser's format, but may be garbled. Mask does not change it.
	Mask(raw []byte) (masked []byte, changed bool)
}
