package main

import (
	"os"
	"testing"
)

func TestStandardTableIsCurrent(t *testing.T) {
	want, err := derive(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../standard.tsv"); err != nil || string(got) != want {
		t.Errorf("standard.tsv is out of date; run go generate (error: %v)", err)
	}
}
