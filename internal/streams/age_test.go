package streams_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/streams"
)

func TestSortByAge(t *testing.T) {
	// The names are given in the order of their modification times.
	for modified, want := range map[string]string{
		"delta9 delta10":                            "delta9 delta10",
		"z.json a.json":                             "z.json a.json",
		"id-734.json id-281.json":                   "id-734.json id-281.json",
		"31-01-2024.csv 01-02-2024.csv":             "31-01-2024.csv 01-02-2024.csv",
		"31012024.csv 01022024.csv":                 "31012024.csv 01022024.csv",
		"b7-20240101.csv b3-20240102.csv":           "b7-20240101.csv b3-20240102.csv",
		"d-20240201.csv note d-20240131.csv.gz":     "d-20240131.csv.gz note d-20240201.csv",
		"2025-01-01T0900.xml 2024-12-31T2300.xml":   "2024-12-31T2300.xml 2025-01-01T0900.xml",
		"y=2025/m=01/d=01/a y=2024/m=12/d=31/a":     "y=2024/m=12/d=31/a y=2025/m=01/d=01/a",
		"part-100.csv part-099.csv":                 "part-099.csv part-100.csv",
		"a.log a.log.1 a.log.2.gz a.log.10.gz":      "a.log.10.gz a.log.2.gz a.log.1 a.log",
		"a.log a.log-20240201.gz a.log-20240131.gz": "a.log-20240131.gz a.log-20240201.gz a.log",
		"a.json a.json.1":                           "a.json a.json.1",
	} {
		names := strings.Fields(modified)
		byTime := slices.Clone(names)
		streams.SortByAge(names, func(name string) streams.Age {
			return streams.Age{Name: name, Modified: int64(slices.Index(byTime, name))}
		})
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s became %s", modified, got)
		}
	}
}

func TestNamesSettleEqualTimes(t *testing.T) {
	names := []string{"d10", "e", "d9b", "d", "d9"}
	streams.SortByAge(names, func(name string) streams.Age { return streams.Age{Name: name} })
	if got := strings.Join(names, " "); got != "d d9 d9b d10 e" {
		t.Errorf("got %s", got)
	}
}
