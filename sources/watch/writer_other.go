//go:build !linux

package watch

func beingWritten(string) bool { return false }
