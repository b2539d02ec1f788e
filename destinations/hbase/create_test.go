package hbase_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute/internal/testenv/hbasetest"
)

// loadSideBySide runs a load of one row into each of the column families, all at once.
func loadSideBySide(t *testing.T, g *hbasetest.Gateway, families ...string) {
	t.Helper()
	var loads errgroup.Group
	want := hbasetest.Rows{}
	for i, family := range families {
		want[fmt.Sprint(i)] = map[string]string{family + ":id": fmt.Sprint(i)}
		loads.Go(func() error {
			return load(t, g, []string{fmt.Sprintf(`{"id":%d}`, i)}, "key=id", "hbase_family="+family)
		})
	}
	expect(t, g, loads.Wait(), want)
}

func TestSimultaneousFirstLoads(t *testing.T) {
	loadSideBySide(t, hbasetest.New(t), "cf", "cf", "cf", "cf")
}

func TestATableThatAppearsJustBeforeItIsCreated(t *testing.T) {
	g := hbasetest.New(t)
	var create sync.Once
	g.OnRequest(func(operation string, _ *http.Request) hbasetest.Fault {
		if operation == http.MethodPost {
			create.Do(func() { g.Create(nil) })
		}
		return ""
	})
	loadSideBySide(t, g, "cf", "ext", "cf")
}

func TestALostReplyDoesNotCreateTwice(t *testing.T) {
	g := hbasetest.New(t)
	g.OnRequest(func(operation string, _ *http.Request) hbasetest.Fault {
		return map[string]hbasetest.Fault{http.MethodPost: hbasetest.Lost}[operation]
	})
	loadSideBySide(t, g, "cf")
	if n := g.Struck(hbasetest.Lost); n != 1 {
		t.Errorf("the table was created %d times", n)
	}
}

// Another load's attempt to create the table takes it offline for a moment.
func TestALoadOutlastsADisabledTable(t *testing.T) {
	g := hbasetest.New(t)
	g.Create(nil)
	g.DisableDuringFirst(hbasetest.Write)
	loadSideBySide(t, g, "cf")
}
