package main

import (
	"os"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
)

func TestStandardTableIsCurrent(t *testing.T) {
	testenv.Need(t, currentSpec)
	want, err := derive(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../standard.tsv"); err != nil || string(got) != want {
		t.Errorf("standard.tsv is out of date; run go generate (error: %v)", err)
	}
}
