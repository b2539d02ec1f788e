package file_test

import (
	"os"
	"testing"
	"time"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestOnlyAMergeTakesTheOldestFileFirst(t *testing.T) {
	names := []string{"d/z", "d/9", "d/10"}
	tree(t, names...)
	for i, name := range names {
		must(t, os.Chtimes(name, time.Time{}, time.Unix(1e9+int64(i), 0)))
	}
	for _, c := range []struct {
		path, order string
		mode        udx.Mode
		once        bool
		want        string
	}{
		{"d", "age", udx.Append, false, "d/10 d/9 d/z"},
		{"d", "age", udx.Merge, false, "d/z d/9 d/10"},
		{"d/*", "age", udx.Merge, true, "d/z d/9 d/10"},
		{"d", "name", udx.Merge, true, "d/9 d/10 d/z"},
	} {
		s := source(c.path)
		s.Once, s.FileOrder = c.once, c.order
		out, err := udxtest.Read(t.Context(), s, udx.Request{Mode: c.mode, Ledger: new(udxtest.Ledger)})
		if err != nil || contents(out) != c.want {
			t.Errorf("%+v gave %q, and: %v", c, contents(out), err)
		}
	}
}
