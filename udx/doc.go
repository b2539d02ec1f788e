// Package udx is the contract between rowchute's engine and its plugins.
//
//	source ──bytes──▶ filter… ──bytes──▶ parser ──▶ batches ──▶ schema ──▶ destination
//	source ─────────────────rows──────────────────▶ batches ──▶ schema ──▶ destination
//
// A plugin is a struct whose exported fields are its settings. Its package has
// a New function that fills in the defaults, and its [Spec] binds each setting
// to a [Param], from which flags, SQL parameters, config keys and the reference
// page all come.
//
// A [Source] hands byte streams or rows to an [Output]. A [Filter] turns a
// stream into other streams. A [Parser] turns a stream into batches: it
// declares each [Field] that it meets and writes one [Cell] for each occurrence.
// Naming, flattening, type inference and fitting values to a table are the
// engine's work. A [Destination] receives flat rows that are known to fit.
//
// # Values
//
// A value is a range of bytes in its batch. [Kind] gives the one spelling that
// each type has wherever values are typed.
//
// Package udxtest checks a plugin against this contract.
package udx
