package main

import (
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/dynamotest"
	"github.com/rowchute/rowchute/internal/testenv/hbasetest"
)

func TestMain(m *testing.M) { dynamotest.Main(m) }

func TestCostByDepartment(t *testing.T) {
	for _, location := range []string{hbasetest.New(t).URL, dynamotest.New(t).URL} {
		var out strings.Builder
		if err := run(t.Context(), location, &out); err != nil || out.String() != "Research 150000\nSales 70000\n" {
			t.Errorf("%s gave %q and %v", location, out.String(), err)
		}
	}
}
