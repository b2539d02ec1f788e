package main

import (
	"os"
	"testing"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestConformance(t *testing.T) {
	input, err := os.ReadFile("testdata/access.ltsv")
	if err != nil {
		t.Fatal(err)
	}
	udxtest.Parser(t, func() udx.Parser { return NewParser() }, input)
}

func TestBadLineIsRejectedWhole(t *testing.T) {
	out, err := udxtest.Parse(t.Context(), NewParser(), []byte("a:1\toops\nb:2\n"))
	if err != nil || len(out.Rejects) != 1 || len(out.Records) != 1 || len(out.Records[0].Values) != 1 {
		t.Errorf("got records %v, rejects %v and error %v", out.Records, out.Rejects, err)
	}
}
