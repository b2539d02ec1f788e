// Package rowchute turns files, query results and messages into typed rows, and
// loads them all or nothing.
//
// A [Job] joins sources to a destination. Build one from plugin values, as the
// example does, or from names and text with a [Registry], as the command line,
// the scheduler and the sidecar do. Package udx says how to write a plugin, and
// package cli makes a program of any set of them.
//
// Where a job has to infer types, it reads all of its input into a spool first,
// so that the table is made for every value and not for a sample. Where the
// columns are known, rows go straight through. Either way batches are worked on
// by all cores and stored in input order, and memory does not grow with the input.
package rowchute
