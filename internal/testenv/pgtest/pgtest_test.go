package pgtest

import (
	"reflect"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestEachDatabaseIsNew(t *testing.T) {
	for range 2 {
		got := Query(t, URL(t), "CREATE TABLE t AS SELECT 1 a, '' b, NULL c; SELECT * FROM t")
		if want := [][]any{{"1", "", nil}}; !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
