// Package e2e holds tests that run the whole program, as a user does.
package e2e
