package cli

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/hbasetest"
	"github.com/rowchute/rowchute/udx"
)

func TestAFailedLoadSaysWhatItMayHaveStored(t *testing.T) {
	inServiceFolder(t, map[string]string{"a.csv": "id,v\n1,x\n"})
	for _, c := range []struct {
		flags     string
		interrupt bool
		want      string
	}{
		{"--key id", false, ""},
		{"--key id", true, "Stopped, and the destination has no transactions"},
		{"--key id --json", false, `"partial":true`},
		{"--key id --type v=integer", false, "Nothing was committed."},
	} {
		g := hbasetest.New(t)
		ctx, cancel := context.WithCancel(t.Context())
		g.OnRequest(func(operation string, _ *http.Request) hbasetest.Fault {
			if operation != hbasetest.Write {
				return ""
			} else if c.interrupt {
				cancel()
			}
			return hbasetest.Forbidden
		})
		out, err := runService(ctx, append([]string{"load", "a.csv", "--to", g.URL}, strings.Fields(c.flags)...)...)
		wrote := g.Struck(hbasetest.Forbidden) > 0
		if errors.Is(err, udx.ErrPartlyLoaded) != wrote || strings.Contains(out, "Nothing") == wrote || !strings.Contains(out, c.want) {
			t.Errorf("%+v printed %q and gave %v", c, out, err)
		}
		cancel()
	}
}
