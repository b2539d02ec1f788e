// Package filters holds the plugins that unpack compressed files
// and archives, and the tests that all of them pass.
package filters
